"""The verification of one reply. No failure of it is raised: it is noted, and the policy decides what is shown."""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from uuid import UUID

from fastapi import Request
from fastapi.concurrency import run_in_threadpool

from upheld.domain.result import Decision, Label, Result
from upheld.errors import InputError
from upheld.queue.runtime import Runtime
from upheld.server.errors import BusyError
from upheld.server.logs import log, surviving
from upheld.service.gateway import contexts
from upheld.service.gateway import service as gateway
from upheld.service.gateway.service import Asked
from upheld.service.gateway.views import Report, Shown
from upheld.service.jobs.views import ErrorView, JobView
from upheld.store.columns import Json
from upheld.store.database import UNREACHABLE
from upheld_api import errors
from upheld_api.waiting import wait_for, wait_for_repair

_SHADOW_SECONDS = 1
"""How long a reply in shadow mode waits for Postgres to take its job. That usually takes a few milliseconds."""
_REPAIR_GRACE_SECONDS = 2
_unfinished: set[asyncio.Task[None]] = set()
"""The event loop keeps only weak references to tasks."""


class Check:
    def __init__(self, request: Request, asked: Asked) -> None:
        self.request, self.asked, self.policy = request, asked, asked.policy
        self.job_id: UUID | None = None
        self.error: ErrorView | None = None
        """Why the reply, or the rest of it, has no verdicts."""
        self._runtime: Runtime = request.app.state.runtime
        self._result: Result | None = None

    @property
    def fallback(self) -> str:
        return self.policy.gate.fallback or gateway.DEFAULT_FALLBACK

    @property
    def patience(self) -> float:
        """Seconds to wait for a verdict."""
        return self.policy.gateway.timeout_seconds + (self.policy.judge.timeout_seconds if self.policy.judge else 0)

    @property
    def withholds(self) -> bool:
        if self.error and not self.policy.gateway.fail_open:
            return True
        return any(gateway.withholds(claim, self.policy) for claim in (self._result.claims if self._result else ()))

    async def submit(self, answer: str, tool_messages: list[Json], *, dropped: bool = False) -> None:
        """Make the job of a reply that has ended."""

        def submit() -> None:
            with self.noting_failure():
                job = gateway.submit(self._runtime, self.asked, answer, tool_messages, dropped=dropped)
                self.job_id = job.id
                self.error = self.error or job.error

        await self._write(submit)

    async def keep(self, name: str, reply_messages: list[Json]) -> None:
        """Keep the conversation for a later request that names it. If this fails, that request is unchecked."""
        context = replace(self.asked.context, messages=[*self.asked.context.messages, *reply_messages])
        keep = partial(contexts.keep, self._runtime, self.asked.caller.project_id, name, context, self.job_id)
        if not context.held_by_provider:
            await self._write(surviving("context_not_kept")(keep))

    async def waits_and_withholds(self) -> bool:
        """Whether a reply that was submitted must not be shown. In shadow mode it does not wait."""
        if self.policy.shadow:
            return False
        if self.job_id and not self.error:
            with self.noting_failure():
                caller = self.asked.caller
                self.note(await wait_for(self.request, caller, self.job_id, self.patience, just_read=True, inline=True))
        return self.withholds

    def note(self, job: JobView) -> None:
        if job.result:
            self._result = Result.from_dict(job.result)
        elif job.finished_at:
            self.error = self.error or job.error or ErrorView(code="cancelled", message="The job was cancelled.")
        else:
            self.note_timeout()

    def note_timeout(self) -> None:
        message = f"No verdict came within {self.patience:g} seconds (the policy's gateway.timeout_seconds)."
        self.error = self.error or ErrorView(code="timeout", message=message)

    @contextmanager
    def noting_failure(self) -> Iterator[None]:
        try:
            yield
        except contexts.UnknownContextError as error:
            self.error = self.error or ErrorView(code=error.code, message=str(error))
        except (InputError, BusyError, *UNREACHABLE) as error:
            self.error = self.error or ErrorView(**errors.refusal(error).fields)
            log.warning("reply_not_checked", code=self.error.code)
        except Exception:
            self.error = self.error or ErrorView(code="internal_error", message="Something went wrong on our side.")
            log.exception("reply_not_checked")

    def report(self, shown: Shown) -> Report:
        result = None if self.error else self._result
        return Report(
            job_id=self.job_id,
            decision="unchecked" if self.error else result and result.decision,
            risk=result and result.risk,
            checked=result is not None and all(claim.label is not Label.UNCHECKED for claim in result.claims),
            enforced=not self.policy.shadow,
            shown=shown,
            error=self.error,
        )

    async def repaired(self) -> str | None:
        """The verified answer that the policy's repair writes for a blocked reply, if it gets to one."""
        if not (self.job_id and self.policy.repair and self._result and self._result.decision is Decision.BLOCKED):
            return None
        seconds = self.policy.repair.max_runtime_seconds + _REPAIR_GRACE_SECONDS
        with surviving("repair_not_read"):
            return (await wait_for_repair(self.request, self.asked.caller, self.job_id, seconds, inline=True)).answer
        return None

    async def _write(self, write: Callable[[], None]) -> None:
        """It is finished even if the caller leaves, or stops waiting."""
        task = asyncio.create_task(run_in_threadpool(write))
        _unfinished.add(task)
        task.add_done_callback(_unfinished.discard)
        await asyncio.wait([task], timeout=_SHADOW_SECONDS if self.policy.shadow else self.patience)
        if not (task.done() or self.job_id or self.policy.shadow):
            self.note_timeout()
