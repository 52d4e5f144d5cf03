"""Carries one answer between its socket and its job."""

import asyncio
from contextlib import suppress
from uuid import UUID

from fastapi import WebSocket

from upheld.errors import InputError
from upheld.guard.holdback import Holdback
from upheld.queue.steps import Status
from upheld.server.errors import LimitError
from upheld.service.jobs.views import JobView
from upheld.service.keys.service import Caller
from upheld.service.policies.views import ProjectPolicy
from upheld.service.streams.steps import StreamEnding
from upheld_api.feed import Feed
from upheld_api.messages import IdleError, receive, receive_text, send, send_text


async def echo(socket: WebSocket) -> None:
    """Give each text back unchecked, until `finish`: a stream in shadow mode that has no job to take its text."""
    while True:
        with suppress(IdleError):
            if (text := await receive_text(socket)) is None:
                return
            await send_text(socket, text)


class Relay:
    def __init__(self, socket: WebSocket, caller: Caller, job_id: UUID, policy: ProjectPolicy) -> None:
        self._socket, self._job_id, self._shadow = socket, job_id, policy.shadow
        self._feed = Feed(socket.app, caller)
        self._holdback = Holdback(policy.gate)
        self._finished = asyncio.Event()

    async def run(self) -> None:
        """Until `done` is sent, or an error is raised. Either way the job goes on to its end."""
        async with self._feed.to_job(self._job_id):
            await send(self._socket, "started", job_id=str(self._job_id), enforced=not self._shadow)
            tasks = [asyncio.create_task(self._listen()), asyncio.create_task(self._follow())]
            try:
                ended, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
                await asyncio.gather(*ended)
            finally:
                for task in tasks:
                    task.cancel()

    async def _listen(self) -> None:
        try:
            await self._take_answer()
        except (IdleError, LimitError):
            if not self._shadow:
                raise
            self._feed.end(StreamEnding.DROPPED)
            await echo(self._socket)
        self._finished.set()
        await receive(self._socket)
        raise InputError("message: none may follow `finish`.")

    async def _take_answer(self) -> None:
        while (text := await receive_text(self._socket)) is not None:
            if self._shadow:
                await send_text(self._socket, text)
            self._feed.add(text)
            self._holdback.hold(text)
        self._feed.end(StreamEnding.FINISHED)

    async def _follow(self) -> None:
        job = None
        while job is None:
            job = await self._release()
        if self._shadow:
            await self._finished.wait()
        # The result quotes the whole answer.
        withheld = {"result"} if self._holdback.halted else None
        await send(self._socket, "done", job=job.model_dump(mode="json", exclude=withheld))

    async def _release(self) -> JobView | None:
        """Send what the next verdicts let through. Gives the job once it has ended."""
        claims, job = await self._feed.next_verdicts(self._job_id)
        if not (self._shadow or self._holdback.halted):
            failed = job is not None and job.status is not Status.DONE
            text = self._holdback.halt() if failed else self._holdback.release(claims, final=job is not None)
            await send_text(self._socket, text)
            if self._holdback.halted:
                await send(self._socket, "halted")
        return job
