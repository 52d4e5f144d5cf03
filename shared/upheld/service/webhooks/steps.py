"""Queues a task for each delivery that is due. The task makes one attempt, and schedules the next.

A receiver that is down can have days of deliveries waiting. They wait in their own table, and only a few at a time
become tasks, so that they hold few threads and no other receiver waits for them.
"""

import random
import time
from collections import Counter
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from functools import partial
from http import HTTPStatus
from uuid import UUID

from sqlalchemy import func, select, update
from sqlalchemy.orm import Session

from upheld.queue import tasks
from upheld.queue.pools import Pool, Queue
from upheld.queue.runtime import Runtime, after_commit
from upheld.queue.steps import Failed, Part, Step, StepOutcome, Work
from upheld.queue.tables import Task
from upheld.queue.tasks import NewTask
from upheld.server import metrics
from upheld.server.logs import log
from upheld.service.webhooks import sending
from upheld.service.webhooks.tables import Delivery, Webhook
from upheld.store.columns import Json

_HOUR = 3600
BACKOFF_SECONDS = (1, 4, 10, 30, 120, 300, 1800, 2 * _HOUR, 5 * _HOUR, 10 * _HOUR, 14 * _HOUR, 18 * _HOUR, 22 * _HOUR)
"""After each failure. They add up to three days."""
_LOGGED_ATTEMPTS = 50
# How many tasks one receiver, and one project's receivers, may have for each delivery worker.
_PER_WEBHOOK, _PER_FAILING_WEBHOOK, _PER_PROJECT = 4, 1, 16

_IS_DUE = Delivery.due <= func.now()
_oldest_due = select(func.min(Delivery.due)).where(Delivery.webhook_id == Webhook.id).scalar_subquery()
_WITH_DUE_DELIVERIES = select(Webhook).where(Webhook.enabled, _oldest_due <= func.now()).order_by(_oldest_due)


def queue_due_deliveries(runtime: Runtime) -> None:
    """Queue the retries whose time has come, and whatever a process did not live to queue."""
    with runtime.transaction() as db:
        project_ids = {webhook.project_id for webhook in db.scalars(_WITH_DUE_DELIVERIES)}
    for project_id in project_ids:
        _queue_deliveries(runtime, project_id)


def deliver_soon(runtime: Runtime, db: Session, project_id: UUID) -> None:
    """Queue a project's due deliveries as soon as this transaction has committed."""
    after_commit(db).calls.append(partial(_queue_deliveries, runtime, project_id))


def _queue_deliveries(runtime: Runtime, project_id: UUID) -> None:
    with runtime.transaction() as db:
        # One caller at a time, or two could queue the same delivery.
        db.execute(select(func.pg_advisory_xact_lock(func.hashtextextended(f"deliveries {project_id}", 0))))
        queued = list(db.scalars(select(Task.input).filter_by(project_id=project_id, pool=Pool.DELIVERY, bulk=False)))
        workers = max(runtime.workers_alive(db)[Queue.DELIVERY], 1)
        busy = Counter(each["webhook"] for each in queued)
        unqueued = select(Delivery.id).where(_IS_DUE, Delivery.id.not_in([UUID(each["delivery"]) for each in queued]))
        new: list[NewTask] = []
        for webhook in db.scalars(_WITH_DUE_DELIVERIES.where(Webhook.project_id == project_id)).all():
            room = workers * (_PER_FAILING_WEBHOOK if webhook.failing else _PER_WEBHOOK) - busy[str(webhook.id)]
            room = min(room, workers * _PER_PROJECT - len(queued) - len(new))
            if room > 0:
                oldest = db.scalars(
                    unqueued.where(Delivery.webhook_id == webhook.id).order_by(Delivery.due).limit(room)
                )
                inputs = ({"webhook": str(webhook.id), "delivery": str(delivery_id)} for delivery_id in oldest)
                new += (NewTask(job_id=None, input=each) for each in inputs)
        tasks.add(runtime, db, DELIVER, new, project_id)


def _deliver(batch: Sequence[Work]) -> list[StepOutcome]:
    [work] = batch
    wanted = select(Webhook, Delivery).join(Delivery).where(Delivery.id == UUID(work.task.input["delivery"]))
    with work.runtime.transaction() as db:
        found = db.execute(wanted.where(Webhook.enabled, _IS_DUE)).first()
    if found is None:
        return [Part()]  # It was erased, or its webhook was disabled, while it waited.
    webhook, delivery = found
    at, started = datetime.now(UTC), time.monotonic()
    secrets = [webhook.secret]
    if webhook.old_secret and webhook.old_secret_until and at < webhook.old_secret_until:
        secrets.append(webhook.old_secret)
    reply = sending.send(webhook.url, str(delivery.id), delivery.body, secrets, work.runtime.settings)
    seconds = round(time.monotonic() - started, 3)
    attempt = {"at": at, "seconds": seconds, "status_code": reply.status_code, "error": reply.error}

    def save(db: Session) -> None:
        _note_health(db, webhook, reply)
        _record_attempt(db, delivery, reply, attempt)
        deliver_soon(work.runtime, db, webhook.project_id)

    return [Part(save=save) if reply.accepted else Failed("not_accepted", "The receiver did not accept it.", save=save)]


def _note_health(db: Session, webhook: Webhook, reply: sending.Reply) -> None:
    gone = reply.status_code == HTTPStatus.GONE
    if gone or webhook.failing == reply.accepted:
        state = {"failing": not reply.accepted, **({"enabled": False} if gone else {})}
        db.execute(update(Webhook).where(Webhook.id == webhook.id, Webhook.url == webhook.url).values(state))


def _record_attempt(db: Session, delivery: Delivery, reply: sending.Reply, attempt: Json) -> None:
    delay = next_delay(reply, delivery.failures)
    status = "delivered" if reply.accepted else "failed" if delay is None else "pending"
    db.execute(
        update(Delivery)
        # If it is due at another time now, someone has asked for it to be sent again, and that stands.
        .where(Delivery.id == delivery.id, Delivery.due == delivery.due)
        .values(
            status=status,
            due=None if delay is None else func.now() + timedelta(seconds=delay),
            failures=delivery.failures + (not reply.accepted),
            attempts=[*delivery.attempts, attempt][-_LOGGED_ATTEMPTS:],
        )
    )
    outcome = "retrying" if status == "pending" else status
    metrics.DELIVERIES.labels(outcome).inc()
    log.info("delivery", delivery_id=delivery.id, job_id=delivery.job_id, outcome=outcome, status=reply.status_code)


def next_delay(reply: sending.Reply, earlier_failures: int) -> float | None:
    """Seconds until the next attempt, or None if there is to be none."""
    if reply.accepted or reply.status_code == HTTPStatus.GONE or earlier_failures >= len(BACKOFF_SECONDS):
        return None
    return max(BACKOFF_SECONDS[earlier_failures] * random.uniform(0.8, 1.2), min(reply.retry_after, 24 * _HOUR))


DELIVER = Step("deliver", Pool.DELIVERY, _deliver)
