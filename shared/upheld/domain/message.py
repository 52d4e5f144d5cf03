"""A message of a conversation, in one form whichever API it came from."""

from collections.abc import Sequence
from typing import Annotated, Any, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, FailFast, Field, model_validator

from upheld.domain.chat_formats import MAX_PARTS, TOOL_ROLES, read_message
from upheld.domain.fields import Identifier, Text, is_empty

MAX_MESSAGES = 10_000


class RequestedCall(BaseModel):
    """A call of a tool that a message asks for."""

    model_config = ConfigDict(frozen=True)

    id: Identifier | None = None
    name: Text
    arguments: Text


class ToolResult(BaseModel):
    """The stretch of a message's content that a tool returned."""

    model_config = ConfigDict(frozen=True)

    call_id: Identifier | None = None
    name: Text | None = None
    start: int
    end: int
    is_error: bool = False


class Message(BaseModel):
    """One message. Its `content` is its text parts and tool results, joined by line breaks, without reasoning."""

    model_config = ConfigDict(frozen=True)

    role: Text
    content: Text
    tool_calls: tuple[RequestedCall, ...] = Field(default=(), max_length=MAX_PARTS, exclude_if=is_empty)
    tool_results: tuple[ToolResult, ...] = Field(default=(), max_length=MAX_PARTS, exclude_if=is_empty)

    @model_validator(mode="before")
    @classmethod
    def _from_any_format(cls, message: Any) -> Any:
        return read_message(message)

    @model_validator(mode="after")
    def _results_lie_in_the_content(self) -> Self:
        edges = [0, *(edge for result in self.tool_results for edge in (result.start, result.end)), len(self.content)]
        if edges != sorted(edges):
            raise ValueError("tool_results must be stretches of the content, in order")
        return self

    @property
    def results(self) -> tuple[ToolResult, ...]:
        """What tools returned. With no `tool_results`, that is all the content of a tool's message."""
        if not self.tool_results and self.role.casefold() in TOOL_ROLES:
            return (ToolResult(start=0, end=len(self.content)),)
        return self.tool_results

    def own_words(self) -> list[tuple[int, str]]:
        """The stretches of the content that no tool returned, each with its offset."""
        if not (results := self.results):
            return [(0, self.content)]
        # One line break sets a result apart from each of its neighbours.
        starts = [0, *(result.end + 1 for result in results)]
        ends = [*(result.start - 1 for result in results), len(self.content)]
        return [(start, self.content[start:end]) for start, end in zip(starts, ends, strict=True) if start < end]

    def results_only(self) -> "Message":
        """The message without its own words."""
        results, texts, start = [], [], 0
        for result in self.tool_results:
            texts.append(self.content[result.start : result.end])
            results.append(result.model_copy(update={"start": start, "end": start + len(texts[-1])}))
            start += len(texts[-1]) + 1
        return self.model_copy(update={"content": "\n".join(texts), "tool_results": tuple(results)})


def _counted(messages: Any) -> Any:
    """Refuse too many messages before the time is spent to read each."""
    if messages is None:
        return ()
    if not isinstance(messages, Sequence) or isinstance(messages, str | bytes):
        raise ValueError('expected a list of messages, such as [{"role": "user", "content": "..."}]')
    if len(messages) > MAX_MESSAGES:
        raise ValueError(f"there are {len(messages):,} messages, and the limit is {MAX_MESSAGES:,}")
    return messages


MessageList = Annotated[
    tuple[Message, ...], FailFast(), BeforeValidator(_counted, json_schema_input_type=list[dict[str, Any]] | None)
]
Messages = Sequence[Any]
"""OpenAI chat messages, Responses items, or Anthropic's or LangChain's messages, as dicts or as the SDKs' objects."""
