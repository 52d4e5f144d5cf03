"""What the gateway needs to know of a protocol: where the evidence is, where the text is, and how a reply ends."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any, ClassVar

from upheld.providers.connections import Api
from upheld.service.gateway.contexts import Context
from upheld.store.columns import Json


@dataclass(frozen=True, slots=True)
class Slot:
    """A place in a reply, or in an event of its stream, that holds text for the user."""

    part: Hashable
    """Which of the reply's texts it belongs to."""
    holder: Json
    key: str = "text"
    is_delta: bool = False
    """It has the next words of its part. Otherwise it has all of them so far."""

    @property
    def text(self) -> str:
        text = self.holder.get(self.key)
        return text if isinstance(text, str) else ""

    def put(self, text: str) -> None:
        self.holder[self.key] = text


class Stage(Enum):
    """How far a stream has come, as one event shows."""

    OPEN = auto()
    CLOSING = auto()
    """It says why the reply ended, so it must wait for the verdict."""
    LAST = auto()
    FAILED = auto()
    """The provider reports an error, and no more will come."""


class Adapter(ABC):
    """For one request. Where a method takes `data`, that is a whole reply or one event of a stream."""

    api: ClassVar[Api]
    path: ClassVar[str]
    """Below /v1, here and at the provider."""
    reply_list: ClassVar[str]
    """The field of a whole reply that lists what the model wrote."""

    @abstractmethod
    def context(self, request: Json) -> Context:
        """The conversation in a request. Raises an InputError if it asks for a reply that cannot be checked."""

    @abstractmethod
    def slots(self, data: Json) -> list[Slot]:
        """Every place that holds text for the user, in order. Reasoning and refusals are not among them."""

    @abstractmethod
    def calls_tools(self, data: Json) -> bool: ...

    def tool_messages(self, data: Json) -> list[Json]:
        """Messages with the calls and results of the tools that the provider ran itself."""
        return []

    def kept_reply(self, request: Json, data: Json) -> tuple[str, list[Json]] | None:
        """The id and the messages of a finished reply that a later request may name in place of sending it."""
        return None

    @abstractmethod
    def stage(self, event: Json) -> Stage: ...

    @abstractmethod
    def delta(self, event: Json, text: str) -> Json:
        """An event that adds only this text, to be sent just before an event that adds text to the same part."""

    @abstractmethod
    def tidy(self, data: Json, shown: Mapping[Hashable, str]) -> bool:
        """Remove the traces of text that was taken out, given what is shown of each part. False to drop the event."""

    @abstractmethod
    def mark_filtered(self, data: Json) -> None:
        """Make a reply, or a closing event, say that a content filter ended it."""

    def attach(self, data: Json, report: Json) -> None:
        data["upheld"] = report

    def closing_event(self, first: Json) -> Json | None:
        """An event to carry the verdict, for a stream that began so and ends without saying why."""
        return None

    @abstractmethod
    def error_event(self, code: str, message: str) -> Json:
        """An event that ends a stream with an error."""


def objects(value: Any) -> list[Json]:
    """The items of a list, with an empty object in place of any that is not one."""
    return [an_object(item) for item in value] if isinstance(value, list) else []


def an_object(value: Any) -> Json:
    return value if isinstance(value, dict) else {}


def listed(value: Any) -> list[Any]:
    """A request's messages. If they are no list, the provider will say so."""
    return value if isinstance(value, list) else []
