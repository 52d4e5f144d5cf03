"""The line of work in Postgres: adding tasks, claiming them under a lease and keeping the lease."""

from collections.abc import Collection, Iterable
from datetime import timedelta
from itertools import compress, islice, product
from typing import Any
from uuid import UUID, uuid4

from sqlalchemy import Integer, Interval, bindparam, func, insert, select, union_all, update
from sqlalchemy.orm import Session, aliased, undefer

from upheld.queue.pools import Pool, Priority
from upheld.queue.runtime import Runtime
from upheld.queue.steps import STEPS, Status, Step
from upheld.queue.tables import Job, Task

_ROWS_PER_INSERT = 100
_LONG_LINE = 16
_IN_LANE = (Task.pool == bindparam("in_pool"), Task.bulk == bindparam("is_bulk"))
_IS_DUE = Task.due <= func.now()
# A task that is due while it has a lease was lost by its worker.
_FAILURES = Task.failures + Task.lease.is_not(None).cast(Integer)
_SOCIABLE = Task.batched & (_FAILURES == 0)

_front = select(func.min(Task.turn)).where(*_IN_LANE, _IS_DUE).scalar_subquery()
_last = select(func.max(Task.turn)).where(*_IN_LANE, Task.project_id == bindparam("project")).scalar_subquery()
_ADD = insert(Task).execution_options(dml_strategy="raw")
_ADD_BEHIND = _ADD.values(turn=func.greatest(_front, _last, 0) + 1).returning(Task.turn, _front)
_ADD_AHEAD = _ADD.values(turn=func.coalesce(_front, 0)).returning(Task.turn, _front)

_CLAIMABLE = (
    *_IN_LANE,
    _IS_DUE,
    Task.step.in_(bindparam("steps", expanding=True)),
    Task.batched.in_(bindparam("is_batched", expanding=True)),
)
_first = (
    select(Task.id, Task.step, _SOCIABLE.label("sociable"))
    .where(*_CLAIMABLE, bindparam("max_failures") >= _FAILURES)
    .order_by(Task.turn)
    .limit(1)
    .with_for_update(skip_locked=True)
    .cte("first_unit")
)
_others = (
    select(Task.id)
    .where(*_IN_LANE, _IS_DUE, _SOCIABLE, Task.id != select(_first.c.id).scalar_subquery())
    .where(select(_first.c.sociable).scalar_subquery(), Task.step == select(_first.c.step).scalar_subquery())
    .order_by(Task.turn)
    .limit(bindparam("others"))
    .with_for_update(skip_locked=True)
    .cte("other_units")
)
_leased = (
    update(Task)
    .where(Task.id.in_(union_all(select(_first.c.id), select(_others.c.id))))
    .values(failures=_FAILURES, lease=bindparam("token"), due=func.now() + bindparam("length", type_=Interval))
    .returning(*Task.__table__.columns)
    .cte("leased")
)
_queued = select(Job.id).where(Job.id.in_(select(_leased.c.job_id)), Job.status == Status.QUEUED)
_started = (
    # Ending a job locks it before its tasks. Skipping locked jobs keeps this order from deadlocking with that one.
    update(Job)
    .where(Job.id.in_(_queued.with_for_update(skip_locked=True, key_share=True)))
    .values(status=Status.RUNNING, started_at=func.now())
    .cte("started")
)
_CLAIM = (
    # If a crash of Postgres forgets a claim, the work is only done again, so the disk need not be waited for.
    select(Job, aliased(Task, _leased), func.set_config("synchronous_commit", "off", True))
    .join_from(_leased, Job, Job.id == _leased.c.job_id)
    .options(undefer(Job.request))
    .order_by(_leased.c.turn)
    .add_cte(_started)
)

_waiting = select(Task.id).where(
    Task.pool == bindparam("in_pool"), Task.due <= func.now() - bindparam("age", type_=Interval)
)
_SORTS = list(product((False, True), repeat=2))
_OVERDUE = select(*(_waiting.filter_by(bulk=bulk, batched=batched).exists() for bulk, batched in _SORTS))


def add(
    runtime: Runtime,
    db: Session,
    job: Job,
    step: Step,
    tasks: Iterable[dict[str, Any]],
    *,
    ahead: bool = False,
    task_id: UUID | None = None,
) -> int:
    """Queue tasks of a step in the job's lane and count them. Each has an `input`, and may set other columns.

    A project's tasks take consecutive turns, starting no earlier than the front of the line. So a project that
    arrives behind another's flood alternates with it. `ahead` starts at the front whatever the project has waiting.
    """
    common = {"job_id": job.id, "project_id": job.project_id, "bulk": job.bulk}
    common |= {"step": step.name, "pool": step.pool, "batched": step.batched}
    rows = (common | task for task in tasks)
    if (first := next(rows, None)) is None:
        return 0
    lane = {"in_pool": step.pool, "is_bulk": job.bulk, "project": job.project_id}
    start, front = db.execute(_ADD_AHEAD if ahead else _ADD_BEHIND, first | lane).one()
    count = 1
    while some := list(islice(rows, _ROWS_PER_INSERT)):
        db.execute(_ADD, [row | {"turn": turn} for turn, row in enumerate(some, start + count)])
        count += len(some)
    # Behind a long line the workers are awake already, and a message would only cost them time.
    if front is None or start - front < _LONG_LINE:
        runtime.wake(
            db, step.pool, job.id, Priority.of(step.pool, bulk=job.bulk, batched=bool(first["batched"])), task_id
        )
    return count


def claim(
    runtime: Runtime,
    pool: Pool,
    *,
    bulk: bool,
    batch: int,
    max_failures: int,
    batched: Collection[bool] = (False, True),
) -> list[tuple[Job, Task]]:
    """Lease the task whose turn it is and, if its step is batched, the next ones of that step.

    A task that has failed is claimed alone, so that it cannot take others down again.
    """
    lane = {"in_pool": pool, "is_bulk": bulk, "is_batched": list(batched)}
    lane |= {"steps": list(STEPS), "max_failures": max_failures}
    lease = {"others": batch - 1, "token": uuid4(), "length": timedelta(seconds=runtime.settings.lease_seconds)}
    with runtime.statement() as db:
        return [(job, task) for job, task, _ in db.execute(_CLAIM, lane | lease)]


def renew(runtime: Runtime, tasks: Collection[Task]) -> None:
    """Extend the leases that are still ours."""
    ours = select(Task.id).where(Task.id.in_([u.id for u in tasks]), Task.lease.in_({u.lease for u in tasks}))
    until = func.now() + timedelta(seconds=runtime.settings.lease_seconds)
    with runtime.transaction() as db:
        db.execute(update(Task).where(Task.id.in_(ours.with_for_update(skip_locked=True))).values(due=until))


def overdue(runtime: Runtime, pool: Pool, seconds: float) -> set[Priority]:
    """The lanes in which a task has been due for this long."""
    with runtime.statement() as db:
        found = db.execute(_OVERDUE, {"in_pool": pool, "age": timedelta(seconds=seconds)}).one()
    return {Priority.of(pool, bulk=bulk, batched=batched) for bulk, batched in compress(_SORTS, found)}
