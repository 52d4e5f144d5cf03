"""Lets a request wait for a job while it holds no thread and no database connection."""

import asyncio
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress
from typing import Annotated
from uuid import UUID

from cachetools import FIFOCache
from fastapi import Header, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from redis import RedisError
from redis.asyncio import Redis

from upheld.queue.broker import CHANGES_CHANNEL
from upheld.queue.runtime import Runtime
from upheld.queue.tables import Job
from upheld.server.logs import surviving
from upheld.service.jobs import history
from upheld.service.jobs.views import JobView
from upheld.service.keys.service import Caller
from upheld.service.repairs import service as repairs
from upheld.service.repairs.views import RepairView

Wait = Annotated[float, Query(ge=0, allow_inf_nan=False, description="Seconds to wait for the job to end, up to 600.")]
IdempotencyKey = Annotated[str | None, Header(alias="Idempotency-Key", min_length=1, max_length=255)]
FINISHED_IN_TIME: dict[int | str, dict[str, object]] = {200: {"model": JobView, "description": "It ended in time."}}

_LONGEST_WAIT = 600
_REREAD_SECONDS = 1
_JOBS_REMEMBERED = 4096


class Changes:
    """Hears, over one Redis subscription, which jobs have moved on."""

    def __init__(self, redis_url: str) -> None:
        self._redis_url = redis_url
        self._watchers: dict[str, set[asyncio.Event]] = {}
        self._heard: FIFOCache[str, None] = FIFOCache(_JOBS_REMEMBERED)
        self.closing = False
        """The server is stopping, so nobody should wait any longer."""

    @asynccontextmanager
    async def listening(self) -> AsyncIterator[None]:
        task = asyncio.create_task(self._listen())
        try:
            yield
        finally:
            task.cancel()

    @property
    def is_watched(self) -> bool:
        return bool(self._watchers)

    @contextmanager
    def watch(self, job_id: UUID, changed: asyncio.Event | None = None) -> Iterator[asyncio.Event]:
        """An event that is set when a step of the job commits, or lately has. Redis may miss one: read on a timer."""
        changed, watchers = changed or asyncio.Event(), self._watchers.setdefault(str(job_id), set())
        watchers.add(changed)
        if str(job_id) in self._heard:
            changed.set()
        try:
            yield changed
        finally:
            watchers.remove(changed)
            if not watchers:
                del self._watchers[str(job_id)]

    async def _listen(self) -> None:
        while True:
            with surviving("listening_failed"), suppress(RedisError, OSError):
                async with Redis.from_url(self._redis_url, socket_keepalive=True) as redis, redis.pubsub() as channel:
                    await channel.subscribe(CHANGES_CHANNEL)
                    while True:
                        if message := await channel.get_message(ignore_subscribe_messages=True, timeout=30):
                            self._tell(message["data"].decode().split())
            await asyncio.sleep(1)

    def _tell(self, job_ids: list[str]) -> None:
        for job_id in job_ids:
            self._heard[job_id] = None
            for changed in self._watchers.get(job_id, ()):
                changed.set()


async def wait_for(
    request: Request, caller: Caller, job_id: UUID, seconds: float, *, just_read: bool = False, inline: bool = False
) -> JobView:
    """The job once it has ended, or as it is when the time is up. One that was `just_read` is read when it changes.

    An `inline` wait goes on while the server stops, since its caller cannot ask again.
    """
    changes: Changes = request.app.state.changes
    until = time.monotonic() + min(seconds, _LONGEST_WAIT)
    with changes.watch(job_id) as changed:
        if just_read:
            await pause(changed, seconds)
        while True:
            changed.clear()
            job = await run_in_threadpool(_read, request.app.state.runtime, caller, job_id)
            left = until - time.monotonic()
            if job.finished_at or left <= 0 or (changes.closing and not inline) or await request.is_disconnected():
                return job
            await pause(changed, left)


async def wait_for_repair(
    request: Request, caller: Caller, job_id: UUID, seconds: float, *, inline: bool = False
) -> RepairView:
    """The repair of a job that has ended, once it has stopped or the time is up."""

    def read() -> RepairView:
        with request.app.state.runtime.transaction() as db:
            return repairs.show(db, history.find(db, caller, job_id))

    until = time.monotonic() + seconds
    repair, awaited = await run_in_threadpool(read), None
    while repair.stop is None and repair.latest_job_id != awaited and (left := until - time.monotonic()) > 0:
        awaited = repair.latest_job_id
        await wait_for(request, caller, awaited, left, inline=inline)
        repair = await run_in_threadpool(read)
    return repair


async def pause(changed: asyncio.Event, seconds: float = _REREAD_SECONDS) -> None:
    """Until it is time to read a watched job again."""
    with suppress(TimeoutError):
        async with asyncio.timeout(min(seconds, _REREAD_SECONDS)):
            await changed.wait()


async def accepted(request: Request, response: Response, caller: Caller, job: Job, wait: float) -> JobView:
    """The reply to a submission: 202, or 200 if the caller waits and the job ends in time."""
    view = JobView.model_validate(job)
    if wait and not view.finished_at:
        # The job is durable by now, so the caller must learn its id whatever goes wrong.
        with surviving("waiting_failed"):
            view = await wait_for(request, caller, job.id, wait, just_read=True)
    response.status_code = 200 if wait and view.finished_at else 202
    response.headers["location"] = f"/v1/jobs/{job.id}"
    return view


def _read(runtime: Runtime, caller: Caller, job_id: UUID) -> JobView:
    with runtime.statement() as db:
        return JobView.model_validate(history.find(db, caller, job_id))
