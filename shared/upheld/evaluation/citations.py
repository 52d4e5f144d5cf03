"""Whether an answer's citations exist, cover its claims and bear them out."""

from collections.abc import Collection, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from upheld.domain.case import Case
from upheld.domain.result import Label
from upheld.evaluation.judges.protocol import Judge, Verdict
from upheld.evaluation.metrics import Measure
from upheld.evaluation.overlap import term_set
from upheld.verification.answer.citations import MARKER, cited, resolve
from upheld.verification.markup import read_words

_METRICS = ("citation_validity", "citation_completeness", "citation_support")
_UNCITED: dict[str, Measure] = dict.fromkeys(_METRICS, "no citations")


class _Claim(NamedTuple):
    verdict: Verdict
    sources: Sequence[str]
    """The ids of those that its own markers cite."""


class _Citation(NamedTuple):
    source: str
    holds: bool


def has_markers(answer: str) -> bool:
    # Looking for a bracket first is many times quicker than the pattern.
    return ("[" in answer or "(" in answer or "【" in answer) and MARKER.search(answer) is not None


def without_markers(text: str, source_ids: Sequence[str]) -> str:
    return " ".join(word.text for word in read_words(text, 0, source_ids)[0])


def grade_citations(
    case: Case, listed: Sequence[str] | None, verdicts: Sequence[Verdict], judge: Judge
) -> tuple[dict[str, Measure], list[str]]:
    """The three citation metrics, and what was wrong. `listed` are the sources cited for the answer as a whole."""
    if listed is None and not has_markers(case.answer):
        return _UNCITED, []
    ids = [source.id for source in case.sources]
    markers = [read_words(case.answer[verdict.start : verdict.end], 0, ids)[1] for verdict in verdicts]
    names = dict.fromkeys([*(listed or ()), *(name for found in markers for name in found)])
    if listed is None and not names:
        return _UNCITED, []
    claims = [
        _Claim(verdict, cited(found, ids))
        for verdict, found in zip(verdicts, markers, strict=True)
        if verdict.label != Label.SKIPPED
    ]
    support, cited_for_all = _Support(case, judge), cited(listed or (), ids)
    return _grades(
        names=list(names),
        dangling=[name for name in names if resolve(name, ids) is None],
        citations=list(_citations(claims, cited_for_all, support)),
        covered=[_is_covered(claim, cited_for_all, support) for claim in claims],
    )


def _citations(claims: Sequence[_Claim], cited_for_all: Sequence[str], support: "_Support") -> Iterator[_Citation]:
    """Each source that a claim cites, and then each that the whole answer does."""
    for claim in claims:
        for source in claim.sources:
            yield _Citation(source, _earns_its_place(source, claim, support))
    if verdicts := [claim.verdict for claim in claims]:
        for source in cited_for_all:
            yield _Citation(source, support.holds_for_any(source, verdicts))


def _earns_its_place(source: str, claim: _Claim, support: "_Support") -> bool:
    """The claim's sources are enough together, and this one is enough alone or the others need it."""
    if not support.holds(claim.sources, claim.verdict):
        return False
    others = set(claim.sources) - {source}
    return not others or support.holds([source], claim.verdict) or not support.holds(others, claim.verdict)


def _is_covered(claim: _Claim, cited_for_all: Sequence[str], support: "_Support") -> bool:
    """It cites a source itself, or the sources of the whole answer are enough for it."""
    if claim.sources:
        return True
    return bool(cited_for_all) and support.holds(cited_for_all, claim.verdict)


def _grades(
    *, names: list[str], dangling: list[str], citations: list[_Citation], covered: list[bool]
) -> tuple[dict[str, Measure], list[str]]:
    held = sum(citation.holds for citation in citations)
    measures: dict[str, Measure] = {
        "citation_validity": 1 - len(dangling) / len(names) if names else "no citations",
        "citation_completeness": sum(covered) / len(covered) if covered else "the answer asserts nothing",
        "citation_support": held / len(citations) if citations else "no claim cites a source",
    }
    miscited = dict.fromkeys(citation.source for citation in citations if not citation.holds)
    problems = [f"Cites {name}, which is no source." for name in dangling]
    problems += [f"Cites {source} for what it does not say." for source in miscited]
    if not all(covered):
        problems.append(f"{covered.count(False)} of {len(covered)} claims have no citation that holds.")
    return measures, problems


class _Support:
    """Whether some of a case's sources are enough for a claim. The judge is asked nothing twice."""

    def __init__(self, case: Case, judge: Judge) -> None:
        self._judge = judge
        # A citation must hold by its sources, and not by a tool result that says the same.
        self._case = case.model_copy(update={"messages": (), "history": (), "question": case.asked})
        self._has_other_evidence = len(case.trusted_texts()) > len(case.sources)
        self._texts = {source.id: source.text for source in case.sources}
        ids = [source.id for source in case.sources]
        self._statement = cache(lambda start, end: without_markers(case.answer[start:end], ids))
        self._only = cache(lambda kept: tuple(source for source in case.sources if source.id in kept))
        self._terms = cache(term_set)
        self._known: dict[tuple[frozenset[str], str], bool] = {}

    def holds(self, sources: Collection[str], verdict: Verdict) -> bool:
        is_all_evidence = len(sources) == len(self._texts) and not self._has_other_evidence
        if verdict.label is not Label.SUPPORTED or is_all_evidence:
            return verdict.label is Label.SUPPORTED
        kept, statement = key = frozenset(sources), self._statement(verdict.start, verdict.end)
        if key not in self._known:
            alone = self._case.model_copy(update={"answer": statement, "sources": self._only(kept)})
            self._known[key] = is_supported(self._judge.verify(alone))
        return self._known[key]

    def holds_for_any(self, source: str, verdicts: Sequence[Verdict]) -> bool:
        """The claim that shares most with the source is tried first, so a good citation seldom costs a second call."""
        found = self._terms(self._texts[source])

        def lacking(verdict: Verdict) -> int:
            return len(self._terms(self._statement(verdict.start, verdict.end)) - found)

        return any(self.holds([source], verdict) for verdict in sorted(verdicts, key=lacking))


def is_supported(verdicts: Sequence[Verdict]) -> bool:
    """Whether a text asserts something, and all of that is supported."""
    return {verdict.label for verdict in verdicts} - {Label.SKIPPED} == {Label.SUPPORTED}
