"""The one way that a job ends: its result, its ledger entry and its webhooks, in one transaction."""

from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from typing import assert_never

from sqlalchemy import bindparam, delete, func, select
from sqlalchemy.orm import Session

from upheld.ledger import records
from upheld.queue.chores import chore
from upheld.queue.runtime import Runtime, after_commit
from upheld.queue.steps import Cancelled, Done, Ending, Failed, Status
from upheld.queue.tables import Job, PartOutput, Task
from upheld.server import metrics
from upheld.server.errors import ConflictError
from upheld.server.logs import log
from upheld.service.ledger import service as ledger
from upheld.service.webhooks import events

Listener = Callable[[Runtime, Session, Sequence[Job]], None]
_LISTENERS: list[Listener] = []
PAST_DEADLINE = Failed("deadline_exceeded", "The job did not end before its deadline.")
_DROP_UNITS = (
    delete(Task).where(Task.job_id.in_(bindparam("ids", expanding=True))).execution_options(dml_strategy="core_only")
)
_LATE = (
    select(Job)
    .where(Job.finished_at.is_(None), Job.deadline < func.now())
    .limit(1000)
    .with_for_update(skip_locked=True, key_share=True)
)


def on_end(listener: Listener) -> Listener:
    """Call a function with each batch of jobs that end, inside their transaction. Keep it quick."""
    _LISTENERS.append(listener)
    return listener


def end(runtime: Runtime, db: Session, endings: Sequence[tuple[Job, Ending]]) -> None:
    """End jobs that have not ended, whose rows the caller has locked."""
    if not endings:
        return
    jobs = [job for job, _ in endings]
    entries, fired = [], []
    for job, ending in endings:
        entries.append(ledger.Record(job.project_id, job.id, _close(job, ending)))
        if isinstance(ending, Done):
            fired += [(job, name, data) for name, data in {**ending.events, events.JOB_FINISHED: {}}.items()]
        elif isinstance(ending, Failed):
            fired.append((job, events.JOB_FAILED, {"error": job.error}))
    db.execute(_DROP_UNITS, {"ids": [job.id for job in jobs]})
    if fanned_out := [job.id for job in jobs if job.parts_total]:
        db.execute(delete(PartOutput).where(PartOutput.job_id.in_(fanned_out)))
    after_commit(db, lambda: _report(runtime, jobs))
    events.fire(runtime, db, fired)
    for listener in _LISTENERS:
        listener(runtime, db, jobs)
    ledger.append(db, entries)


def cancel(runtime: Runtime, db: Session, job: Job) -> None:
    """End a locked job as cancelled. A worker that is running it will find its outcome dropped."""
    if job.finished_at is None:
        end(runtime, db, [(job, Cancelled())])
    elif job.status != Status.CANCELLED:
        raise ConflictError(f"The job has already ended as {job.status}.")


@chore(every=1)
def enforce_deadlines(runtime: Runtime) -> None:
    with runtime.transaction() as db:
        end(runtime, db, [(job, PAST_DEADLINE) for job in db.scalars(_LATE)])


def _close(job: Job, ending: Ending) -> dict[str, object]:
    """Write the ending into the job, and give the fields of its ledger entry."""
    job.finished_at = datetime.now(UTC)
    match ending:
        case Done():
            job.status, job.result, job.decision, job.risk = Status.DONE, ending.result, ending.decision, ending.risk
            details = ending.record
        case Failed():
            job.status, job.error = Status.FAILED, {"code": ending.code, "message": ending.message}
            details = {"error": ending.code}
        case Cancelled():
            job.status, details = Status.CANCELLED, {}
        case _:
            assert_never(ending)
    common = records.job_record(job.id, job.kind, str(job.status), job.policy_version)
    return {**details, **common, "parent_id": job.parent_id and str(job.parent_id), "request": job.digest}


def _report(runtime: Runtime, jobs: Sequence[Job]) -> None:
    runtime.broker.announce(job.id for job in jobs)
    for job in jobs:
        seconds = (datetime.now(UTC) - job.created_at).total_seconds()
        metrics.JOBS.labels(job.kind, job.status).inc()
        metrics.JOB_SECONDS.labels(job.kind, metrics.priority(job.bulk)).observe(seconds)
        if job.decision:
            metrics.DECISIONS.labels(job.decision).inc()
        facts = {"kind": job.kind, "status": job.status, "decision": job.decision, "seconds": round(seconds, 3)}
        log.info("job_ended", job_id=job.id, project_id=job.project_id, code=job.error and job.error["code"], **facts)
