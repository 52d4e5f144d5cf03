"""Commits what a batch of tasks did."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from uuid import uuid4

from sqlalchemy import bindparam, delete, select
from sqlalchemy.orm import Session

from upheld.queue import endings, events, tasks
from upheld.queue.runtime import Runtime, after_commit
from upheld.queue.steps import Ending, Failed, FanOut, Next, Part, StepOutcome
from upheld.queue.tables import Job, PartOutput, Task
from upheld.queue.tasks import NewTask

_LOCK = select(Job).where(Job.id.in_(bindparam("ids", expanding=True))).order_by(Job.id).with_for_update(key_share=True)
_RELEASE = (
    delete(Task)
    .where(Task.id.in_(bindparam("ids", expanding=True)), Task.lease == bindparam("token"))
    .returning(Task.id)
    .execution_options(synchronize_session=False)
)


@dataclass(frozen=True, slots=True, kw_only=True)
class TryAgain(StepOutcome):
    """The step did not finish. The task returns to the front of the line, and runs alone from now on."""

    failed: bool
    """It counts as one of the task's attempts."""
    delay: float = 0


def commit(runtime: Runtime, results: Sequence[tuple[Task, StepOutcome]]) -> None:
    """Apply the outcomes of tasks under one lease, but for those whose lease has passed on or whose job has ended."""
    with runtime.transaction() as db:
        jobs = {job.id: job for job in db.scalars(_LOCK, {"ids": [task.job_id for task, _ in results]})}
        held = set(db.scalars(_RELEASE, {"ids": [task.id for task, _ in results], "token": results[0][0].lease}))
        ended: dict[Job, Ending] = {}
        for task, outcome in results:
            if task.id not in held:
                continue
            job = jobs[task.job_id] if task.job_id else None
            if job not in ended:
                ended |= _apply(runtime, db, job, task, outcome)
        endings.end(runtime, db, ended)


def _apply(runtime: Runtime, db: Session, job: Job | None, task: Task, outcome: StepOutcome) -> dict[Job, Ending]:
    """Carry out one outcome. Gives the job with its ending if it ends, since endings are written together."""
    if job and job.is_past_deadline:
        outcome = endings.PAST_DEADLINE
    if outcome.save:
        outcome.save(db)
    _report(runtime, db, task, outcome)
    if job:
        after_commit(db).changed_jobs.add(job.id)
    if job and isinstance(outcome, Ending):
        return {job: outcome}
    if isinstance(outcome, Next | TryAgain):
        _requeue(runtime, db, job, task, outcome)
    elif job:
        _advance(runtime, db, job, task, outcome)
    return {}


def _report(runtime: Runtime, db: Session, task: Task, outcome: StepOutcome) -> None:
    subject, reported = events.Subject(task.id, task.step, task.job_id), after_commit(db).events
    if isinstance(outcome, TryAgain | Next) and _repeats_its_step(task, outcome):
        if outcome.delay:
            reported.append(events.event(runtime, subject, "retried"))
    elif task.id == task.job_id:
        return  # It stands for its job, and so ends with it.
    elif isinstance(outcome, Failed):
        reported.append(events.event(runtime, subject, "failed", exception=outcome.code))
    else:
        reported.append(events.event(runtime, subject, "succeeded"))


def _repeats_its_step(task: Task, outcome: TryAgain | Next) -> bool:
    return isinstance(outcome, TryAgain) or outcome.step.name == task.step


def _advance(runtime: Runtime, db: Session, job: Job, task: Task, outcome: StepOutcome) -> None:
    match outcome:
        case FanOut():
            db.execute(delete(PartOutput).where(PartOutput.job_id == job.id))
            parts = (
                NewTask(job_id=job.id, input=part, position=position, then=outcome.then.name)
                for position, part in enumerate(outcome.inputs)
            )
            job.parts_done = 0
            job.parts_total = tasks.add(runtime, db, outcome.step, parts, job.project_id, bulk=job.bulk)
            _join(runtime, db, job, outcome.then.name)
        case Part() if task.then:
            db.add(PartOutput(job_id=job.id, position=task.position, output=outcome.output))
            job.parts_done += 1
            _join(runtime, db, job, task.then)


def _requeue(runtime: Runtime, db: Session, job: Job | None, task: Task, outcome: Next | TryAgain) -> None:
    onward = NewTask(
        id=task.id if _repeats_its_step(task, outcome) else uuid4(),
        job_id=task.job_id,
        delay=outcome.delay,
        position=task.position,
        then=task.then,
    )
    if isinstance(outcome, Next):
        step, ahead = outcome.step, outcome.ahead
        onward = replace(onward, input=outcome.input, batched=job is not None and step.batches(job))
    else:
        step, ahead = runtime.wiring.step(task.step), outcome.failed
        onward = replace(onward, input=task.input, failures=task.failures + outcome.failed)
    tasks.add(runtime, db, step, [onward], task.project_id, bulk=task.bulk, ahead=ahead)


def _join(runtime: Runtime, db: Session, job: Job, then: str) -> None:
    if job.parts_done == job.parts_total:
        step = runtime.wiring.step(then)
        tasks.add(runtime, db, step, [NewTask(job_id=job.id)], job.project_id, bulk=job.bulk, ahead=True)
