"""A project's webhooks and their deliveries."""

from typing import Annotated
from uuid import UUID

from fastapi import Query

from upheld.server.views import Page, Paging
from upheld.service.webhooks import service as endpoints
from upheld.service.webhooks.views import (
    DeliveryFilter,
    DeliveryView,
    Rotation,
    WebhookChange,
    WebhookForm,
    WebhookView,
    WebhookWithSecret,
)
from upheld_api.preconditions import Expected
from upheld_api.routing import Admin, Service, Viewer, api_router

router = api_router("webhooks")


@router.post("/webhooks", status_code=201)
def create_webhook(form: WebhookForm, caller: Admin, runtime: Service) -> WebhookWithSecret:
    """Subscribe a URL to events. The reply is the only place that shows its secret."""
    return endpoints.create(runtime, caller.project_id, form)


@router.get("/webhooks")
def list_webhooks(paging: Annotated[Paging, Query()], caller: Admin, runtime: Service) -> Page[WebhookView]:
    """The project's webhooks. A URL can hold a token, so this needs an admin key."""
    with runtime.transaction() as db:
        return endpoints.page(db, caller.project_id, paging)


@router.get("/webhooks/{webhook_id}")
def get_webhook(webhook_id: UUID, caller: Admin, runtime: Service) -> WebhookView:
    """One webhook."""
    with runtime.transaction() as db:
        return WebhookView.model_validate(endpoints.find(db, caller.project_id, webhook_id))


@router.patch("/webhooks/{webhook_id}")
def change_webhook(
    webhook_id: UUID, form: WebhookChange, expected: Expected, caller: Admin, runtime: Service
) -> WebhookView:
    """Change a webhook's URL or events, or disable or enable it."""
    return endpoints.change(runtime, caller.project_id, webhook_id, form, expected)


@router.delete("/webhooks/{webhook_id}", status_code=204)
def delete_webhook(webhook_id: UUID, caller: Admin, runtime: Service) -> None:
    """Delete a webhook with its deliveries."""
    with runtime.transaction() as db:
        db.delete(endpoints.find(db, caller.project_id, webhook_id, lock=True))


@router.post("/webhooks/{webhook_id}/test", status_code=202)
def test_webhook(webhook_id: UUID, caller: Admin, runtime: Service) -> DeliveryView:
    """Send a `webhook.test` event."""
    with runtime.transaction() as db:
        return endpoints.send_test(runtime, db, caller.project_id, webhook_id)


@router.post("/webhooks/{webhook_id}/rotate-secret")
def rotate_secret(webhook_id: UUID, caller: Admin, runtime: Service, form: Rotation | None = None) -> WebhookWithSecret:
    """Replace the secret. For a while, deliveries carry a signature by each."""
    with runtime.transaction() as db:
        return endpoints.rotate_secret(db, caller.project_id, webhook_id, form or Rotation())


@router.get("/deliveries")
def list_deliveries(wanted: Annotated[DeliveryFilter, Query()], caller: Viewer, runtime: Service) -> Page[DeliveryView]:
    """The delivery log, newest first."""
    with runtime.transaction() as db:
        return endpoints.deliveries(db, caller.project_id, wanted)


@router.post("/deliveries/{delivery_id}/redeliver", status_code=202)
def redeliver(delivery_id: UUID, caller: Admin, runtime: Service) -> DeliveryView:
    """Send a delivery again, under the same id."""
    with runtime.transaction() as db:
        return endpoints.redeliver(runtime, db, caller.project_id, delivery_id)
