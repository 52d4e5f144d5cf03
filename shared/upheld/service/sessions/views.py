"""What the API accepts and shows for signing in."""

from datetime import datetime

from upheld.server.views import View
from upheld.service.keys.views import Scope


class SignInLink(View):
    path: str
    """To follow the API's address. The token is in the fragment, which a browser sends to no server."""
    expires_at: datetime


class NewSession(View):
    token: str
    """Send it as `Authorization: Bearer TOKEN`, in place of a key."""
    scope: Scope
    expires_at: datetime
