"""Reading jobs: one by its id, or a project's by filter."""

from typing import Any
from uuid import UUID

from sqlalchemy import ColumnElement, Select, bindparam, func, select
from sqlalchemy.orm import Session, undefer

from upheld.errors import InputError
from upheld.queue.tables import Job
from upheld.server import strict_json
from upheld.server.errors import NotFoundError
from upheld.server.views import Page
from upheld.service.jobs import search
from upheld.service.jobs.views import JobCount, JobFilter, JobListing, ListedJob
from upheld.service.keys.service import Caller
from upheld.service.keys.views import Scope
from upheld.service.ledger.tables import LedgerEntry

_MOST_COUNTED = 10_000
_FIND = select(Job).filter_by(id=bindparam("job"), project_id=bindparam("project")).options(undefer(Job.result))
_LOCK = _FIND.with_for_update(key_share=True)


def find(db: Session, caller: Caller, job_id: UUID, *, lock: bool = False) -> Job:
    """A job that this caller may see, with its result."""
    job = db.scalar(_LOCK if lock else _FIND, {"job": job_id, "project": caller.project_id})
    if job is None and caller.scope is not Scope.SUBMIT and _has_entry(db, caller.project_id, job_id):
        raise NotFoundError(f"The job {job_id} was erased.")
    if job is None or not caller.may_read(job):
        raise NotFoundError(f"There is no job {job_id}.")
    return job


def page(db: Session, project_id: UUID, wanted: JobListing) -> Page[ListedJob]:
    """Newest first."""
    rows = _rows(project_id, wanted).options(undefer(Job.excerpt), undefer(Job.question))
    return search.newest(db, Job, rows, _conditions(db, project_id, wanted), wanted, ListedJob.model_validate)


def count(db: Session, project_id: UUID, wanted: JobFilter) -> JobCount:
    """It stops at a limit, so that a long history costs no more than a short one."""
    rows = _rows(project_id, wanted).where(*_conditions(db, project_id, wanted)).with_only_columns(Job.id)
    found = db.scalars(select(func.count()).select_from(rows.limit(_MOST_COUNTED + 1).subquery())).one()
    return JobCount(count=min(found, _MOST_COUNTED), more=found > _MOST_COUNTED)


def _has_entry(db: Session, project_id: UUID, job_id: UUID) -> bool:
    return db.scalar(select(LedgerEntry.number).filter_by(project_id=project_id, job_id=job_id)) is not None


def _rows(project_id: UUID, wanted: JobFilter) -> Select[Job]:
    """The jobs that meet those of the filters whose indexes are in order of acceptance."""
    others = {"cursor", "limit", "metadata", "search", "since", "until", "ended_since"}
    equal = wanted.model_dump(exclude=others, exclude_none=True)
    query = select(Job).filter_by(project_id=project_id, **equal)
    if wanted.since:
        query = query.where(Job.created_at >= wanted.since)
    if wanted.until:
        query = query.where(Job.created_at < wanted.until)
    return query


def _conditions(db: Session, project_id: UUID, wanted: JobFilter) -> list[ColumnElement[bool]]:
    """The other filters."""
    conditions = [search.matching(db, project_id, wanted.search)] if wanted.search else []
    if wanted.metadata:
        conditions.append(Job.meta.contains(_metadata_filter(wanted.metadata)))
    if wanted.ended_since:
        conditions.append(Job.finished_at >= wanted.ended_since)
    return conditions


def _metadata_filter(text: str) -> dict[str, Any]:
    value = strict_json.parse(text.encode(), "metadata", max_depth=100)
    if not isinstance(value, dict):
        raise InputError('metadata: expected a JSON object, such as {"customer": "acme"}.')
    return value
