"""What the API accepts and shows for policies."""

from datetime import datetime
from typing import Any

from pydantic import ConfigDict, field_validator

from upheld.domain.policy import Escalation, Policy
from upheld.repair.limits import RepairLimits
from upheld.server.views import Form, Name, View


class ProjectJudge(Escalation):
    connection: Name
    """One that the operator granted the project."""


class ProjectRepair(RepairLimits):
    connection: Name
    """One that the operator granted the project."""


class ProjectPolicy(Form):
    """Each section has a default, so that versions stored before it existed still load."""

    model_config = ConfigDict(frozen=True)

    gate: Policy = Policy()
    judge: ProjectJudge | None = None
    """An LLM that rules on doubtful claims."""
    repair: ProjectRepair | None = None
    """An LLM that corrects blocked answers."""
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
