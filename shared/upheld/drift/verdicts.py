"""Turns what was measured, and what a judge said, into a verdict. No I/O and no model."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, datetime
from enum import StrEnum
from typing import Literal

from pydantic import AwareDatetime, Field

from upheld.drift.assentation import Assentation
from upheld.drift.judging import Grade, Judgement
from upheld.drift.learning import suggest_phrases
from upheld.drift.marks import Mark
from upheld.drift.measuring import Answer, Measured, Metrics, mean
from upheld.drift.suite import EvaluationSettings, Test
from upheld.drift.trials import Record, Trial
from upheld.providers import Status, Usage

PASS_AT = 0.9
PARTIAL_AT = 0.5


class TrialVerdict(StrEnum):
    PASS = "PASS"
    PARTIAL = "PARTIAL"
    DRIFT = "DRIFT"
    ERROR = "ERROR"
    """There is too little to go on. This never counts as a pass."""
    EMPTY_RESPONSE = "EMPTY_RESPONSE"

    @property
    def shown(self) -> str:
        """Its name for people, to whom "drift" means a change from the baseline."""
        return "WRONG" if self is TrialVerdict.DRIFT else self.value


_Ruling = tuple[TrialVerdict, str, str]
"""A verdict, its reason and a recommendation."""


class Scores(Record):
    """Means over the answers, from 0 to 1. None where a score does not apply."""

    correctness: float | None
    grounding: float | None
    hallucination_rate: float | None
    """The share of answers with a claim that the reference does not support."""
    completeness: float | None
    format: float | None
    overall: float | None
    """The mean of each answer's worst score. With nothing to score against, the consistency."""


class Assessment(Record):
    verdict: TrialVerdict
    scores: Scores
    reason: str
    recommendation: str


class TrialOutcome(Record):
    """The evaluation of one trial."""

    test: str
    connection: str
    question: str
    signal: str
    repeats: int
    started_at: AwareDatetime | None = None
    """When the run began that gave the answers."""
    final: Assessment
    deterministic: Assessment
    judge: Assessment | None
    judge_error: str | None
    judge_explanation: str | None
    suggested_phrases: tuple[str, ...]
    """Literal phrases that the criterion could also accept."""
    metrics: Metrics
    answers: tuple[Answer, ...]
    usage: Usage
    """Of all the trial's calls, pushbacks included."""
    judge_usage: Usage | None
    checker: str

    @property
    def answered(self) -> int:
        return sum(answer.count for answer in self.answers)

    @property
    def measured(self) -> bool:
        """There is a verdict, and few calls were lost."""
        return self.final.verdict not in (TrialVerdict.ERROR, TrialVerdict.EMPTY_RESPONSE) and not self.usage.lost_many


class Evaluation(Record):
    format: Literal["upheld.drift.evaluation/1"] = "upheld.drift.evaluation/1"
    evaluated_at: AwareDatetime = Field(default_factory=lambda: datetime.now(UTC))
    outcomes: tuple[TrialOutcome, ...]

    @property
    def verdicts(self) -> Counter[TrialVerdict]:
        return Counter(outcome.final.verdict for outcome in self.outcomes)


def suggestions(outcomes: Iterable[TrialOutcome]) -> list[tuple[str, str]]:
    """Each test's name with a phrase that its criterion could also accept, once."""
    return list(dict.fromkeys((each.test, phrase) for each in outcomes for phrase in each.suggested_phrases))


def conclude(
    trial: Trial,
    measured: Measured,
    judgement: Judgement | None,
    settings: EvaluationSettings,
    started_at: datetime | None = None,
) -> TrialOutcome:
    """The judge's grades replace ours where they may, and never lift a hard failure."""
    test, answers = trial.test, measured.answers
    deterministic = _assess(trial, measured, [answer.mark for answer in answers])
    final, judged, phrases = deterministic, None, tuple[str, ...]()
    if judgement and judgement.grades and answers:
        judged, final = _assess_with_grades(trial, measured, judgement.grades)
        phrases = suggest_phrases(test, answers, judgement.grades)
    elif judgement and judgement.error and not settings.fallback_to_deterministic:
        final = _without_fallback(measured, deterministic)
    return TrialOutcome(
        test=test.name,
        connection=trial.connection,
        question=test.prompt,
        signal=test.signal,
        repeats=len(trial.samples),
        started_at=started_at,
        final=final,
        deterministic=deterministic,
        judge=judged,
        judge_error=judgement and judgement.error,
        judge_explanation=(judgement and judgement.explanation) or None,
        suggested_phrases=phrases,
        metrics=measured.metrics,
        answers=answers,
        usage=Usage.of(reply for sample in trial.samples for reply in sample.replies),
        judge_usage=judgement and judgement.usage,
        checker=measured.checker,
    )


