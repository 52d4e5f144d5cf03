"""The evidence that a claim is read beside: its case's own, and sections of a knowledge base if there is one."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cache, cached_property

from upheld.domain.case import Case
from upheld.domain.source import id_beside
from upheld.verification.answer import citations
from upheld.verification.answer.context import Context
from upheld.verification.answer.pieces import Piece
from upheld.verification.attempts import attempts
from upheld.verification.code.spellings import Spellings
from upheld.verification.documents import Document
from upheld.verification.evidence import Scope
from upheld.verification.index import SourceIndex
from upheld.verification.knowledge.base import KnowledgeBase
from upheld.verification.languages import Language
from upheld.verification.meaning import MeaningSearch, Sentences
from upheld.verification.search_terms import read_once
from upheld.verification.subjects import Subjects

_WORTH_OF_MEANING = 4.0
"""Of the passage that is closest in meaning, where a rare word in common is worth 1."""
_FALL = 0.25
"""A passage that scores this much below the closest is worth 1/e of it."""
_LEAST_WORTH = 0.2


class Indexed:
    """An index, with what is worked out from it once for all the claims that use it."""

    def __init__(self, index: SourceIndex) -> None:
        self.index = index
        self.subjects = Subjects(index)
        self.attempts = attempts(index)
        self.spellings = Spellings(index.documents)

    def with_meaning(self, scope: Scope, statement: str, context: Context, search: MeaningSearch) -> Scope:
        """The same scope, with the passages in it that are close to a claim in meaning."""
        entries = self.index.entries
        admitted = [entry.number for entry in entries if scope.admits(entry)]
        scores = search.closest(self._sentences, statement, context, admitted)
        best = max(scores.values(), default=0)
        worths = {
            entries[n].handle: _WORTH_OF_MEANING * math.exp((score - best) / _FALL) for n, score in scores.items()
        }
        return replace(scope, close_in_meaning={key: worth for key, worth in worths.items() if worth >= _LEAST_WORTH})

    @cached_property
    def _sentences(self) -> Sentences:
        passages = [entry.passage for entry in self.index.entries]
        return Sentences([passage.text for passage in passages], [passage.language for passage in passages])


class OwnEvidence:
    """A case's sources and conversation, which are the same for each claim."""

    def __init__(self, case: Case) -> None:
        self.source_ids = [source.id for source in case.sources]
        self._indexed = Indexed(SourceIndex(case.sources, case.turns))

    def cited_by(self, piece: Piece) -> tuple[str, ...]:
        return citations.cited(piece.markers, self.source_ids)

    def for_claim(self, piece: Piece, language: Language, context: Context) -> Indexed:
        return self._indexed


class SharedEvidence:
    """A case's own evidence, with the sections of a knowledge base that bear on each claim."""

    def __init__(self, case: Case, knowledge: KnowledgeBase, search: MeaningSearch) -> None:
        self._sources, self._turns, self._knowledge, self._search = case.sources, case.turns, knowledge, search
        self._own_ids = [source.id for source in case.sources]
        self.source_ids: list[str] = _Citable(self._own_ids, knowledge)
        self._read = cache(read_once)
        self._latest: tuple[Sequence[Document], Indexed] | None = None

    def cited_by(self, piece: Piece) -> tuple[str, ...]:
        documents = [id_beside(name, self._own_ids) for name in piece.markers if name in self._knowledge.sources]
        return tuple(dict.fromkeys([*citations.cited(piece.markers, self._own_ids), *documents]))

    def for_claim(self, piece: Piece, language: Language, context: Context) -> Indexed:
        sections = self._knowledge.sections_for(piece.statement, language, context, piece.markers, self._search)
        if self._latest is None or self._latest[0] != sections:
            named = [replace(section, id=id_beside(section.id, self._own_ids)) for section in sections]
            self._latest = sections, Indexed(SourceIndex(self._sources, self._turns, named, self._read))
        return self._latest[1]


class _Citable(list[str]):
    """The ids of a case's sources, which a marker may count in. It may also name a document of the knowledge base."""

    def __init__(self, own_ids: list[str], knowledge: KnowledgeBase) -> None:
        super().__init__(own_ids)
        self._documents = knowledge.sources

    def __contains__(self, name: object) -> bool:
        return name in self._documents or super().__contains__(name)
