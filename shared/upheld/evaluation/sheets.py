"""What people are shown of a report and of a comparison."""

import heapq
from collections import Counter
from collections.abc import Iterable, Iterator

from upheld.evaluation.comparison import Comparison, worse_direction
from upheld.evaluation.gates import GateOutcome, GateResult
from upheld.evaluation.metrics import CaseResult
from upheld.evaluation.report import Report, ReportOverview
from upheld.rendering.sheet import Cell, Entry, Finding, Sheet, Table
from upheld.rendering.view import Quote

_MOST_ENTRIES = 200
_MOST_ROWS = 30
_BINS = 10


def report_sheet(report: Report) -> Sheet:
    """The sheet of one run. It reads the cases once, for the worst of them and the spread of scores."""
    overview = report.overview
    score, count = overview.metrics["score"], overview.counts["score"]
    facts = [
        f"score {score:.3f} over {count:,} of {overview.total:,} cases"
        if score is not None
        else f"{overview.total:,} cases",
        f"{overview.failed:,} did not pass",
        *([f"{overview.errored:,} met an error"] if overview.errored else []),
        f"judge {overview.setup.judge}",
    ]
    bins: Counter[int] = Counter()
    gated = {gate.name for gate in overview.gates}

    def flawed() -> Iterator[CaseResult]:
        for case in report.cases:
            if (value := case["metrics"].get("score")) is not None:
                bins[min(int(value * _BINS + 1e-9), _BINS - 1)] += 1
            if case["error"] or case["passed"] is False:
                yield case

    worst = heapq.nsmallest(
        _MOST_ENTRIES,
        flawed(),
        key=lambda case: (f"case {case['id']}" not in gated, not case["error"], case["metrics"].get("score") or 0),
    )
    return Sheet(
        title="Evaluation",
        outcome=_headline(overview.outcome, overview.gates),
        summary=", ".join(facts),
        tables=[*_gate_table(overview.gates), _metric_table(overview), *_tag_table(overview)],
        histogram=[(f"{number / _BINS:.1f}", bins[number]) for number in range(_BINS)] if bins else [],
        entries_title="Worst cases",
        entries=[*map(entry_of, worst)],
        entries_total=overview.failed + overview.errored,
    )


def comparison_sheet(comparison: Comparison) -> Sheet:
    rows = []
    for name, found in comparison.metrics.items():
        low, high = found.interval
        clear = low > 0 or high < 0
        worse = found.change * worse_direction(name) > 0
        rows.append(
            [
                Cell(name),
                Cell(f"{found.baseline:.3f}", bar=found.baseline),
                Cell(f"{found.current:.3f}", bar=found.current),
                Cell(f"{found.change:+.3f}"),
                Cell(f"{low:+.3f} to {high:+.3f}"),
                Cell(f"{found.count:,}"),
                Cell("worse" if worse else "better", tone="failed" if worse else "passed") if clear else Cell(""),
            ]
        )
    score = comparison.metrics.get("score")
    moved = f"score {score.baseline:.3f} to {score.current:.3f}, " if score else ""
    return Sheet(
        title="Comparison",
        outcome=_headline(comparison.outcome, comparison.gates),
        summary=f"{moved}{comparison.broken:,} of {comparison.total:,} cases got worse, {comparison.fixed:,} fixed",
        tables=[
            Table("Metrics", ["Metric", "Baseline", "Current", "Change", "95% interval", "Cases", ""], rows),
            *_gate_table(comparison.gates),
        ],
        entries_title="Cases that got worse",
        entries=[*map(entry_of, comparison.cases[:_MOST_ENTRIES])],
        entries_total=comparison.broken,
    )


def entry_of(case: CaseResult) -> Entry:
    score = case["metrics"].get("score")
    return Entry(
        name=case["id"] or "",
        outcome="unmeasured" if case["error"] else "failed",
        remark="" if score is None else f"score {score:.2f}",
        question=case["question"] or "",
        answer=case.get("answer", ""),
        findings=[
            Finding(
                c["text"], c["start"], c["end"], c["label"], c["reason"], [Quote(*quote) for quote in c["evidence"]]
            )
            for c in case.get("failed_claims", ())
        ],
        problems=[case["error"]] if case["error"] else case.get("problems", []),
    )


def _headline(outcome: GateOutcome, gates: list[GateResult]) -> str:
    """A run that had no gate to pass is only measured."""
    return "measured" if outcome is GateOutcome.PASSED and not gates else outcome


def _metric_table(overview: ReportOverview) -> Table:
    rows = [
        [
            Cell(name),
            Cell("n/a") if mean is None else Cell(f"{mean:.3f}", bar=mean),
            Cell(f"{overview.counts[name]:,} of {overview.total:,}"),
            Cell(
                f"{errors:,} met an error" if (errors := overview.errors.get(name)) else overview.reasons.get(name, "")
            ),
        ]
        for name, mean in sorted(overview.metrics.items(), key=lambda metric: metric[1] is None)
    ]
    return Table("Metrics", ["Metric", "Mean", "Cases", ""], rows)


def _tag_table(overview: ReportOverview) -> Iterable[Table]:
    shown = ("score", "faithfulness", "abstention_rate", "mrr")
    names = [name for name in shown if overview.metrics[name] is not None]
    largest = heapq.nlargest(_MOST_ROWS, overview.tags.items(), key=lambda tag: tag[1].total)
    rows = [
        [
            Cell(tag, quoted=True),
            *(
                Cell("n/a")
                if (mean := of.metrics[name]) is None
                else Cell(f"{mean:.3f} ({of.counts[name]:,})", bar=mean)
                for name in names
            ),
        ]
        for tag, of in largest
    ]
    title = "By tag" if len(rows) == len(overview.tags) else f"By tag, the {len(rows)} largest"
    return [Table(title, ["Tag", *(f"{name} (cases)" for name in names)], rows)] if rows else []


def _gate_table(gates: list[GateResult]) -> Iterable[Table]:
    worst = sorted(gates, key=lambda gate: list(GateOutcome).index(gate.outcome))[:_MOST_ROWS]
    rows = [[Cell(g.name, quoted=True), Cell(g.outcome, tone=g.outcome), Cell(g.detail, quoted=True)] for g in worst]
    title = "Gates" if len(rows) == len(gates) else f"Gates, the worst {len(rows)} of {len(gates):,}"
    return [Table(title, ["Gate", "Outcome", ""], rows)] if rows else []
