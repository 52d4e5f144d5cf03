"""The messages of a stream's socket. docs/streaming.md has the protocol."""

import asyncio
from contextlib import suppress
from typing import Any, Literal, Self, TypeVar

from fastapi import WebSocket, WebSocketDisconnect
from fastapi.websockets import WebSocketState
from pydantic import BaseModel, model_validator

from upheld.errors import UpheldError, as_input_error
from upheld.server import strict_json
from upheld.server.settings import ServerSettings
from upheld.service.streams.views import StreamBody
from upheld.service.verifications import service as verifications

Shape = TypeVar("Shape", bound=BaseModel)


class IdleError(UpheldError):
    """Nothing arrived on the socket for too long."""


class _Start(StreamBody):
    type: Literal["start"]


class _Chunk(BaseModel):
    type: Literal["text", "finish"]
    text: str | None = None

    @model_validator(mode="after")
    def _text_fits_type(self) -> Self:
        if (self.type == "text") == (self.text is None):
            raise ValueError("one of the type `text` needs the field `text`, and `finish` takes none")
        return self


async def receive(socket: WebSocket) -> bytes:
    """The next message, unread. Raises WebSocketDisconnect once the client has gone."""
    seconds = socket.app.state.runtime.settings.stream_idle_seconds
    try:
        async with asyncio.timeout(seconds):
            message = await socket.receive()
    except TimeoutError:
        silence = f"{seconds:g} seconds (UPHELD_STREAM_IDLE_SECONDS)"
        raise IdleError(f"The stream has not ended, and the client has sent nothing for {silence}.") from None
    if message["type"] == "websocket.disconnect":
        raise WebSocketDisconnect
    data: bytes = message.get("bytes") or (message.get("text") or "").encode()
    return data


async def receive_text(socket: WebSocket) -> str | None:
    """The next text of the answer, or None for `finish`."""
    return _validate(_Chunk, _parse(socket.app.state.runtime.settings, await receive(socket))).text


def read_start(settings: ServerSettings, data: bytes) -> StreamBody:
    """The first message. It may be long, so read it in a thread."""
    fields = _parse(settings, data)
    verifications.count_evidence(settings, fields)
    return _validate(_Start, fields)


async def send(socket: WebSocket, kind: str, **fields: Any) -> None:
    """Send a message if the client is still there. What it sent before it left is still to be read."""
    if _is_open(socket):
        with suppress(WebSocketDisconnect):
            await socket.send_json({"type": kind, **fields})


async def send_text(socket: WebSocket, text: str) -> None:
    if text:
        await send(socket, "text", text=text)


async def close(socket: WebSocket, code: int) -> None:
    if _is_open(socket):
        with suppress(WebSocketDisconnect):
            await socket.close(code)


def _parse(settings: ServerSettings, data: bytes) -> Any:
    settings.check_limit("max_request_bytes", len(data), "The message has {} bytes")
    return strict_json.read(settings, data, "message")


def _validate(shape: type[Shape], fields: Any) -> Shape:
    with as_input_error("message"):
        return shape.model_validate(fields)


def _is_open(socket: WebSocket) -> bool:
    return socket.application_state is socket.client_state is WebSocketState.CONNECTED
