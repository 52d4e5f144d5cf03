"""A project's stored suites, with their runs, baselines and schedules."""

from typing import Annotated

from fastapi import Query

from upheld.drift.suite import Suite
from upheld.server.views import Page, Paging
from upheld.service.suites import history, schedules
from upheld.service.suites import service as suites
from upheld.service.suites.views import BaselineForm, Choice, PlanView, RunSummary, Schedule, SuiteName, SuiteView
from upheld_api.preconditions import Expected
from upheld_api.routing import Admin, Service, Viewer, api_router, takes_a_form

router = api_router("suites")


@router.put("/suites/{suite_name}")
@takes_a_form
def save_suite(suite_name: SuiteName, suite: Suite, expected: Expected, caller: Admin, runtime: Service) -> SuiteView:
    """Store a suite, or replace its tests. Its runs, baseline and schedule stay."""
    with runtime.transaction() as db:
        return suites.save(db, caller.project_id, suite_name, suite, expected)


@router.get("/suites")
def list_suites(paging: Annotated[Paging, Query()], caller: Viewer, runtime: Service) -> Page[SuiteView]:
    """The suites with their tests, by name."""
    with runtime.transaction() as db:
        return suites.page(db, caller.project_id, paging)


@router.get("/suites/{suite_name}")
def get_suite(suite_name: SuiteName, caller: Viewer, runtime: Service) -> SuiteView:
    """One suite."""
    with runtime.transaction() as db:
        return SuiteView.model_validate(suites.find(db, caller.project_id, suite_name))


@router.delete("/suites/{suite_name}", status_code=204)
def delete_suite(suite_name: SuiteName, caller: Admin, runtime: Service) -> None:
    """Delete a suite and its schedule. Its runs stay, as jobs."""
    with runtime.transaction() as db:
        db.delete(suites.find(db, caller.project_id, suite_name))


@router.get("/suites/{suite_name}/plan")
def plan_suite(suite_name: SuiteName, choice: Annotated[Choice, Query()], caller: Viewer, runtime: Service) -> PlanView:
    """Count the calls that a run would make, and make none."""
    with runtime.transaction() as db:
        stored = suites.find(db, caller.project_id, suite_name)
        return suites.count(stored, suites.plan(runtime, db, stored, choice))


@router.get("/suites/{suite_name}/runs")
def list_suite_runs(
    suite_name: SuiteName, paging: Annotated[Paging, Query()], caller: Viewer, runtime: Service
) -> Page[RunSummary]:
    """A suite's runs, newest first, with figures for each test on each connection."""
    with runtime.transaction() as db:
        return history.page(db, suites.find(db, caller.project_id, suite_name), paging)


@router.put("/suites/{suite_name}/baseline")
def set_suite_baseline(
    suite_name: SuiteName, form: BaselineForm, expected: Expected, caller: Admin, runtime: Service
) -> SuiteView:
    """Choose the run that later runs are compared with."""
    with runtime.transaction() as db:
        stored = suites.find_to_change(db, caller.project_id, suite_name, expected)
        history.set_baseline(db, stored, form)
        return SuiteView.model_validate(stored)


@router.put("/suites/{suite_name}/schedule")
def schedule_suite(
    suite_name: SuiteName, schedule: Schedule, expected: Expected, caller: Admin, runtime: Service
) -> SuiteView:
    """Run a suite at intervals. If it has no baseline, the first run with answers to every test becomes it."""
    with runtime.transaction() as db:
        stored = suites.find_to_change(db, caller.project_id, suite_name, expected)
        schedules.start(runtime, db, caller, stored, schedule)
        return SuiteView.model_validate(stored)


@router.delete("/suites/{suite_name}/schedule", status_code=204)
def unschedule_suite(suite_name: SuiteName, caller: Admin, runtime: Service) -> None:
    """Stop running a suite at intervals."""
    with runtime.transaction() as db:
        schedules.stop(suites.find(db, caller.project_id, suite_name))