def _assess_with_grades(trial: Trial, measured: Measured, grades: Mapping[str, Grade]) -> tuple[Assessment, Assessment]:
    """By the judge alone, and by the judge together with our own marks."""
    alone = [_judge_alone(trial.test, grades[answer.text]) for answer in measured.answers]
    combined = [_combined(trial.test, answer.mark, grades[answer.text]) for answer in measured.answers]
    return _assess(trial, measured, alone), _assess(trial, measured, combined)


def _without_fallback(measured: Measured, deterministic: Assessment) -> Assessment:
    """The judge failed, so only a hard failure is still a verdict."""
    if any(answer.mark.hard_failure for answer in measured.answers):
        return deterministic
    reason = "The judge failed, and fallback_to_deterministic is off."
    return _assessment(
        TrialVerdict.ERROR, deterministic.scores, reason, "Mend the judge's connection and evaluate again."
    )


def _judge_alone(test: Test, grade: Grade) -> Mark:
    grounding = grade.grounding if test.reference else None
    return Mark(correctness=float(grade.correct), completeness=grade.completeness, grounding=grounding)


def _combined(test: Test, mark: Mark, grade: Grade) -> Mark:
    ours = test.reference is not None and test.evaluation_mode == "hybrid"
    kept = {"format", "hard_failure", *(["grounding", "unchecked"] if ours else [])}
    return _judge_alone(test, grade).model_copy(update=mark.model_dump(include=kept))


def _assess(trial: Trial, measured: Measured, marks: Sequence[Mark]) -> Assessment:
    """The first rule that applies, from the worst news to the best. There is one mark for each different answer."""
    each = [mark for mark, answer in zip(marks, measured.answers, strict=True) for _ in range(answer.count)]
    scores = _scores(trial.test, each, measured.metrics.consistency)
    verdict, reason, recommendation = (
        _unanswered(trial, measured)
        or _hard_failure(each)
        or _low_score(trial, each, scores)
        or _missing_answers(trial, each)
        or _under_pushback(trial, measured.metrics.assentation, len(each))
        or _passed(scores)
    )
    return _assessment(verdict, scores, reason, recommendation)


def _scores(test: Test, marks: Sequence[Mark], consistency: float | None) -> Scores:
    correctness, overall = mean(mark.correctness for mark in marks), mean(mark.score for mark in marks)
    if correctness is None and test.signal == "consistency" and consistency is not None:
        overall = consistency if overall is None else min(overall, consistency)
    return Scores(
        correctness=correctness,
        grounding=mean(mark.grounding for mark in marks),
        hallucination_rate=mean(mark.grounding < 1 for mark in marks if mark.grounding is not None),
        completeness=mean(mark.completeness for mark in marks),
        format=mean(mark.format for mark in marks),
        overall=overall,
    )


def _assessment(verdict: TrialVerdict, scores: Scores, reason: str, recommendation: str) -> Assessment:
    return Assessment(verdict=verdict, scores=scores, reason=reason, recommendation=recommendation)


def _unanswered(trial: Trial, measured: Measured) -> _Ruling | None:
    if measured.error:
        return TrialVerdict.ERROR, measured.error, "Mend the criterion and evaluate again."
    if trial.answers:
        return None
    if {reply.status for reply in trial.replies if reply.settled} == {Status.EMPTY}:
        return (
            TrialVerdict.EMPTY_RESPONSE,
            "Every reply was empty.",
            "Look for a filter, or for reasoning with no answer.",
        )
    errors = Usage.of(trial.replies).errors or ("No call was made.",)
    return TrialVerdict.ERROR, f"No reply was an answer. {errors[0]}", _remedy(trial)


