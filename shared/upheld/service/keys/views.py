"""What the API accepts and shows for keys."""

from datetime import datetime
from enum import StrEnum
from uuid import UUID

from pydantic import Field

from upheld.server.views import Form, Name, View


class Scope(StrEnum):
    SUBMIT = "submit"
    """Submit jobs, and read those that this key submitted."""
    READ = "read"
    REVIEW = "review"
    """Read, and mark verdicts right or wrong."""
    ADMIN = "admin"


class KeyForm(Form):
    name: Name
    scope: Scope = Scope.SUBMIT
    rate_limit: int | None = Field(default=None, ge=1, le=10**7)
    """Requests a minute, if fewer than the service allows."""


class KeyView(View):
    id: UUID
    name: str
    scope: Scope
    rate_limit: int | None
    created_at: datetime
    revoked_at: datetime | None


class NewKey(KeyView):
    key: str
    """Shown this once. Only its hash is stored."""


class RevokedKey(KeyView):
    warning: str | None
    """If the project is left with no admin key, how it gets one again."""
