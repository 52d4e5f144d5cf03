"""One answer through the service's streaming guard. docs/streaming.md has the protocol."""

import asyncio
import logging
import math
from collections.abc import AsyncGenerator, AsyncIterable, AsyncIterator, Callable, Coroutine, Generator, Iterable
from contextlib import AsyncExitStack, suppress
from itertools import count
from typing import Any

import anyio
import httpx2
from anyio.from_thread import start_blocking_portal
from httpx2.websockets import AsyncWebSocketSession, HTTPXWSException, WebSocketDisconnect, WebSocketUpgradeError
from pydantic import ValidationError
from wsproto.frame_protocol import CloseReason
from wsproto.utilities import LocalProtocolError

from upheld.client.calls import Calls
from upheld.client.drivers import arun
from upheld.client.errors import RefusedError, ServiceError, ServiceTimeoutError
from upheld.client.exchange import Deadline, Failure, to_json
from upheld.client.jobs import Job
from upheld.domain.result import Result
from upheld.errors import InputError, UpheldError
from upheld.guard.chunks import require_text
from upheld.rendering.printable import one_line

_MESSAGE_BYTES = 16 * 2**20
_REFUSALS = {"unauthenticated": 401, "forbidden": 403, "not_found": 404, "too_large": 413, "invalid": 422}
_Release = Callable[[str], None]

_log = logging.getLogger(__name__)


class _Flow:
    """Texts that a task of their own gives. An error of that task is raised after the last of them."""

    def __init__(self, give: Callable[[_Release], Coroutine[Any, Any, None]]) -> None:
        self._texts: asyncio.Queue[str | None] = asyncio.Queue()
        self.task = asyncio.create_task(give(self._texts.put_nowait))
        self.task.add_done_callback(lambda _: self._texts.put_nowait(None))

    async def __aiter__(self) -> AsyncIterator[str]:
        while (text := await self._texts.get()) is not None:
            yield text
        await self.task


