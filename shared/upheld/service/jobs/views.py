"""What the API accepts and shows for jobs of any kind."""

from datetime import datetime
from typing import Annotated, Any
from uuid import UUID

from pydantic import AliasChoices, AwareDatetime, BaseModel, ConfigDict, Field

from upheld.domain.result import Decision
from upheld.queue.steps import Status
from upheld.server.views import Form, Paging, View

Label = Annotated[str, Field(max_length=200)]


class JobOptions(BaseModel):
    """What the body of any kind of job may carry."""

    model_config = ConfigDict(frozen=True, use_attribute_docstrings=True)

    model: Label | None = None
    """The model that wrote the answer. History can be filtered by it, as by the next three."""
    prompt: Label | None = None
    """The name or version of the prompt."""
    trace_id: Label | None = None
    metadata: dict[str, Any] | None = None
    deadline_seconds: float | None = Field(default=None, gt=0, le=30 * 86_400)
    """The job fails if it has not ended this long after it was accepted."""


class ErrorView(View):
    code: str
    message: str


class Progress(View):
    done: int
    total: int


class JobSummary(View):
    id: UUID
    kind: str
    status: Status
    decision: Decision | None
    risk: float | None
    error: ErrorView | None
    progress: Progress
    """Parts of the work. A job that does not fan out has one."""
    parent_id: UUID | None
    policy_version: int
    model: str | None
    prompt: str | None
    trace_id: str | None
    metadata: dict[str, Any] | None = Field(validation_alias=AliasChoices("meta", "metadata"))
    created_at: datetime
    started_at: datetime | None
    finished_at: datetime | None
    deadline: datetime | None


class ListedJob(JobSummary):
    excerpt: str | None
    """The first 160 characters of its answer, or else of its question or name."""
    question: str | None
    """The first 160 characters of its question, or else of the first line of the user's latest message."""


class JobCount(View):
    count: int
    more: bool
    """Counting stopped at 10,000."""


class JobView(JobSummary):
    result: dict[str, Any] | None
    """Null unless the job is done."""


class JobFilter(Form):
    kind: Label | None = None
    status: Status | None = None
    decision: Decision | None = None
    model: Label | None = None
    prompt: Label | None = None
    trace_id: Label | None = None
    parent_id: UUID | None = None
    metadata: str | None = None
    """A JSON object that the job's metadata contains."""
    search: Label | None = None
    """The start of a job's id, or words that are all in its question, answer, ids or metadata."""
    since: AwareDatetime | None = None
    """When the job was accepted, as for `until`."""
    until: AwareDatetime | None = None
    ended_since: AwareDatetime | None = None
    """When it ended, which is what the overview counts by."""


class JobListing(JobFilter, Paging):
    """Which page of which jobs to list."""
