"""Queues tasks: a row in Postgres for each, and a Celery message once the row has committed."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from itertools import islice
from typing import Any
from uuid import UUID, uuid4

from sqlalchemy import Interval, bindparam, func, insert, select
from sqlalchemy.orm import Session

from upheld.queue import events
from upheld.queue.broker import Message
from upheld.queue.pools import Priority
from upheld.queue.runtime import Runtime, after_commit
from upheld.queue.steps import Step
from upheld.queue.tables import Job, Task
from upheld.store.columns import Json

_ROWS_PER_INSERT = 100

_IN_LINE = (Task.pool == bindparam("in_pool"), Task.bulk == bindparam("is_bulk"))
_front = select(func.min(Task.rank)).where(*_IN_LINE, Task.due <= func.now()).scalar_subquery()
_last = select(func.max(Task.rank)).where(*_IN_LINE, Task.project_id == bindparam("project")).scalar_subquery()
_ADD = insert(Task).values(due=func.now() + bindparam("delay", type_=Interval)).execution_options(dml_strategy="raw")
_ADD_BEHIND = _ADD.values(rank=func.greatest(_front, _last, 0) + 1).returning(Task.rank)
_ADD_AHEAD = _ADD.values(rank=func.coalesce(_front, 0)).returning(Task.rank)


@dataclass(frozen=True, slots=True, kw_only=True)
class NewTask:
    """A task that is yet to be stored. `Task` describes the fields."""

    job_id: UUID | None
    id: UUID = field(default_factory=uuid4)
    input: Json = field(default_factory=dict)
    delay: float = 0
    """Seconds."""
    batched: bool = False
    failures: int = 0
    position: int | None = None
    then: str | None = None


def start(runtime: Runtime, db: Session, step: Step, jobs: Sequence[Job]) -> None:
    """Queue the first task of each of these jobs, which share a project and a priority. It takes the job's id."""
    first_tasks = (NewTask(id=job.id, job_id=job.id, batched=step.batches(job)) for job in jobs)
    add(runtime, db, step, first_tasks, jobs[0].project_id, bulk=jobs[0].bulk)


def add(
    runtime: Runtime,
    db: Session,
    step: Step,
    tasks: Iterable[NewTask],
    project_id: UUID,
    *,
    bulk: bool = False,
    ahead: bool = False,
) -> int:
    """Queue a project's tasks of one step, and count them.

    They take consecutive ranks, behind the project's others and no earlier than the front of the line. So a project
    that arrives behind another's flood alternates with it. `ahead` starts at the front in any case.
    """
    if step not in runtime.wiring.steps:
        raise ValueError(f"No worker would run the step {step.name}, since the wiring does not list it.")

    def row(task: NewTask) -> dict[str, Any]:
        subject = events.Subject(task.id, step.name, task.job_id)
        if task.delay:
            # Celery can run a message with a long countdown several times, so the workers' polling finds this one.
            after_commit(db).events.append(events.event(runtime, subject, "sent"))
        else:
            queue = runtime.queue_for(db, step.pool).at(Priority.of(step.pool, bulk=bulk, batched=task.batched))
            send(runtime, db, subject, queue)
        own = {
            name: getattr(task, name) for name in ("id", "job_id", "input", "batched", "failures", "position", "then")
        }
        shared = {"project_id": project_id, "bulk": bulk, "step": step.name, "pool": step.pool}
        return own | shared | {"delay": timedelta(seconds=task.delay)}

    rows = map(row, tasks)
    if (first := next(rows, None)) is None:
        return 0
    line = {"in_pool": step.pool, "is_bulk": bulk, "project": project_id}
    first_rank = db.scalars(_ADD_AHEAD if ahead else _ADD_BEHIND, first | line).one()
    count = 1
    while some := list(islice(rows, _ROWS_PER_INSERT)):
        db.execute(_ADD, [each | {"rank": rank} for rank, each in enumerate(some, first_rank + count)])
        count += len(some)
    return count


def send(runtime: Runtime, db: Session, task: events.Subject, queue: str) -> None:
    """Put a stored task into a Celery queue, once this transaction has committed."""
    after_commit(db).messages.append(Message(task.id, events.task_name(task.step), queue, task.job_id))
    after_commit(db).events.append(events.event(runtime, task, "sent", queue=queue, routing_key=queue))
