"""A reply that comes as a stream of events."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import suppress

import anyio
from fastapi.concurrency import run_in_threadpool

from upheld.server.errors import UpstreamError
from upheld.service.gateway import service as gateway
from upheld.service.gateway.events import DONE, HeldEvents, encode, encode_json
from upheld.service.gateway.protocols.adapter import Adapter, Stage
from upheld.service.gateway.reply import Reply, parse_object
from upheld.service.streams.steps import StreamEnding
from upheld.store.columns import Json
from upheld_api.feed import Feed
from upheld_api.gateway.check import Check
from upheld_api.gateway.upstream import Upstream

Write = Callable[[bytes], Awaitable[None]]
_LINGER_SECONDS = 0.2


class _Stream(ABC):
    """Reads the provider's events. A subclass decides when the caller gets each."""

    def __init__(self, adapter: Adapter, request: Json, upstream: Upstream, check: Check, write: Write) -> None:
        self._adapter, self._request, self._upstream, self._check = adapter, request, upstream, check
        self._write = write
        self._events: AsyncIterator[tuple[str | None, str]] = upstream.events()
        self._reply = Reply(adapter)
        self._stage = Stage.OPEN
        self._first: Json | None = None
        self._last: Json = {}
        self._said_done = False

    async def run(self) -> None:
        await self._relay()
        if self._said_done:
            await self._write(encode(None, DONE))
        # A connection can be used again only if its response was read to the end.
        with anyio.move_on_after(_LINGER_SECONDS), suppress(UpstreamError):
            async for _, text in self._events:
                if text == DONE:
                    await self._write(encode(None, DONE))

    @abstractmethod
    async def _relay(self) -> None:
        """Read the stream and send all of it that is to be sent, but for `[DONE]`."""

    @abstractmethod
    async def _take(self, name: str | None, data: Json, added: str) -> None:
        """The next event, which added this text to the answer."""

    @abstractmethod
    async def _take_unreadable(self, name: str | None, text: str) -> None: ...

    async def _read(self) -> None:
        try:
            await self._read_to_last_event()
            if self._stage is Stage.OPEN and not self._said_done:
                raise UpstreamError("The provider's stream ended before its reply did.")
        except UpstreamError as error:
            event = self._adapter.error_event("provider_error", str(error))
            await self._note(event.get("type"), event, Stage.FAILED)
        if self._stage is Stage.OPEN and (closing := self._adapter.closing_event(self._first or {})):
            await self._note(None, closing, Stage.CLOSING)

    async def _read_to_last_event(self) -> None:
        async for name, text in self._events:
            if text == DONE:
                self._said_done = True
                return
            if (data := parse_object(text)) is None:
                await self._take_unreadable(name, text)
                continue
            if (stage := self._adapter.stage(data)) is Stage.FAILED:
                data = parse_object(self._upstream.without_key(text)) or {}
            await self._note(name, data, stage)
            if stage in (Stage.LAST, Stage.FAILED):
                return

    async def _note(self, name: str | None, data: Json, stage: Stage) -> None:
        self._first, self._last = self._first or data, data
        if stage is not Stage.OPEN:
            self._stage = stage
        await self._take(name, data, self._reply.take(data))

    @property
    def _needs_job(self) -> bool:
        """A stream that broke off before any text is an error, and no reply."""
        return self._reply.has_text or not (self._reply.only_calls_tools or self._stage in (Stage.OPEN, Stage.FAILED))

    async def _submit(self) -> None:
        dropped = self._stage in (Stage.OPEN, Stage.FAILED)
        await self._check.submit(self._reply.answer, self._reply.tool_messages, dropped=dropped)

    async def _keep(self) -> None:
        if self._stage is Stage.LAST and (kept := self._adapter.kept_reply(self._request, self._last)):
            await self._check.keep(*kept)


