"""Two reports on the same questions, case against case."""

import heapq
import math
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

from pydantic import BaseModel

from upheld.errors import InputError
from upheld.evaluation.bootstrap import Difference, difference
from upheld.evaluation.evaluator import Setup
from upheld.evaluation.gates import GateOutcome, GateResult, unknown_metric
from upheld.evaluation.metrics import SCORE_PARTS, CaseResult, retrieval_metrics
from upheld.evaluation.report import Report

_MOST_LISTED = 1000


class Comparison(BaseModel):
    """What changed from the baseline to the current report."""

    format: Literal["upheld.comparison"] = "upheld.comparison"
    version: Literal[1] = 1
    outcome: GateOutcome
    judge: str
    total: int
    metrics: dict[str, Difference]
    gates: list[GateResult]
    fixed: int
    """Cases that failed, and now pass."""
    broken: int
    """Cases that got worse: a new problem, a new error, or a new failing claim along with a lower score."""
    cases: list[CaseResult]
    """The broken cases, up to 1,000 that fell furthest, with only the claims and problems that are new."""
    failed_before: list[bool] = []
    """For each of `cases`, whether it had failed in the baseline already."""


class _Before(NamedTuple):
    """As little of a baseline's case as comparing needs."""

    values: Sequence[float]
    passed: bool | None
    errored: bool
    faults: tuple[int, ...]


class _Changes:
    """Adds up what changed, one pair of cases at a time."""

    def __init__(self, names: Sequence[str]) -> None:
        self._names = names
        self._before, self._after = array("d"), array("d")
        self._worst: list[tuple[float, int, CaseResult, bool]] = []
        self.fixed = self.broken = 0
        self.unknown: defaultdict[str, list[float]] = defaultdict(list)
        """For each metric, the greatest worsening of each case that has a value in only one report."""

    def add(self, old: _Before, case: CaseResult) -> None:
        values = _values(case, self._names)
        self._before.extend(old.values)
        self._after.extend(values)
        self._note_unknowns(old, case, values)
        self.fixed += old.passed is False and case["passed"] is True
        fall = 0.0 if math.isnan(old.values[0] - values[0]) else old.values[0] - values[0]
        if news := _what_is_new(case, old, fall):
            self.broken += 1
            keep = heapq.heappush if len(self._worst) < _MOST_LISTED else heapq.heappushpop
            keep(self._worst, (fall, -self.broken, news, old.passed is False))

    def _note_unknowns(self, old: _Before, case: CaseResult, values: Sequence[float]) -> None:
        # A value that went with its answer, citations or ranking is as unknown as one that an error took. What an
        # abstention lacks, its score has paid for.
        abstained = case["metrics"].get("abstention_rate") == 1
        for name, was, now in zip(self._names, old.values, values, strict=True):
            if math.isnan(was) != math.isnan(now) and (old.errored if math.isnan(was) else not abstained):
                self.unknown[name].append(_greatest_worsening(name, was, now))

    def differences(self) -> dict[str, Difference]:
        width = len(self._names)
        return {
            name: found
            for column, name in enumerate(self._names)
            if (found := difference(self._before[column::width], self._after[column::width]))
        }

    def worst_cases(self) -> list[tuple[CaseResult, bool]]:
        """Each with whether it had failed before."""
        return [(case, failed_before) for _, _, case, failed_before in sorted(self._worst, reverse=True)]


def compare(
    current: Report,
    baseline: Report,
    *,
    max_regression: float | None = None,
    metrics: Sequence[str] = (),
    significant_only: bool = False,
) -> Comparison:
    """Pair the cases and measure each change. Raises an InputError, with the reason, if the reports are unlike.

    With `max_regression`, a gated metric fails if it worsens by more than that; with `significant_only`, its interval
    must also exclude 0. By default the baseline's score, its parts and its retrieval metrics are gated.
    """
    _refuse_unlike(current, baseline)
    setup = current.overview.setup
    require_metrics(metrics, setup)
    if max_regression is not None and not 0 <= max_regression <= 1:
        raise InputError("The greatest regression must be from 0 to 1.")

    changes = _Changes(setup.metrics)
    for old, case in _paired(current, baseline, setup.metrics):
        changes.add(old, case)
    differences, worst = changes.differences(), changes.worst_cases()
    gates = []
    if max_regression is not None:
        for name in metrics or _usually_gated(baseline, setup):
            gates.append(_gate(name, differences.get(name), changes.unknown[name], max_regression, significant_only))
    return Comparison(
        outcome=GateOutcome.worst(gate.outcome for gate in gates) if differences else GateOutcome.UNMEASURED,
        judge=setup.judge,
        total=current.overview.total,
        metrics=differences,
        gates=gates,
        fixed=changes.fixed,
        broken=changes.broken,
        cases=[case for case, _ in worst],
        failed_before=[failed for _, failed in worst],
    )


