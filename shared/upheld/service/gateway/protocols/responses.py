"""OpenAI's Responses."""

from collections.abc import Hashable, Mapping

from upheld.errors import InputError
from upheld.service.gateway.contexts import Context
from upheld.service.gateway.protocols.adapter import Adapter, Slot, Stage, an_object, listed, objects
from upheld.store.columns import Json

_STAGES = {
    "response.completed": Stage.LAST,
    "response.incomplete": Stage.LAST,
    "response.failed": Stage.FAILED,
    "error": Stage.FAILED,
}
_NO_EVIDENCE = ("msg_", "rs_")
"""How the ids of earlier replies and of reasoning start."""
_ABOUT_THE_TEXT = ("annotations", "logprobs")


class Responses(Adapter):
    api = "openai"
    path = "/responses"
    reply_list = "output"

    def context(self, request: Json) -> Context:
        if request.get("background"):
            raise InputError("background: the gateway can check only a reply that passes through it.")
        given, previous = request.get("input"), request.get("previous_response_id")
        items = [{"role": "user", "content": given}] if isinstance(given, str) else listed(given)
        held = [name for name in ("conversation", "prompt") if request.get(name)]
        if any(map(_refers_to_evidence, objects(items))):
            held.append("item_reference")
        return Context(
            system=request.get("instructions"),
            messages=items,
            previous=str(previous) if previous else None,
            held_by_provider=held[0] if held else None,
        )

    def slots(self, data: Json) -> list[Slot]:
        part = (str(data.get("output_index")), str(data.get("content_index")))
        match data:
            case {"type": "response.output_text.delta"}:
                return [Slot(part, data, "delta", is_delta=True)]
            case {"type": "response.output_text.done"}:
                return [Slot(part, data)]
            case {"part": {"type": "output_text"}}:
                return [Slot(part, data["part"])]
        return [
            Slot((place, str(position)), content)
            for place, item in _items(data).items()
            if item.get("type") == "message"
            for position, content in enumerate(objects(item.get("content")))
            if content.get("type") in ("output_text", "text")
        ]

    def calls_tools(self, data: Json) -> bool:
        return any(str(item.get("type")).endswith(("_call", "_approval_request")) for item in _items(data).values())

    def tool_messages(self, data: Json) -> list[Json]:
        if data.get("type") not in (None, "response.output_item.done"):
            return []
        items = _items(data).values()
        return [item for item in items if any(map(item.get, ("error", "output", "outputs", "results")))]

    def kept_reply(self, request: Json, data: Json) -> tuple[str, list[Json]] | None:
        response = _response(data)
        if request.get("store") is False or not response.get("id"):
            return None
        return str(response["id"]), objects(response.get("output"))

    def stage(self, event: Json) -> Stage:
        return _STAGES.get(str(event.get("type")), Stage.OPEN)

    def delta(self, event: Json, text: str) -> Json:
        return {**event, "delta": text, "logprobs": []}

    def tidy(self, data: Json, shown: Mapping[Hashable, str]) -> bool:
        for slot in self.slots(data):
            slot.holder.update({name: [] for name in _ABOUT_THE_TEXT if name in slot.holder})
        if "output_text" in (response := _response(data)):
            response["output_text"] = "".join(shown.values())
        return data.get("type") not in ("response.output_text.delta", "response.output_text.annotation.added")

    def mark_filtered(self, data: Json) -> None:
        _response(data).update(status="incomplete", incomplete_details={"reason": "content_filter"})
        if "response" in data:
            data["type"] = "response.incomplete"

    def attach(self, data: Json, report: Json) -> None:
        data["upheld"] = _response(data)["upheld"] = report

    def error_event(self, code: str, message: str) -> Json:
        # The SDKs raise for an event that has `error`, and the protocol has the same fields beside it.
        error = {"code": code, "message": message, "param": None}
        return {"type": "error", **error, "error": error, "sequence_number": 0}


def _response(data: Json) -> Json:
    return an_object(data.get("response", data))


def _items(data: Json) -> dict[str, Json]:
    """Items of output, by their index in the reply."""
    if "item" in data:
        return {str(data.get("output_index")): an_object(data["item"])}
    return {str(index): item for index, item in enumerate(objects(_response(data).get("output")))}


def _refers_to_evidence(item: Json) -> bool:
    is_reference = item.get("type") == "item_reference" or item.keys() == {"id"}
    return is_reference and not str(item.get("id")).startswith(_NO_EVIDENCE)
