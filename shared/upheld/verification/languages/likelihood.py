"""Weighs the languages that a text may be in. Every weight is a natural logarithm of odds."""

import math
import threading
from collections import defaultdict
from functools import cache
from typing import Any

from upheld.verification.languages.catalogue import ENGLISH, foreign_languages, language_of
from upheld.verification.languages.clues import Clues
from upheld.verification.languages.language import Language

_EXPECTED = 2.5
_CHECKED = 2.0
"""To take a checked language for its neighbour is a false alarm."""
_UNLISTED = -1.5
"""The detector also knows dialects, such as Aragonese and Venetian, that differ little from a checked language."""
_COMMON_WORD = 0.7
_TELLING_WORD = 2.5
"""One that no checked language has, or that only English has."""
_ENGLISH_WORD = 0.5
_FOREIGN_LETTER = -2.5
_UNKNOWN_TO_THE_DETECTOR = -4.0
_FEWEST_WORDS = 4
"""With fewer, the detector is shown the names too: they may be German nouns."""
_CANDIDATES = 6
_VARIETIES = {"arz": "ar", "ary": "ar", "nn": "no", "ms": "id"}
_loading = threading.Lock()


def likeliest(clues: Clues, script: str, expected: Language | None) -> Language:
    """The language, of those written in this script, that the detector, the words and the context best agree on."""
    chances = _chances(clues.without_names if len(clues.words) >= _FEWEST_WORDS else clues.text)
    best = sorted(chances, key=chances.__getitem__, reverse=True)[:_CANDIDATES]
    checked = [language for language in (ENGLISH, *foreign_languages()) if language.is_checked]
    candidates = [*filter(None, [expected]), *checked, *clues.votes, *map(language_of, best)]

    def weight(language: Language) -> float:
        chance = chances.get(language.code, chances[best[0]] * math.exp(_UNKNOWN_TO_THE_DETECTOR))
        return math.log(chance + 1e-12) + _prior(language, expected) + _by_words(language, clues)

    # A line of Latin letters among Russian, say, may be nothing but a product's name.
    possible = (one for one in candidates if one.script in (script, "") or (one == expected and script == "Latin"))
    return max(possible, key=weight)


def _prior(language: Language, expected: Language | None) -> float:
    standing = _CHECKED if language.is_checked else 0 if language.common_words else _UNLISTED
    return max(standing, _CHECKED) + _EXPECTED if language == expected else standing


def _by_words(language: Language, clues: Clues) -> float:
    if language.is_english:
        return _TELLING_WORD * clues.only_english + _ENGLISH_WORD * (len(clues.words) - len(clues.strange))
    if not language.is_checked:
        return _TELLING_WORD * clues.votes[language]
    letters = {letter for word in clues.words for letter in word if letter.isalpha() and not letter.isascii()}
    foreign = letters.difference(language.letters, map(chr, language.folds)) if language.letters else ()
    return _COMMON_WORD * clues.votes[language] + _FOREIGN_LETTER * len(foreign)


def _chances(text: str) -> dict[str, float]:
    with _loading:
        detector = _detector()
    chances: defaultdict[str, float] = defaultdict(float)
    for code, chance in detector.rank(" ".join(text.replace(";", " ").split())):
        chances[_VARIETIES.get(code, code)] += chance
    del chances["zxx"]  # No language at all.
    return dict(chances)


@cache
def _detector() -> Any:
    """It takes 0.6 s and 80 MB to load, which English traffic should not pay."""
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