class ShadowStream(_Stream):
    """Sends each event at once, and makes the job when the reply closes."""

    _is_recorded = False

    async def _relay(self) -> None:
        try:
            await self._read()
        finally:
            with anyio.CancelScope(shield=True):
                await self._record()

    async def _take(self, name: str | None, data: Json, added: str) -> None:
        if self._stage is not Stage.OPEN:
            await self._record()
            if self._needs_job:
                self._adapter.attach(data, self._check.report("reply").model_dump(mode="json"))
        await self._write(encode_json(name, data))

    async def _take_unreadable(self, name: str | None, text: str) -> None:
        await self._write(encode(name, self._upstream.without_key(text)))

    async def _record(self) -> None:
        if not self._is_recorded:
            self._is_recorded = True
            if self._needs_job:
                await self._submit()
            await self._keep()


class GuardedStream(_Stream):
    """Holds each sentence until it is checked. After a halt it reads on, for the tool calls, the usage and the job."""

    def __init__(self, adapter: Adapter, request: Json, upstream: Upstream, check: Check, write: Write) -> None:
        super().__init__(adapter, request, upstream, check, write)
        self._held = HeldEvents(adapter)
        self._feed = Feed(check.request.app, check.asked.caller)
        self._is_following = False
        self._sending = asyncio.Lock()

    async def _relay(self) -> None:
        async with anyio.create_task_group() as self._tasks:
            await self._read()
            self._feed.end(StreamEnding.DROPPED if self._stage is Stage.FAILED else StreamEnding.FINISHED)
        if self._needs_job and self._check.job_id is None:
            await self._submit()
            await self._check.waits_and_withholds()
        await self._keep()
        self._settle_rest()
        report = self._check.report("fallback" if self._held.halted else "reply").model_dump(mode="json")
        filtered = self._held.halted and self._stage is not Stage.FAILED
        await self._write(self._held.release(report if self._needs_job else None, final=True, filtered=filtered))

    async def _take(self, name: str | None, data: Json, added: str) -> None:
        self._held.hold(name, data, end=len(self._reply.answer), is_closing=self._stage is not Stage.OPEN)
        if added and not self._feed.has_ended:
            self._add_to_feed(added)
        if not self._reply.has_text:
            self._held.let_pass(len(self._reply.answer))
        elif not self._is_following:
            self._is_following = True
            self._tasks.start_soon(self._follow)
        await self._send()

    async def _take_unreadable(self, name: str | None, text: str) -> None:
        raise UpstreamError("The provider sent an event that is not a JSON object, so it cannot be checked.")

    def _add_to_feed(self, text: str) -> None:
        with self._check.noting_failure():
            return self._feed.add(text)
        return self._feed.end(StreamEnding.DROPPED)

    async def _follow(self) -> None:
        """Open the job, and send what its verdicts let through."""
        check, runtime = self._check, self._check.request.app.state.runtime
        with check.noting_failure():
            check.job_id = await run_in_threadpool(
                gateway.start_stream, runtime, check.asked, self._reply.tool_messages
            )
            async with self._feed.to_job(check.job_id):
                while not await self._take_verdicts():
                    await self._send()
        if check.error:
            self._settle_rest()
        await self._send()

    async def _take_verdicts(self) -> bool:
        """True once there are no more to wait for."""
        assert self._check.job_id
        claims, job = await self._feed.next_verdicts(self._check.job_id)
        for claim in claims:
            if gateway.withholds(claim, self._check.policy):
                self._halt()
            self._held.let_pass(claim.end)
        if job:
            self._check.note(job)
            return True
        if self._feed.seconds_waited < self._check.patience:
            return False
        self._check.note_timeout()
        self._settle_rest()
        return self._feed.has_ended

    def _settle_rest(self) -> None:
        """For the text that has no verdict, and will get none in time."""
        if self._check.withholds and self._reply.has_text:
            self._halt()
        self._held.let_pass()

    def _halt(self) -> None:
        # A stream that the provider broke off ends in that error, and needs no fallback.
        self._held.halt("" if self._stage is Stage.FAILED else self._check.fallback)

    async def _send(self) -> None:
        async with self._sending:
            await self._write(self._held.release())
