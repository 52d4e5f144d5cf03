"""Carries one answer between its socket and its job. It finds where claims end, and leaves their checks to workers."""

import asyncio
import time
from contextlib import suppress
from uuid import UUID

import anyio
from fastapi import WebSocket
from fastapi.concurrency import run_in_threadpool

from upheld.errors import InputError
from upheld.guard.holdback import Holdback
from upheld.queue.runtime import Runtime
from upheld.queue.steps import Status
from upheld.server.errors import LimitError
from upheld.service.jobs.views import JobView
from upheld.service.keys.service import Caller
from upheld.service.policies.views import ProjectPolicy
from upheld.service.streams import service as feeding
from upheld.service.streams.steps import StreamEnding
from upheld.store.database import UNREACHABLE
from upheld.verification.answer.claims import Splitter
from upheld_api.messages import IdleError, receive, receive_text, send, send_text
from upheld_api.waiting import Changes, pause


async def echo(socket: WebSocket) -> None:
    """Give each text back unchecked, until `finish`: a stream in shadow mode that has no job to take its text."""
    while True:
        with suppress(IdleError):
            if (text := await receive_text(socket)) is None:
                return
            await send_text(socket, text)


class Relay:
    def __init__(self, socket: WebSocket, caller: Caller, job_id: UUID, policy: ProjectPolicy) -> None:
        self._socket, self._caller, self._job_id, self._shadow = socket, caller, job_id, policy.shadow
        self._runtime: Runtime = socket.app.state.runtime
        self._holdback = Holdback(policy.gate)
        self._text = ""
        self._ready = 0
        self._ending: StreamEnding | None = None
        self._stored: tuple[int, StreamEnding | None] = (0, None)
        self._stored_at = time.monotonic()
        self._verdicts = 0
        self._finished = asyncio.Event()

    async def run(self) -> None:
        """Until `done` is sent, or an error is raised. Either way the job goes on to its end."""
        changes: Changes = self._socket.app.state.changes
        with changes.watch(self._job_id) as wake:
            tasks: list[asyncio.Task[None]] = []
            try:
                await send(self._socket, "started", job_id=str(self._job_id), enforced=not self._shadow)
                tasks = [asyncio.create_task(self._listen(wake)), asyncio.create_task(self._follow(wake))]
                ended, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
                await asyncio.gather(*ended)
            finally:
                for task in tasks:
                    task.cancel()
                self._end(StreamEnding.DROPPED, wake)
                # If this fails too, a chore closes the stream.
                with anyio.CancelScope(shield=True), suppress(*UNREACHABLE):
                    await self._store()

    async def _listen(self, wake: asyncio.Event) -> None:
        try:
            await self._take_answer(wake)
        except (IdleError, LimitError):
            if not self._shadow:
                raise
            self._end(StreamEnding.DROPPED, wake)
            await echo(self._socket)
        self._finished.set()
        await receive(self._socket)
        raise InputError("message: none may follow `finish`.")

    async def _take_answer(self, wake: asyncio.Event) -> None:
        splitter = Splitter()
        while (text := await receive_text(self._socket)) is not None:
            if self._shadow:
                await send_text(self._socket, text)
            size = len(self._text) + len(text)
            self._runtime.settings.check_limit("max_answer_characters", size, "The answer has {} characters")
            self._text += text
            self._holdback.hold(text)
            if splitter.feed(text):
                self._ready = size
                wake.set()
        self._end(StreamEnding.FINISHED, wake)

    def _end(self, ending: StreamEnding, wake: asyncio.Event) -> None:
        self._ending = self._ending or ending
        wake.set()

    async def _follow(self, wake: asyncio.Event) -> None:
        while True:
            wake.clear()
            # The text is held through a restart of Postgres, for as long as the client waits.
            with suppress(*UNREACHABLE):
                await self._store()
                if job := await self._release():
                    break
            await pause(wake)
        if self._shadow:
            await self._finished.wait()
        # The result quotes the whole answer.
        withheld = {"result"} if self._holdback.halted else None
        await send(self._socket, "done", job=job.model_dump(mode="json", exclude=withheld))

    async def _store(self) -> None:
        ready, ending = self._ready, self._ending
        if self._stored[1] or ((ready, ending) == self._stored and not self._needs_heartbeat()):
            return
        self._stored_at = time.monotonic()
        if await run_in_threadpool(feeding.write, self._runtime, self._job_id, self._text, ready=ready, ending=ending):
            self._stored = ready, ending

    def _needs_heartbeat(self) -> bool:
        return time.monotonic() - self._stored_at >= feeding.HEARTBEAT_SECONDS

    async def _release(self) -> JobView | None:
        """Send what the new verdicts let through. Gives the job once it has ended."""
        claims, job = await run_in_threadpool(
            feeding.verdicts, self._runtime, self._caller, self._job_id, self._verdicts
        )
        self._verdicts += len(claims)
        if not (self._shadow or self._holdback.halted):
            failed = job is not None and job.status is not Status.DONE
            text = self._holdback.halt() if failed else self._holdback.release(claims, final=job is not None)
            await send_text(self._socket, text)
            if self._holdback.halted:
                await send(self._socket, "halted")
        return job
