"""What the API accepts and shows for suites."""

from datetime import UTC, datetime
from typing import Annotated, Literal, Self
from uuid import UUID

from pydantic import AwareDatetime, ConfigDict, Field, model_validator

from upheld.drift.comparison import Comparison, Finding
from upheld.drift.measuring import Metrics
from upheld.drift.suite import Suite
from upheld.drift.trials import CallCount
from upheld.drift.verdicts import Evaluation, Scores, TrialVerdict
from upheld.errors import PLAIN_NAME
from upheld.providers.connections import Name
from upheld.server.views import Form, View
from upheld.service.jobs.views import JobOptions, JobSummary

SuiteName = Annotated[str, Field(max_length=100, pattern=PLAIN_NAME)]


class Choice(Form):
    """Which part of a suite to run."""

    tests: list[Name] = Field(default_factory=list, max_length=1_000)
    """By default, all of them."""
    connections: list[Name] = Field(default_factory=list, max_length=100)
    """In place of those that each test names. `all` is every connection of the project."""


class Schedule(Choice):
    every_seconds: int = Field(ge=60, le=366 * 86_400)
    starts_at: AwareDatetime | None = Field(
        default=None, gt=datetime(2000, 1, 1, tzinfo=UTC), lt=datetime(3000, 1, 1, tzinfo=UTC)
    )
    """The first run, from which later ones are counted. By default, now."""


class SuiteView(View):
    name: str
    suite: Suite
    updated_at: datetime
    baseline: UUID | None
    """The job of the run that others are compared with."""
    schedule: Schedule | None
    next_run_at: datetime | None
    revision: str
    """For `If-Match`. It changes with the tests, the baseline and the schedule."""


class PlanView(CallCount, View):
    """The calls that a run would make."""


class Point(View):
    """One test on one connection, in one run."""

    test: str
    connection: str
    verdict: TrialVerdict
    scores: Scores
    metrics: Metrics
    finding: Finding | None
    """Against the baseline. Null if there was none, like the next two."""
    distance: float | None
    p_value: float | None


class Figures(View):
    drifted: bool | None = None
    """Null unless the run was compared with a baseline."""
    points: tuple[Point, ...] = ()
    """None until the run is done."""


class SuiteReport(View):
    """The result of a job of the kind `suite_run`."""

    format: Literal[1] = 1
    suite: str
    evaluation: Evaluation
    baseline: UUID | None
    comparison: Comparison | None
    report: str
    """In plain English, as Markdown."""

    def figures(self) -> Figures:
        outcomes = self.evaluation.outcomes
        points = [
            Point(
                test=outcome.test,
                connection=outcome.connection,
                verdict=outcome.final.verdict,
                scores=outcome.final.scores,
                metrics=outcome.metrics,
                finding=shift and shift.finding,
                distance=shift and shift.distance,
                p_value=shift and shift.p_value,
            )
            for outcome, shift in zip(
                outcomes, self.comparison.shifts if self.comparison else [None] * len(outcomes), strict=True
            )
        ]
        return Figures(drifted=self.comparison and self.comparison.drifted, points=tuple(points))


class SuiteRunJob(JobSummary):
    result: SuiteReport | None
    """Null unless the job is done."""


class RunSummary(JobSummary, Figures):
    scheduled: bool
    evaluates: UUID | None
    """The run whose replies it scored again. A chart over time should leave it out."""


class BaselineForm(Form):
    job_id: UUID | None
    """A run of the suite that is done. Null for none."""


class SuiteBody(Choice, JobOptions):
    """A run of a stored suite."""

    model_config = ConfigDict(extra="forbid")

    suite: SuiteName
    evaluate_only: bool = False
    """Score a finished run's replies again, against the suite as it is now. Only a judge is called."""
    run: UUID | None = None
    """For `evaluate_only`. By default, the newest run that has any of the tests and connections."""
    baseline: UUID | None = None
    """A run to compare with, in place of the suite's baseline."""

    @model_validator(mode="after")
    def _run_is_for_evaluating(self) -> Self:
        if self.run and not self.evaluate_only:
            raise ValueError("run: this needs evaluate_only")
        return self
