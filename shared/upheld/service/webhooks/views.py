"""What the API accepts and shows for webhooks."""

from datetime import datetime
from typing import Annotated, Any, Literal
from uuid import UUID

import orjson
from pydantic import AfterValidator, Field, computed_field, field_validator

from upheld.server.preconditions import revision_of
from upheld.server.views import Form, Paging, View
from upheld.service.webhooks import events


def _known(name: str) -> str:
    if name not in list(events.Event):
        raise ValueError(f"expected one of {', '.join(events.Event)}")
    return name


Url = Annotated[str, Field(max_length=2000)]
Events = Annotated[list[Annotated[str, AfterValidator(_known)]], Field(min_length=1, max_length=100)]
DeliveryStatus = Literal["pending", "delivered", "failed"]


class WebhookForm(Form):
    url: Url
    events: Events = Field(default=["answer.blocked"])


class WebhookChange(Form):
    """Fields that are left out stay as they are."""

    url: Url | None = None
    events: Events | None = None
    enabled: bool | None = None


class Rotation(Form):
    overlap_seconds: int = Field(default=86_400, ge=0, le=30 * 86_400)
    """For this long, deliveries are signed with the old secret as well."""


class DeliveryFilter(Paging):
    webhook_id: UUID | None = None
    job_id: UUID | None = None
    status: DeliveryStatus | None = None


class WebhookView(View):
    id: UUID
    url: str
    events: list[str]
    enabled: bool
    failing: bool
    """The latest attempt failed."""
    created_at: datetime

    @computed_field  # type: ignore[prop-decorator]
    @property
    def revision(self) -> str:
        """For `If-Match`."""
        return revision_of(self.url, self.events, self.enabled)


class WebhookWithSecret(WebhookView):
    secret: str


class AttemptView(View):
    at: datetime
    seconds: float
    status_code: int | None
    error: str | None


class DeliveryView(View):
    id: UUID
    """Also its `webhook-id` header, in every attempt."""
    webhook_id: UUID
    job_id: UUID | None
    event: str
    status: DeliveryStatus
    due: datetime | None
    """When the next attempt may start."""
    attempts: list[AttemptView]
    body: dict[str, Any]
    created_at: datetime

    @field_validator("body", mode="before")
    @classmethod
    def _read_body(cls, body: Any) -> Any:
        return orjson.loads(body) if isinstance(body, bytes) else body
