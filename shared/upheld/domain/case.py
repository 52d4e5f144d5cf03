"""What is submitted for verification."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator

from upheld.domain.conversation import Speaker, Turn, message_id, speaker_of, turns_of
from upheld.domain.fields import Identifier as Identifier
from upheld.domain.fields import Text as Text
from upheld.domain.fields import is_empty
from upheld.domain.message import Message as Message
from upheld.domain.message import MessageList, Messages
from upheld.errors import as_input_error


class Source(BaseModel):
    """A document that an answer should be faithful to: prose, Markdown or JSON."""

    model_config = ConfigDict(frozen=True)

    id: Identifier
    text: Text
    title: Text | None = Field(default=None, exclude_if=is_empty)
    """What the whole text is about. Evidence has offsets into the text alone."""


Sources = Sequence[str | Source | Mapping[str, str]]
History = Messages


def _with_id(source: Any, position: str) -> Any:
    if isinstance(source, str):
        return {"id": position, "text": source}
    if isinstance(source, Mapping):
        return {**source, "id": position} if source.get("id") is None else source
    if not isinstance(source, Source):
        raise ValueError(f'source {position} must be a text or {{"id", "text"}}, not {type(source).__name__}')
    return source


class _Transcript(BaseModel):
    """Messages whose last is the answer."""

    messages: MessageList

    def split(self) -> dict[str, Any]:
        """The answer, and the messages that come before it."""
        *earlier, last = self.messages
        if speaker_of(last) is not Speaker.ASSISTANT:
            raise ValueError(
                f"messages.{len(earlier)}: with no answer, the last message must be the assistant's, "
                f"and its role is {last.role[:40]!r}"
            )
        if last.tool_results:  # A tool that the provider runs returns within the reply.
            earlier.append(last.results_only())
        return {"messages": earlier, "answer": "\n".join(text for _, text in last.own_words())}


class Case(BaseModel):
    """An answer, its sources and the conversation that led to it."""

    model_config = ConfigDict(frozen=True)

    id: Identifier | None = None
    question: Text | None = None
    history: MessageList = ()
    messages: MessageList = Field(default=(), exclude_if=is_empty)
    """The conversation before the answer. If no answer is given, the last message is taken from here to be it."""
    sources: tuple[Source, ...]
    """May be left out if there are messages or a history."""
    answer: Text

    @property
    def conversation(self) -> tuple[Message, ...]:
        """The messages before the answer, however they were spelled. The Nth has the id `messages.N`."""
        messages = self.messages or self.history
        if self.question and self.question != _last_asked(messages):
            return (*messages, Message(role="user", content=self.question))
        return messages

    @property
    def turns(self) -> tuple[Turn, ...]:
        """Who said what before the answer. It is worked out at each use."""
        return tuple(turns_of(self.conversation))

    @property
    def asked(self) -> str | None:
        """The question, or else the user's last words."""
        return self.question or _last_asked(self.messages or self.history)

    def texts(self) -> dict[str, str]:
        """The text that evidence has its offsets into, by `source_id`: every message's and every source's."""
        messages = {message_id(position): message.content for position, message in enumerate(self.conversation)}
        return messages | {source.id: source.text for source in self.sources}

    @classmethod
    def parse(cls, fields: Mapping[str, Any]) -> Self:
        """Build a case, or raise an InputError that names the wrong field."""
        with as_input_error():
            return cls.model_validate(fields)

    @model_validator(mode="before")
    @classmethod
    def _complete_a_conversation(cls, fields: Any) -> Any:
        if not isinstance(fields, Mapping):
            return fields
        if fields.get("sources") is None and (fields.get("messages") or fields.get("history")):
            fields = {**fields, "sources": ()}
        if fields.get("answer") is None and fields.get("messages"):
            fields = {**fields, **_Transcript(messages=fields["messages"]).split()}
        return fields

    @model_validator(mode="after")
    def _messages_are_unambiguous(self) -> Self:
        if self.messages and self.history:
            raise ValueError("messages: give the conversation as messages or as history, not as both")
        source_ids = {source.id for source in self.sources} if self.messages else set()
        for place, message in ((message_id(position), message) for position, message in enumerate(self.messages)):
            if speaker_of(message) is None:
                roles = "system, developer, user, assistant or tool"
                raise ValueError(f"{place}: the role {message.role[:40]!r} is unknown. Use {roles}")
            if place in source_ids:
                raise ValueError(f"sources: the id {place!r} names a message, so evidence could not name the source")
        return self

    @field_validator("sources", mode="before", json_schema_input_type=list[Source | str])
    @classmethod
    def _number_bare_sources(cls, sources: Any) -> Any:
        if isinstance(sources, str):
            sources = [sources]
        if not isinstance(sources, list | tuple):
            raise ValueError('expected a list of texts or of {"id", "text"} objects')
        return [_with_id(source, str(position)) for position, source in enumerate(sources, 1)]

    @field_validator("sources")
    @classmethod
    def _ids_name_one_text(cls, sources: tuple[Source, ...]) -> tuple[Source, ...]:
        if len({source.id for source in sources}) == len(sources):
            return sources
        texts_by_id = Counter(source_id for source_id, _ in {(source.id, source.text) for source in sources})
        if len(texts_by_id) < texts_by_id.total():
            repeated = texts_by_id.most_common(1)[0][0]
            raise ValueError(f"different texts share the id {repeated[:80]!r}, so evidence could not name one")
        return sources


def _last_asked(messages: Sequence[Message]) -> str | None:
    from_user = (message for message in reversed(messages) if speaker_of(message) is Speaker.USER)
    return next((text for message in from_user for _, text in reversed(message.own_words()) if text.strip()), None)