def _paired(current: Report, baseline: Report, names: Sequence[str]) -> Iterator[tuple[_Before, CaseResult]]:
    """Each current case with the baseline's of the same key. Cases that share a key are paired in order."""
    waiting: defaultdict[str, list[_Before]] = defaultdict(list)
    for case in baseline.cases:
        faults = tuple(map(hash, [*case.get("problems", ()), *(c["text"] for c in case.get("failed_claims", ()))]))
        waiting[case["key"]].append(_Before(_values(case, names), case["passed"], bool(case["error"]), faults))
    for same_key in waiting.values():
        same_key.reverse()
    for case in current.cases:
        if not waiting[case["key"]]:
            raise InputError(f"Case {case['id']!r} is not in the baseline, whose fingerprint says that it should be.")
        yield waiting[case["key"]].pop(), case


def _usually_gated(baseline: Report, setup: Setup) -> list[str]:
    usual = ["score", *SCORE_PARTS, *retrieval_metrics(setup.k)]
    return [name for name in usual if baseline.metrics.get(name) is not None] or ["score"]


def require_metrics(metrics: Iterable[str], setup: Setup) -> None:
    """Raise an InputError unless a report of this setup has each of these."""
    for name in metrics:
        if name not in setup.metrics:
            raise InputError(unknown_metric(name, setup.metrics))


def _values(case: CaseResult, names: Iterable[str]) -> Sequence[float]:
    return array("d", [math.nan if value is None else value for value in map(case["metrics"].get, names)])


def _what_is_new(case: CaseResult, old: _Before, fall: float) -> CaseResult | None:
    """The case with only its new faults, if it got worse. A claim that failed before in other words is not worse."""
    if case["error"]:
        return None if old.errored else case
    claims = [claim for claim in case.get("failed_claims", ()) if hash(claim["text"]) not in old.faults]
    problems = [problem for problem in case.get("problems", ()) if hash(problem) not in old.faults]
    if problems or fall > 0 or (claims and old.passed is not False):
        return {**case, "failed_claims": claims, "problems": problems}
    return None


def _greatest_worsening(metric: str, was: float, now: float) -> float:
    """Whatever the value that is NaN would have been."""
    sign = worse_direction(metric)
    return max(sign * (end - was if math.isnan(now) else now - end) for end in (0, 1))


def _gate(
    metric: str, found: Difference | None, unknown: Sequence[float], tolerance: float, significant_only: bool
) -> GateResult:
    """`unknown` has the greatest worsening of each case whose value is missing from one report."""
    name = f"{metric} worsens by at most {tolerance:g}"
    if found is None:
        return GateResult(name=name, outcome=GateOutcome.UNMEASURED, detail="no case has it in both reports")
    sign = worse_direction(metric)
    worsening, surely = sign * found.change, min(sign * end for end in found.interval) > 0
    outcome, detail = GateOutcome.PASSED, f"{found.change:+.4f} over {found.count:,} cases"
    if worsening > tolerance and (surely or not significant_only):
        outcome = GateOutcome.FAILED
    elif any(unknown) and (worsening * found.count + sum(unknown)) / (found.count + len(unknown)) > tolerance:
        outcome = GateOutcome.UNMEASURED
        detail += f", but {len(unknown):,} with a value in only one report could change the outcome"
    elif worsening > tolerance:
        detail += ", which is within noise"
    return GateResult(name=name, outcome=outcome, detail=detail)


def worse_direction(metric: str) -> int:
    """The sign of a change for the worse."""
    return 1 if metric == "abstention_rate" else -1


def _refuse_unlike(current: Report, baseline: Report) -> None:
    new, old = current.overview, baseline.overview
    if new.fingerprints.judge != old.fingerprints.judge:
        reason = f"their judges differ: {new.fingerprints.judge} now, {old.fingerprints.judge} in the baseline"
    elif new.fingerprints.settings != old.fingerprints.settings:
        now, then = (
            f"k {list(setup.k)} and metrics version {setup.metrics_version}" for setup in (new.setup, old.setup)
        )
        reason = f"their settings differ: {now} now, {then} in the baseline"
    elif new.fingerprints.questions != old.fingerprints.questions:
        reason = (
            "their questions, ids or expectations differ: "
            f"{_unmatched(current, baseline)} only in the current report, "
            f"{_unmatched(baseline, current)} only in the baseline"
        )
    else:
        return
    raise InputError(f"These reports cannot be compared, since {reason}. Evaluate the baseline again in the same way.")


def _unmatched(report: Report, other: Report) -> str:
    spare = Counter(case["key"] for case in other.cases)
    ids = []
    for case in report.cases:
        spare[case["key"]] -= 1
        if spare[case["key"]] < 0:
            ids.append(repr(case["id"]))
    return f"{len(ids):,} ({', '.join(ids[:3])}{', …' * (len(ids) > 3)})" if ids else "none"
