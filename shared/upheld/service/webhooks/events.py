"""Events, and the deliveries that they leave in the transaction that caused them."""

from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from enum import StrEnum
from typing import Any
from uuid import UUID

import orjson
from sqlalchemy import bindparam, insert, select
from sqlalchemy.orm import Session

from upheld.queue.runtime import Runtime
from upheld.queue.steps import Done, Ending, Failed
from upheld.queue.tables import Job
from upheld.service.webhooks.steps import deliver_soon
from upheld.service.webhooks.tables import Delivery, Webhook
from upheld.store.columns import Json


class Event(StrEnum):
    """What a webhook can subscribe to."""

    ANSWER_BLOCKED = "answer.blocked"
    ANSWER_FLAGGED = "answer.flagged"
    DRIFT_DETECTED = "drift.detected"
    EVALUATION_NOT_COMPARED = "evaluation.not_compared"
    EVALUATION_REGRESSED = "evaluation.regressed"
    JOB_FAILED = "job.failed"
    JOB_FINISHED = "job.finished"
    REPAIR_FINISHED = "repair.finished"


_LISTENING = (
    select(Webhook.id, Webhook.project_id, Webhook.events)
    .where(Webhook.project_id.in_(bindparam("projects", expanding=True)), Webhook.enabled)
    .with_for_update(read=True, key_share=True)
)


def fire_for_endings(runtime: Runtime, db: Session, endings: Mapping[Job, Ending]) -> None:
    fired: list[tuple[Job, str, Json]] = []
    for job, ending in endings.items():
        if isinstance(ending, Done):
            fired += [(job, name, data) for name, data in {**ending.events, Event.JOB_FINISHED: {}}.items()]
        elif isinstance(ending, Failed):
            fired.append((job, Event.JOB_FAILED, {"error": job.error}))
    fire(runtime, db, fired)


def fire(runtime: Runtime, db: Session, fired: Sequence[tuple[Job, str, Json]]) -> None:
    """Leave a delivery for each webhook that subscribes. Each item is a job, an event and what it adds to `data`."""
    if not fired:
        return
    webhooks = db.execute(_LISTENING, {"projects": list({job.project_id for job, _, _ in fired})}).all()
    rows = [
        delivery_row(webhook.id, job.id, name, _describe(job) | data)
        for job, name, data in fired
        for webhook in webhooks
        if webhook.project_id == job.project_id and name in webhook.events
    ]
    if rows:
        db.execute(insert(Delivery), rows)
    delivered_to = {row["webhook_id"] for row in rows}
    for project_id in {webhook.project_id for webhook in webhooks if webhook.id in delivered_to}:
        deliver_soon(runtime, db, project_id)


def delivery_row(webhook_id: UUID, job_id: UUID | None, name: str, data: Json) -> dict[str, Any]:
    body = orjson.dumps({"type": name, "timestamp": datetime.now(UTC), "data": data})
    return {"webhook_id": webhook_id, "job_id": job_id, "event": name, "body": body}


def _describe(job: Job) -> Json:
    data: Json = {"job_id": job.id, "metadata": job.meta}
    for name in ("project_id", "parent_id", "kind", "status", "policy_version", "model", "prompt", "trace_id"):
        data[name] = getattr(job, name)
    if job.decision and job.result:
        data |= {name: job.result[name] for name in ("decision", "risk", "enforced", "stream") if name in job.result}
    return data
