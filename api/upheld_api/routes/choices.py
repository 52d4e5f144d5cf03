"""What a form can offer: the events of a webhook and the fields of a policy."""

from typing import Any

from upheld.server.views import Page
from upheld.service.policies.views import ProjectPolicy
from upheld.service.webhooks.events import Event
from upheld_api.routing import Viewer, api_router

router = api_router("choices")


@router.get("/events")
def list_events(_: Viewer) -> Page[str]:
    """The events that a webhook can subscribe to, all on one page."""
    return Page(items=list(Event))


@router.get("/policy/schema")
def get_policy_schema(_: Viewer) -> dict[str, Any]:
    """The policy's JSON Schema, with the bounds, default and meaning of each field."""
    return ProjectPolicy.model_json_schema()
