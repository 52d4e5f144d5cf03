"""What the API accepts and shows for projects."""

from datetime import datetime
from uuid import UUID

from pydantic import Field, computed_field

from upheld.server.preconditions import revision_of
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

    @computed_field  # type: ignore[prop-decorator]
    @property
    def revision(self) -> str:
        """For `If-Match`, when the retention is set."""
        return revision_of(self.retention_days)


class NewProject(ProjectView):
    key: str
    """Its first admin key, shown this once."""
