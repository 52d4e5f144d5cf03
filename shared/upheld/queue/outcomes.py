"""Commits what a batch of steps did."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from uuid import UUID

from sqlalchemy import bindparam, delete, select
from sqlalchemy.orm import Session

from upheld.queue import endings, tasks
from upheld.queue.runtime import Runtime, after_commit
from upheld.queue.steps import STEPS, Ending, FanOut, Next, Part, StepOutcome
from upheld.queue.tables import Job, PartOutput, Task

_LOCK = select(Job).where(Job.id.in_(bindparam("ids", expanding=True))).order_by(Job.id).with_for_update(key_share=True)
_RELEASE = (
    delete(Task)
    .where(Task.id.in_(bindparam("ids", expanding=True)), Task.lease == bindparam("token"))
    .returning(Task.id)
    .execution_options(synchronize_session=False)
)


@dataclass(frozen=True, slots=True)
class TryAgain(StepOutcome):
    """The step raised. The task returns to the line with one more failure."""

    delay: float


def commit(runtime: Runtime, results: Sequence[tuple[Task, StepOutcome]]) -> None:
    """Apply the outcomes of one claim, but for tasks whose lease has passed on or whose job has ended."""
    with runtime.transaction() as db:
        jobs = {job.id: job for job in db.scalars(_LOCK, {"ids": [task.job_id for task, _ in results]})}
        held = set(db.scalars(_RELEASE, {"ids": [task.id for task, _ in results], "token": results[0][0].lease}))
        ended: dict[UUID, tuple[Job, Ending]] = {}
        advanced = set()
        for task, outcome in results:
            if task.id not in held or task.job_id in ended:
                continue
            job = jobs[task.job_id]
            if job.deadline and job.deadline < datetime.now(UTC):
                outcome = endings.PAST_DEADLINE
            if outcome.save:
                outcome.save(db)
            if isinstance(outcome, Ending):
                ended[job.id] = job, outcome
            else:
                _advance(runtime, db, job, task, outcome)
                advanced.add(job.id)
        endings.end(runtime, db, list(ended.values()))
        after_commit(db, lambda: runtime.broker.announce(advanced))


def _advance(runtime: Runtime, db: Session, job: Job, task: Task, outcome: StepOutcome) -> None:
    place = {"position": task.position, "then": task.then}
    match outcome:
        case Next():
            onward = {"input": outcome.input, "batched": outcome.step.batches(job)}
            tasks.add(runtime, db, job, outcome.step, [place | onward | _after(outcome.delay)], ahead=outcome.ahead)
        case TryAgain():
            again = {"input": task.input, "batched": task.batched, "failures": task.failures + 1}
            tasks.add(runtime, db, job, STEPS[task.step], [place | again | _after(outcome.delay)], ahead=True)
        case FanOut():
            db.execute(delete(PartOutput).where(PartOutput.job_id == job.id))
            then = outcome.then.name
            parts = ({"position": index, "then": then, "input": part} for index, part in enumerate(outcome.inputs))
            job.parts_done, job.parts_total = 0, tasks.add(runtime, db, job, outcome.step, parts)
            _join(runtime, db, job, then)
        case Part() if task.then:
            db.add(PartOutput(job_id=job.id, position=task.position, output=outcome.output))
            job.parts_done += 1
            _join(runtime, db, job, task.then)


def _join(runtime: Runtime, db: Session, job: Job, then: str) -> None:
    if job.parts_done == job.parts_total:
        tasks.add(runtime, db, job, STEPS[then], [{"input": {}}], ahead=True)


def _after(seconds: float) -> dict[str, datetime]:
    return {"due": datetime.now(UTC) + timedelta(seconds=seconds)} if seconds else {}
