"""A project's webhooks and their delivery logs."""

import secrets
from base64 import b64encode
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from uuid import UUID

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from upheld.queue.runtime import Runtime
from upheld.server.errors import ConflictError, NotFoundError
from upheld.server.preconditions import Precondition
from upheld.server.views import Page, Paging, paginate
from upheld.service.webhooks import addresses, events
from upheld.service.webhooks.steps import deliver_soon
from upheld.service.webhooks.tables import Delivery, Webhook
from upheld.service.webhooks.views import (
    DeliveryFilter,
    DeliveryView,
    Rotation,
    WebhookChange,
    WebhookForm,
    WebhookView,
    WebhookWithSecret,
)


def create(runtime: Runtime, project_id: UUID, form: WebhookForm) -> WebhookWithSecret:
    _check_url(runtime, form.url)
    with runtime.transaction() as db:
        count = db.scalars(select(func.count()).where(Webhook.project_id == project_id)).one()
        runtime.settings.check_limit("max_webhooks", count + 1, "The project would have {} webhooks")
        webhook = Webhook(project_id=project_id, secret=_new_secret(), **form.model_dump())
        db.add(webhook)
        db.flush()
        return WebhookWithSecret.model_validate(webhook)


def find(db: Session, project_id: UUID, webhook_id: UUID, *, lock: bool = False) -> Webhook:
    query = select(Webhook).where(Webhook.project_id == project_id, Webhook.id == webhook_id)
    if (webhook := db.scalar(query.with_for_update(key_share=True) if lock else query)) is None:
        raise NotFoundError(f"There is no webhook {webhook_id}.")
    return webhook


def page(db: Session, project_id: UUID, paging: Paging) -> Page[WebhookView]:
    query = select(Webhook).where(Webhook.project_id == project_id)
    return paginate(db, query, [Webhook.created_at, Webhook.id], paging, WebhookView.model_validate)


def change(
    runtime: Runtime, project_id: UUID, webhook_id: UUID, form: WebhookChange, expected: Precondition
) -> WebhookView:
    if form.url is not None:
        _check_url(runtime, form.url)
    with runtime.transaction() as db:
        webhook = find(db, project_id, webhook_id, lock=True)
        expected.require("The webhook", WebhookView.model_validate(webhook).revision)
        for name, value in form.model_dump(exclude_none=True).items():
            setattr(webhook, name, value)
        return WebhookView.model_validate(webhook)


def rotate_secret(db: Session, project_id: UUID, webhook_id: UUID, form: Rotation) -> WebhookWithSecret:
    webhook = find(db, project_id, webhook_id, lock=True)
    webhook.old_secret, webhook.secret = webhook.secret, _new_secret()
    webhook.old_secret_until = datetime.now(UTC) + timedelta(seconds=form.overlap_seconds)
    return WebhookWithSecret.model_validate(webhook)


def send_test(runtime: Runtime, db: Session, project_id: UUID, webhook_id: UUID) -> DeliveryView:
    """Queue a `webhook.test` event, whatever the webhook subscribes to."""
    _require_enabled(find(db, project_id, webhook_id, lock=True))
    data = {"job_id": None, "project_id": project_id}
    delivery = Delivery(**events.delivery_row(webhook_id, None, "webhook.test", data))
    db.add(delivery)
    db.flush()
    deliver_soon(runtime, db, project_id)
    return DeliveryView.model_validate(delivery)


def deliveries(db: Session, project_id: UUID, wanted: DeliveryFilter) -> Page[DeliveryView]:
    equal = wanted.model_dump(exclude={"cursor", "limit"}, exclude_none=True)
    query = select(Delivery).filter_by(**equal).join(Webhook).where(Webhook.project_id == project_id)
    return paginate(db, query, [Delivery.created_at, Delivery.id], wanted, DeliveryView.model_validate)


def redeliver(runtime: Runtime, db: Session, project_id: UUID, delivery_id: UUID) -> DeliveryView:
    """Send a delivery again now, under the same id, with a fresh round of attempts."""
    query = select(Delivery, Webhook).join(Webhook).where(Webhook.project_id == project_id, Delivery.id == delivery_id)
    if (found := db.execute(query.with_for_update(of=Delivery)).first()) is None:
        raise NotFoundError(f"There is no delivery {delivery_id}.")
    delivery, webhook = found
    _require_enabled(webhook)
    delivery.status, delivery.due, delivery.failures = "pending", db.scalar(select(func.now())), 0
    deliver_soon(runtime, db, project_id)
    return DeliveryView.model_validate(delivery)


def _require_enabled(webhook: Webhook) -> None:
    if not webhook.enabled:
        raise ConflictError("The webhook is disabled. Enable it first.")


def _check_url(runtime: Runtime, url: str) -> None:
    # A name that does not resolve yet may later, and every delivery checks again.
    with suppress(OSError):
        addresses.permitted(addresses.parse(url), runtime.settings.webhook_allowed_hosts, addresses.resolve)


def _new_secret() -> str:
    return f"whsec_{b64encode(secrets.token_bytes(32)).decode()}"
