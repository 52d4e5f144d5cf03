"""What the API accepts and shows for verifications."""

from typing import Self

from pydantic import Field, model_validator

from upheld.domain.case import Case, Message, Source
from upheld.server.views import View
from upheld.service.jobs.views import JobOptions
from upheld.service.sources.views import SourceId


class VerificationBody(Case, JobOptions):
    """A case. Its sources are sent as text, or named if they are stored, or both."""

    sources: tuple[Source, ...] = ()
    source_ids: tuple[SourceId, ...] = ()
    """Stored sources, which follow those that are sent. The job pins their latest versions."""

    @model_validator(mode="after")
    def _has_sources(self) -> Self:
        if not self.model_fields_set & {"sources", "source_ids"}:
            raise ValueError("sources: Field required, unless source_ids names stored ones")
        if {source.id for source in self.sources} & set(self.source_ids):
            raise ValueError("source_ids: one is also the id of a source that is sent, so evidence could not name it")
        return self


class UsedSource(View):
    id: str
    text: str | None
    """Null if the source has been erased."""
    version: int | None = None
    """Null unless it is a stored source."""


class CaseView(View):
    """What a job verified, with each stored source as it was then."""

    id: str | None = None
    question: str | None = None
    history: list[Message] = Field(default_factory=list)
    answer: str
    sources: list[UsedSource]
