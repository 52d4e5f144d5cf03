"""The one way that a job ends: its result and what the hooks add, such as its ledger entry, in one transaction."""

from collections.abc import Collection, Mapping
from datetime import UTC, datetime
from typing import assert_never

from sqlalchemy import bindparam, delete, func, select
from sqlalchemy.orm import Session

from upheld.queue import events
from upheld.queue.runtime import Runtime, after_commit
from upheld.queue.steps import Cancelled, Done, Ending, Failed, Status
from upheld.queue.tables import Job, PartOutput, Task
from upheld.server import metrics
from upheld.server.errors import ConflictError
from upheld.server.logs import log
from upheld.store.columns import Json

PAST_DEADLINE = Failed("deadline_exceeded", "The job did not end before its deadline.")
_DROP_TASKS = (
    delete(Task)
    .where(Task.job_id.in_(bindparam("ids", expanding=True)))
    .returning(Task.id, Task.step, Task.job_id)
    .execution_options(dml_strategy="core_only")
)
_LATE = (
    select(Job)
    .where(Job.finished_at.is_(None), Job.deadline < func.now())
    .limit(1000)
    .with_for_update(skip_locked=True, key_share=True)
)


def end(runtime: Runtime, db: Session, endings: Mapping[Job, Ending]) -> None:
    """End jobs that have not ended, whose rows the caller has locked."""
    if not endings:
        return
    left = after_commit(db)
    for job, ending in endings.items():
        _close(job, ending)
        left.changed_jobs.add(job.id)
        left.events.append(_last_event(runtime, job))
    for task_id, step, job_id in db.execute(_DROP_TASKS, {"ids": [job.id for job in endings]}):
        if task_id != job_id:
            left.events.append(events.event(runtime, events.Subject(task_id, step, job_id), "revoked"))
    if fanned_out := [job.id for job in endings if job.parts_total]:
        db.execute(delete(PartOutput).where(PartOutput.job_id.in_(fanned_out)))
    left.calls.append(lambda: _count_and_log(endings))
    for hook in runtime.wiring.on_end:
        hook(runtime, db, endings)


def cancel(runtime: Runtime, db: Session, job: Job) -> None:
    """End a locked job as cancelled. A worker that is running it stops at a checkpoint, and its outcome is dropped."""
    if job.finished_at is None:
        end(runtime, db, {job: Cancelled()})
    elif job.status != Status.CANCELLED:
        raise ConflictError(f"The job has already ended as {job.status}.")


def enforce_deadlines(runtime: Runtime) -> None:
    with runtime.transaction() as db:
        end(runtime, db, dict.fromkeys(db.scalars(_LATE), PAST_DEADLINE))


def _close(job: Job, ending: Ending) -> None:
    job.finished_at = datetime.now(UTC)
    match ending:
        case Done():
            job.status, job.result, job.decision, job.risk = Status.DONE, ending.result, ending.decision, ending.risk
        case Failed():
            job.status, job.error = Status.FAILED, {"code": ending.code, "message": ending.message}
        case Cancelled():
            job.status = Status.CANCELLED
        case _:
            assert_never(ending)


def _last_event(runtime: Runtime, job: Job) -> Json:
    subject = events.Subject(job.id, runtime.wiring.kind(job.kind).first.name, job.id)
    if job.status == Status.DONE:
        seconds = (datetime.now(UTC) - (job.started_at or job.created_at)).total_seconds()
        return events.event(runtime, subject, "succeeded", result=str(job.decision or job.status), runtime=seconds)
    if job.error:
        return events.event(runtime, subject, "failed", exception=job.error["code"])
    return events.event(runtime, subject, "revoked")


def _count_and_log(jobs: Collection[Job]) -> None:
    for job in jobs:
        seconds = (datetime.now(UTC) - job.created_at).total_seconds()
        metrics.JOBS.labels(job.kind, job.status).inc()
        metrics.JOB_SECONDS.labels(job.kind, metrics.priority(job.bulk)).observe(seconds)
        if job.decision:
            metrics.DECISIONS.labels(job.decision).inc()
        facts = {"kind": job.kind, "status": job.status, "decision": job.decision, "seconds": round(seconds, 3)}
        log.info("job_ended", job_id=job.id, project_id=job.project_id, code=job.error and job.error["code"], **facts)
