"""Tells the language of a text: by its script, then by its words, and in real doubt by a statistical detector."""

import re
from collections import Counter
from collections.abc import Sequence

import regex

from upheld.verification.languages.catalogue import ENGLISH, foreign_languages, language_of
from upheld.verification.languages.clues import ONLY_ENGLISH, Clues, is_english_word, votes_of
from upheld.verification.languages.language import Language
from upheld.verification.languages.length import WORD_SIZE, size
from upheld.verification.languages.likelihood import likeliest
from upheld.verification.languages.scripts import HAS_UNSPACED, HIRAGANA, KATAKANA, runs

_OTHER_SCRIPT = regex.compile(r"[\p{L}--[\p{Latin}\p{Common}]]", regex.V1)
_LOWER_CASE_WORD = re.compile(r"\b[a-z]+\b")
_KANA = re.compile(f"[{HIRAGANA}{KATAKANA}]")
_CHINESE_GRAMMAR = re.compile("[是您你們這嗎呢吧]")
_PUNCTUATION_OF_CODE = re.compile(r"[{}|<>]|\w\(")
_LONGEST = 1_000
"""Characters that are looked at."""
_MOST_TURNS = 4
_MOST_STRANGE = 0.25
"""English has its share of rare words and jargon."""
_WORDS_FOR_A_COMMON_ONE = 12
"""Even a list has one of its language's commonest words in so many."""
_FEWEST_UNKNOWN = 3
"""Words that it takes to suspect a language of which we know none."""


def detect(text: str, expected: Language | None = None) -> Language:
    """The language of a sentence or a paragraph. `expected` is that of the text around it, if there is any.

    A few words seldom show their language and names belong to none, so it is the expected one, or else English, unless
    there is good evidence. Text that is plainly English loads no data and no detector.
    """
    text = text[:_LONGEST]
    has_other_script = not text.isascii() and _OTHER_SCRIPT.search(text) is not None
    if not has_other_script and _is_plainly_english(text):
        return ENGLISH
    if (expected is None or expected.is_english) and text.isascii() and _has_mostly_english_words(text):
        return ENGLISH
    clues = Clues(text)
    if has_other_script and (foreign := _outweighing_latin(clues, expected)):
        return _in_another_script(foreign, expected)
    if has_other_script:
        clues = Clues(" ".join(word for word in text.split() if not _OTHER_SCRIPT.search(word)))
    if expected is None or expected.is_english:
        return _english_unless_shown_otherwise(clues, expected)
    return likeliest(clues, "Latin", expected) if _may_have_switched(clues, expected) else expected


def language_of_turns(turns: Sequence[str]) -> Language | None:
    """That of the last, read in the light of those before: it may be no more than "ok" or an order's number."""
    language = None
    for turn in turns[-_MOST_TURNS:]:
        language = detect(turn, language)
    return language


def _is_plainly_english(text: str) -> bool:
    """A quick test that most English sentences pass, and that one with an English title in it does not."""
    words = (text[:1].lower() + text[1:]).split()
    found = sum(map(ONLY_ENGLISH.__contains__, words))
    return found > 0 and len(words) <= (5 if found == 1 else 8 * found)


def _has_mostly_english_words(text: str) -> bool:
    """Its first word and those in lower case, that is. It saves the closer look at names and code."""
    words = _LOWER_CASE_WORD.findall(text[:1].lower() + text[1:])
    return len(words) > 1 and sum(map(is_english_word, words)) >= (1 - _MOST_STRANGE) * len(words)


def _outweighing_latin(clues: Clues, expected: Language | None) -> list[str]:
    """The words in other scripts, unless they are only a name or a symbol in a sentence of Latin letters."""
    foreign = [word for word in runs(clues.text) if _OTHER_SCRIPT.search(word) and not _is_a_symbol(word)]
    weight = sum(size(word) / WORD_SIZE if HAS_UNSPACED.match(word) else 1 for word in foreign)
    latin = [word for word in clues.words if not _OTHER_SCRIPT.search(word)]
    if expected and expected.script not in ("Latin", ""):
        return foreign if weight >= 2 * clues.only_english else []
    is_a_sentence = any(language.is_checked for language in votes_of(foreign)) and not clues.only_english
    return foreign if weight > len(latin) + bool(latin) or is_a_sentence else []


