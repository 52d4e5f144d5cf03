"""What the API accepts and shows for reviews."""

from datetime import datetime
from typing import Literal
from uuid import UUID

from pydantic import Field

from upheld.domain.case import Message
from upheld.domain.conversation import Turn
from upheld.domain.fields import is_empty
from upheld.domain.policy import Policy
from upheld.domain.result import Claim, Decision
from upheld.server.views import Form, Paging, View
from upheld.service.reviews.sampling import AnswerFilter, Stratum
from upheld.thresholds.budgets import Budgets


class ReviewForm(Form):
    claim: int = Field(ge=0)
    """Its place among the result's claims, from 0."""
    right: bool
    """The verdict is right to pass the claim, or right not to. An unchecked claim did not pass."""
    from_queue: bool = False
    """The queue drew this answer. Only such answers are fitted to, since one that was sought out is not typical."""
    note: str | None = Field(default=None, max_length=2_000)


class ReviewView(View):
    id: UUID
    job_id: UUID
    claim: int
    right: bool
    faithful: bool
    """What that makes the claim."""
    from_queue: bool
    note: str | None
    key_id: UUID
    created_at: datetime


class ReviewFilter(Paging):
    job_id: UUID | None = None
    right: bool | None = None


class FitQuery(AnswerFilter, Budgets):
    block_on: list[Literal["contradicted", "unsupported", "unchecked"]] | None = None
    """Labels that block, in place of the policy's."""


class QueueFilter(AnswerFilter):
    stratum: Stratum | None = None
    """By default, each in turn."""
    cursor: str | None = Field(default=None, pattern=r"^[0-9a-f]{32}(\.[0-9a-f]{32}){3}$")
    """The `next_cursor` of the page before."""
    limit: int = Field(default=8, ge=1, le=100)


class Passage(View):
    source_id: str
    title: str | None = Field(default=None, exclude_if=is_empty)
    text: str | None
    """Null if the source has been erased."""


class AskedClaim(View):
    index: int
    """Its place among the result's claims: the `claim` of a review."""
    claim: Claim
    passages: list[Passage]
    """The text of its evidence."""
    review: ReviewView | None
    """The latest review. The claim still waits unless that came from the queue."""


class QueuedAnswer(View):
    job_id: UUID
    stratum: Stratum
    model: str | None
    prompt: str | None
    question: str | None
    """Or else the user's last words."""
    history: list[Message]
    turns: tuple[Turn, ...]
    """The whole conversation before the answer, however it was spelled."""
    answer: str
    claims: list[AskedClaim]
    """The answer leaves the queue when each of these has a review with `from_queue`."""


class ReplayForm(AnswerFilter):
    gate: Policy
    limit: int = Field(default=2_000, ge=1, le=50_000)
    """How many answers to replay, from the newest."""


class ChangedAnswer(View):
    job_id: UUID
    claim: str
    """The claim that decides it under the new gate or, if it is now allowed, its riskiest."""
    faithful: bool | None
    """Null unless reviews say."""


class Change(View):
    before: Decision
    after: Decision
    answers: int = 0
    faithful: int = 0
    """Of those, how many reviews found faithful. The rest, but for `unfaithful`, are not reviewed."""
    unfaithful: int = 0
    examples: list[ChangedAnswer] = Field(default_factory=list)
    """The newest 20."""


class Replay(View):
    answers: int
    truncated: bool
    """There are older answers, past the limit."""
    before: dict[Decision, int]
    """What was decided at the time, under whichever version of the policy."""
    after: dict[Decision, int]
    changes: list[Change]
    """The most common first."""
