"""Erasing jobs, on request and by age. Their ledger entries stay, and can no longer be tied to any text."""

from collections.abc import Collection, Sequence
from datetime import timedelta
from uuid import UUID

from sqlalchemy import delete, func, select, union_all
from sqlalchemy.orm import Session, aliased

from upheld.queue import endings
from upheld.queue.runtime import Runtime, after_commit
from upheld.queue.steps import Cancelled
from upheld.queue.tables import Job
from upheld.server.logs import log
from upheld.service.evaluations.tables import Baseline
from upheld.service.overview import traffic
from upheld.service.projects import caches
from upheld.service.projects.tables import Project
from upheld.service.suites.tables import StoredSuite

JOBS_PER_TRANSACTION = 200
ERASED = "(erased)"
"""What stands for words that a job quoted from something that has been erased."""

_line = aliased(Job)
_baselines = union_all(select(Baseline.job_id), select(StoredSuite.baseline))
_pinned = select(_line.id, _line.parent_id).where(_line.id.in_(_baselines)).cte("pinned", recursive=True)
_pinned = _pinned.union(select(_line.id, _line.parent_id).join(_pinned, _line.id == _pinned.c.parent_id))
_SPARED = select(_pinned.c.id)
"""Each baseline and its ancestors, since a family goes together."""


def erase(runtime: Runtime, db: Session, job: Job) -> None:
    """Erase a job with its whole family, since a retry or a repair holds the text of its parent."""
    while job.parent_id:
        if (parent := db.get(Job, job.parent_id)) is None:
            return  # Another request has just erased the family.
        job = parent
    erase_locked(runtime, db, lock_families(db, [job.id]))


def enforce_retention(runtime: Runtime) -> None:
    """Erase jobs by age. A baseline stays for as long as it is pinned."""
    with runtime.transaction() as db:
        periods = [
            (project.id, project.retention_days) for project in db.scalars(select(Project)) if project.retention_days
        ]
    for project_id, days in periods:
        old = select(Job.id).where(Job.project_id == project_id, Job.created_at < func.now() - timedelta(days))
        old = old.where(Job.parent_id.is_(None), Job.id.not_in(_SPARED)).limit(JOBS_PER_TRANSACTION)
        while True:
            with runtime.transaction() as db:
                if not (ids := db.scalars(old.with_for_update(of=Job, skip_locked=True)).all()):
                    break
                families = lock_families(db, ids)
                # One may have been pinned before we had its lock. The next round leaves it out.
                if set(ids).isdisjoint(db.scalars(_SPARED)):
                    erase_locked(runtime, db, families)


def lock_families(db: Session, root_ids: Collection[UUID]) -> list[Job]:
    """These jobs, none of which descends from another, and all their descendants."""
    # Each generation is locked before the next is read, so that no child is born unseen.
    locked = select(Job).order_by(Job.id).with_for_update().execution_options(populate_existing=True)
    jobs: list[Job] = []
    generation = db.scalars(locked.where(Job.id.in_(root_ids))).all()
    while generation:
        jobs += generation
        generation = db.scalars(locked.where(Job.parent_id.in_([job.id for job in generation]))).all()
    return jobs


def erase_locked(runtime: Runtime, db: Session, jobs: Sequence[Job]) -> None:
    """Erase locked jobs of one project, among which are all their descendants."""
    if not (job_ids := [job.id for job in jobs]):
        return
    for eraser in runtime.wiring.on_erase:
        eraser(db, job_ids)
    endings.end(runtime, db, {job: Cancelled() for job in jobs if job.finished_at is None})
    traffic.forget(db, jobs)
    caches.note_erasure(db, jobs[0].project_id)
    db.execute(delete(Job).where(Job.id.in_(job_ids)))
    after_commit(db).calls.append(lambda: log.info("jobs_erased", job_ids=job_ids))
