"""What the API accepts and shows for projects."""

from datetime import datetime
from uuid import UUID

from pydantic import Field

from upheld.server.views import Form, Name, View


class ProjectForm(Form):
    name: Name


class RetentionForm(Form):
    retention_days: int | None = Field(ge=1, le=36_500)
    """Jobs are erased this many days after they were accepted. Null keeps them."""


class ProjectView(View):
    id: UUID
    name: str
    policy_version: int
    retention_days: int | None
    created_at: datetime


class NewProject(ProjectView):
    key: str
    """Its first admin key, shown this once."""
