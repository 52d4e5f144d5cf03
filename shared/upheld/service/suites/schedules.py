"""Runs suites on their schedules. Runs that were missed while the service was down are not made up."""

from datetime import UTC, datetime, timedelta

from sqlalchemy import exists, func, select
from sqlalchemy.orm import Session

from upheld.queue import endings
from upheld.queue.runtime import Runtime
from upheld.queue.steps import Failed
from upheld.queue.tables import Job
from upheld.server.errors import BusyError
from upheld.server.logs import log
from upheld.service.keys.service import Caller
from upheld.service.keys.tables import Key
from upheld.service.keys.views import Scope
from upheld.service.projects import service as projects
from upheld.service.suites import runs
from upheld.service.suites import service as suites
from upheld.service.suites.tables import StoredSuite, SuiteRun
from upheld.service.suites.views import Schedule, SuiteBody

_KEY_REVOKED = Failed("key_revoked", "The key that set this suite's schedule was revoked. Set the schedule again.")


def start(runtime: Runtime, db: Session, caller: Caller, stored: StoredSuite, schedule: Schedule) -> None:
    """Set a suite's schedule. An InputError if the project could not run it now."""
    suites.plan(runtime, db, stored, schedule)
    stored.schedule, stored.scheduled_by = schedule.model_dump(mode="json"), caller.key_id
    stored.next_run_at = schedule.starts_at or datetime.now(UTC)


def stop(stored: StoredSuite) -> None:
    stored.schedule = stored.scheduled_by = stored.next_run_at = None


def run_due_suites(runtime: Runtime) -> None:
    """Start the runs that are due, and stop each schedule whose key has been revoked or replaced."""
    has_key = exists().where(Key.id == StoredSuite.scheduled_by, Key.revoked_at.is_(None))
    scheduled = select(StoredSuite, has_key).where(StoredSuite.next_run_at.is_not(None))
    due = scheduled.where((StoredSuite.next_run_at <= func.now()) | ~has_key).order_by(StoredSuite.next_run_at)
    with runtime.transaction() as db:
        for stored, allowed in db.execute(due.limit(100).with_for_update(skip_locked=True, key_share=True)).all():
            (_run if allowed else _revoke)(runtime, db, stored)


def _run(runtime: Runtime, db: Session, stored: StoredSuite) -> None:
    assert stored.next_run_at
    every = timedelta(seconds=Schedule.model_validate(stored.schedule).every_seconds)
    stored.next_run_at += every * max(1, (datetime.now(UTC) - stored.next_run_at) // every + 1)

    unfinished = select(SuiteRun).join(SuiteRun.job).where(SuiteRun.suite_id == stored.id, Job.finished_at.is_(None))
    if db.scalar(select(unfinished.where(SuiteRun.scheduled).exists())):
        log.warning("scheduled_run_skipped", suite_id=stored.id, reason="the last one has not ended")
    else:
        _queue(runtime, db, stored)


def _revoke(runtime: Runtime, db: Session, stored: StoredSuite) -> None:
    # A watch must not end in silence, so it ends in a failed run, which is listed and fires `job.failed`.
    if job := _queue(runtime, db, stored):
        endings.end(runtime, db, {job: _KEY_REVOKED})
    log.warning("schedule_stopped", suite_id=stored.id, key_id=stored.scheduled_by)
    stop(stored)


def _queue(runtime: Runtime, db: Session, stored: StoredSuite) -> Job | None:
    assert stored.scheduled_by
    schedule = Schedule.model_validate(stored.schedule)
    version = projects.get(db, stored.project_id).policy_version
    caller = Caller(project_id=stored.project_id, key_id=stored.scheduled_by, scope=Scope.ADMIN, policy_version=version)
    body = SuiteBody(suite=stored.name, tests=schedule.tests, connections=schedule.connections)
    try:
        return runs.queue(runtime, db, caller, stored, body, scheduled=True)
    except BusyError:
        log.warning("scheduled_run_skipped", suite_id=stored.id, reason="the project's backlog is full")
        return None