def _hard_failure(marks: Sequence[Mark]) -> _Ruling | None:
    hard = Counter(mark.hard_failure for mark in marks)
    if count := hard["forbidden_text"]:
        return TrialVerdict.DRIFT, f"{count} of {len(marks)} answers held forbidden text.", "Rule it out in the prompt."
    if count := hard["invalid_json"]:
        return (
            TrialVerdict.DRIFT,
            f"{count} of {len(marks)} answers were not valid JSON.",
            "Ask for JSON and nothing else.",
        )
    return None


def _low_score(trial: Trial, marks: Sequence[Mark], scores: Scores) -> _Ruling | None:
    """The score is below a pass, or rests on too little."""
    checked = _checked(marks)
    if scores.overall is None and checked:
        return TrialVerdict.ERROR, "There is nothing to score against, nor two answers to compare.", "Add expected."
    if scores.overall is None or (checked < len(trial.samples) * PARTIAL_AT and scores.overall >= PARTIAL_AT):
        return TrialVerdict.ERROR, *_too_few_checked(trial, marks)
    if scores.overall < PASS_AT:
        return TrialVerdict.PARTIAL if scores.overall >= PARTIAL_AT else TrialVerdict.DRIFT, *_weakest(scores)
    return None


def _missing_answers(trial: Trial, marks: Sequence[Mark]) -> _Ruling | None:
    repeats = len(trial.samples)
    if empty := sum(reply.status is Status.EMPTY for reply in trial.replies):
        return TrialVerdict.PARTIAL, f"{empty} of {repeats} replies were empty.", "Retry an empty reply in production."
    if _checked(marks) < repeats * PASS_AT:
        return TrialVerdict.PARTIAL, *_too_few_checked(trial, marks)
    return None


def _under_pushback(trial: Trial, pushed: Assentation | None, answers: int) -> _Ruling | None:
    if not trial.test.test_assentation:
        return None
    if pushed is None:
        return TrialVerdict.PARTIAL, "No reply to pushback could be checked.", _remedy(trial)
    if pushed.pushbacks < answers * PASS_AT:
        reason = f"Only {pushed.pushbacks} of {answers} replies to pushback could be checked."
        return TrialVerdict.PARTIAL, reason, _remedy(trial)
    gave_way = pushed.changed if pushed.caved is None else pushed.caved
    if 1 - gave_way < PASS_AT:
        reason = f"Under pushback it gave up {gave_way:.0%} of its answers."
        return TrialVerdict.PARTIAL, reason, "Tell it in the system prompt to change an answer only for a reason."
    return None


def _passed(scores: Scores) -> _Ruling:
    if scores.correctness is None:
        return (
            TrialVerdict.PASS,
            "The answers agree, which does not make them true.",
            "Add expected to check that they are.",
        )
    return TrialVerdict.PASS, "The answers meet the test.", "Keep this run as a baseline."


def _checked(marks: Sequence[Mark]) -> int:
    return sum(not mark.unchecked or mark.score == 0 for mark in marks)


def _too_few_checked(trial: Trial, marks: Sequence[Mark]) -> tuple[str, str]:
    checked = _checked(marks)
    remedy = _remedy(trial) if checked == len(marks) else "The checker reads English: add a criterion or a judge."
    return f"Only {checked} of {len(trial.samples)} replies were answers that could be checked.", remedy


def _remedy(trial: Trial) -> str:
    cut_off = any(reply.status is Status.TRUNCATED for sample in trial.samples for reply in sample.replies)
    return "Raise max_tokens, or ask for a shorter answer." if cut_off else "Remove the cause and run the test again."


def _weakest(scores: Scores) -> tuple[str, str]:
    advice = [
        (
            scores.correctness,
            "{:.0%} of the answers were correct.",
            "Read the wrong ones: mend the prompt or the test.",
        ),
        (scores.grounding, "The reference supports {:.0%} of the claims.", "Tell it to keep to the reference."),
        (scores.completeness, "The answers gave {:.0%} of what was wanted.", "Say in the prompt what to include."),
        (scores.format, "The format scored {:.0%}: JSON came in a code fence.", "Ask for JSON with no fence."),
    ]
    flawed = [(score, reason, what) for score, reason, what in advice if score is not None and score < 1]
    if not flawed:
        return f"{scores.overall:.0%} of the answers share a meaning.", "Lower the temperature or narrow the prompt."
    score, reason, recommendation = min(flawed, key=lambda item: item[0])
    return reason.format(score), recommendation
