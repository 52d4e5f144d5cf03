"""The evaluation that later ones of the same name are held to."""

from uuid import UUID

from sqlalchemy import delete, func, select
from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.orm import Session

from upheld.errors import InputError
from upheld.evaluation.comparison import Comparison, compare, require_metrics
from upheld.evaluation.gates import GateOutcome
from upheld.evaluation.report import Report
from upheld.queue.runtime import Runtime
from upheld.queue.tables import Job
from upheld.server.errors import ConflictError, NotFoundError
from upheld.server.preconditions import Precondition
from upheld.server.views import Page, Paging, paginate
from upheld.service.evaluations import reports
from upheld.service.evaluations.tables import Baseline
from upheld.service.evaluations.views import BaselineCheck, BaselineView, ComparisonQuery, PinForm
from upheld.service.keys.service import Caller

_ERASED = "The baseline was erased"


def pin(
    runtime: Runtime, db: Session, caller: Caller, job_id: UUID, form: PinForm, expected: Precondition
) -> BaselineView:
    """Make an evaluation the baseline of its name, in place of any other."""
    job = reports.find(db, caller, job_id, lock=True)
    overview = reports.load(runtime, db, job.id).overview
    require_metrics(form.metrics, overview.setup)
    name = _name_of(job)
    # There may be no row to lock yet.
    db.execute(select(func.pg_advisory_xact_lock(func.hashtextextended(f"baseline {job.project_id} {name}", 0))))
    before = _pinned(db, job)
    expected.require(f"The baseline of {name!r}", BaselineView.model_validate(before).revision if before else None)
    pinned = {"job_id": job.id, "tolerance": form.model_dump(), "pinned_at": func.now()}
    statement = insert(Baseline).values(project_id=job.project_id, name=name, **pinned)
    statement = statement.on_conflict_do_update(index_elements=[Baseline.project_id, Baseline.name], set_=pinned)
    stored = db.scalars(statement.returning(Baseline), execution_options={"populate_existing": True})
    return BaselineView.model_validate(stored.one())


def unpin(db: Session, project_id: UUID, baseline_id: UUID) -> None:
    wanted = delete(Baseline).where(Baseline.id == baseline_id, Baseline.project_id == project_id)
    if db.scalar(wanted.returning(Baseline.id)) is None:
        raise NotFoundError(f"There is no baseline {baseline_id}.")


def page(db: Session, project_id: UUID, paging: Paging) -> Page[BaselineView]:
    query = select(Baseline).where(Baseline.project_id == project_id)
    return paginate(db, query, [Baseline.name], paging, BaselineView.model_validate, descending=False)


def comparison(runtime: Runtime, caller: Caller, job_id: UUID, wanted: ComparisonQuery) -> Comparison:
    """One evaluation against another, or against the baseline of its name."""
    tolerance = wanted.model_dump(exclude={"baseline"})
    if wanted.max_regression is None and (wanted.metrics or wanted.significant_only):
        raise InputError("metrics and significant_only go with max_regression.")
    with runtime.transaction() as db:
        job = reports.find(db, caller, job_id)
        if (other := wanted.baseline) is None:
            if (pinned := _pinned(db, job)) is None:
                raise NotFoundError(f"No baseline is pinned for {job.request['name']!r}. Pin one, or give `baseline`.")
            if (other := pinned.job_id) is None:
                raise ConflictError(f"{_ERASED}. Pin another.")
            tolerance = pinned.tolerance if wanted.max_regression is None else tolerance
        current, baseline = (reports.load(runtime, db, reports.find(db, caller, id_).id) for id_ in (job_id, other))
    return compare(current, baseline, **tolerance)


def check(runtime: Runtime, job: Job, report: Report) -> BaselineCheck | None:
    """Hold a new report to the baseline of its name, if one is pinned. What cannot be compared is unmeasured."""
    with runtime.transaction() as db:
        if (pinned := _pinned(db, job)) is None:
            return None
    try:
        if pinned.job_id is None:
            raise InputError(_ERASED)
        with runtime.transaction() as db:
            baseline = reports.load(runtime, db, pinned.job_id)
        return BaselineCheck(job_id=pinned.job_id, **dict(compare(report, baseline, **pinned.tolerance)))
    except InputError as error:
        # What follows a colon may quote the baseline's ids, which must go when it is erased.
        reason = str(error).partition(":")[0].rstrip(".")
        return BaselineCheck(job_id=pinned.job_id, outcome=GateOutcome.UNMEASURED, error=f"{reason}.")


def _pinned(db: Session, job: Job) -> Baseline | None:
    return db.scalar(select(Baseline).filter_by(project_id=job.project_id, name=_name_of(job)))


def _name_of(job: Job) -> str:
    """An evaluation that an earlier version stored may have spaces around its name."""
    return str(job.request["name"]).strip(" ")
