"""What is submitted for verification."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator

from upheld.domain.conversation import Speaker, Turn, message_id, speaker_of, turns_of
from upheld.domain.fields import Identifier as Identifier
from upheld.domain.fields import Text as Text
from upheld.domain.fields import is_empty
from upheld.domain.message import Message as Message
from upheld.domain.message import MessageList
from upheld.domain.source import Source as Source
from upheld.domain.source import Sources as Sources
from upheld.domain.source import read_sources, with_distinct_ids
from upheld.errors import as_input_error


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

    def trusted_texts(self) -> list[tuple[str, str]]:
        """What is evidence of whatever it says, by `source_id`: the sources, system messages and tool results."""
        texts = [(s.id, f"{s.title}\n{s.text}" if s.title else s.text) for s in self.sources]
        turns = self.turns if self.messages or self.history else ()
        return texts + [(turn.source_id, turn.text) for turn in turns if turn.speaker in (Speaker.SYSTEM, Speaker.TOOL)]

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

    @field_validator("sources", mode="before", json_schema_input_type=list[Source | str | dict[str, Any]])
    @classmethod
    def _from_any_form(cls, sources: Any) -> Any:
        return read_sources(sources)

    @field_validator("sources")
    @classmethod
    def _ids_name_one_text(cls, sources: tuple[Source, ...]) -> tuple[Source, ...]:
        are_distinct = len({source.id for source in sources}) == len(sources)
        return sources if are_distinct else tuple(with_distinct_ids(sources))


def _last_asked(messages: Sequence[Message]) -> str | None:
    from_user = (message for message in reversed(messages) if speaker_of(message) is Speaker.USER)
    return next((text for message in from_user for _, text in reversed(message.own_words()) if text.strip()), None)
