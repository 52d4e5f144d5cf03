"""A language, as far as reading and searching text needs to know it."""

import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

from upheld import text_caches
from upheld.verification.english import words as english
from upheld.verification.languages.phrases import Phrases
from upheld.verification.languages.scripts import HAS_UNSPACED, pairs, runs
from upheld.verification.stemming import stem_with

_NONE = Phrases()
_SHORTEST_IN_HIRAGANA = 3
"""A shorter run of hiragana is nearly always the ending of a word."""


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Language:
    """Get one from `language_of`. The fields are those of its file in `data/`, and their words are folded."""

    code: str
    """Of ISO 639."""
    name: str
    is_checked: bool = False
    """We have measured how well claims in it are checked."""
    script: str = ""
    letters: str = ""
    """Its alphabet, less a to z. Empty where that would not tell it from its neighbours."""
    folds: Mapping[int, str] = field(default_factory=dict)
    """Characters that writers use for one another, or leave out."""
    capitalises_nouns: bool = False
    stemmer: str = ""
    """The name of its Snowball algorithm."""
    stop_words: frozenset[str] = frozenset()
    common_words: frozenset[str] = frozenset()
    """Further words by which a short text is known to be in it."""

    yes_or_no: Phrases = _NONE
    negations: Phrases = _NONE
    pronouns: Phrases = _NONE
    """Words by which a sentence leans on the one before."""
    first_person: Phrases = _NONE
    question_words: Phrases = _NONE
    """Those that ask for more than a yes or a no."""
    question_openings: Phrases = _NONE
    question_endings: Phrases = _NONE
    """With one of these, or of the openings, a sentence is a question even without a question mark."""
    question_tags: Phrases = _NONE
    """They end a question that only checks a belief, as "right?" does."""
    offers: Phrases = _NONE
    """What a question has that only offers help or asks for details."""
    courtesies: Phrases = _NONE
    assents: Phrases = _NONE
    """A yes where a yes or a no was asked for, and a courtesy anywhere else."""
    refusals: Phrases = _NONE
    references: Phrases = _NONE
    """Titles of a list of sources."""
    placeholders: frozenset[str] = frozenset()
    """Parts of a name in code that the reader is to replace, as in "TU_CLAVE"."""

    conjunctions: frozenset[str] = frozenset()
    """After a comma, they start a clause."""
    abbreviations: frozenset[str] = frozenset()
    """Those that end no sentence."""
    before_numbers: frozenset[str] = frozenset()
    """Those that end no sentence if a number follows."""
    before_ordinals: frozenset[str] = frozenset()
    after_ordinals: frozenset[str] = frozenset()
    """Beside one of these, a number with a stop is an ordinal, as in "am 9. Oktober"."""

    def __repr__(self) -> str:
        return f"language_of({self.code!r})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Language) and self.code == other.code

    def __hash__(self) -> int:
        return hash(self.code)

    @property
    def is_english(self) -> bool:
        return self.code == "en"

    def fold(self, text: str) -> str:
        """In lower case, and in one of the spellings that count as the same."""
        return fold(text, self.folds)

    def terms(self, text: str) -> list[str]:
        """The stems of the content words, in order. Chinese and Japanese give each pair of characters."""
        if self.is_english and (text.isascii() or not HAS_UNSPACED.search(text)):
            return english.terms(text)
        folded = self.fold(text)
        if self.script == "Han":
            folded = self._unspaced_stop_words.taken_from(folded)
        return [term for word in runs(folded) if word not in self.stop_words for term in self._terms_of(word)]

    def leans_back(self, opening: str) -> bool:
        """Whether these first words of a sentence have a pronoun, or the like, that points to an earlier one."""
        if self.is_english:
            return english.ANAPHOR.search(opening) is not None
        return self.pronouns.occur_in(self.fold(opening))

    def negates(self, text: str) -> bool:
        if self.is_english:
            return english.NEGATION.search(text) is not None
        return self.negations.occur_in(self.fold(text))

    def _terms_of(self, word: str) -> list[str]:
        if HAS_UNSPACED.match(word):
            return [] if "ぁ" <= word[0] <= "ゖ" and len(word) < _SHORTEST_IN_HIRAGANA else pairs(word)
        if word.isascii() and (self.is_english or self.script != "Latin"):
            return english.terms(word)  # Names and borrowed words then find their like in English text.
        return [_stem(word, self.stemmer) if self.stemmer and not word.isdigit() else word]

    @cached_property
    def _unspaced_stop_words(self) -> Phrases:
        return Phrases(self.stop_words)


def fold(text: str, folds: Mapping[int, str]) -> str:
    return unicodedata.normalize("NFKC", text).casefold().replace("’", "'").translate(folds)


@lru_cache(maxsize=1 << 16)
def _stem(word: str, algorithm: str) -> str:
    """Without the accents of Latin letters, which people often leave out."""
    stem = stem_with(algorithm, word)
    if stem.isascii() or stem[0] > "ɏ":
        return stem
    return "".join(part for part in unicodedata.normalize("NFD", stem) if not unicodedata.combining(part))


text_caches.register(_stem.cache_clear)
