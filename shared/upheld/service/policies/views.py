"""What the API accepts and shows for policies."""

from datetime import datetime
from typing import Any

from pydantic import ConfigDict, Field, field_validator

from upheld.domain.policy import Escalation, Policy
from upheld.repair.limits import RepairLimits
from upheld.server.views import Form, Name, View


class ProjectJudge(Escalation):
    connection: Name
    """One that the operator granted the project."""


class ProjectRepair(RepairLimits):
    connection: Name
    """One that the operator granted the project."""


class GatewayRules(Form):
    model_config = ConfigDict(frozen=True)

    fail_open: bool = False
    """Show a reply that could not be checked, marked as unchecked, in place of the fallback."""
    timeout_seconds: float = Field(default=30, gt=0, le=600)
    """How long a reply, or a sentence of a stream, waits for its verdict. A judge's time is added."""


class TraceRules(Form):
    model_config = ConfigDict(frozen=True)

    sample_rate: float = Field(default=1, ge=0, le=1)
    """The share of models' spans that are verified."""


class ProjectPolicy(Form):
    """Each section has a default, so that versions stored before it existed still load."""

    model_config = ConfigDict(frozen=True)

    gate: Policy = Policy()
    judge: ProjectJudge | None = None
    """An LLM that rules on doubtful claims."""
    repair: ProjectRepair | None = None
    """An LLM that corrects blocked answers."""
    gateway: GatewayRules = GatewayRules()
    """For replies that pass through the gateway, or through LiteLLM."""
    traces: TraceRules = TraceRules()
    """For spans that are sent to `/v1/traces`."""
    memory: bool = False
    """Keep the supported claims of allowed answers."""
    shadow: bool = False
    """Decide as usual, but say `enforced: false` in results and webhooks."""


class PolicyView(View):
    version: int
    policy: ProjectPolicy
    created_at: datetime

    @field_validator("policy", mode="before")
    @classmethod
    def _as_it_was_meant(cls, policy: Any) -> Any:
        """A gate is stored whole, so one with no `block_by` is from when `block_at` was always a confidence."""
        if isinstance(policy, dict):
            return {**policy, "gate": {"block_by": "confidence", **policy["gate"]}}
        return policy
