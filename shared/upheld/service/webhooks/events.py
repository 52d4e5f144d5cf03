"""Events, and the deliveries that they leave in the transaction that caused them."""

from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any
from uuid import UUID

import orjson
from sqlalchemy import bindparam, insert, select
from sqlalchemy.orm import Session

from upheld.queue.pools import Pool
from upheld.queue.runtime import Runtime
from upheld.queue.tables import Job
from upheld.service.webhooks.tables import Delivery, Webhook
from upheld.store.columns import Json

EVENTS: set[str] = set()

_LISTENING = (
    select(Webhook.id, Webhook.project_id, Webhook.events)
    .where(Webhook.project_id.in_(bindparam("projects", expanding=True)), Webhook.enabled)
    .with_for_update(read=True, key_share=True)
)


def event(name: str) -> str:
    """Declare an event that webhooks can subscribe to."""
    EVENTS.add(name)
    return name


JOB_FINISHED = event("job.finished")
JOB_FAILED = event("job.failed")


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
        runtime.wake(db, Pool.DELIVERY, rows[0]["job_id"])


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
