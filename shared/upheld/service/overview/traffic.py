"""Keeps the running totals: a job is counted when it ends, and taken out again when it is erased."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Collection, Iterable
from datetime import UTC, datetime, timedelta
from typing import Any
from uuid import UUID

from sqlalchemy import delete, func, literal_column, select, text, tuple_
from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.orm import Session

from upheld.queue.runtime import Runtime
from upheld.queue.steps import Status
from upheld.queue.tables import Job
from upheld.service.overview.tables import Traffic
from upheld.service.projects.tables import Project

MINUTE, HOUR, DAY = 60, 3_600, 86_400
_KEPT = {MINUTE: timedelta(hours=2), HOUR: timedelta(days=8), DAY: timedelta(days=91)}

# The layout of `Traffic.counts`. Changing it takes a migration.
COUNTED = ("jobs", "allowed", "flagged", "blocked", "failed", "cancelled")
LATENCY_EDGES = tuple(0.005 * 2 ** (step / 2) for step in range(35))
"""Seconds, from 5 ms to 11 minutes. There is a bin below each edge and one above the last."""
SIZE = len(COUNTED) + len(LATENCY_EDGES) + 1

_KEY = tuple(Traffic.__table__.primary_key)
_KEY_NAMES = [column.name for column in _KEY]
_SUM = "ARRAY(SELECT old + more FROM unnest(traffic.counts, excluded.counts) AS pair(old, more))"
_ADD = insert(Traffic).on_conflict_do_update(index_elements=_KEY_NAMES, set_={"counts": literal_column(_SUM)})
_LOCK_PROJECT = text("SELECT pg_advisory_xact_lock(hashtextextended('traffic ' || :project, 0))")


def period_start(moment: datetime, seconds: int) -> datetime:
    return datetime.fromtimestamp(moment.timestamp() // seconds * seconds, UTC)


def count(db: Session, jobs: Iterable[Job]) -> None:
    """Add jobs that have ended to the totals."""
    _add(db, jobs, 1)


def forget(db: Session, jobs: Iterable[Job]) -> None:
    """Take jobs out of the totals. A label goes with the last job that had it."""
    if keys := _add(db, jobs, -1):
        db.execute(delete(Traffic).where(tuple_(*_KEY).in_(keys), Traffic.counts[1] <= 0))


def count_ended(runtime: Runtime, db: Session, jobs: Collection[Job]) -> None:
    count(db, jobs)


def drop_old_totals(runtime: Runtime) -> None:
    with runtime.transaction() as db:
        project_ids = db.scalars(select(Project.id)).all()
    for project_id in project_ids:
        with runtime.transaction() as db:
            _lock_projects(db, {project_id})
            for seconds, kept in _KEPT.items():
                periods = delete(Traffic).filter_by(project_id=project_id, seconds=seconds)
                db.execute(periods.where(Traffic.start < func.now() - kept))


def _add(db: Session, jobs: Iterable[Job], amount: int) -> list[tuple[Any, ...]]:
    """Gives the keys of the rows that it changed."""
    now = datetime.now(UTC)
    totals: dict[tuple[Any, ...], list[int]] = defaultdict(lambda: [0] * SIZE)
    for job in jobs:
        assert job.finished_at
        places = _places(job, (job.finished_at - job.created_at).total_seconds())
        for seconds, kept in _KEPT.items():
            # An erasure cannot know whether an old period has been dropped yet.
            if amount < 0 or job.finished_at > now - kept:
                start = period_start(job.finished_at, seconds)
                counts = totals[job.project_id, seconds, start, job.kind, job.model or "", job.prompt or ""]
                for place in places:
                    counts[place] += amount
    if totals:
        _lock_projects(db, {key[0] for key in totals})
        rows = [dict(zip(_KEY_NAMES, key, strict=True), counts=counts) for key, counts in totals.items()]
        db.connection().execute(_ADD, rows)
    return list(totals)


def _places(job: Job, latency: float) -> list[int]:
    """The counts that a job is in. Bulk jobs wait by design, so they would only blur the latency."""
    places = [COUNTED.index(name) for name in ("jobs", job.decision or job.status) if name in COUNTED]
    if job.status == Status.DONE and not job.bulk:
        places.append(len(COUNTED) + bisect(LATENCY_EDGES, latency))
    return places


def _lock_projects(db: Session, project_ids: set[UUID]) -> None:
    # An erasure changes totals both before and after it locks the ledger, so locks on single rows could deadlock.
    for project_id in sorted(project_ids):
        db.execute(_LOCK_PROJECT, {"project": str(project_id)})
