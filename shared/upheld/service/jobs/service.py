"""Accepting jobs. A job is durable when its transaction commits, whatever becomes of Redis."""

from collections.abc import Callable, Sequence
from datetime import UTC, datetime, timedelta
from functools import partial
from typing import TypeVar
from uuid import UUID, uuid4

import orjson
from sqlalchemy import bindparam, func, select
from sqlalchemy.orm import Session, undefer

from upheld.errors import InputError
from upheld.ledger import records
from upheld.queue import tasks
from upheld.queue.runtime import Runtime, after_commit
from upheld.queue.steps import Kind, Status, Step
from upheld.queue.tables import Job
from upheld.server.errors import BusyError, ConflictError
from upheld.server.logs import log
from upheld.service.jobs.views import JobOptions
from upheld.service.keys.service import Caller
from upheld.store.columns import Json

_BACKLOG = select(func.count()).where(
    Job.project_id == bindparam("project"), Job.bulk == bindparam("bulk"), Job.finished_at.is_(None)
)
_BACKLOG_RETRY_SECONDS = 5


Body = TypeVar("Body", bound=JobOptions)


def submit(
    runtime: Runtime,
    db: Session,
    caller: Caller,
    kind: Kind,
    bodies: Sequence[Body],
    prepare: Callable[[Body], Json],
    *,
    bulk: bool,
    idempotency_key: str | None = None,
    first: Step | None = None,
) -> tuple[list[Job], bool]:
    """Accept one job for each body, or none. `prepare` checks a body and gives the request to store.

    Gives the jobs and whether they are new. They are not if the idempotency key was used for the same bodies before.
    `first` takes the place of the kind's first step, though not in a retry.
    """
    if idempotency_key and (earlier := _replay(db, caller, idempotency_key, kind, bodies)):
        return earlier, False
    _check_backlog(runtime, db, caller.project_id, bulk=bulk, more=len(bodies))
    jobs = []
    for position, body in enumerate(bodies):
        try:
            runtime.settings.check_limit(
                "max_metadata_bytes", len(orjson.dumps(body.metadata)), "metadata has {} bytes"
            )
            request = prepare(body)
        except InputError as error:
            if len(bodies) > 1:
                error.args = (f"cases.{position}: {error}",)
            raise
        job = _new(caller.project_id, caller.policy_version, kind, request, _as_sent(body), body, bulk=bulk)
        job.key_id, job.idempotency_key, job.position = caller.key_id, idempotency_key, position
        jobs.append(job)
    _queue(runtime, db, first or kind.first, jobs)
    return jobs, True


def submit_child(
    runtime: Runtime, db: Session, parent: Job, kind: Kind, request: Json, *, policy_version: int | None = None
) -> Job:
    """Accept a job that carries on from another, with its labels and priority. It is erased with its parent."""
    labels = JobOptions(model=parent.model, prompt=parent.prompt, trace_id=parent.trace_id, metadata=parent.meta)
    version = policy_version or parent.policy_version
    job = _new(parent.project_id, version, kind, request, request, labels, bulk=parent.bulk)
    job.key_id, job.parent_id = parent.key_id, parent.id
    _queue(runtime, db, kind.first, [job])
    return job


def retry(runtime: Runtime, db: Session, caller: Caller, job: Job) -> Job:
    """Run a failed or cancelled job again, as a new job under the present policy."""
    if job.status not in (Status.FAILED, Status.CANCELLED):
        raise ConflictError(f"Only a failed or cancelled job can be retried, and this one is {job.status}.")
    _check_backlog(runtime, db, job.project_id, bulk=job.bulk, more=1)
    return submit_child(
        runtime, db, job, runtime.wiring.kind(job.kind), job.request, policy_version=caller.policy_version
    )


def _as_sent(body: JobOptions) -> Json:
    # Without defaults, so that a field added by a later version leaves the digest as it was.
    return body.model_dump(mode="json", exclude_defaults=True)


def _new(
    project_id: UUID, policy_version: int, kind: Kind, request: Json, sent: Json, options: JobOptions, *, bulk: bool
) -> Job:
    now, key = datetime.now(UTC), records.new_digest_key()
    return Job(
        id=uuid4(),
        project_id=project_id,
        kind=kind.name,
        status=Status.QUEUED,
        bulk=bulk,
        policy_version=policy_version,
        created_at=now,
        deadline=now + timedelta(seconds=options.deadline_seconds) if options.deadline_seconds else None,
        model=options.model,
        prompt=options.prompt,
        trace_id=options.trace_id,
        meta=options.metadata,
        digest_key=key,
        digest=records.digest(key, sent),
        request=request,
        result=None,
    )


def _queue(runtime: Runtime, db: Session, first: Step, jobs: Sequence[Job]) -> None:
    db.add_all(jobs)
    db.flush()
    tasks.start(runtime, db, first, jobs)
    after_commit(db).calls.append(partial(_log_accepted, jobs))


def _log_accepted(jobs: Sequence[Job]) -> None:
    for job in jobs:
        log.info("job_accepted", job_id=job.id, project_id=job.project_id)


def _replay(db: Session, caller: Caller, key: str, kind: Kind, bodies: Sequence[JobOptions]) -> list[Job]:
    # Requests with the same key take turns, so the second sees the jobs of the first.
    db.execute(select(func.pg_advisory_xact_lock(func.hashtextextended(f"{caller.project_id} {key}", 0))))
    query = select(Job).where(Job.project_id == caller.project_id, Job.idempotency_key == key)
    jobs = list(db.scalars(query.order_by(Job.position).options(undefer(Job.result))))
    if not all(map(caller.may_read, jobs)):
        raise ConflictError("This Idempotency-Key was used with another API key, whose jobs this one may not read.")
    same = len(jobs) == len(bodies) and all(
        job.kind == kind.name and job.digest == records.digest(job.digest_key, _as_sent(body))
        for job, body in zip(jobs, bodies, strict=True)
    )
    if jobs and not same:
        raise ConflictError("This Idempotency-Key was used for another request.")
    return jobs


def _check_backlog(runtime: Runtime, db: Session, project_id: UUID, *, bulk: bool, more: int) -> None:
    limit = runtime.settings.max_backlog
    runtime.settings.check_limit("max_backlog", more, "The request has {} jobs")
    if db.scalars(_BACKLOG, {"project": project_id, "bulk": bulk}).one() + more > limit:
        message = f"This project's backlog is at its limit of {limit:,} jobs (UPHELD_MAX_BACKLOG)."
        raise BusyError(message, _BACKLOG_RETRY_SECONDS)
