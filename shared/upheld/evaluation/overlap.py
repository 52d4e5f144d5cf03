"""The terms of a text as a set, fast enough to score thousands of cases a second."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import cache, cached_property, lru_cache

from upheld import text_caches
from upheld.domain.case import Case
from upheld.verification.languages import ENGLISH, Language, detect
from upheld.verification.reading.languages import language_of_document
from upheld.verification.values import find_values, notation_of

Terms = frozenset[str]

NOT = "¬"
"""Stands for any negation. Like the mark that starts a number, it cannot be part of a stem."""
_NUMBER_MARK = "#"
_NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
_SENTENCE_BREAK = re.compile(r"[.!?]\s|[\n。！？।؟]")
_NOTHING: Terms = frozenset()
_MOST_TOKENS = 100_000
_LONGEST_TOKEN = 100


class _TokenTerms(dict[str, Terms]):
    """The terms of each run between spaces. A dict, because `map` can then look up a whole text at the speed of C."""

    def __init__(self, language: Language) -> None:
        self._language = language

    def __missing__(self, token: str) -> Terms:
        language = self._language
        text = unicodedata.normalize("NFC", token if _NUMBER.search(token) else _in_digits(token, language))
        numbers = [_NUMBER_MARK + _plain_number(number, language) for number in _NUMBER.findall(text)]
        negation = [NOT] if language.negates(token) else []
        if negation and not language.is_english:
            text = language.negations.taken_from(language.fold(text))
        found = frozenset([*language.terms(_NUMBER.sub(" ", text)), *numbers, *negation])
        if len(self) >= _MOST_TOKENS:
            self.clear()
        if len(token) <= _LONGEST_TOKEN:
            self[token] = found
        return found


_token_terms = cache(_TokenTerms)


def term_set(text: str, language: Language = ENGLISH) -> Terms:
    """The stems of the content words, the numbers, and NOT if there is a negation."""
    return _NOTHING.union(*map(_token_terms(language).__getitem__, text.split()))


# Several metrics of one case read the same texts.
shared_term_set = lru_cache(maxsize=64)(term_set)


class SourceTerms:
    """The terms of one case's sources: pooled, source by source, and on demand sentence by sentence."""

    def __init__(self, texts: tuple[str, ...], language: Language) -> None:
        self.language = language
        """The answer's. The sources are read in it too, so that equal words are equal terms."""
        self.by_text = {text: shared_term_set(text, language) for text in texts}
        self.pooled = _NOTHING.union(*self.by_text.values())
        self.with_negation = [found for found in self.by_text.values() if NOT in found]
        self._sentences: dict[str, list[tuple[str, Terms]]] = {}

    @cached_property
    def share_no_language(self) -> bool:
        """Whether all are in other languages than the answer, so that a right answer has few of their words."""
        return bool(self.by_text) and all(
            language_of_document(text, self.language) != self.language for text in self.by_text
        )

    def sentences(self, text: str) -> list[tuple[str, Terms]]:
        if text not in self._sentences:
            self._sentences[text] = [
                (sentence, term_set(sentence, self.language)) for sentence in _SENTENCE_BREAK.split(text)
            ]
        return self._sentences[text]


@lru_cache(maxsize=4)
def _language_of(answer: str, question: str | None) -> Language:
    return detect(answer, _language_of(question, None) if question else None)


_source_terms = lru_cache(maxsize=4)(SourceTerms)
for clear in (
    _token_terms.cache_clear,
    _language_of.cache_clear,
    shared_term_set.cache_clear,
    _source_terms.cache_clear,
):
    text_caches.register(clear)


def source_terms(case: Case) -> SourceTerms:
    return _source_terms(tuple([text for _, text in case.trusted_texts()]), _language_of(case.answer, case.question))


def has_number(found: Iterable[str]) -> bool:
    return _NUMBER_MARK in "".join(found)


def word_relevance(question: str, texts: Sequence[str]) -> list[float] | None:
    """The share of the question's terms that each text has. None for a question with no terms."""
    language = _language_of(question, None)
    asked = term_set(question, language) - {NOT}
    return [len(asked & shared_term_set(text, language)) / len(asked) for text in texts] if asked else None


def _in_digits(token: str, language: Language) -> str:
    """So that "two" is 2. "One" and "half" are more often figures of speech."""
    for value in find_values(token[:_LONGEST_TOKEN], notation_of(language.code)):
        if value.figure and value.figure >= 2:
            return f"{token[: value.start]} {value.figure:.0f} {token[value.end :]}"
    return token


def _plain_number(number: str, language: Language) -> str:
    values = [] if language.is_english else find_values(number[:_LONGEST_TOKEN], notation_of(language.code))
    if len(values) == 1 and values[0].figure and values[0].end == len(number):
        return f"{values[0].figure:.15g}"
    number = number.replace(",", "")
    return number.rstrip("0").rstrip(".") if "." in number else number
