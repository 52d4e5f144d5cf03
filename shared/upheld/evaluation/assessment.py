"""The metrics of one case that need its answer, its sources and a judge."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import NamedTuple

from upheld.domain.case import Case
from upheld.domain.result import Label
from upheld.evaluation.citations import grade_citations, has_markers, is_supported, without_markers
from upheld.evaluation.example import Example
from upheld.evaluation.judges.protocol import BatchingJudge, Judge, JudgeError, Verdict
from upheld.evaluation.metrics import ANSWER_METRICS, SCORE_PARTS, FailedClaim, Measure, mean_of
from upheld.evaluation.overlap import NOT, shared_term_set, source_terms

_ABSTAINED = "the answer asserts nothing"
_NO_ANSWER: dict[str, Measure] = dict.fromkeys(ANSWER_METRICS, "no answer")
_NO_SOURCES: dict[str, Measure] = dict.fromkeys(ANSWER_METRICS, "no sources were given")


class Assessment(NamedTuple):
    measures: dict[str, Measure]
    """One for each of ANSWER_METRICS."""
    failed_claims: list[FailedClaim]
    problems: list[str]


class Prepared:
    """A judge that has verified in one batch what `assess` is sure to ask about these examples."""

    def __init__(self, judge: Judge, examples: Iterable[Example]) -> None:
        assert isinstance(judge, BatchingJudge)
        self.fingerprint, self.cacheable, self.concurrency = judge.fingerprint, judge.cacheable, judge.concurrency
        self.relevance, self._verify = judge.relevance, judge.verify
        cases = [
            example.case.model_copy(update={"answer": text})
            for example in examples
            if example.sourced
            for text in (example.case.answer, *example.annotations.expected_claims, *example.annotations.reference)
        ]
        self._verdicts: dict[Case, Sequence[Verdict]] = {}
        # Asked one at a time, the error will cost only its own case.
        with suppress(JudgeError):
            self._verdicts = dict(zip(cases, judge.verify_many(cases), strict=True))

    def verify(self, case: Case) -> Sequence[Verdict]:
        return self._verdicts.get(case) or self._verify(case)


def assess(example: Example, judge: Judge) -> Assessment:
    """Judge one case. Raises a JudgeError if that could not be done."""
    if not example.sourced:
        return Assessment(dict(_NO_SOURCES if example.answered else _NO_ANSWER), [], [])
    case, notes = example.case, example.annotations
    found = Assessment(dict(_NO_ANSWER), [], [])
    measures = found.measures
    measures["claim_coverage"] = _coverage(case, notes.expected_claims, judge, found.problems)
    measures["context_recall"] = _recall(case, notes.reference, judge)
    measures["answer_relevance"], measures["context_relevance"] = _relevance(example, judge)
    abstained = example.answered and _assess_answer(example, judge, found)
    if abstained:
        measures["score"] = float(notes.expect_abstention)
    elif (score := mean_of(measures, SCORE_PARTS)) is not None:
        measures["score"] = score
    return found


def _assess_answer(example: Example, judge: Judge, found: Assessment) -> bool:
    """Add what is found in the answer, and say whether it abstained."""
    case, notes, measures = example.case, example.annotations, found.measures
    verdicts = judge.verify(case)
    claims = _asserted(verdicts, "the answer")
    citation_measures, problems = grade_citations(case, notes.citations, verdicts, judge)
    measures.update(citation_measures)
    found.problems.extend(problems)
    measures["abstention_rate"] = float(not claims)
    if notes.expect_abstention != (not claims):
        found.problems.append("It should have abstained." if claims else "It abstained.")
    if not claims:
        measures["faithfulness"] = measures["answer_grounding"] = measures["answer_relevance"] = _ABSTAINED
        return True
    found.failed_claims.extend([_failure(case, claim) for claim in claims if claim.label is not Label.SUPPORTED])
    measures["faithfulness"] = (len(claims) - len(found.failed_claims)) / len(claims)
    measures["answer_grounding"] = _grounding(case)
    return False


def _asserted(verdicts: Sequence[Verdict], what: str) -> list[Verdict]:
    """The claims that assert something. An unchecked one counts against the case, unless all of them are."""
    claims = [verdict for verdict in verdicts if verdict.label is not Label.SKIPPED]
    if claims and claims[0].label is Label.UNCHECKED and all(claim.label is Label.UNCHECKED for claim in claims):
        raise JudgeError(f"nothing in {what} could be checked: {claims[0].reason}")
    return claims


def _failure(case: Case, verdict: Verdict) -> FailedClaim:
    start, end, label, reason, evidence = verdict
    return {
        "text": case.answer[start:end],
        "start": start,
        "end": end,
        "label": label,
        "reason": reason,
        "evidence": [(source_id, text) for source_id, text in evidence],
    }


def _verify_each(case: Case, texts: Sequence[str], judge: Judge) -> list[Sequence[Verdict]]:
    return [judge.verify(case.model_copy(update={"answer": text})) for text in texts]


def _coverage(case: Case, expected: Sequence[str], judge: Judge, problems: list[str]) -> Measure:
    texts = [text for text in expected if text.strip()]
    if not texts:
        return "no expected claims"
    judged = _verify_each(case, texts, judge)
    _asserted([verdict for verdicts in judged for verdict in verdicts], "the expected claims")
    missing = [text for text, verdicts in zip(texts, judged, strict=True) if not is_supported(verdicts)]
    problems += [f"The sources lack: {text}" for text in missing]
    return (len(texts) - len(missing)) / len(texts)


def _recall(case: Case, reference: Sequence[str], judge: Judge) -> Measure:
    if not reference:
        return "no reference answer"
    labels = [
        v.label for verdicts in _verify_each(case, reference, judge) for v in verdicts if v.label != Label.SKIPPED
    ]
    if set(labels) <= {Label.UNCHECKED}:
        return "nothing in the reference answer could be checked"
    return labels.count(Label.SUPPORTED) / len(labels)


def _relevance(example: Example, judge: Judge) -> tuple[Measure, Measure]:
    """Of the answer, and of the sources."""
    case = example.case
    if not (question := case.asked):
        return "no question", "no question"
    texts = [source.text for source in case.sources] + [case.answer] * example.answered
    scores = judge.relevance(question, texts) if texts else []
    if scores is None:
        return "the question has no content words", "the question has no content words"
    if len(scores) != len(texts) or not all(0 <= score <= 1 for score in scores):
        raise JudgeError("the judge did not give each text a relevance from 0 to 1")
    count = len(case.sources)
    return (
        float(scores[-1]) if example.answered else "no answer",
        float(sum(scores[:count]) / count) if count else "no sources were retrieved",
    )


def _grounding(case: Case) -> Measure:
    answer = case.answer
    if has_markers(answer):
        answer = without_markers(answer, [source.id for source in case.sources])
    sources = source_terms(case)
    said = shared_term_set(answer, sources.language) - {NOT}
    if not said:
        return "the answer has no content words"
    return len(said & sources.pooled) / len(said)
