"""What a kind of job is made of: steps, each run by one pool, and the outcomes that lead from one to the next."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from enum import StrEnum

from sqlalchemy import select
from sqlalchemy.orm import Session

from upheld.domain.result import Decision
from upheld.inference.pairs import Scorer
from upheld.queue.events import task_name
from upheld.queue.pools import Pool
from upheld.queue.runtime import Runtime
from upheld.queue.tables import Job, PartOutput, Task
from upheld.store.columns import Json

LONG_STEP_SECONDS = 2 * 3600
"""For a step that may read many long answers, or wait as long as a connection's `timeout_seconds`."""


class Status(StrEnum):
    QUEUED = "queued"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"
    CANCELLED = "cancelled"


@dataclass(frozen=True, slots=True)
class Work:
    """One task, as its step sees it. The rows are copies: a step changes the job only through its outcome."""

    runtime: Runtime
    task: Task
    owner: Job | None
    """None for a task that belongs to no job, such as a delivery."""
    scorer: Scorer | None
    """The model, on the inference pool. It gives way to more urgent work."""

    @property
    def job(self) -> Job:
        assert self.owner, f"A task of the step {self.task.step} belongs to no job."
        return self.owner

    @property
    def step(self) -> "Step":
        return self.runtime.wiring.step(self.task.step)

    @property
    def seconds_left(self) -> float:
        """How long a call that the step makes at its start may take, within the job's deadline and its own timeout."""
        seconds = 0.9 * self.step.timeout
        return min(seconds, (self.job.deadline - datetime.now(UTC)).total_seconds()) if self.job.deadline else seconds

    def parts(self) -> Iterator[Json]:
        """The outputs of the fan-out that has just ended, in order, read one at a time."""
        query = select(PartOutput.output).where(PartOutput.job_id == self.job.id)
        for position in range(self.job.parts_total):
            with self.runtime.transaction() as db:
                output = db.scalars(query.where(PartOutput.position == position)).one()
            yield output


@dataclass(frozen=True, slots=True, kw_only=True)
class StepOutcome:
    """What a step did with a task. It takes effect once, and only if the worker still holds the lease."""

    save: Callable[[Session], object] | None = None
    """Further writes, in the same transaction."""


@dataclass(frozen=True, slots=True)
class Done(StepOutcome):
    """The job ends with a result."""

    result: Json
    record: Json
    """For its ledger entry: numbers, codes and digests, and no text."""
    decision: Decision | None = None
    risk: float | None = None
    events: Mapping[str, Json] = field(default_factory=dict)
    """Webhook events to fire besides `job.finished`, with what each adds to `data`."""


@dataclass(frozen=True, slots=True)
class Failed(StepOutcome):
    """The job ends without a result, and its other tasks are dropped. A task without a job just ends."""

    code: str
    message: str


@dataclass(frozen=True, slots=True)
class Cancelled(StepOutcome):
    """The job ends because someone asked."""


@dataclass(frozen=True, slots=True)
class Next(StepOutcome):
    """The task goes on to a step, on that step's pool. The same step with a delay is how to wait and try again."""

    step: "Step"
    input: Json = field(default_factory=dict)
    delay: float = 0
    """Seconds."""
    ahead: bool = False
    """It joins the front of the line, and not the back of what its project has waiting."""


@dataclass(frozen=True, slots=True)
class FanOut(StepOutcome):
    """The job splits into one task for each input. When each has ended in a `Part`, `then` runs once."""

    step: "Step"
    inputs: Iterable[Json]
    """Read inside the transaction, and from the start again if that fails: not a generator."""
    then: "Step"


@dataclass(frozen=True, slots=True)
class Part(StepOutcome):
    """The task is finished and the job goes on. In a fan-out, the output is kept and counts as progress."""

    output: Json = field(default_factory=dict)


Ending = Done | Failed | Cancelled


@dataclass(frozen=True, slots=True, eq=False)
class Step:
    """A named Celery task. It may run twice on the same work, so its effects belong in its outcomes.

    If it raises an InputError, the job fails with that message. Any other error is tried again, a few times.
    """

    name: str
    pool: Pool
    run: Callable[[Sequence[Work]], Sequence[StepOutcome]]
    batched: bool = False
    """It takes the tasks of several jobs at once. Otherwise it is given one."""
    heavy: Callable[[Json], bool] = lambda request: False
    """Whether a job with this request is so much work that it runs alone, and makes no short one wait."""
    timeout: float = 900
    """Seconds. A thread cannot be killed, so if it is then passing no checkpoints, the worker exits."""

    @property
    def task_name(self) -> str:
        """Its name in Celery and in Flower."""
        return task_name(self.name)

    def batches(self, job: Job) -> bool:
        """Whether this job's task may run with others."""
        return self.batched and not self.heavy(job.request)


@dataclass(frozen=True, slots=True)
class Kind:
    """A kind of job, and the step that it starts with."""

    name: str
    first: Step
    alerts: bool = True
    """Its decisions fire `answer.blocked` and `answer.flagged`."""
