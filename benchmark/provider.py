"""A local provider that says what it is told to, whole or streamed, in each protocol of the gateway."""

import asyncio
import json
import threading
import time
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any
from uuid import uuid4

import uvicorn
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import JSONResponse, Response, StreamingResponse
from starlette.routing import Route

from benchmark.serving import serving
from upheld.stack import ports

Json = dict[str, Any]
KEY = "sk-of-the-provider-0123456789"
ARGUMENTS = {"order": "4417"}


@dataclass
class Script:
    """A reply. In a stream, each chunk is an event."""

    chunks: Sequence[str] = ()
    tool: str | None = None
    """It then calls this tool."""
    pause: float = 0
    """Seconds before each event with text."""
    stall_at: int | None = None
    """It waits for `resume` before this chunk, or before the whole reply."""
    break_at: int | None = None
    """The stream ends before this chunk."""
    resume: threading.Event = field(default_factory=threading.Event)
    cancelled: threading.Event = field(default_factory=threading.Event)
    sent_at: list[float] = field(default_factory=list)
    """When each chunk was sent, by `time.perf_counter`."""

    @property
    def text(self) -> str:
        return "".join(self.chunks)


def chat(script: Script) -> tuple[Json, list[Json]]:
    """The whole reply and the events of the stream, like the next two."""
    base = {"id": f"chatcmpl-{uuid4().hex}", "created": 1, "model": "tiny", "novel": True}
    usage = {"prompt_tokens": 10, "completion_tokens": 5, "total_tokens": 15}
    function = {"name": script.tool, "arguments": json.dumps(ARGUMENTS)}
    calls = {"tool_calls": [{"index": 0, "id": "c1", "type": "function", "function": function}]} if script.tool else {}
    ending = "tool_calls" if script.tool else "stop"

    def choice(text: str, ending: str | None = None, **content: Json) -> list[Json]:
        logprobs = {"content": [{"token": text, "logprob": -1, "bytes": None, "top_logprobs": []}]} if text else None
        return [{"index": 0, "finish_reason": ending, "logprobs": logprobs, **content}]

    opening = {"role": "assistant", "reasoning_content": "Hm."}
    message = {**opening, "content": script.text or None, **calls}
    whole = base | {
        "object": "chat.completion",
        "choices": choice(script.text, ending, message=message),
        "usage": usage,
    }
    deltas = [opening, *({"content": chunk} for chunk in script.chunks), *([calls] if calls else [])]
    events: list[Json] = [{"choices": choice(str(delta.get("content", "")), delta=delta)} for delta in deltas]
    events += [{"choices": choice("", ending, delta={})}, {"choices": [], "usage": usage}]
    return whole, [base | {"object": "chat.completion.chunk"} | event for event in events]


def responses(script: Script) -> tuple[Json, list[Json]]:
    part = {"type": "output_text", "text": script.text, "annotations": []}
    message = {"type": "message", "id": "msg_1", "role": "assistant", "status": "completed", "content": [part]}
    call = {"type": "function_call", "id": "fc_1", "call_id": "c1", "name": script.tool}
    output: list[Json] = [message] if script.chunks else []
    output += [call | {"arguments": json.dumps(ARGUMENTS)}] if script.tool else []
    whole = {"id": f"resp_{uuid4().hex}", "object": "response", "created_at": 1, "model": "tiny", "novel": True}
    whole |= {"status": "completed", "output": output, "usage": {"input_tokens": 10, "output_tokens": 5}}
    events: list[Json] = [{"type": "created", "response": whole | {"status": "in_progress", "output": []}}]
    for index, item in enumerate(output):
        added = item | {"content": []} if item is message else item
        events.append({"type": "output_item.added", "output_index": index, "item": added})
        if item is message:
            place = {"output_index": index, "content_index": 0, "item_id": "msg_1", "logprobs": []}
            events.append({"type": "content_part.added", **place, "part": part | {"text": ""}})
            events += [{"type": "output_text.delta", **place, "delta": chunk} for chunk in script.chunks]
            events.append({"type": "output_text.done", **place, "text": script.text})
            events.append({"type": "content_part.done", **place, "part": part})
        events.append({"type": "output_item.done", "output_index": index, "item": item})
    events.append({"type": "completed", "response": whole})
    return whole, [
        event | {"type": f"response.{event['type']}", "sequence_number": n} for n, event in enumerate(events)
    ]


