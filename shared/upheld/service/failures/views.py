"""What the API shows of failed claims."""

from datetime import datetime
from typing import Literal
from uuid import UUID

from pydantic import Field

from upheld.server.views import Form, View

FailedLabel = Literal["contradicted", "unsupported"]


class GroupFilter(Form):
    label: FailedLabel | None = None
    days: int = Field(default=7, ge=1, le=366)
    """How far back to count."""
    limit: int = Field(default=25, ge=1, le=100)


class Contradiction(View):
    source_id: str
    page: int | None = None
    text: str | None
    """Null if the source has been erased."""


class GroupView(View):
    """Failed claims that say the same."""

    id: UUID
    label: FailedLabel
    says: str
    """Their commonest wording."""
    answers: int
    last_seen: datetime
    evidence: Contradiction | None
    """What contradicts the latest of them."""


class FailedClaimView(View):
    job_id: UUID
    claim: int
    """Its position in the job's result, from 0."""
    wording: str
    created_at: datetime