class Stream:
    """Yields only what the service released. Any failure raises, and what was held is never yielded.

    Once the service has said that the project is in shadow mode, each chunk is yielded as it comes, and a failure of
    the service costs only the result.
    """

    def __init__(
        self, open_http: Callable[[], httpx2.AsyncClient], calls: Calls, start: dict[str, Any], timeout: float
    ) -> None:
        self._open_http, self._calls, self._start, self._timeout = open_http, calls, start, timeout
        self._used = False
        self._result: Result | None = None
        self._failure: UpheldError | None = None
        self._shadowed: _Flow | None = None
        self.job_id: str | None = None
        self.halted = False

    @property
    def result(self) -> Result:
        """The verdicts on all the text that was sent. Raises ServiceError if there are none."""
        if self._result is None:
            why = self._failure or "It was not read to its end."
            raise ServiceError(f"The stream has no result. {why}", self.job_id)
        return self._result

    def wrap(self, chunks: Iterable[str | None]) -> Generator[str, None, None]:
        """Like `awrap`, for a plain iterable, which is read in another thread."""
        texts = self.awrap(_from_thread(chunks))
        with start_blocking_portal() as portal:
            try:
                while (text := portal.call(_next_or_none, texts)) is not None:
                    yield text
            finally:
                portal.call(portal.stop, True)

    async def awrap(self, chunks: AsyncIterable[str | None]) -> AsyncGenerator[str, None]:
        """The text that may be shown, as it is released. It skips None, and reads no further once the guard halts."""
        if self._used:
            raise InputError("A stream carries one answer. Call `stream` again for the next.")
        self._used = True
        texts = (require_text(chunk) async for chunk in chunks if chunk)
        # The socket has a task of its own, since its task group must not span this generator's yields.
        released = _Flow(lambda release: self._run(texts, release))
        try:
            async for text in released:
                yield text
        finally:
            for flow in filter(None, [released, self._shadowed]):
                flow.task.cancel()

    async def _run(self, texts: AsyncIterator[str], release: _Release) -> None:
        try:
            await self._guard(texts, release)
        except UpheldError as error:
            if self._shadowed is None:
                raise
            self._failure = error
            _log.warning("An answer in shadow mode was not checked. %s", error)
            await self._shadowed.task

    async def _guard(self, texts: AsyncIterator[str], release: _Release) -> None:
        async with self._open_http() as http:
            try:
                async with AsyncExitStack() as stack:
                    ended = await self._talk(await self._connect(http, stack), texts, release)
            except ExceptionGroup as group:
                error: Exception = group
                while isinstance(error, ExceptionGroup):
                    error = error.exceptions[0]
                raise error from error.__cause__
            try:
                job = Job.model_validate(ended)
            except ValidationError:  # After a halt, the socket leaves the result out.
                job = await arun(http, self._calls.job(str(self.job_id), timeout=self._timeout))
            self._result = job.to_result()

    async def _connect(self, http: httpx2.AsyncClient, stack: AsyncExitStack) -> AsyncWebSocketSession:
        deadline, retries = Deadline(self._timeout), count()
        failed: Failure
        while True:
            try:
                opening = http.websocket("streams", max_message_size_bytes=_MESSAGE_BYTES, timeout=deadline.left)
                return await stack.enter_async_context(opening)
            except WebSocketUpgradeError as error:
                failed = error.response
            except httpx2.RequestError as error:
                failed = error
            await anyio.sleep(self._calls.exchange.pause(failed, retries, deadline, repeatable=True))

    async def _talk(self, socket: AsyncWebSocketSession, texts: AsyncIterator[str], release: _Release) -> Any:
        """Until `done`, whose job it gives."""
        # The clock stands still while the model writes, since only then may the service have nothing to say.
        clock = anyio.move_on_after(self._timeout)
        writer = _Writer(socket)

        async def write(texts: AsyncIterator[str]) -> None:
            await writer.send_texts(texts)
            clock.deadline = anyio.current_time() + self._timeout
            await _send(socket, {"type": "finish"})

        with clock:
            async with anyio.create_task_group() as tasks:
                await _send(socket, {"type": "start", **self._start})
                while (message := await self._receive(socket)).get("type") != "done":
                    clock.deadline = max(clock.deadline, anyio.current_time() + self._timeout)
                    match message:
                        case {"type": "started", "job_id": str() | None as job_id}:
                            self.job_id, clock.deadline = job_id, math.inf
                            shadow = message.get("enforced") is False
                            tasks.start_soon(write, self._shadow(texts, release) if shadow else texts)
                        case {"type": "text", "text": str(text)} if not self._shadowed:
                            release(text)
                        case {"type": "halted"}:
                            self.halted = True
                            writer.halt()
                        case {"type": "error", "error": {"code": str(code), "message": str(reason)}}:
                            raise self._error(code, one_line(reason))
                tasks.cancel_scope.cancel()
        if clock.cancelled_caught:
            raise ServiceTimeoutError(f"The stream was silent for {self._timeout:g} seconds.", self.job_id)
        return message.get("job")

    def _shadow(self, texts: AsyncIterator[str], release: _Release) -> AsyncIterator[str]:
        """Release each text as it comes, in a task that outlives the socket. Gives copies, for the service."""

        async def give(copy: _Release) -> None:
            async for text in texts:
                release(text)
                copy(text)

        self._shadowed = _Flow(give)
        return aiter(self._shadowed)

    async def _receive(self, socket: AsyncWebSocketSession) -> dict[str, Any]:
        try:
            return dict(await socket.receive_json())
        except (HTTPXWSException, ValueError, TypeError) as error:
            if isinstance(error, WebSocketDisconnect) and error.code == CloseReason.MESSAGE_TOO_BIG:
                raise self._error("too_large", "A message is past the limit (UPHELD_MAX_REQUEST_BYTES).") from None
            raise ServiceError("The stream broke off before its job had ended.", self.job_id) from None

    def _error(self, code: str, reason: str) -> Exception:
        if code in _REFUSALS:
            return RefusedError(reason, _REFUSALS[code], code)
        return (ServiceTimeoutError if code == "timeout" else ServiceError)(reason, self.job_id)


class _Writer:
    """Sends the model's text to the service, until it ends or the service halts the stream."""

    def __init__(self, socket: AsyncWebSocketSession) -> None:
        self._socket = socket
        self._halted = False
        self._waiting = anyio.CancelScope()

    async def send_texts(self, texts: AsyncIterator[str]) -> None:
        while not self._halted:
            text, self._waiting = None, anyio.CancelScope()
            with self._waiting:
                text = await anext(texts, None)
            if text is None:
                break
            await _send(self._socket, {"type": "text", "text": text})

    def halt(self) -> None:
        """Interrupts the wait for a chunk, and never a frame that is half written."""
        self._halted = True
        self._waiting.cancel()


async def _send(socket: AsyncWebSocketSession, message: dict[str, Any]) -> None:
    # If the socket has closed, the reader learns why.
    with suppress(HTTPXWSException, LocalProtocolError):
        await socket.send_text(to_json(message).decode())


async def _from_thread(chunks: Iterable[str | None]) -> AsyncIterator[str]:
    texts = filter(None, chunks)
    while text := await anyio.to_thread.run_sync(next, texts, "", abandon_on_cancel=True):
        yield text


async def _next_or_none(texts: AsyncIterator[str]) -> str | None:
    return await anext(texts, None)
