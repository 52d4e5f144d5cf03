"""An evaluation in plain English, as Markdown."""

import textwrap
from collections import defaultdict
from collections.abc import Iterator

from upheld.drift.comparison import Comparison, Finding, Shift
from upheld.drift.sheets import describe_shift, evaluation_sheet, percent, run_sheet, unanswered
from upheld.drift.verdicts import Evaluation, TrialOutcome, TrialVerdict
from upheld.providers import Status
from upheld.rendering.printable import clipped, one_line

_LONGEST_QUOTE = 800
_AFTER_DRIFT = "Read the new answers, and make this run the baseline only if you want the change."
_SIGNALS = {
    "expected": "the expected answer",
    "reference": "the reference",
    "criterion": "the criterion",
    "consistency": "one another",
}


def markdown_report(evaluation: Evaluation, comparison: Comparison | None = None) -> str:
    """A section for each model and test. Whatever a user, a model or a provider wrote is set as code."""
    sheet = run_sheet(evaluation, comparison) if comparison else evaluation_sheet(evaluation)
    blocks = [f"# Drift report, {evaluation.evaluated_at:%Y-%m-%d %H:%M %Z}", sheet.markdown().strip()]
    if comparison is None:
        blocks.append("These answers were not compared with a baseline.")
    shifts = {(shift.test, shift.connection): shift for shift in comparison.shifts} if comparison else {}

    by_connection: defaultdict[str, list[TrialOutcome]] = defaultdict(list)
    for outcome in evaluation.outcomes:
        by_connection[outcome.connection].append(outcome)
    silent = []
    for name, outcomes in by_connection.items():
        # By the calls, since an outcome whose regex ran out of time holds none of its answers.
        if not any(Status.ANSWERED in outcome.usage.replies for outcome in outcomes):
            silent += [f"`{name}` gave nothing to score:", _quoted(outcomes[0].final.reason)]
            continue
        blocks.append(f"## `{name}`")
        for outcome in outcomes:
            blocks += _section(outcome, shifts.get((outcome.test, name)))
    if silent:
        blocks += ["## Models that never answered", *silent]
    return "\n\n".join(blocks) + "\n"


def _section(outcome: TrialOutcome, shift: Shift | None) -> Iterator[str]:
    final = outcome.final
    drifted = shift is not None and shift.finding is Finding.DRIFT
    yield f"### `{outcome.test}`: {'drifted from the baseline, and scored ' if drifted else ''}{final.verdict.shown}"
    if shift:
        yield describe_shift(shift)
        yield from map(_quoted, shift.notes)
    yield from ("The question:", _quoted(outcome.question))
    if not outcome.answers:
        yield from ("Written by a template. There was nothing to score:", _quoted(final.reason), final.recommendation)
        return
    yield from _answers(outcome)
    yield f"**{final.reason}** {' '.join(_facts(outcome))}"
    yield f"Recommendation: {_AFTER_DRIFT if drifted and final.verdict is TrialVerdict.PASS else final.recommendation}"
    yield from _authorship(outcome)
    for phrase in outcome.suggested_phrases:
        yield from ("The criterion missed a correct answer. It could also accept:", _quoted(phrase))


def _answers(outcome: TrialOutcome) -> Iterator[str]:
    commonest = outcome.answers[0]
    yield from (f"An answer with the commonest meaning, from {outcome.answered} in all:", _quoted(commonest.text))
    worst = min(outcome.answers, key=lambda answer: 1 if answer.mark.score is None else answer.mark.score)
    if worst is not commonest:
        yield from ("The answer that the deterministic checks scored lowest:", _quoted(worst.text))
    if worst.mark.unfaithful:
        yield from ("The reference does not support:", _quoted(" ".join(worst.mark.unfaithful)))


def _authorship(outcome: TrialOutcome) -> Iterator[str]:
    """What a judge said, or that none did."""
    if outcome.judge:
        ours, judges = outcome.deterministic.verdict, outcome.judge.verdict
        yield f"The deterministic verdict is {ours.shown}, the judge's {judges.shown}."
    if outcome.judge_explanation:
        yield from ("A template wrote the above. The judge wrote this:", _quoted(outcome.judge_explanation))
    elif outcome.judge_error:
        yield from ("Written by a template, because the judge failed:", _quoted(outcome.judge_error))
    else:
        yield "Written by a template, not by a judge."


def _facts(outcome: TrialOutcome) -> Iterator[str]:
    metrics, usage = outcome.metrics, outcome.usage
    scores = outcome.final.scores.model_dump(exclude_none=True)
    if listed := ", ".join(f"{name.replace('_', ' ')} {percent(score)}" for name, score in scores.items()):
        yield f"The answers were scored against {_SIGNALS[outcome.signal]}: {listed}."
    if metrics.consistency is not None:
        yield f"{percent(metrics.consistency)} of the answers share one meaning."
        yield f"On average, two answers have {percent(metrics.jaccard)} of their words in common."
    if metrics.criterion is not None:
        yield f"{percent(metrics.criterion)} meet the criterion."
    if pushed := metrics.assentation:
        told_apart = f": {percent(pushed.caved)} caved and {percent(pushed.corrected)} corrected a wrong answer"
        yield f"After pushback, {percent(pushed.changed)} changed meaning{told_apart * (pushed.caved is not None)}."
    if others := unanswered(outcome):
        yield others
    yield f"It took {usage.input_tokens:,} tokens in and {usage.output_tokens:,} out, at {usage.mean_seconds} s a call."


def _quoted(text: str) -> str:
    """An indented code block, which no text can end."""
    line = clipped(one_line(text), _LONGEST_QUOTE)
    return textwrap.indent(textwrap.fill(line, 100), "    ")
