"""Leases tasks, runs them, keeps their leases meanwhile and commits their outcomes."""

import threading
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from uuid import UUID

from upheld.queue import events, leases, outcomes
from upheld.queue.batches import Batch, Equipment, TaskResult, outcome_of_error
from upheld.queue.pools import Pool
from upheld.queue.runtime import Runtime
from upheld.queue.tables import Task
from upheld.store.database import UNREACHABLE

_COMMIT_RETRY_SECONDS = 0.5


class Runner:
    """Runs the steps of one pool, from any number of threads."""

    def __init__(self, runtime: Runtime, pool: Pool, *, batch: int) -> None:
        self._runtime, self._pool, self._batch = runtime, pool, batch
        self._in_hand: set[Batch] = set()
        self._final_attempt = threading.Lock()

    def run_next(
        self, equipment: Equipment, *, asked_for: UUID | None = None, on_start: Callable[[], object] = lambda: None
    ) -> set[UUID]:
        """Run the first batch in the fair order, unless the task `asked_for` has ended. Gives the ids that it ran."""
        failures_before_final = self._runtime.settings.max_attempts - 1
        with ExitStack() as held:
            # A worker runs only one task that is on its final attempt, so one crash cannot fail two jobs for good.
            if may_be_final := self._final_attempt.acquire(blocking=False):
                held.callback(self._final_attempt.release)
            leased = leases.take(
                self._runtime,
                self._pool,
                equipment.priority,
                batch=self._batch,
                max_failures=leases.ANY_FAILURES if may_be_final else max(failures_before_final - 1, 0),
                asked_for=asked_for,
            )
            if not leased:
                return set()
            batch = Batch(self._runtime, leased, equipment)
            if batch.tasks[0].failures < failures_before_final:
                held.close()
            self._in_hand.add(batch)
            held.callback(self._in_hand.discard, batch)
            on_start()
            self._report_start(batch.tasks)
            self._commit(batch.run())
        return {task.id for task in batch.tasks}

    def renew_leases(self) -> None:
        """Keep the leases of the batches in hand, and tell those that have lost theirs to stop."""
        if batches := self._in_hand.copy():
            kept = leases.renew(self._runtime, [task for batch in batches for task in batch.tasks])
            for batch in batches:
                batch.lease_lost = batch.tasks[0].lease not in kept

    def stuck(self) -> list[Task]:
        """The tasks whose step has hung."""
        return [task for batch in self._in_hand.copy() if batch.is_stuck for task in batch.tasks]

    def _report_start(self, tasks: Sequence[Task]) -> None:
        started = []
        for task in tasks:
            subject = events.Subject(task.id, task.step, task.job_id)
            started.append(events.event(self._runtime, subject, "received", retries=task.failures))
            started.append(events.event(self._runtime, subject, "started"))
        self._runtime.broker.publish(started)

    def _commit(self, results: Sequence[TaskResult]) -> None:
        """An outcome that cannot be stored counts as an error of its own step, and costs the others nothing."""
        try:
            self._commit_patiently(results)
        except UNREACHABLE:
            raise
        except Exception as error:
            if len(results) == 1:
                [(task, _)] = results
                self._commit_patiently([(task, outcome_of_error(self._runtime, task, error))])
            else:
                for result in results:
                    self._commit([result])

    def _commit_patiently(self, results: Sequence[TaskResult]) -> None:
        # Finished work is worth holding through a restart of Postgres. Past the lease, another worker may have it.
        give_up = time.monotonic() + self._runtime.settings.lease_seconds
        while True:
            try:
                return outcomes.commit(self._runtime, results)
            except UNREACHABLE:
                if time.monotonic() > give_up:
                    raise
                time.sleep(_COMMIT_RETRY_SECONDS)