def _is_a_symbol(word: str) -> bool:
    """As in "5 μg" or "β-blocker"."""
    return len(_OTHER_SCRIPT.findall(word)) == 1 and bool(regex.search(r"\p{Greek}", word))


def _in_another_script(words: list[str], expected: Language | None) -> Language:
    text = " ".join(words)
    scripts = {language.script for language in foreign_languages()} - {"", "Latin"}
    letters = Counter({script: len(regex.findall(rf"\p{{{script}}}", text)) for script in sorted(scripts)})
    letters["Han"] += len(_KANA.findall(text))
    script, count = letters.most_common(1)[0]
    if not count:
        return language_of("und")
    if script == "Han":
        return language_of("ja" if _is_japanese(text, expected) else "zh")
    language = next(language for language in foreign_languages() if language.script == script)
    return likeliest(Clues(text), script, expected) if language.is_checked else language


def _is_japanese(text: str, expected: Language | None) -> bool:
    """Without kana, it shows in which of the two languages' character sets the text can be written."""
    if _KANA.search(text):
        return True
    if _CHINESE_GRAMMAR.search(text) or not _fits(text, "cp932"):
        return False
    if expected and expected.script == "Han":
        return expected.code == "ja"
    return not (_fits(text, "gb2312") or _fits(text, "big5"))


def _fits(text: str, encoding: str) -> bool:
    return b"?" not in text.encode(encoding, errors="replace")


def _english_unless_shown_otherwise(clues: Clues, expected: Language | None) -> Language:
    if len(clues.strange) <= _MOST_STRANGE * len(clues.words):
        return ENGLISH
    if language := _as_a_yes_or_no(clues):
        return language
    return likeliest(clues, "Latin", expected) if _may_not_be_english(clues, expected) else ENGLISH


def _may_not_be_english(clues: Clues, expected: Language | None) -> bool:
    """Whether it is worth asking the detector."""
    known = max(votes_of(word for word in clues.strange if len(word) > 1).values(), default=0)
    needed = max(clues.only_english + (expected is not None), len(set(clues.words)) // _WORDS_FOR_A_COMMON_ONE)
    if clues.only_english or _PUNCTUATION_OF_CODE.search(clues.text):
        return known > needed
    unknown = set(clues.strange).intersection(clues.uncapitalised)
    has_accents = not "".join(unknown).isascii()
    if known == 1 and len(clues.words) - len(clues.strange) >= max(len(clues.strange), _FEWEST_UNKNOWN):
        return False  # "Co" and "lat" are Polish words, but not among so many English ones.
    if known and known + has_accents + (len(unknown) >= _FEWEST_UNKNOWN) > needed:
        return True
    is_mostly_strange = len(clues.strange) > 2 * (len(clues.words) - len(clues.strange))
    return is_mostly_strange and len(unknown) + has_accents >= _FEWEST_UNKNOWN


def _as_a_yes_or_no(clues: Clues) -> Language | None:
    """The first language in which that is all that it says."""
    said = " ".join(clues.words)
    if len(clues.words) > _FEWEST_UNKNOWN or len(runs(clues.text)) > len(clues.words):
        return None
    return next((one for one in clues.votes if not one.yes_or_no.taken_from(one.fold(said)).strip()), None)


def _may_have_switched(clues: Clues, expected: Language) -> bool:
    has_others_words = clues.only_english or max(clues.votes.values(), default=0) > clues.votes[expected]
    return bool(has_others_words) or len(clues.uncapitalised) >= _FEWEST_UNKNOWN
