"""The runs of a suite: their reports, their figures over time, and the one that is the baseline."""

from uuid import UUID

from sqlalchemy import Select, select
from sqlalchemy.orm import Session

from upheld.drift.trials import Run
from upheld.errors import InputError
from upheld.queue.steps import Status
from upheld.queue.tables import Job
from upheld.server.errors import NotFoundError
from upheld.server.views import Page, Paging, paginate
from upheld.service.jobs.views import JobSummary
from upheld.service.sampling import steps as sampling
from upheld.service.suites.tables import StoredSuite, SuiteRun
from upheld.service.suites.views import BaselineForm, RunSummary, SuiteRunJob


def page(db: Session, stored: StoredSuite, paging: Paging) -> Page[RunSummary]:
    """Newest first."""

    def view(run: SuiteRun) -> RunSummary:
        job = JobSummary.model_validate(db.get_one(Job, run.job_id))
        return RunSummary(**dict(job), **run.summary or {}, scheduled=run.scheduled, evaluates=run.evaluates)

    query = select(SuiteRun).filter_by(suite_id=stored.id)
    return paginate(db, query, [SuiteRun.created_at, SuiteRun.job_id], paging, view)


def show(job: Job) -> SuiteRunJob:
    if job.kind != "suite_run":
        raise NotFoundError(f"The job {job.id} is of the kind {job.kind}, and not a run of a suite.")
    return SuiteRunJob.model_validate(job)


def replies(db: Session, job_id: UUID) -> Run:
    """All that the models have said so far in a job, in the form that `upheld drift` stores."""
    run = db.get(SuiteRun, job_id)
    asked = db.get_one(Job, (run and run.evaluates) or job_id).created_at
    return Run(started_at=asked, trials=tuple(sampling.load(db, job_id)))


def finished(suite_id: UUID | None) -> Select[UUID]:
    """The jobs that asked a suite's questions and are done, newest first."""
    runs = (
        select(SuiteRun.job_id).join(SuiteRun.job).where(SuiteRun.suite_id == suite_id, SuiteRun.suite_id.is_not(None))
    )
    return runs.where(SuiteRun.evaluates.is_(None), Job.status == Status.DONE).order_by(SuiteRun.created_at.desc())


def default_baseline(db: Session, run: SuiteRun) -> UUID | None:
    """The suite's baseline or, with none chosen, its first finished run, if that came before this one."""
    earlier = finished(run.suite_id).where(SuiteRun.created_at < run.created_at)
    first = earlier.order_by(None).order_by(SuiteRun.created_at).limit(1)
    return db.scalar(select(StoredSuite.baseline).filter_by(id=run.suite_id)) or db.scalar(first)


def require_finished(db: Session, stored: StoredSuite, job_id: UUID) -> UUID:
    if db.scalar(finished(stored.id).where(SuiteRun.job_id == job_id)) is None:
        raise InputError(f"The job {job_id} is not a finished run of the suite {stored.name!r}.")
    return job_id


def set_baseline(db: Session, stored: StoredSuite, form: BaselineForm) -> None:
    stored.baseline = form.job_id and require_finished(db, stored, form.job_id)
