"""What the API accepts and shows for evaluations."""

from datetime import datetime
from enum import StrEnum
from uuid import UUID

from pydantic import Field, computed_field

from upheld.evaluation.gates import GateOutcome, GateResult
from upheld.evaluation.metrics import Share
from upheld.evaluation.report import ReportOverview
from upheld.queue.steps import Status
from upheld.server.preconditions import revision_of
from upheld.server.views import Form, Name, Paging, View
from upheld.service.jobs.views import JobSummary, Label


class Tolerance(Form):
    """What counts as a regression, as for `upheld compare`."""

    max_regression: Share | None = None
    """How far a gated mean may worsen."""
    metrics: list[Name] = Field(default=[], max_length=100)
    """By default the score, its parts and the retrieval metrics."""
    significant_only: bool = False
    """The 95% interval must also exclude no change."""


class PinForm(Tolerance):
    max_regression: Share = 0.02


class ComparisonQuery(Tolerance):
    baseline: UUID | None = None
    """Another evaluation. By default the pinned one, with its tolerance unless `max_regression` is given."""


class BaselineView(View):
    id: UUID
    name: str
    job_id: UUID | None
    """Null if that evaluation has been erased."""
    tolerance: PinForm
    pinned_at: datetime

    @computed_field  # type: ignore[prop-decorator]
    @property
    def revision(self) -> str:
        """For `If-Match`, when an evaluation of this name is pinned."""
        return revision_of(self.job_id, self.tolerance.model_dump())


class CaseStatus(StrEnum):
    """Worst first."""

    ERRORED = "errored"
    FAILED = "failed"
    UNMEASURED = "unmeasured"
    PASSED = "passed"


class CaseFilter(Paging):
    status: CaseStatus | None = None
    tag: Label | None = None


class BaselineCheck(View):
    """How an evaluation stood against the baseline that was pinned when it ended."""

    job_id: UUID | None
    """The baseline's."""
    outcome: GateOutcome
    gates: list[GateResult] = []  # noqa: RUF012
    broken: int | None = None
    fixed: int | None = None
    error: str | None = None
    """Why the two could not be compared."""


class Headline(View):
    outcome: GateOutcome
    """Of its own gates."""
    metrics: dict[str, float | None]
    failed: int
    errored: int
    baseline: BaselineCheck | None


class ListedEvaluation(JobSummary):
    name: str
    judge: str
    total: int
    """Cases."""
    gated: bool
    """It is done, and had a gate. With none, its outcome is `passed` whatever it scored."""
    headline: Headline | None
    """Null unless the job is done."""


class EvaluationView(ListedEvaluation):
    overview: ReportOverview | None
    """The report without its cases. Null unless the job is done."""


class EvaluationFilter(Paging):
    name: Name | None = None
    status: Status | None = None
