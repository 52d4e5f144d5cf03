"""The documents that many answers are checked against."""

from collections.abc import Collection, Iterable
from functools import cached_property
from pathlib import PurePosixPath

from upheld.domain.case import Case, Sources
from upheld.domain.result import Claim
from upheld.domain.source import document_named
from upheld.verification.answer.context import Context
from upheld.verification.documents import Document
from upheld.verification.knowledge.search import Postings, best_section, best_sections, query_of
from upheld.verification.knowledge.sections import sections_of
from upheld.verification.knowledge.sentences import SectionSentences
from upheld.verification.languages import Language
from upheld.verification.meaning import MeaningSearch
from upheld.verification.reading.languages import language_of_document

_READ_WHOLE = 4_000
"""Characters. A knowledge base this small is not searched: every claim is read beside all of it."""
_QUESTION, _EARLIER = 0.7, 0.4
"""The worth of a word of the question and of an earlier claim, where one of the claim's own is worth 1."""
_LONGEST_QUESTION = 400


class KnowledgeBase:
    """Documents that are indexed once, for any number of answers. It is safe across threads.

    A claim is judged against the few sections that bear on it, so further documents neither slow nor dilute it.
    `sources` take the forms that a case's do.
    """

    def __init__(self, sources: Sources) -> None:
        given = Case.parse({"sources": sources, "answer": ""}).sources
        self.sources = {source.id: source for source in given}
        self.characters = sum(len(source.text) for source in self.sources.values())
        # In an order that does not depend on theirs, so that a tie is always broken the same way.
        ordered = sorted(self.sources.values(), key=lambda source: (source.text, source.title or "", source.id))
        self._sections = [section for source in ordered for section in sections_of(source)]
        self._postings = Postings(f"{_file_name(each.id)} {each.title}\n{each.text}" for each in self._sections)
        self._languages = [language_of_document(each.text) for each in self._sections]
        self._has_foreign = not all(language.is_english for language in self._languages)

    def sections_for(
        self, statement: str, language: Language, context: Context, cited: Collection[str], search: MeaningSearch
    ) -> list[Document]:
        """What a claim is read beside, in the documents' order. It has the best of those that the claim cites."""
        if self.characters <= _READ_WHOLE:
            return self._sections
        limits = [None, *(self._sections_of(name) for name in cited if name in self.sources)]
        numbers = self._by_words(statement, context, limits) if language.is_english else []
        if self._has_foreign or not language.is_english:
            for among in limits:
                numbers += self._sentences.best_sections(search, statement, context, among)
        # With no word in common, any section shows that there are sources, and that they do not say this.
        return [self._sections[number] for number in sorted(set(numbers))] or self._sections[:1]

    def _sections_of(self, source_id: str) -> list[int]:
        return [number for number, section in enumerate(self._sections) if section.id == source_id]

    def _by_words(self, statement: str, context: Context, limits: Iterable[list[int] | None]) -> list[int]:
        claim = query_of(statement)
        around = query_of(" ".join([context.earlier, *context.trail[:2]]), _EARLIER)
        around |= query_of(context.question[-_LONGEST_QUESTION:], _QUESTION)
        numbers = [number for among in limits for number in best_sections(self._postings, claim, around, among)]
        # A claim in other words than the documents' is still about what was asked.
        return numbers + best_section(self._postings, around)

    @cached_property
    def _sentences(self) -> SectionSentences:
        return SectionSentences(self._sections, self._languages)

    def with_evidence(self, case: Case, claims: Iterable[Claim]) -> Case:
        """The case with the documents that these claims' evidence is in as further sources, to quote from or render."""
        own = {source.id for source in case.sources}
        named = dict.fromkeys(
            each.source_id for claim in claims for each in claim.evidence if each.source_id not in own
        )
        found = ((name, self.sources.get(document_named(name, own))) for name in named)
        added = [source.model_copy(update={"id": name}) for name, source in found if source]
        return case.model_copy(update={"sources": (*case.sources, *added)})


def _file_name(source_id: str) -> str:
    return PurePosixPath(source_id).stem
