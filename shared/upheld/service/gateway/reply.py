"""What a provider's reply says, gathered from the whole of it or from each event of its stream."""

from collections.abc import Hashable, Mapping

import orjson

from upheld.service.gateway.protocols.adapter import Adapter, Slot
from upheld.store.columns import Json
from upheld.verification.languages.scripts import HAS_UNSPACED

_ENDS_A_SENTENCE = ".!?:"


def parse_object(text: str | bytes) -> Json | None:
    """None if a provider sent anything but a JSON object."""
    try:
        data = orjson.loads(text)
    except orjson.JSONDecodeError:
        return None
    return data if isinstance(data, dict) else None


class Reply:
    def __init__(self, adapter: Adapter) -> None:
        self.answer = ""
        """All its text for the user."""
        self.tool_messages: list[Json] = []
        self._adapter = adapter
        self._calls_tools = False
        self._parts: dict[Hashable, str] = {}
        self._latest_part: Hashable = None

    @property
    def has_text(self) -> bool:
        return bool(self.answer) and not self.answer.isspace()

    @property
    def only_calls_tools(self) -> bool:
        return self._calls_tools and not self.has_text

    def take(self, data: Json) -> str:
        """Read a whole reply or the next event, and give what it adds to the answer."""
        self._calls_tools |= self._adapter.calls_tools(data)
        self.tool_messages += self._adapter.tool_messages(data)
        before = len(self.answer)
        for slot in self._adapter.slots(data):
            if new := self._new_text(slot):
                self.answer += self._separator(slot.part, new) + new
                self._parts[slot.part] = self._parts.get(slot.part, "") + new
                self._latest_part = slot.part
        return self.answer[before:]

    def _new_text(self, slot: Slot) -> str:
        """An event that repeats a part may have more than its deltas did, and that must be checked too."""
        if slot.is_delta:
            return slot.text
        if slot.text in self._parts.values():
            return ""
        return slot.text.removeprefix(self._parts.get(slot.part, ""))

    def _separator(self, part: Hashable, text: str) -> str:
        """Anthropic cuts a sentence into parts at each citation, so parts are set apart only if words would run on."""
        if part == self._latest_part or not self.answer:
            return ""
        last = self.answer[-1]
        if HAS_UNSPACED.search(last + text[0]):
            return ""
        return "\n" if text[0].isalnum() and (last.isalnum() or last in _ENDS_A_SENTENCE) else ""


def show_only(adapter: Adapter, data: Json, shown: Mapping[Hashable, str]) -> bool:
    """Leave no text in a reply or an event but what is shown of each part. False if the event is to be dropped."""
    for slot in adapter.slots(data):
        slot.put("" if slot.is_delta else shown.get(slot.part, ""))
    return adapter.tidy(data, shown)
