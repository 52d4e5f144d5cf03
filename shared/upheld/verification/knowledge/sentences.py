"""Finds the sections of a knowledge base by the meaning of their sentences, where languages differ."""

from collections.abc import Sequence

import numpy as np

from upheld.verification.answer.context import Context
from upheld.verification.documents import Document
from upheld.verification.languages import Language
from upheld.verification.meaning import MeaningSearch, Sentences
from upheld.verification.sentences import sentences

_MOST_SECTIONS = 4
_RIVAL = 0.25
"""A section whose best sentence scores within this of the closest is read too."""


class SectionSentences:
    """Made at the first claim that needs it. Safe to share between threads."""

    def __init__(self, sections: Sequence[Document], languages: Sequence[Language]) -> None:
        texts = [_sentences_of(section) for section in sections]
        self._owners = np.repeat(np.arange(len(texts)), [len(own) for own in texts])
        self._sentences = Sentences(
            [text for own in texts for text in own], [languages[n] for n in self._owners.tolist()]
        )

    def best_sections(
        self, search: MeaningSearch, statement: str, context: Context, among: Sequence[int] | None
    ) -> list[int]:
        """The section with the closest sentence, and its rivals."""
        within = None if among is None else np.flatnonzero(np.isin(self._owners, among)).tolist()
        scores = search.closest(self._sentences, statement, context, within)
        least = max(scores.values(), default=0) - _RIVAL
        close = (int(self._owners[number]) for number, score in scores.items() if score >= least)
        return list(dict.fromkeys(close))[:_MOST_SECTIONS]


def _sentences_of(section: Document) -> list[str]:
    return [section.text[start:end] for start, end in sentences(section.text, 0, len(section.text))]