def messages(script: Script) -> tuple[Json, list[Json]]:
    blocks: list[Json] = [{"type": "thinking", "thinking": "Hm.", "signature": "s"}]
    blocks += [{"type": "text", "text": script.text}] if script.chunks else []
    blocks += [{"type": "tool_use", "id": "c1", "name": script.tool, "input": ARGUMENTS}] if script.tool else []
    ending = {"stop_reason": "tool_use" if script.tool else "end_turn", "stop_sequence": None}
    whole = {"id": f"msg_{uuid4().hex}", "type": "message", "role": "assistant", "model": "tiny", "novel": True}
    whole |= {"content": blocks, "usage": {"input_tokens": 10, "output_tokens": 5}, **ending}
    events: list[Json] = [{"type": "message_start", "message": whole | {"content": [], "stop_reason": None}}]
    for index, block in enumerate(blocks):
        is_text = block["type"] == "text"
        opening = block | {"text": ""} if is_text else block
        events.append({"type": "content_block_start", "index": index, "content_block": opening})
        for chunk in script.chunks if is_text else ():
            events.append(
                {"type": "content_block_delta", "index": index, "delta": {"type": "text_delta", "text": chunk}}
            )
        events.append({"type": "content_block_stop", "index": index})
    return whole, [
        *events,
        {"type": "message_delta", "delta": ending, "usage": {"output_tokens": 5}},
        {"type": "message_stop"},
    ]


_PROTOCOLS = {"chat/completions": chat, "responses": responses, "messages": messages}


def _has_text(event: Json) -> bool:
    if choices := event.get("choices"):
        return "content" in choices[0]["delta"]
    return event.get("type") in ("response.output_text.delta", "content_block_delta")


class Provider:
    def __init__(self, port: int) -> None:
        self.url = f"http://{ports.LOOPBACK}:{port}"
        self.reply: Script | Response | Callable[[Json], Script] = Script(["OK."])
        self.requests: list[tuple[dict[str, str], Json]] = []
        """The headers and the body of each."""

    def connections(self, **fields: Any) -> list[Json]:
        """For a file of connections: `gpt` and `claude`, which every project may use."""
        shared = {"model": "tiny", "api_key": KEY, "projects": ["*"], **fields}
        return [
            {"name": "gpt", "provider": "openai", "base_url": f"{self.url}/v1", **shared},
            {"name": "claude", "provider": "anthropic", "base_url": self.url, **shared},
        ]

    async def answer(self, request: Request) -> Response:
        body = await request.json()
        self.requests.append((dict(request.headers), body))
        if isinstance(self.reply, Response):
            return self.reply
        script = self.reply if isinstance(self.reply, Script) else self.reply(body)
        whole, events = _PROTOCOLS[request.path_params["path"]](script)
        if body.get("stream"):
            return StreamingResponse(_stream(request, script, events), media_type="text/event-stream")
        if script.stall_at is not None:
            await _stall(request, script)
        return JSONResponse(whole)


async def _stream(request: Request, script: Script, events: list[Json]) -> AsyncIterator[str]:
    for event in events:
        if _has_text(event):
            if len(script.sent_at) == script.break_at:
                return
            if len(script.sent_at) == script.stall_at:
                await _stall(request, script)
            await asyncio.sleep(script.pause)
            script.sent_at.append(time.perf_counter())
        name = f"event: {event['type']}\n" if "type" in event else ""
        yield f"{name}data: {json.dumps(event)}\n\n"
    if "choices" in events[0]:
        yield "data: [DONE]\n\n"


async def _stall(request: Request, script: Script) -> None:
    try:
        while not (script.resume.is_set() or await request.is_disconnected()):
            await asyncio.sleep(0.05)
    finally:
        if not script.resume.is_set():
            script.cancelled.set()


@contextmanager
def running_provider() -> Iterator[Provider]:
    with ports.listen(ports.LOOPBACK, 0) as listener:
        provider = Provider(listener.getsockname()[1])
        app = Starlette(routes=[Route("/v1/{path:path}", provider.answer, methods=["POST"])])
        server = uvicorn.Server(uvicorn.Config(app, log_config=None, lifespan="off", timeout_graceful_shutdown=1))
        with serving(server, listener):
            yield provider
