"""A conversation as the checker sees it: who said what, and which call each tool result answers."""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import StrEnum

from upheld.domain.chat_formats import TOOL_ROLES
from upheld.domain.message import Message, RequestedCall, ToolResult


class Speaker(StrEnum):
    """Who a turn is from."""

    SYSTEM = "system"
    """Also the developer."""
    USER = "user"
    ASSISTANT = "assistant"
    TOOL = "tool"


_SPEAKERS = {
    **dict.fromkeys(("system", "developer"), Speaker.SYSTEM),
    **dict.fromkeys(("user", "human", "customer"), Speaker.USER),
    **dict.fromkeys(("assistant", "ai", "aimessagechunk", "model", "bot", "chatbot", "agent"), Speaker.ASSISTANT),
    **dict.fromkeys(TOOL_ROLES, Speaker.TOOL),
}


@dataclass(frozen=True, slots=True)
class ToolCall:
    """What a tool was asked to do."""

    name: str
    arguments: str
    """JSON text as the model wrote it, so it may be malformed."""


@dataclass(frozen=True, slots=True)
class Turn:
    """One part of a message. An Anthropic user message with two tool results and some text is three turns."""

    source_id: str
    """`messages.N`. With a history and a question, N counts through the history and then the question."""
    speaker: Speaker
    text: str
    offset: int = 0
    """Where the text starts in its message's content."""
    call: ToolCall | None = None
    """For a tool result, the call that it answers."""
    is_error: bool = False
    """The protocol marked the result as an error. Only a tool result may have no text."""


def speaker_of(message: Message) -> Speaker | None:
    """None for a role that we do not know."""
    return _SPEAKERS.get(message.role.casefold())


def message_id(position: int) -> str:
    """The `source_id` of evidence in the message at this position, from 0."""
    return f"messages.{position}"


def turns_of(messages: Iterable[Message]) -> Iterator[Turn]:
    """The parts of these messages that say something, in order."""
    waiting = _WaitingCalls()
    for position, message in enumerate(messages):
        source_id = message_id(position)
        # The words of an unknown role must not become evidence, and the assistant's are none.
        speaker = speaker_of(message) or Speaker.ASSISTANT
        turns = [Turn(source_id, speaker, text, offset) for offset, text in message.own_words()]
        waiting.add(message.tool_calls)
        for result in message.results:
            text = message.content[result.start : result.end]
            turns.append(Turn(source_id, Speaker.TOOL, text, result.start, waiting.take(result), result.is_error))
        if speaker is Speaker.USER and not message.tool_results:
            waiting.end_round()
        yield from sorted(
            (turn for turn in turns if turn.text.strip() or turn.call or turn.is_error), key=lambda turn: turn.offset
        )


class _WaitingCalls:
    """Pairs each result with its call: by id, or else with the first call of that name, or of any, in the round.

    A round is the calls that were made together. A call that its round left unanswered can be claimed only by its id.
    """

    def __init__(self) -> None:
        self._calls: list[RequestedCall] = []
        self._answered: set[int] = set()
        self._by_id: dict[str, deque[int]] = {}
        self._by_name: dict[str | None, deque[int]] = defaultdict(deque)
        """Every call of the round is also under None."""
        self._round_is_over = False

    def end_round(self) -> None:
        self._round_is_over = True

    def add(self, calls: tuple[RequestedCall, ...]) -> None:
        if calls and self._round_is_over:
            self._by_name.clear()
            self._round_is_over = False
        by_id = defaultdict[str, deque[int]](deque)
        for number, call in enumerate(calls, len(self._calls)):
            self._by_name[None].append(number)
            self._by_name[call.name].append(number)
            if call.id:
                by_id[call.id].append(number)
        # Some servers use an id again, and a result then answers the latest message that has it.
        self._by_id.update(by_id)
        self._calls += calls

    def take(self, result: ToolResult) -> ToolCall | None:
        self.end_round()
        with_its_id = self._by_id.get(result.call_id or "")
        candidates = self._by_name[result.name or None] if with_its_id is None else with_its_id
        while candidates and candidates[0] in self._answered:
            candidates.popleft()
        call = self._calls[candidates[0]] if candidates else None
        if call is None or (call.id and result.call_id and call.id != result.call_id):
            return ToolCall(result.name, "{}") if result.name else None
        self._answered.add(candidates[0])
        return ToolCall(call.name, call.arguments)
