"""Claims deliveries that are due, sends them and schedules the next attempt."""

import random
import threading
import time
from collections import Counter
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from http import HTTPStatus
from uuid import UUID, uuid4

from sqlalchemy import Interval, bindparam, func, select, true, update

from upheld.queue.runtime import Runtime
from upheld.server import metrics
from upheld.server.logs import log
from upheld.service.webhooks import sending
from upheld.service.webhooks.tables import Delivery, Webhook

_HOUR = 3600
BACKOFF_SECONDS = (1, 4, 10, 30, 120, 300, 1800, 2 * _HOUR, 5 * _HOUR, 10 * _HOUR, 14 * _HOUR, 18 * _HOUR, 22 * _HOUR)
"""After each failure. They add up to three days."""
_LOGGED_ATTEMPTS = 50
# How many of a worker's threads one receiver, and one project's receivers, may hold, so that others never wait.
_PER_WEBHOOK, _PER_FAILING_WEBHOOK, _PER_PROJECT = 4, 1, 16

_due = select(Delivery.id, Delivery.due).where(Delivery.due <= func.now()).order_by(Delivery.due).limit(1)
_first = _due.where(Delivery.webhook_id == Webhook.id).lateral()
_WAITING = select(Webhook).join(_first, true()).where(Webhook.enabled).order_by(_first.c.due)
_free = _due.with_only_columns(Delivery.id).where(Delivery.webhook_id == bindparam("webhook"))
_CLAIM = (
    update(Delivery)
    .where(Delivery.id == _free.with_for_update(skip_locked=True).scalar_subquery())
    .values(lease=bindparam("token"), due=func.now() + bindparam("length", type_=Interval))
    .returning(Delivery)
    .execution_options(synchronize_session=False, dml_strategy="orm")
)


class Courier:
    """Delivers webhooks, from any number of threads."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._lock = threading.Lock()
        self._in_flight: Counter[UUID] = Counter()
        """By the id of a webhook, and by the id of its project."""

    def deliver_next(self, on_claim: Callable[[], object] = lambda: None) -> bool:
        """Make one attempt. False if nothing can be sent now."""
        with self._lock:
            if (claimed := self._claim()) is None:
                return False
            webhook, delivery = claimed
            self._in_flight.update([webhook.id, webhook.project_id])
        try:
            on_claim()
            self._attempt(webhook, delivery)
        finally:
            with self._lock:
                self._in_flight -= Counter([webhook.id, webhook.project_id])
        return True

    def _claim(self) -> tuple[Webhook, Delivery] | None:
        lease = timedelta(seconds=self._runtime.settings.webhook_timeout_seconds + 10)
        with self._runtime.transaction() as db:
            for webhook in filter(self._has_room, db.scalars(_WAITING).all()):
                if delivery := db.scalar(_CLAIM, {"webhook": webhook.id, "token": uuid4(), "length": lease}):
                    return webhook, delivery
        return None

    def _has_room(self, webhook: Webhook) -> bool:
        room = _PER_FAILING_WEBHOOK if webhook.failing else _PER_WEBHOOK
        return self._in_flight[webhook.id] < room and self._in_flight[webhook.project_id] < _PER_PROJECT

    def _attempt(self, webhook: Webhook, delivery: Delivery) -> None:
        at, started = datetime.now(UTC), time.monotonic()
        secrets = [webhook.secret]
        if webhook.old_secret and webhook.old_secret_until and at < webhook.old_secret_until:
            secrets.append(webhook.old_secret)
        reply = sending.send(webhook.url, str(delivery.id), delivery.body, secrets, self._runtime.settings)
        attempt = {"at": at, "seconds": round(time.monotonic() - started, 3), "status_code": reply.status_code}
        delay = next_delay(reply, delivery.failures)
        status = "delivered" if reply.accepted else "failed" if delay is None else "pending"
        gone = reply.status_code == HTTPStatus.GONE
        with self._runtime.transaction() as db:
            if gone or webhook.failing == reply.accepted:
                state = {"failing": not reply.accepted, **({"enabled": False} if gone else {})}
                db.execute(update(Webhook).where(Webhook.id == webhook.id, Webhook.url == webhook.url).values(state))
            db.execute(
                update(Delivery)
                .where(Delivery.id == delivery.id, Delivery.lease == delivery.lease)
                .values(
                    status=status,
                    due=None if delay is None else func.now() + timedelta(seconds=delay),
                    lease=None,
                    failures=delivery.failures + (not reply.accepted),
                    attempts=[*delivery.attempts, {**attempt, "error": reply.error}][-_LOGGED_ATTEMPTS:],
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
