"""Erases what is quoted of a run along with it: its answers in later comparisons, and its phrases in criteria."""

from collections.abc import Collection, Iterable
from uuid import UUID

import orjson
from sqlalchemy import select, update
from sqlalchemy.orm import Session

from upheld.drift import criteria
from upheld.drift.verdicts import Evaluation, suggestions
from upheld.providers.messages import Status
from upheld.queue.tables import Job
from upheld.service.jobs.erasure import ERASED
from upheld.service.sampling import steps as sampling
from upheld.service.sampling.tables import StoredTrial
from upheld.service.suites.steps import learns
from upheld.service.suites.tables import StoredSuite, SuiteRun
from upheld.service.webhooks.events import Event
from upheld.service.webhooks.tables import Delivery
from upheld.store.columns import Json

_NO_ANSWER = {f"({status})" for status in Status}


def erase_quotes(db: Session, job_ids: Collection[UUID]) -> None:
    compared = select(SuiteRun.job_id).where(SuiteRun.baseline.in_(job_ids), SuiteRun.job_id.not_in(job_ids))
    for job_id in db.scalars(compared.order_by(SuiteRun.job_id)).all():
        result = db.scalar(select(Job.result).where(Job.id == job_id).with_for_update(key_share=True))
        if result is None:
            continue  # Another request has just erased it.
        own = _NO_ANSWER.union(*(trial.answers for trial in sampling.load(db, job_id)))
        _keep_only(own, result["comparison"]["shifts"])
        db.execute(update(Job).where(Job.id == job_id).values(result=result))
        for delivery in db.scalars(select(Delivery).filter_by(job_id=job_id, event=Event.DRIFT_DETECTED)):
            body = orjson.loads(delivery.body)
            _keep_only(own, body["data"]["shifts"])
            delivery.body = orjson.dumps(body)


def _keep_only(examples: set[str], shifts: Iterable[Json]) -> None:
    for shift in shifts:
        for meaning in shift["meanings"]:
            if meaning["example"] not in examples:
                meaning["example"] = ERASED


def erase_phrases(db: Session, job_ids: Collection[UUID]) -> None:
    for run in filter(learns, db.scalars(select(SuiteRun).where(SuiteRun.job_id.in_(job_ids))).all()):
        if (result := run.job.result) is None:
            continue
        for name, phrase in suggestions(Evaluation.model_validate(result["evaluation"]).outcomes):
            if run.suite_id and (stored := db.get(StoredSuite, run.suite_id, with_for_update=True)):
                tests = [_without(phrase, test) if test["name"] == name else test for test in stored.suite["tests"]]
                stored.suite = {**stored.suite, "tests": tests}
            # Each later run holds a copy of the test, and keeps it even if the suite is deleted.
            later = select(StoredTrial).join(Job).where(Job.project_id == run.job.project_id, StoredTrial.name == name)
            criterion = StoredTrial.test["criterion"].as_string()
            for trial in db.scalars(later.where(criterion.contains(criteria.alternative(phrase), autoescape=True))):
                trial.test = _without(phrase, trial.test)
            db.flush()


def _without(phrase: str, test: Json) -> Json:
    return {**test, "criterion": test["criterion"] and criteria.narrowed(test["criterion"], phrase)}
