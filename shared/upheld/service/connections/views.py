"""What the API accepts and shows for connections."""

from upheld.providers.connections import Api
from upheld.server.views import View


class ConnectionView(View):
    name: str
    provider: Api
    model: str
    rpm_limit: int | None
    """Requests in a rolling minute, from all projects and workers together."""
