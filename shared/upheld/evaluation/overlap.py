"""The terms of a text as a set, fast enough to score thousands of cases a second."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache

from upheld import text_caches
from upheld.domain.case import Case
from upheld.verification.english.words import NEGATION, terms
from upheld.verification.values import find_values

Terms = frozenset[str]

NOT = "¬"
"""Stands for any negation. Like the mark that starts a number, it cannot be part of a stem."""
_NUMBER_MARK = "#"
_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
_SENTENCE_BREAK = re.compile(r"[.!?]\s|\n")
_NOTHING: Terms = frozenset()
_MOST_TOKENS = 100_000
_LONGEST_TOKEN = 100


class _TokenTerms(dict[str, Terms]):
    """The terms of each run between spaces. A dict, because `map` can then look up a whole text at the speed of C."""

    def __missing__(self, token: str) -> Terms:
        text = unicodedata.normalize("NFC", token if _NUMBER.search(token) else _in_digits(token))
        numbers = [_NUMBER_MARK + _plain_number(number) for number in _NUMBER.findall(text)]
        negation = [NOT] if NEGATION.search(token) else []
        found = frozenset([*terms(_NUMBER.sub(" ", text)), *numbers, *negation])
        if len(self) >= _MOST_TOKENS:
            self.clear()
        if len(token) <= _LONGEST_TOKEN:
            self[token] = found
        return found


_token_terms = _TokenTerms()
_of_token = _token_terms.__getitem__


def term_set(text: str) -> Terms:
    """The stems of the content words, the numbers, and NOT if there is a negation."""
    return _NOTHING.union(*map(_of_token, text.split()))


# Several metrics of one case read the same texts.
shared_term_set = lru_cache(maxsize=64)(term_set)


class SourceTerms:
    """The terms of one case's sources: pooled, source by source, and on demand sentence by sentence."""

    def __init__(self, texts: tuple[str, ...]) -> None:
        self.by_text = {text: shared_term_set(text) for text in texts}
        self.pooled = _NOTHING.union(*self.by_text.values())
        self.with_negation = [found for found in self.by_text.values() if NOT in found]
        self._sentences: dict[str, list[tuple[str, Terms]]] = {}

    def sentences(self, text: str) -> list[tuple[str, Terms]]:
        if text not in self._sentences:
            self._sentences[text] = [(sentence, term_set(sentence)) for sentence in _SENTENCE_BREAK.split(text)]
        return self._sentences[text]


_source_terms = lru_cache(maxsize=4)(SourceTerms)
for clear in (_token_terms.clear, shared_term_set.cache_clear, _source_terms.cache_clear):
    text_caches.register(clear)


def source_terms(case: Case) -> SourceTerms:
    return _source_terms(tuple([text for _, text in case.trusted_texts()]))


def has_number(found: Iterable[str]) -> bool:
    return _NUMBER_MARK in "".join(found)


def word_relevance(question: str, texts: Sequence[str]) -> list[float] | None:
    """The share of the question's terms that each text has. None for a question with no terms."""
    asked = term_set(question) - {NOT}
    return [len(asked & shared_term_set(text)) / len(asked) for text in texts] if asked else None


def _in_digits(token: str) -> str:
    """So that "two" is 2. "One" and "half" are more often figures of speech."""
    for value in find_values(token[:_LONGEST_TOKEN]):
        if value.figure and value.figure >= 2:
            return f"{token[: value.start]} {value.figure:.0f} {token[value.end :]}"
    return token


def _plain_number(number: str) -> str:
    number = number.replace(",", "")
    return number.rstrip("0").rstrip(".") if "." in number else number
