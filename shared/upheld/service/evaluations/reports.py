"""Finding a project's evaluations and their reports."""

from uuid import UUID

from sqlalchemy import func, select
from sqlalchemy.orm import Session, undefer

from upheld.evaluation.report import Report, ReportOverview
from upheld.queue.runtime import Runtime
from upheld.queue.tables import Job
from upheld.server.errors import ConflictError, NotFoundError
from upheld.server.views import Page, paginate
from upheld.service.evaluations.cases import StoredCases
from upheld.service.evaluations.tables import Evaluation
from upheld.service.evaluations.views import EvaluationFilter, EvaluationView, ListedEvaluation
from upheld.service.jobs import history
from upheld.service.jobs.views import JobSummary
from upheld.service.keys.service import Caller

KIND = "evaluation"


def find(db: Session, caller: Caller, job_id: UUID, *, lock: bool = False) -> Job:
    job = history.find(db, caller, job_id, lock=lock)
    if job.kind != KIND:
        raise NotFoundError(f"The job {job_id} is of the kind {job.kind}, and no evaluation.")
    return job


def show(db: Session, job: Job) -> EvaluationView:
    found = db.get(Evaluation, job.id)
    return EvaluationView(**dict(_listed(job, found)), overview=found and found.overview)


def page(db: Session, project_id: UUID, wanted: EvaluationFilter) -> Page[ListedEvaluation]:
    """Newest first."""
    query = select(Job).where(Job.project_id == project_id, Job.kind == KIND).options(undefer(Job.request))
    if wanted.name:
        query = query.where(func.btrim(Job.request["name"].as_string()) == wanted.name.strip(" "))
    if wanted.status:
        query = query.where(Job.status == wanted.status)
    return paginate(db, query, [Job.created_at, Job.id], wanted, lambda job: _listed(job, db.get(Evaluation, job.id)))


def load(runtime: Runtime, db: Session, job_id: UUID) -> Report:
    """The report of a job that `find` gave. Its cases are read when they are asked for, so leave `db` first."""
    if (stored := db.scalar(select(Evaluation.overview).where(Evaluation.job_id == job_id))) is None:
        raise ConflictError(f"The evaluation {job_id} has no report, since it is not done.")
    overview = ReportOverview.model_validate(stored)
    return Report(overview, StoredCases(runtime, job_id, overview.total))


def _listed(job: Job, found: Evaluation | None) -> ListedEvaluation:
    asked = {name: job.request[name] for name in ("name", "judge", "total")}
    summary, gated = JobSummary.model_validate(job), bool(found and found.overview["gates"])
    return ListedEvaluation(**dict(summary), **asked, gated=gated, headline=found and found.headline)
