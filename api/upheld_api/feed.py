"""Feeds an answer to its job as it is written. It finds where claims end, and leaves their checks to workers."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from uuid import UUID

import anyio
from fastapi import FastAPI
from fastapi.concurrency import run_in_threadpool

from upheld.queue.runtime import Runtime
from upheld.service.keys.service import Caller
from upheld.service.streams import service as streams
from upheld.service.streams.service import Verdicts
from upheld.service.streams.steps import StreamEnding
from upheld.store.database import UNREACHABLE
from upheld.verification.answer.claims import Splitter
from upheld_api.waiting import Changes, pause


class Feed:
    """Text may be added before there is a job."""

    def __init__(self, app: FastAPI, caller: Caller) -> None:
        self._runtime: Runtime = app.state.runtime
        self._changes: Changes = app.state.changes
        self._caller = caller
        self._splitter = Splitter()
        self._wake = asyncio.Event()
        self._text = ""
        self._ready = 0
        self._ending: StreamEnding | None = None
        self._stored: tuple[int, StreamEnding | None] = (0, None)
        self._stored_at = time.monotonic()
        self._verdicts = 0
        self._claims_end = 0
        """Where the last complete claim ends."""
        self._waiting_since: float | None = None

    @property
    def has_ended(self) -> bool:
        return self._ending is not None

    @property
    def seconds_waited(self) -> float:
        """How long a verdict has been due with none arriving."""
        return 0 if self._waiting_since is None else time.monotonic() - self._waiting_since

    def add(self, text: str) -> None:
        """Raises a LimitError, and adds nothing, if the answer would be too long."""
        size = len(self._text) + len(text)
        self._runtime.settings.check_limit("max_answer_characters", size, "The answer has {} characters")
        self._text += text
        if pieces := self._splitter.feed(text):
            self._ready, self._claims_end = size, pieces[-1].end
            self._expect_verdict()

    def end(self, ending: StreamEnding) -> None:
        """The first ending holds."""
        self._ending = self._ending or ending
        self._expect_verdict()

    @asynccontextmanager
    async def to_job(self, job_id: UUID) -> AsyncIterator[None]:
        """However the block ends, the job gets the text so far and goes on to its end."""
        with self._changes.watch(job_id, self._wake):
            try:
                yield
            finally:
                self.end(StreamEnding.DROPPED)
                # If this fails too, a periodic task closes the stream.
                with anyio.CancelScope(shield=True), suppress(*UNREACHABLE):
                    await self._store(job_id)

    async def next_verdicts(self, job_id: UUID) -> Verdicts:
        """Wait for a change, or about a second. Gives the new verdicts, if any, and the job once it has ended."""
        await pause(self._wake)
        self._wake.clear()
        try:
            await self._store(job_id)
            verdicts = await run_in_threadpool(streams.verdicts, self._runtime, self._caller, job_id, self._verdicts)
        except UNREACHABLE:  # The text is held through a restart of Postgres.
            return Verdicts((), None)
        if verdicts.claims:
            self._verdicts += len(verdicts.claims)
            more_are_due = self.has_ended or verdicts.claims[-1].end < self._claims_end
            self._waiting_since = time.monotonic() if more_are_due else None
        return verdicts

    def _expect_verdict(self) -> None:
        self._waiting_since = self._waiting_since or time.monotonic()
        self._wake.set()

    async def _store(self, job_id: UUID) -> None:
        ready, ending = self._ready, self._ending
        needs_heartbeat = time.monotonic() - self._stored_at >= streams.HEARTBEAT_SECONDS
        if self._stored[1] or ((ready, ending) == self._stored and not needs_heartbeat):
            return
        self._stored_at = time.monotonic()
        if await run_in_threadpool(streams.write, self._runtime, job_id, self._text, ready=ready, ending=ending):
            self._stored = ready, ending
