"""What the API accepts and shows for remembered claims."""

from datetime import datetime
from enum import StrEnum
from typing import Literal
from uuid import UUID

from upheld.server.views import Name, Paging, View


class Freshness(StrEnum):
    """Whether the sources of a remembered claim still say what they said."""

    CURRENT = "current"
    STALE = "stale"
    """A stored source that gave evidence has been edited, deleted or erased."""
    UNTRACKED = "untracked"
    """Some evidence is from a source that came with the job, whose changes we cannot see."""


class RememberedEvidence(View):
    source_id: str
    version: int | None
    """Null unless it is a stored source."""
    start: int
    end: int
    text: str | None
    """The passage as it was then. Null if its source has been erased."""
    stale: bool


class RememberedClaim(View):
    id: UUID
    job_id: UUID
    created_at: datetime
    question: str | None
    """Its first 500 characters."""
    text: str
    start: int
    """Offset into the job's answer."""
    end: int
    confidence: float
    freshness: Freshness
    evidence: list[RememberedEvidence]


class MemoryFilter(Paging):
    search: Name | None = None
    """Words that are all in the claim or its question. Takes "a phrase", `or` and -word."""
    source_id: Name | None = None
    """A source that gave evidence."""
    stale: Literal["exclude", "include", "only"] = "exclude"
