"""Accepts answers for verification, and shows what a job verified."""

from collections.abc import Sequence
from functools import partial
from typing import Any
from uuid import UUID

from sqlalchemy.orm import Session

from upheld.domain.case import Case
from upheld.domain.conversation import Speaker
from upheld.queue.runtime import Runtime
from upheld.queue.steps import Step
from upheld.queue.tables import Job
from upheld.server import telemetry
from upheld.server.errors import NotFoundError
from upheld.server.settings import ServerSettings
from upheld.service.collections import pins as collections
from upheld.service.jobs import service as intake
from upheld.service.keys.service import Caller
from upheld.service.sources import service as sources
from upheld.service.verifications.sizes import source_characters
from upheld.service.verifications.steps import (
    VERIFICATION,
    used_pins,
)
from upheld.service.verifications.views import CaseView, UsedSource, VerificationBody
from upheld.store.columns import Json

REQUEST_FORMAT = 1
_SEARCHED_CHARACTERS = 20_000


def submit(
    runtime: Runtime, caller: Caller, bodies: Sequence[VerificationBody], *, bulk: bool, idempotency_key: str | None
) -> list[Job]:
    """Queue answers for verification: all of them, or none."""
    with runtime.transaction() as db:
        return accept(runtime, db, caller, bodies, bulk=bulk, idempotency_key=idempotency_key)


def accept(
    runtime: Runtime,
    db: Session,
    caller: Caller,
    bodies: Sequence[VerificationBody],
    *,
    bulk: bool,
    idempotency_key: str | None = None,
    first: Step | None = None,
) -> list[Job]:
    """As `submit`, within a transaction."""
    prepare = partial(_request, runtime, db, caller.project_id)
    jobs, new = intake.submit(
        runtime, db, caller, VERIFICATION, bodies, prepare, bulk=bulk, idempotency_key=idempotency_key, first=first
    )
    for job in jobs if new else ():
        sources.keep(db, job.id, job.request["pins"])
        collections.keep(db, job)
    return jobs


def count_evidence(settings: ServerSettings, fields: Any, place: str = "") -> None:
    """Refuse the fields of a body with too many sources or messages, before the time is spent to validate each."""

    def count(*names: str) -> int:
        values = [fields.get(name) for name in names] if isinstance(fields, dict) else []
        return sum(len(value) if isinstance(value, list) else isinstance(value, str) for value in values)

    settings.check_limit("max_sources", count("sources", "source_ids"), place + "There are {} sources")
    settings.check_limit("max_messages", count("messages", "history"), place + "There are {} messages")


def _request(runtime: Runtime, db: Session, project_id: UUID, body: VerificationBody) -> Json:
    """Check the lengths of a body whose sources have been counted, and pin the stored ones."""
    check = runtime.settings.check_limit
    check("max_answer_characters", len(body.answer), "The answer has {} characters")
    request = {
        "format": REQUEST_FORMAT,
        "case": body.model_dump(mode="json", include=set(Case.model_fields)),
        **({"collection": collections.pin(db, project_id, body.collection)} if body.collection else {}),
        "pins": sources.pin(db, project_id, list(dict.fromkeys(body.source_ids))),
        **telemetry.current_parent(),
    }
    check("max_source_characters", source_characters(request), "The sources and messages have {} characters")
    if body.messages or body.history:
        request["question"] = _searchable(body)
    return request


def _searchable(case: Case) -> str:
    """The user's words, the latest first. A search for jobs looks here if the case has no `question`."""
    return "\n".join(turn.text for turn in case.turns[::-1] if turn.speaker is Speaker.USER)[:_SEARCHED_CHARACTERS]


def show_case(db: Session, job: Job) -> CaseView:
    if "case" not in job.request:
        raise NotFoundError(f"The job {job.id} is of the kind {job.kind}, which has no case.")
    case, pins = job.request["case"], used_pins(job.request)
    stored = [
        UsedSource(**pin, text=source and source.text, title=source and source.title)
        for pin, source in zip(pins, sources.read(db, pins), strict=True)
    ]
    return CaseView.model_validate(
        {**case, "sources": [*case["sources"], *stored], "collection": job.request.get("collection")}
    )


def text_named(db: Session, job: Job, source_id: str) -> str | None:
    """The text that evidence with this `source_id` has its offsets into. None if it has been erased."""
    if pins := [pin for pin in used_pins(job.request) if pin["id"] == source_id]:
        [source] = sources.read(db, pins[:1])
        return source.text if source else None
    return Case.parse(job.request["case"]).texts().get(source_id)
