"""Runs a step on the tasks of one lease. An error in one task costs the others nothing."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from upheld.errors import InputError, ModelNotReady
from upheld.inference.later import without_waiting
from upheld.inference.pairs import Scorer
from upheld.interruptions import at_checkpoints
from upheld.queue import endings, scorers
from upheld.queue.outcomes import TryAgain
from upheld.queue.pools import Priority
from upheld.queue.runtime import Runtime
from upheld.queue.steps import Failed, StepOutcome, Work
from upheld.queue.tables import Job, Task
from upheld.server import metrics
from upheld.server.logs import log

Leased = tuple[Task, Job | None]
TaskResult = tuple[Task, StepOutcome]

_STALLED_SECONDS = 60
_SECONDS_FOR_A_MODEL = 2
"""How long a task waits in its queue, with no worker held, before it asks again for a model that is being fetched."""
_SHORTEST_RUN_SECONDS = 0.005
"""Between two pauses. Checkpoints can be microseconds apart, and a pause at each would be a standstill."""
# A size that `Step.heavy` guesses from a request can be wrong, so a short live batch is also held to a count of pairs.
_PAIRS_FOR_A_BATCH, _PAIRS_FOR_A_TASK = 64, 32


@dataclass(frozen=True, slots=True, kw_only=True)
class Equipment:
    """What a worker gives the steps that it runs at one priority."""

    priority: Priority
    model: Scorer | None = None
    give_way: Callable[[], None] = lambda: None
    """Waits, for a short time at most, while more urgent work is running."""


class _Unwanted(Exception):
    """Raised at a checkpoint, when nobody waits for the batch any more."""


class Batch:
    """Tasks of one step, under one lease."""

    def __init__(self, runtime: Runtime, leased: Sequence[Leased], equipment: Equipment) -> None:
        self._runtime, self._leased, self._equipment = runtime, leased, equipment
        self.tasks = [task for task, _ in leased]
        self.step = runtime.wiring.step(self.tasks[0].step)
        self.lease_lost = False
        """Its jobs have all ended, or other workers have its tasks."""
        self._stuck_at = time.monotonic() + self.step.timeout
        self._resumed_at = 0.0

    @property
    def is_stuck(self) -> bool:
        """It is past its step's timeout, and has passed no checkpoint lately, as it would if it only gave way."""
        return time.monotonic() > self._stuck_at

    def run(self) -> list[TaskResult]:
        results: list[TaskResult] = []
        # A step uses one scorer for all that it is given, and each project's has a cache of its own.
        by_scorer: dict[Scorer | None, list[Leased]] = {}
        for task, job in self._leased:
            if refusal := self._refusal(task, job):
                results.append((task, refusal))
            else:
                by_scorer.setdefault(self._scorer_for(task), []).append((task, job))
        with at_checkpoints(self._checkpoint), without_waiting():
            for scorer, together in by_scorer.items():
                metrics.BATCH_SIZE.labels(self.step.name).observe(len(together))
                results += self._attempt(together, scorer)
        return results

    def _refusal(self, task: Task, job: Job | None) -> Failed | None:
        if job and job.is_past_deadline:
            return endings.PAST_DEADLINE
        if task.failures >= self._runtime.settings.max_attempts:
            return Failed("worker_lost", f"Its worker crashed, hung or was lost in each of {task.failures} attempts.")
        return None

    def _scorer_for(self, task: Task) -> Scorer | None:
        model = self._equipment.model
        return scorers.cached_for(task.project_id, model) if model and self._runtime.settings.cache else model

    def _attempt(self, leased: Sequence[Leased], scorer: Scorer | None) -> list[TaskResult]:
        """Run the tasks together and, if that raises, each alone."""
        limited = scorer
        if scorer and self._equipment.priority is Priority.LIVE:
            limited = scorers.Limited(scorer, _PAIRS_FOR_A_BATCH + _PAIRS_FOR_A_TASK * len(leased))
        try:
            outcomes = self.step.run([Work(self._runtime, task, job, limited) for task, job in leased])
            return [(task, outcome) for (task, _), outcome in zip(leased, outcomes, strict=True)]
        except _Unwanted:
            return [(task, TryAgain(failed=False)) for task, _ in leased]
        except Exception as error:
            if len(leased) == 1:
                [(task, _)] = leased
                return [(task, outcome_of_error(self._runtime, task, error))]
        return [result for each in leased for result in self._attempt([each], scorer)]

    def _checkpoint(self) -> None:
        if self.lease_lost or all(job and job.is_past_deadline for _, job in self._leased):
            raise _Unwanted
        if time.monotonic() - self._resumed_at >= _SHORTEST_RUN_SECONDS:
            self._equipment.give_way()
            self._resumed_at = time.monotonic()
            self._stuck_at = max(self._stuck_at, self._resumed_at + _STALLED_SECONDS)


def outcome_of_error(runtime: Runtime, task: Task, error: Exception) -> StepOutcome:
    """What becomes of a task that raised. Call it while the error is being handled, so that the log has its place."""
    if isinstance(error, scorers.TooManyPairs):
        return TryAgain(failed=False)
    if isinstance(error, ModelNotReady):
        return TryAgain(failed=False, delay=_SECONDS_FOR_A_MODEL)
    if isinstance(error, InputError):
        return Failed("invalid_input", str(error))
    log.exception("step_failed", job_id=task.job_id, step=task.step)
    attempts = task.failures + 1
    if task.job_id and attempts < runtime.settings.max_attempts:
        return TryAgain(failed=True, delay=2.0 ** (attempts - 1))
    message = f"The step {task.step} raised {type(error).__name__} on the last of {attempts} attempts."
    return Failed("internal_error", message)
