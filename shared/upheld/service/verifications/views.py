"""What the API accepts and shows for verifications."""

from typing import Any, Self

from pydantic import ConfigDict, Field, computed_field, model_validator

from upheld.domain.case import Case, Message, Source
from upheld.domain.conversation import Turn
from upheld.domain.fields import is_empty
from upheld.server.views import View
from upheld.service.collections.views import CollectionName
from upheld.service.jobs.views import JobOptions
from upheld.service.sources.views import SourceId


def _nothing_is_always_required(schema: dict[str, Any]) -> None:
    schema.pop("required", None)


class VerificationBody(Case, JobOptions):
    """A case. Its sources are sent as text, or named if they are stored, or both.

    With `messages`, the sources may be left out, and so may the answer if it is the last message.
    """

    model_config = ConfigDict(json_schema_extra=_nothing_is_always_required)

    sources: tuple[Source, ...] = ()
    source_ids: tuple[SourceId, ...] = ()
    """Stored sources, which follow those that are sent. The job pins their latest versions."""
    collection: CollectionName | None = None
    """A collection of stored sources to check against too. The job pins its latest version."""

    @model_validator(mode="after")
    def _has_sources(self) -> Self:
        if not self.model_fields_set & {"sources", "source_ids"} and not self.collection:
            raise ValueError("sources: Field required, unless there are messages, source_ids or a collection")
        if {source.id for source in self.sources} & set(self.source_ids):
            raise ValueError("source_ids: one is also the id of a source that is sent, so evidence could not name it")
        return self


class UsedSource(View):
    id: str
    text: str | None
    """Null if the source has been erased."""
    title: str | None = Field(default=None, exclude_if=is_empty)
    version: int | None = None
    """Null unless it is a stored source."""
    stored_as: str | None = Field(default=None, exclude_if=is_empty)
    """For a document of a collection, the id of its stored source."""


class UsedCollection(View):
    name: str
    version: int


class CaseView(View):
    """What a job verified, with each stored source as it was then."""

    id: str | None = None
    question: str | None = None
    history: list[Message] = Field(default_factory=list)
    messages: list[Message] = Field(default_factory=list, exclude_if=is_empty)
    """Those before the answer, in one form whichever API they came from."""
    answer: str
    sources: list[UsedSource]
    """Of a collection, only the documents that the result has evidence in."""
    collection: UsedCollection | None = Field(default=None, exclude_if=is_empty)

    @computed_field  # type: ignore[prop-decorator]
    @property
    def turns(self) -> tuple[Turn, ...]:
        """Who said what before the answer, however it was spelled, with the call that each tool result answers."""
        return self.without_sources().turns

    def without_sources(self) -> Case:
        """Not validated again, since a job may be older than a limit."""
        conversation: dict[str, Any] = {"question": self.question, "history": self.history, "messages": self.messages}
        return Case.model_construct(answer=self.answer, sources=(), **conversation)
