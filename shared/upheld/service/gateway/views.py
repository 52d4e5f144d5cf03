"""What the API accepts and shows for the gateway."""

from typing import Any, Literal
from uuid import UUID

from pydantic import BaseModel

from upheld.domain.result import Decision
from upheld.server.views import View
from upheld.service.jobs.views import ErrorView

Shown = Literal["reply", "repair", "fallback"]


class Report(View):
    """The `upheld` object of a reply."""

    job_id: UUID | None
    decision: Decision | Literal["unchecked"] | None
    """Null in shadow mode, where the reply does not wait for its job."""
    risk: float | None
    checked: bool
    """Every claim has a verdict."""
    enforced: bool
    shown: Shown
    error: ErrorView | None
    """Why it was not checked."""


class Model(View):
    id: str
    object: Literal["model"] = "model"
    created: int = 0
    owned_by: str
    """The connection's protocol."""


class Models(View):
    object: Literal["list"] = "list"
    data: list[Model]


class GuardrailCall(BaseModel):
    """What we read of a call from LiteLLM's generic guardrail."""

    input_type: Literal["request", "response"]
    litellm_call_id: str | None = None
    litellm_trace_id: str | None = None
    structured_messages: list[Any] | None = None
    texts: list[str] | None = None
    model: str | None = None
    additional_provider_specific_params: dict[str, Any] | None = None
    """Its `upheld` is as in a request to the gateway."""


class GuardrailAction(View):
    action: Literal["NONE", "BLOCKED"] = "NONE"
    blocked_reason: str | None = None
    upheld: Report | None = None
