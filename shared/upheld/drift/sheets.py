"""The tables that people are shown of an evaluation and of a comparison."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from upheld.drift.comparison import Comparison, Finding, Shift
from upheld.drift.verdicts import Evaluation, TrialOutcome, TrialVerdict
from upheld.providers import Status
from upheld.rendering.printable import clipped
from upheld.rendering.sheet import Cell, Sheet, Table

_TONES = {
    TrialVerdict.PASS: "passed",
    TrialVerdict.PARTIAL: "measured",
    TrialVerdict.DRIFT: "failed",
    Finding.STEADY: "passed",
    Finding.DRIFT: "failed",
}
_WORST_FIRST = ["failed", "unmeasured", "measured", "passed"]
_EXAMPLE = 60
_WHY_NOT = {
    Finding.TOO_FEW: "There are too few answers to tell. It takes about 20 in each run.",
    Finding.TOO_SCATTERED: "Too many answers have a meaning of their own to tell. Narrow the prompt.",
    Finding.NO_BASELINE: "The baseline does not have this test on this connection.",
}


def percent(share: float | None) -> str:
    return "-" if share is None else f"{share:.0%}"


def unanswered(outcome: TrialOutcome) -> str:
    """A sentence on the calls, pushbacks included, that gave no answer. Empty if all of them did."""
    counts = outcome.usage.replies
    kinds = [f"{count} {status.replace('_', ' ')}" for status, count in counts.items() if status is not Status.ANSWERED]
    return f"Of {sum(counts.values())} calls, these gave no answer: {', '.join(kinds)}." if kinds else ""


def evaluation_sheet(evaluation: Evaluation) -> Sheet:
    """Each test's connections side by side."""
    first_seen = list(dict.fromkeys(outcome.test for outcome in evaluation.outcomes))
    outcomes = sorted(evaluation.outcomes, key=lambda outcome: first_seen.index(outcome.test))
    dated = len({(outcome.test, outcome.connection) for outcome in outcomes}) < len(outcomes)
    columns = [
        "Test",
        "Connection",
        "Verdict",
        "Score",
        "Meaning",
        "Jaccard",
        "Criterion",
        "Swayed",
        "Faithful",
        "Answers",
    ]
    rows = [_result_row(outcome) for outcome in outcomes]
    if dated:
        columns.append("Run")
        for row, outcome in zip(rows, outcomes, strict=True):
            row.append(Cell(f"{outcome.started_at:%Y-%m-%d %H:%M}" if outcome.started_at else ""))
    remarks = [[*_names(each), Cell(remark, quoted=True)] for each in outcomes for remark in _outcome_remarks(each)]
    counts = evaluation.verdicts
    summary = ", ".join(f"{counts[verdict]} {verdict.shown}" for verdict in TrialVerdict if counts[verdict])
    tones = [_TONES.get(verdict, "unmeasured") for verdict in counts]
    return _sheet("Suite", tones, summary, Table("Results", columns, rows), remarks)


def _result_row(outcome: TrialOutcome) -> list[Cell]:
    return [
        *_names(outcome),
        Cell(outcome.final.verdict.shown, tone=_TONES.get(outcome.final.verdict, "unmeasured")),
        *(Cell(percent(share), bar=share) for share in _shares(outcome)),
        Cell(f"{outcome.answered}/{outcome.repeats}"),
    ]


def _outcome_remarks(outcome: TrialOutcome) -> Iterator[str]:
    if outcome.final.verdict is not TrialVerdict.PASS:
        yield outcome.final.reason
    if outcome.answered and (lost := unanswered(outcome)):
        yield " ".join([lost, *outcome.usage.errors[:1]])
    if outcome.judge_error:
        yield f"The judge gave no verdict. {outcome.judge_error}"
    yield from outcome.usage.adaptations


def run_sheet(evaluation: Evaluation, comparison: Comparison) -> Sheet:
    """Both together, under the worse outcome. It quotes no answer of the baseline, which may be erased later."""
    scored, compared = evaluation_sheet(evaluation), comparison_sheet(comparison)
    return replace(
        scored,
        outcome=min(scored.outcome, compared.outcome, key=_WORST_FIRST.index),
        summary=f"{compared.summary}; {scored.summary}",
        tables=[compared.tables[0], *scored.tables],
    )


def describe_shift(shift: Shift) -> str:
    """The finding in a sentence."""
    if shift.finding is Finding.DRIFT:
        return f"The answers drifted from the baseline: {percent(shift.distance)} of them moved to another meaning."
    if shift.finding is Finding.STEADY:
        return "The answers are steady against the baseline."
    return f"The answers could not be compared with the baseline. {_WHY_NOT[shift.finding]}"


def comparison_sheet(comparison: Comparison) -> Sheet:
    shifts = comparison.shifts
    rows = [
        [
            *_names(shift),
            Cell(shift.finding.replace("_", " "), tone=_TONES.get(shift.finding, "unmeasured")),
            Cell(percent(shift.distance), bar=shift.distance),
            Cell("-" if shift.p_value is None else f"{shift.p_value:.2g}"),
            Cell(percent(shift.detectable)),
            Cell(f"{shift.baseline_size} and {shift.current_size}"),
        ]
        for shift in shifts
    ]
    remarks = [[*_names(shift), Cell(remark, quoted=True)] for shift in shifts for remark in _remarks(shift)]
    counts = Counter(shift.finding for shift in shifts)
    untold = len(shifts) - counts[Finding.DRIFT] - counts[Finding.STEADY]
    summary = (
        f"{counts[Finding.DRIFT]} of {len(shifts)} drifted since {comparison.baseline_started_at:%Y-%m-%d %H:%M %Z}"
    )
    columns = ["Test", "Connection", "Finding", "Moved", "Corrected p", "Detectable", "Answers"]
    tones = [_TONES.get(finding, "unmeasured") for finding in counts]
    summary += f", {untold} could not be told" * bool(untold)
    return _sheet("Drift", tones, summary, Table("Against the baseline", columns, rows), remarks)


def _sheet(title: str, tones: Sequence[str], summary: str, table: Table, remarks: Sequence[Sequence[Cell]]) -> Sheet:
    return Sheet(
        title=title,
        outcome=min(tones, key=_WORST_FIRST.index),
        summary=summary,
        tables=[table, *[Table("Remarks", ["Test", "Connection", "Remark"], remarks)] * bool(remarks)],
        entries_title="",
        entries=(),
        entries_total=0,
    )


def _names(row: TrialOutcome | Shift) -> tuple[Cell, Cell]:
    return Cell(row.test, quoted=True), Cell(row.connection, quoted=True)


def _shares(outcome: TrialOutcome) -> list[float | None]:
    metrics = outcome.metrics
    swayed = metrics.assentation.changed if metrics.assentation else None
    overall = outcome.final.scores.overall
    return [overall, metrics.consistency, metrics.jaccard, metrics.criterion, swayed, metrics.faithfulness]


def _remarks(shift: Shift) -> list[str]:
    if shift.finding is not Finding.DRIFT:
        return [*filter(None, [_WHY_NOT.get(shift.finding)]), *shift.notes]
    moved = [
        f"{meaning.baseline / shift.baseline_size:.0%} to {meaning.current / shift.current_size:.0%}: "
        + clipped(meaning.example, _EXAMPLE)
        for meaning in shift.meanings[:2]
    ]
    return [*moved, *shift.notes]
