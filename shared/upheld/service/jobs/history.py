"""Reading jobs: one by its id, or a project's by filter."""

from typing import Any
from uuid import UUID

from sqlalchemy import bindparam, select
from sqlalchemy.orm import Session, undefer

from upheld.errors import InputError
from upheld.queue.tables import Job
from upheld.server import strict_json
from upheld.server.errors import NotFoundError
from upheld.server.views import Page
from upheld.service.jobs import search
from upheld.service.jobs.views import JobFilter, ListedJob
from upheld.service.keys.service import Caller

_FIND = select(Job).filter_by(id=bindparam("job"), project_id=bindparam("project")).options(undefer(Job.result))
_LOCK = _FIND.with_for_update(key_share=True)


def find(db: Session, caller: Caller, job_id: UUID, *, lock: bool = False) -> Job:
    """A job that this caller may see, with its result."""
    job = db.scalar(_LOCK if lock else _FIND, {"job": job_id, "project": caller.project_id})
    if job is None or not caller.may_read(job):
        raise NotFoundError(f"There is no job {job_id}.")
    return job


def page(db: Session, project_id: UUID, wanted: JobFilter) -> Page[ListedJob]:
    """Newest first."""
    equal = wanted.model_dump(exclude={"cursor", "limit", "metadata", "search", "since", "until"}, exclude_none=True)
    query = select(Job).filter_by(project_id=project_id, **equal).options(undefer(Job.excerpt))
    conditions = search.having_words(db, wanted.search) if wanted.search else []
    if wanted.metadata:
        conditions.append(Job.meta.contains(_metadata_filter(wanted.metadata)))
    if wanted.since:
        query = query.where(Job.created_at >= wanted.since)
    if wanted.until:
        query = query.where(Job.created_at < wanted.until)
    return search.newest(db, Job, query, conditions, wanted, ListedJob.model_validate)


def _metadata_filter(text: str) -> dict[str, Any]:
    value = strict_json.parse(text.encode(), "metadata", max_depth=100)
    if not isinstance(value, dict):
        raise InputError('metadata: expected a JSON object, such as {"customer": "acme"}.')
    return value
