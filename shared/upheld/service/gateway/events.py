"""The events of a provider's stream, and which of them the caller may see."""

import math
from collections import deque
from collections.abc import Hashable
from dataclasses import dataclass
from itertools import count

import orjson

from upheld.service.gateway.protocols.adapter import Adapter, Slot
from upheld.service.gateway.reply import show_only
from upheld.store.columns import Json

DONE = "[DONE]"
"""The data of the last event of an OpenAI stream."""


def encode(name: str | None, data: str) -> bytes:
    """One server-sent event."""
    lines = [f"event: {name}"] if name else []
    lines += [f"data: {line}" for line in data.split("\n")]
    return "\n".join([*lines, "\n"]).encode()


def encode_json(name: str | None, data: Json) -> bytes:
    """Where a protocol names its events, the name is the `type` in the data, which may have been changed."""
    kind = data.get("type")
    is_a_name = name and isinstance(kind, str) and kind.isprintable()
    return encode(kind if is_a_name else name, orjson.dumps(data).decode())


@dataclass(slots=True)
class _Held:
    name: str | None
    data: Json
    end: int
    """The length of the answer with this event."""
    is_closing: bool


class HeldEvents:
    """Lets events through in order, each once all the text up to its end has passed."""

    def __init__(self, adapter: Adapter) -> None:
        self.halted = False
        self._adapter = adapter
        self._held: deque[_Held] = deque()
        self._passed: float = 0
        self._fallback = ""
        self._shown: dict[Hashable, str] = {}
        self._numbers = count()

    def hold(self, name: str | None, data: Json, *, end: int, is_closing: bool) -> None:
        self._held.append(_Held(name, data, end, is_closing))

    def let_pass(self, end: float = math.inf) -> None:
        """The answer may be shown up to here."""
        if not self.halted:
            self._passed = max(self._passed, end)

    def halt(self, fallback: str) -> None:
        """Show this in place of all the text that has not passed. Events that are not text go on.

        It does nothing once all the rest has been let pass, as when a stream has failed open.
        """
        if not self.halted and self._passed < math.inf:
            self.halted, self._fallback = True, fallback

    def release(self, report: Json | None = None, *, final: bool = False, filtered: bool = False) -> bytes:
        """What may now be sent. Closing events wait for the `final` call, and then carry the report."""
        events: list[bytes] = []
        while self._held:
            first = self._held[0]
            is_passed = first.end <= self._passed
            if not is_passed:
                events += self._release_ahead_of(first)
            if not (is_passed or self.halted) or (first.is_closing and not final):
                break
            self._held.popleft()
            if is_passed:
                self._note_shown(first.data)
            elif not show_only(self._adapter, first.data, self._shown) and not first.is_closing:
                continue
            if first.is_closing and filtered:
                self._adapter.mark_filtered(first.data)
            if first.is_closing and report:
                self._adapter.attach(first.data, report)
            events.append(self._encode(first.name, first.data))
        return b"".join(events)

    def _release_ahead_of(self, event: _Held) -> list[bytes]:
        """The part of an event's text that has passed, and after a halt the fallback, as an event of its own."""
        slots = [slot for slot in self._adapter.slots(event.data) if slot.text]
        if not slots:
            return []
        slot, text = slots[0], ""
        if slot.is_delta and len(slots) == 1:
            cut = max(0, int(self._passed) - (event.end - len(slot.text)))
            text = slot.text[:cut]
            slot.put(slot.text[cut:])
        text += self._take_fallback(follows_text=bool(text))
        self._add_shown(slot, text)
        return [self._encode(event.name, self._adapter.delta(event.data, text))] if text and slot.is_delta else []

    def _take_fallback(self, *, follows_text: bool) -> str:
        fallback, self._fallback = self._fallback, ""
        if fallback and (follows_text or any(map(str.strip, self._shown.values()))):
            return f"\n\n{fallback}"
        return fallback

    def _note_shown(self, data: Json) -> None:
        for slot in self._adapter.slots(data):
            if slot.is_delta:
                self._add_shown(slot, slot.text)
            else:
                self._shown[slot.part] = slot.text

    def _add_shown(self, slot: Slot, text: str) -> None:
        self._shown[slot.part] = self._shown.get(slot.part, "") + text

    def _encode(self, name: str | None, data: Json) -> bytes:
        if "sequence_number" in data:  # The Responses API numbers its events, and we add and drop some.
            data["sequence_number"] = next(self._numbers)
        return encode_json(name, data)
