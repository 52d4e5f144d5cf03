"""Claims tasks, runs their step and commits the outcomes."""

import threading
import time
from collections.abc import Callable, Collection, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from datetime import UTC, datetime

from upheld.errors import InputError
from upheld.inference.pairs import Scorer
from upheld.queue import endings, outcomes, tasks
from upheld.queue.pools import Pool, Priority
from upheld.queue.runtime import Runtime
from upheld.queue.steps import STEPS, Failed, Step, StepOutcome, Work
from upheld.queue.tables import Job, Task
from upheld.server import metrics
from upheld.server.logs import log
from upheld.service.projects import caches
from upheld.store.database import UNREACHABLE

_ANY_FAILURES = 2**31 - 1


@dataclass(frozen=True, eq=False)
class _Claim:
    tasks: list[Task]
    lane: Priority
    step: Step
    started: float


class Runner:
    """Runs the steps of one pool, from any number of threads."""

    def __init__(self, runtime: Runtime, pool: Pool, *, batch: int) -> None:
        self._runtime, self._pool, self._batch = runtime, pool, batch
        self._claims: set[_Claim] = set()
        self._last_chance = threading.Lock()

    def run_batch(
        self,
        on_claim: Callable[[], object] = lambda: None,
        *,
        lane: Priority = Priority.LIVE,
        scorer: Scorer | None = None,
    ) -> bool:
        """Run the batch whose turn it is. False if nothing waits."""
        last_attempt = self._runtime.settings.max_attempts - 1
        with ExitStack() as held:
            # One last attempt at a time: a task that keeps killing the process then takes no other with it.
            if may_be_last := self._last_chance.acquire(blocking=False):
                held.callback(self._last_chance.release)
            max_failures = _ANY_FAILURES if may_be_last else max(last_attempt - 1, 0)
            if not (claimed := self._claim(lane, max_failures)):
                return False
            if claimed[0][1].failures < last_attempt:
                held.close()
            on_claim()
            claim = _Claim([task for _, task in claimed], lane, STEPS[claimed[0][1].step], time.monotonic())
            self._claims.add(claim)
            held.callback(self._claims.discard, claim)
            batch = [Work(self._runtime, job, task, self._scorer_for(job, scorer)) for job, task in claimed]
            self._commit(self._run(claim.step, batch))
        return True

    def renew_leases(self) -> None:
        if held := [task for claim in self._claims.copy() for task in claim.tasks]:
            tasks.renew(self._runtime, held)

    def stuck(self, spared: Collection[Priority] = ()) -> list[Task]:
        """Tasks whose step has run past its timeout, but for those of the lanes that are `spared`."""
        late = (claim for claim in self._claims.copy() if time.monotonic() - claim.started > claim.step.timeout)
        return [task for claim in late if claim.lane not in spared for task in claim.tasks]

    def _claim(self, lane: Priority, max_failures: int) -> list[tuple[Job, Task]]:
        bulk = lane is Priority.BULK
        batched = [each for each in (False, True) if Priority.of(self._pool, bulk=bulk, batched=each) is lane]
        return tasks.claim(
            self._runtime, self._pool, bulk=bulk, batched=batched, batch=self._batch, max_failures=max_failures
        )

    def _scorer_for(self, job: Job, scorer: Scorer | None) -> Scorer | None:
        return caches.scorer_for(job.project_id, scorer) if scorer and self._runtime.settings.cache else scorer

    def _run(self, step: Step, batch: Sequence[Work]) -> list[tuple[Task, StepOutcome]]:
        results: list[tuple[Task, StepOutcome]] = []
        # A step reads one scorer for its whole batch, and each project's has a cache of its own.
        fit: dict[Scorer | None, list[Work]] = {}
        for work in batch:
            if refusal := self._refusal(work):
                results.append((work.task, refusal))
            else:
                fit.setdefault(work.scorer, []).append(work)
        for together in fit.values():
            metrics.BATCH_SIZE.labels(step.name).observe(len(together))
            results += self._attempt(step, together)
        return results

    def _refusal(self, work: Work) -> Failed | None:
        if work.job.deadline and work.job.deadline < datetime.now(UTC):
            return endings.PAST_DEADLINE
        if work.task.failures >= self._runtime.settings.max_attempts:
            message = f"Its worker crashed, hung or was lost in each of {work.task.failures} attempts."
            return Failed("worker_lost", message)
        return None

    def _attempt(self, step: Step, batch: Sequence[Work]) -> list[tuple[Task, StepOutcome]]:
        try:
            return list(zip([work.task for work in batch], step.run(batch), strict=True))
        except Exception as error:
            if len(batch) == 1:
                return [(batch[0].task, self._after_error(batch[0].task, error))]
        return [result for work in batch for result in self._attempt(step, [work])]

    def _after_error(self, task: Task, error: Exception) -> StepOutcome:
        if isinstance(error, InputError):
            return Failed("invalid_input", str(error))
        log.exception("step_failed", job_id=task.job_id, step=task.step)
        attempts = task.failures + 1
        if attempts < self._runtime.settings.max_attempts:
            return outcomes.TryAgain(delay=2.0 ** (attempts - 1))
        message = f"The step {task.step} raised {type(error).__name__} on the last of {attempts} attempts."
        return Failed("internal_error", message)

    def _commit(self, results: Sequence[tuple[Task, StepOutcome]]) -> None:
        """An outcome that cannot be stored counts as an error of its own step, and costs the others nothing."""
        try:
            self._commit_patiently(results)
        except UNREACHABLE:
            raise
        except Exception as error:
            if len(results) == 1:
                [(task, _)] = results
                self._commit_patiently([(task, self._after_error(task, error))])
            else:
                for result in results:
                    self._commit([result])

    def _commit_patiently(self, results: Sequence[tuple[Task, StepOutcome]]) -> None:
        # Finished work is worth holding through a restart of Postgres. Past the lease, another worker may have it.
        give_up = time.monotonic() + self._runtime.settings.lease_seconds
        while True:
            try:
                return outcomes.commit(self._runtime, results)
            except UNREACHABLE:
                if time.monotonic() > give_up:
                    raise
                time.sleep(0.5)
