"""Tells whether a claim is in English, the only language that the model reads."""

import pycld2
import regex

from upheld.verification.english.words import STOPWORDS, related, stem, words

_OTHER_SCRIPT = regex.compile(r"[\p{L}--[\p{Latin}\p{Common}]]", regex.V1)
_NOT_TEXT = regex.compile(r"(?<!\S)[^\s/@_\d]*+[/@_\d]\S*|[^\p{Latin}\p{M}\s]")


def is_readable(statement: str, passage: str = "") -> bool:
    """False only on good evidence, since a few words seldom show their language and names belong to none.

    `passage` is the nearest of the sources. If it has the statement's strange words, it shows their language better.
    """
    if not statement.isascii() and len(_OTHER_SCRIPT.findall(statement)) > 0.2 * sum(map(str.isalpha, statement)):
        return False
    text = _NOT_TEXT.sub(" ", statement)
    common = [word for word in text.split() if word.islower() and len(word) > 2]
    strange = [word for word in common if word not in STOPWORDS and not related(stem(word))]
    if len(strange) <= 0.25 * len(common):
        return True
    if set(strange) <= set(words(passage)):
        language = _language(_NOT_TEXT.sub(" ", passage), guess=False)
        if language != "un":
            return language == "en"
    return _language(text, guess=len(common) >= 2 and STOPWORDS.isdisjoint(common)) in ("en", "un")


def _language(text: str, *, guess: bool) -> str:
    """Its code. Unless told to guess, the detector says "un" where it is not sure."""
    return str(pycld2.detect(text, isPlainText=True, bestEffort=guess)[2][0][1])
