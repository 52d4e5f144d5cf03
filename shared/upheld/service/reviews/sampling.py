"""How answers are drawn for review: evenly from four strata, and at random within each."""

from enum import StrEnum
from uuid import UUID

from pydantic import AwareDatetime
from sqlalchemy import ColumnElement, exists

from upheld.domain.policy import Escalation, is_doubtful
from upheld.domain.result import Decision, Label, Result
from upheld.queue.tables import Job
from upheld.server.views import Form
from upheld.service.jobs.views import Label as JobLabel
from upheld.service.reviews.tables import Review
from upheld.service.verifications.steps import VERIFICATION

DOUBTFUL_RISK = 0.25
IS_LABELLED = exists().where(Review.job_id == Job.id, Review.completes)
"""The answer came from the queue, and every claim that was asked of it has been reviewed."""


class Stratum(StrEnum):
    BLOCKED = "blocked"
    FLAGGED = "flagged"
    DOUBTFUL = "doubtful"
    """Allowed, with a risk of 0.25 or more."""
    ALLOWED = "allowed"

    @property
    def condition(self) -> ColumnElement[bool]:
        if self in (Stratum.BLOCKED, Stratum.FLAGGED):
            return Job.decision == self.value
        risk = Job.risk >= DOUBTFUL_RISK if self is Stratum.DOUBTFUL else Job.risk < DOUBTFUL_RISK
        return (Job.decision == Decision.ALLOWED) & risk


class AnswerFilter(Form):
    """Which of a project's verified answers are meant."""

    model: JobLabel | None = None
    prompt: JobLabel | None = None
    since: AwareDatetime | None = None

    def conditions(self, project_id: UUID) -> list[ColumnElement[bool]]:
        found = [Job.project_id == project_id, Job.kind == VERIFICATION.name, Job.decision.is_not(None)]
        if self.model:
            found.append(Job.model == self.model)
        if self.prompt:
            found.append(Job.prompt == self.prompt)
        if self.since:
            found.append(Job.created_at >= self.since)
        return found


def verdicts_of(job: Job) -> Result:
    """The result of a verification that is done."""
    assert job.result
    return Result.from_dict(job.result)


def asked(result: Result) -> list[int]:
    """The claims to review: the caught and the doubtful, or of an allowed answer all that assert something."""
    claims = list(enumerate(result.claims))
    asserting = [index for index, claim in claims if claim.label is not Label.SKIPPED]
    suspect = [index for index, claim in claims if not claim.label.passes or is_doubtful(claim, Escalation())]
    return (suspect if result.decision is not Decision.ALLOWED else []) or asserting or list(range(len(claims)))
