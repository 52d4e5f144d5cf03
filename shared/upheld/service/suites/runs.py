"""Accepts a run of a stored suite."""

from uuid import UUID

from sqlalchemy import select
from sqlalchemy.orm import Session

from upheld.drift.suite import ALL
from upheld.errors import InputError
from upheld.queue.runtime import Runtime
from upheld.queue.tables import Job
from upheld.service.jobs import service as intake
from upheld.service.jobs.history import find
from upheld.service.jobs.views import JobOptions
from upheld.service.keys.service import Caller
from upheld.service.sampling.tables import StoredTrial
from upheld.service.suites import history
from upheld.service.suites import service as suites
from upheld.service.suites.steps import SUITE_RUN, body_of, new_run, trials_of
from upheld.service.suites.tables import StoredSuite, SuiteRun
from upheld.service.suites.views import SuiteBody
from upheld.store.columns import Json

REQUEST_FORMAT = 1


def submit(runtime: Runtime, caller: Caller, body: SuiteBody, idempotency_key: str | None) -> Job:
    """Queue a run, once it is known that the project may make its calls."""
    with runtime.transaction() as db:
        stored = suites.find(db, caller.project_id, body.suite)
        return queue(runtime, db, caller, stored, body, idempotency_key=idempotency_key)


def queue(
    runtime: Runtime,
    db: Session,
    caller: Caller,
    stored: StoredSuite,
    body: SuiteBody,
    *,
    scheduled: bool = False,
    idempotency_key: str | None = None,
) -> Job:
    """A scheduled run is not checked here: nobody would see the error, so it fails as a job."""

    def prepare(body: SuiteBody) -> Json:
        if body.baseline:
            history.require_finished(db, stored, body.baseline)
        if body.evaluate_only:
            body = body.model_copy(update={"run": _run_to_evaluate(db, stored, body)})
        # The result quotes these runs.
        for job_id in filter(None, [body.run, body.baseline]):
            find(db, caller, job_id)
        if not scheduled:
            trials_of(runtime, db, stored, body)
        fields = body.model_dump(mode="json", exclude=set(JobOptions.model_fields))
        return {"format": REQUEST_FORMAT, "body": fields, "scheduled": scheduled}

    [job], new = intake.submit(
        runtime, db, caller, SUITE_RUN, [body], prepare, bulk=True, idempotency_key=idempotency_key
    )
    if new:
        # It will hold the replies of the run that it evaluates, so the two must be erased together.
        job.parent_id = body_of(job).run
        db.add(new_run(job, stored))
    return job


def _run_to_evaluate(db: Session, stored: StoredSuite, body: SuiteBody) -> UUID:
    if body.run:
        return history.require_finished(db, stored, body.run)
    wanted = select(StoredTrial).where(StoredTrial.job_id == SuiteRun.job_id)
    if body.tests:
        wanted = wanted.where(StoredTrial.name.in_(body.tests))
    if body.connections and ALL not in body.connections:
        wanted = wanted.where(StoredTrial.connection.in_(body.connections))
    if (newest := db.scalar(history.finished(stored.id).where(wanted.exists()).limit(1))) is None:
        raise InputError(f"No finished run of the suite {stored.name!r} has replies to evaluate. Run it first.")
    return newest
