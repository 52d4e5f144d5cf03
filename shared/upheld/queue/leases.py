"""Takes tasks in their fair order, under a lease that fences off the result of a worker that has lost it."""

from collections.abc import Collection
from datetime import timedelta
from itertools import compress, product
from uuid import UUID, uuid4

from sqlalchemy import Integer, Interval, Uuid, bindparam, exists, func, select, union_all, update
from sqlalchemy.orm import aliased, undefer

from upheld.queue.pools import Pool, Priority
from upheld.queue.runtime import Runtime
from upheld.queue.steps import Status
from upheld.queue.tables import Job, Task

ANY_FAILURES = 2**31 - 1

_IS_DUE = Task.due <= func.now()
_WAITS_HERE = (Task.pool == bindparam("in_pool"), Task.bulk == bindparam("is_bulk"), _IS_DUE)
# A task that is due while it has a lease was lost by its worker.
_FAILURES = Task.failures + Task.lease.is_not(None).cast(Integer)
_MAY_SHARE_A_BATCH = Task.batched & (_FAILURES == 0)

_asked_for, _asked_id = aliased(Task), bindparam("asked_for", type_=Uuid)
_first = (
    select(Task.id, Task.step, _MAY_SHARE_A_BATCH.label("may_share"))
    .where(*_WAITS_HERE, bindparam("max_failures") >= _FAILURES)
    .where(Task.step.in_(bindparam("steps", expanding=True)), Task.batched.in_(bindparam("batching", expanding=True)))
    .where(_asked_id.is_(None) | exists().where(_asked_for.id == _asked_id))
    .order_by(Task.rank)
    .limit(1)
    .with_for_update(skip_locked=True)
    .cte("first_task")
)
_others = (
    select(Task.id)
    .where(*_WAITS_HERE, _MAY_SHARE_A_BATCH, Task.id != select(_first.c.id).scalar_subquery())
    .where(select(_first.c.may_share).scalar_subquery(), Task.step == select(_first.c.step).scalar_subquery())
    .order_by(Task.rank)
    .limit(bindparam("others"))
    .with_for_update(skip_locked=True)
    .cte("other_tasks")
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
_TAKE = (
    # If a crash of Postgres forgets a lease, the work is only done again, so the disk need not be waited for.
    select(aliased(Task, _leased), Job, func.set_config("synchronous_commit", "off", True))
    .outerjoin_from(_leased, Job, Job.id == _leased.c.job_id)
    .options(undefer(Job.request))
    .order_by(_leased.c.rank)
    .add_cte(_started)
)

_late = select(Task.id).where(
    Task.pool == bindparam("in_pool"), Task.due <= func.now() - bindparam("age", type_=Interval)
)
_BULK_AND_BATCHED = list(product((False, True), repeat=2))
_OVERDUE = select(*(_late.filter_by(bulk=bulk, batched=batched).exists() for bulk, batched in _BULK_AND_BATCHED))


def take(
    runtime: Runtime,
    pool: Pool,
    priority: Priority,
    *,
    batch: int,
    max_failures: int = ANY_FAILURES,
    asked_for: UUID | None = None,
) -> list[tuple[Task, Job | None]]:
    """Lease the first task in the line and, if its step is batched, the next ones of that step.

    A task that has failed is taken alone, so that it cannot take others down again. Nothing is taken if `asked_for`,
    the task of a message, has ended already.
    """
    bulk = priority is Priority.BULK
    wanted = {
        "in_pool": pool,
        "is_bulk": bulk,
        "batching": [each for each in (False, True) if Priority.of(pool, bulk=bulk, batched=each) is priority],
        "steps": [step.name for step in runtime.wiring.steps],
        "max_failures": max_failures,
        "asked_for": asked_for,
        "others": batch - 1,
    }
    lease = {"token": uuid4(), "length": timedelta(seconds=runtime.settings.lease_seconds)}
    with runtime.statement() as db:
        return [(task, job) for task, job, _ in db.execute(_TAKE, wanted | lease)]


def renew(runtime: Runtime, tasks: Collection[Task]) -> set[UUID | None]:
    """Extend the leases of these tasks. Gives the leases under which a task is still ours."""
    ours = select(Task.id).where(Task.id.in_([t.id for t in tasks]), Task.lease.in_({t.lease for t in tasks}))
    until = func.now() + timedelta(seconds=runtime.settings.lease_seconds)
    with runtime.transaction() as db:
        db.execute(update(Task).where(Task.id.in_(ours.with_for_update(skip_locked=True))).values(due=until))
        return set(db.scalars(ours.with_only_columns(Task.lease)))


def is_waiting(runtime: Runtime, task_id: UUID) -> bool:
    with runtime.statement() as db:
        return bool(db.scalar(select(exists().where(Task.id == task_id, _IS_DUE))))


def overdue(runtime: Runtime, pool: Pool, seconds: float) -> set[Priority]:
    """The priorities at which a task has been due for this long."""
    with runtime.statement() as db:
        found = db.execute(_OVERDUE, {"in_pool": pool, "age": timedelta(seconds=seconds)}).one()
    return {Priority.of(pool, bulk=bulk, batched=batched) for bulk, batched in compress(_BULK_AND_BATCHED, found)}
