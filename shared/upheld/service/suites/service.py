"""A project's stored suites. Their text is inline, and they name connections without defining any."""

from collections.abc import Iterable, Sequence
from copy import deepcopy
from uuid import UUID

from sqlalchemy import func, select, update
from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.orm import Session, undefer

from upheld.drift import learning, trials
from upheld.drift.suite import ALL, EvaluationSettings, Suite
from upheld.drift.trials import Trial
from upheld.drift.verdicts import TrialOutcome, suggestions
from upheld.queue.runtime import Runtime
from upheld.server.errors import NotFoundError
from upheld.server.preconditions import Precondition
from upheld.server.views import Page, Paging, paginate
from upheld.service.connections import service as connections
from upheld.service.suites.tables import StoredSuite
from upheld.service.suites.views import Choice, PlanView, SuiteView


def save(db: Session, project_id: UUID, name: str, suite: Suite, expected: Precondition) -> SuiteView:
    """Store a suite, or replace its tests and keep its runs, baseline and schedule."""
    content = {"suite": suite.model_dump(mode="json"), "updated_at": func.now()}
    row = insert(StoredSuite).values(project_id=project_id, name=name, **content)
    if db.scalar(row.on_conflict_do_nothing().returning(StoredSuite.id)):
        expected.require(f"The suite {name!r}", None)
    else:
        db.execute(update(StoredSuite).filter_by(id=find_to_change(db, project_id, name, expected).id).values(content))
    return SuiteView.model_validate(find(db, project_id, name))


def find(db: Session, project_id: UUID, name: str, *, lock: bool = False) -> StoredSuite:
    query = select(StoredSuite).filter_by(project_id=project_id, name=name)
    if (row := db.scalar(query.with_for_update(key_share=True) if lock else query)) is None:
        raise NotFoundError(f"There is no suite named {name!r}.")
    return row


def find_to_change(db: Session, project_id: UUID, name: str, expected: Precondition) -> StoredSuite:
    stored = find(db, project_id, name, lock=True)
    expected.require(f"The suite {name!r}", stored.revision)
    return stored


def page(db: Session, project_id: UUID, paging: Paging) -> Page[SuiteView]:
    query = select(StoredSuite).filter_by(project_id=project_id).options(undefer(StoredSuite.suite))
    return paginate(db, query, [StoredSuite.name], paging, SuiteView.model_validate, descending=False)


def plan(runtime: Runtime, db: Session, stored: StoredSuite, choice: Choice) -> Sequence[Trial]:
    """The trials of a run, or an InputError if the project may not make its calls."""
    suite = Suite.model_validate(stored.suite)
    tests = trials.select(suite, choice.tests)
    # Both before the plan is made, since its size is the product of these.
    named = {name for test in tests for name in choice.connections or test.connections} - {ALL}
    connections.require(runtime, db, stored.project_id, sorted(named.union(filter(None, [suite.evaluation.judge]))))
    runtime.settings.check_limit("max_calls", sum(test.repeats for test in tests), "The run takes at least {} calls")
    every = [connection.name for connection in connections.granted(runtime, db, stored.project_id)]
    planned = trials.plan(tests, every, choice.connections).trials
    counted = count(stored, planned)
    runtime.settings.check_limit("max_calls", counted.calls + counted.judge_calls, "The run takes {} calls")
    return planned


def count(stored: StoredSuite, planned: Sequence[Trial]) -> PlanView:
    return PlanView.of(planned, EvaluationSettings.model_validate(stored.suite["evaluation"]))


def widen_criteria(stored: StoredSuite, outcomes: Iterable[TrialOutcome]) -> None:
    """Add the phrases that a judge found to the criteria of a locked suite, if it still asks for that."""
    suite = deepcopy(stored.suite)
    if suite["evaluation"]["auto_update_criteria"]:
        for name, phrase in suggestions(outcomes):
            learning.widen(suite["tests"], name, phrase)
        stored.suite = suite
