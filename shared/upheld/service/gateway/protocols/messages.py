"""Anthropic's Messages."""

from collections.abc import Hashable, Mapping

from upheld.service.gateway.contexts import Context
from upheld.service.gateway.protocols.adapter import Adapter, Slot, Stage, an_object, listed, objects
from upheld.store.columns import Json

_STAGES = {"message_delta": Stage.CLOSING, "message_stop": Stage.LAST, "error": Stage.FAILED}
_OF_PROVIDERS_TOOLS = ("_tool_use", "_tool_result")


class Messages(Adapter):
    api = "anthropic"
    path = "/messages"
    reply_list = "content"

    def __init__(self) -> None:
        self._dropped_blocks: set[int] = set()

    def context(self, request: Json) -> Context:
        return Context(system=request.get("system"), messages=listed(request.get("messages")))

    def slots(self, data: Json) -> list[Slot]:
        if (delta := an_object(data.get("delta"))).get("type") == "text_delta":
            return [Slot(str(data.get("index")), delta, is_delta=True)]
        return [Slot(place, block) for place, block in _blocks(data).items() if block.get("type") == "text"]

    def calls_tools(self, data: Json) -> bool:
        return any(str(block.get("type")).endswith("tool_use") for block in _blocks(data).values())

    def tool_messages(self, data: Json) -> list[Json]:
        blocks = [block for block in _blocks(data).values() if str(block.get("type")).endswith(_OF_PROVIDERS_TOOLS)]
        return [{"role": "assistant", "content": blocks}] if blocks else []

    def stage(self, event: Json) -> Stage:
        return _STAGES.get(str(event.get("type")), Stage.OPEN)

    def delta(self, event: Json, text: str) -> Json:
        return {**event, "delta": {"type": "text_delta", "text": text}}

    def tidy(self, data: Json, shown: Mapping[Hashable, str]) -> bool:
        """No text block is left empty, since the provider refuses one when the app sends the conversation back."""
        slots = self.slots(data)
        for slot in slots:
            slot.holder.pop("citations", None)
        if "content" in data:
            data["content"] = [block for block in objects(data["content"]) if block.get("text") != ""]
        if not isinstance(index := data.get("index"), int):
            return True
        if "content_block" in data and slots and not shown.get(str(index)):
            self._dropped_blocks.add(index)
        data["index"] = index - sum(dropped < index for dropped in self._dropped_blocks)
        return index not in self._dropped_blocks and not any(slot.is_delta for slot in slots)

    def mark_filtered(self, data: Json) -> None:
        if data.get("type") != "message_stop":
            an_object(data.get("delta", data)).update(stop_reason="refusal", stop_sequence=None)

    def error_event(self, code: str, message: str) -> Json:
        return {"type": "error", "error": {"type": "api_error", "code": code, "message": message}}


def _blocks(data: Json) -> dict[str, Json]:
    """Blocks of content, by their index in the reply."""
    if "content_block" in data:
        return {str(data.get("index")): an_object(data["content_block"])}
    message = an_object(data.get("message", data))
    return {str(index): block for index, block in enumerate(objects(message.get("content")))}
