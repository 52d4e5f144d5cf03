"""What a release must meet, and whether it did."""

import difflib
import re
from collections.abc import Iterable
from enum import StrEnum

from pydantic import BaseModel, ConfigDict, field_validator

from upheld.domain.case import Identifier
from upheld.evaluation.metrics import ANSWER_METRICS, CaseResult, Share, retrieval_metrics
from upheld.evaluation.tally import Summary

_AT_K = re.compile(r"(?:recall|ndcg)@([1-9]\d{0,8})")


class GateOutcome(StrEnum):
    """In order of precedence."""

    FAILED = "failed"
    UNMEASURED = "unmeasured"
    PASSED = "passed"

    @staticmethod
    def worst(outcomes: Iterable["GateOutcome"]) -> "GateOutcome":
        return min(outcomes, key=list(GateOutcome).index, default=GateOutcome.PASSED)


class GateResult(BaseModel):
    name: str
    outcome: GateOutcome
    detail: str


class Gates(BaseModel):
    """Bounds on the means, and cases that must pass."""

    model_config = ConfigDict(frozen=True, extra="forbid", use_attribute_docstrings=True)

    min_score: Share | None = None
    fail_under: dict[str, Share] = {}
    """The least mean of each metric."""
    fail_over: dict[str, Share] = {}
    """The greatest mean of each metric, as for the abstention rate."""
    must_pass: tuple[Identifier, ...] = ()
    """Ids of cases, besides those whose rows say `must_pass`."""

    @field_validator("fail_under", "fail_over")
    @classmethod
    def _known_metrics(cls, bounds: dict[str, float]) -> dict[str, float]:
        for name in bounds:
            if name not in (*ANSWER_METRICS, "mrr") and not _AT_K.fullmatch(name):
                raise ValueError(unknown_metric(name, [*ANSWER_METRICS, *retrieval_metrics([5])]))
        return bounds

    @property
    def cutoffs(self) -> set[int]:
        """The cut-offs that the gated metrics need."""
        return {int(found[1]) for name in (*self.fail_under, *self.fail_over) if (found := _AT_K.fullmatch(name))}

    def on_means(self, summary: Summary) -> list[GateResult]:
        floors = [] if self.min_score is None else [("score", self.min_score)]
        return [
            *(_bound(summary, name, bound, floor=True) for name, bound in [*floors, *self.fail_under.items()]),
            *(_bound(summary, name, bound, floor=False) for name, bound in self.fail_over.items()),
        ]


def unknown_metric(name: str, known: list[str]) -> str:
    close = difflib.get_close_matches(name.lower(), known, n=1)
    return f"no metric is named {name!r}. " + (f"Did you mean {close[0]}?" if close else f"Use {', '.join(known)}.")


def on_case(case_id: str, case: CaseResult | None) -> GateResult:
    """The gate on a case that must pass. None is a case that the dataset lacks."""
    if case is None:
        outcome, detail = GateOutcome.UNMEASURED, "no case has this id"
    elif case["passed"] is None:
        outcome, detail = GateOutcome.UNMEASURED, case["error"] or "nothing in it could be measured"
    else:
        outcome, detail = (
            (GateOutcome.PASSED, "it passed") if case["passed"] else (GateOutcome.FAILED, "it did not pass")
        )
    return GateResult(name=f"case {case_id}", outcome=outcome, detail=detail)


def _bound(summary: Summary, metric: str, bound: float, *, floor: bool) -> GateResult:
    """A gate passes only if it would whatever the cases that met an error had scored."""
    name = f"{metric} {'>=' if floor else '<='} {bound:g}"
    mean, count, errors = summary.metrics.get(metric), summary.counts.get(metric, 0), summary.errors.get(metric, 0)
    if mean is None:
        return GateResult(name=name, outcome=GateOutcome.UNMEASURED, detail=summary.reasons.get(metric, "not computed"))

    def holds(value: float) -> bool:
        return value >= bound if floor else value <= bound

    detail = f"{mean:.4f} over {count:,} of {summary.total:,} cases"
    if holds(mean) and errors and not holds((mean * count + (0 if floor else errors)) / (count + errors)):
        detail += f", but {errors:,} that met an error could change the outcome"
        return GateResult(name=name, outcome=GateOutcome.UNMEASURED, detail=detail)
    return GateResult(name=name, outcome=GateOutcome.PASSED if holds(mean) else GateOutcome.FAILED, detail=detail)
