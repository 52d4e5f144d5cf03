"""OpenAI's Chat Completions."""

from collections.abc import Hashable, Mapping

from upheld.errors import InputError
from upheld.service.gateway.contexts import Context
from upheld.service.gateway.protocols.adapter import Adapter, Slot, Stage, an_object, listed, objects
from upheld.store.columns import Json

_IDENTITY = ("id", "object", "created", "model", "system_fingerprint", "service_tier")


class ChatCompletions(Adapter):
    api = "openai"
    path = "/chat/completions"
    reply_list = "choices"

    def context(self, request: Json) -> Context:
        if request.get("n") not in (None, 1):
            raise InputError("n: the gateway checks one choice for each request. Send a request for each.")
        if "audio" in listed(request.get("modalities")):
            raise InputError("modalities: the gateway cannot check audio.")
        return Context(messages=listed(request.get("messages")))

    def slots(self, data: Json) -> list[Slot]:
        slots = []
        for choice in objects(data.get("choices")):
            for key in ("delta", "message"):
                message, part, is_delta = an_object(choice.get(key)), str(choice.get("index", 0)), key == "delta"
                if isinstance(message.get("content"), str):
                    slots.append(Slot(part, message, "content", is_delta))
                # Some compatible servers give their reasoning and their text as parts.
                texts = [each for each in objects(message.get("content")) if each.get("type") == "text"]
                slots += [Slot(part if is_delta else (part, n), each, "text", is_delta) for n, each in enumerate(texts)]
        return slots

    def calls_tools(self, data: Json) -> bool:
        return any(message.get("tool_calls") or message.get("function_call") for message in _messages(data))

    def stage(self, event: Json) -> Stage:
        if event.get("error"):
            return Stage.FAILED
        return (
            Stage.CLOSING
            if any(choice.get("finish_reason") for choice in objects(event.get("choices")))
            else Stage.OPEN
        )

    def delta(self, event: Json, text: str) -> Json:
        delta = {"content": text}
        for message in _messages(event):
            # The role comes once and first: SDKs join the values of a field that comes twice.
            if role := message.pop("role", None):
                delta["role"] = role
        return _chunk(event, delta)

    def tidy(self, data: Json, shown: Mapping[Hashable, str]) -> bool:
        choices = objects(data.get("choices"))
        for choice in choices:
            if choice.get("logprobs"):
                choice["logprobs"] = None
        for message in _messages(data):
            message.pop("annotations", None)
        says_more = any(any(message.values()) for message in _messages(data)) or data.get("usage")
        return bool(says_more or not choices or self.stage(data) is not Stage.OPEN)

    def mark_filtered(self, data: Json) -> None:
        for choice in objects(data.get("choices")):
            choice["finish_reason"] = "content_filter"

    def closing_event(self, first: Json) -> Json:
        return _chunk(first, {})

    def error_event(self, code: str, message: str) -> Json:
        return {"error": {"type": "server_error", "code": code, "message": message}}


def _messages(data: Json) -> list[Json]:
    return [an_object(choice.get("delta") or choice.get("message")) for choice in objects(data.get("choices"))]


def _chunk(like: Json, delta: Json) -> Json:
    identity = {name: like[name] for name in _IDENTITY if name in like}
    return identity | {"choices": [{"index": 0, "delta": delta, "finish_reason": None}]}
