"""What a kind of job is made of: steps, each run by one pool, and the outcomes that lead from one to the next."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from enum import StrEnum

from sqlalchemy import select
from sqlalchemy.orm import Session

from upheld.domain.result import Decision
from upheld.inference.pairs import Scorer
from upheld.queue.pools import Pool
from upheld.queue.runtime import Runtime
from upheld.queue.tables import Job, PartOutput, Task
from upheld.service.policies import service as policies
from upheld.service.policies.views import ProjectPolicy
from upheld.store.columns import Json

STEPS: dict[str, "Step"] = {}
KINDS: dict[str, "Kind"] = {}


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
    job: Job
    task: Task
    scorer: Scorer | None
    """The model, on the inference pool. It gives way to the work of more urgent lanes."""

    @property
    def policy(self) -> ProjectPolicy:
        """The project's policy as it was when the job was accepted."""
        return policies.pinned(self.runtime, self.job.project_id, self.job.policy_version)

    @property
    def seconds_left(self) -> float:
        """How long a call that the step makes at its start may take, within the job's deadline and its own timeout."""
        seconds = 0.9 * STEPS[self.task.step].timeout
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
    """The job ends without a result, and its other tasks are dropped."""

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


@dataclass(frozen=True, slots=True)
class Step:
    """Something that a pool does to tasks. It may run twice on a task, so its effects belong in its outcomes.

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
    """Seconds. A thread cannot be stopped, so past this the worker exits, as if the task had crashed it."""

    def __post_init__(self) -> None:
        STEPS[self.name] = self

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

    def __post_init__(self) -> None:
        KINDS[self.name] = self
