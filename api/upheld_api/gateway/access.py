"""The routes that stand in an app's path to its model."""

from cachetools import TTLCache
from fastapi import Request

from upheld.server.errors import UnauthenticatedError
from upheld.service.keys import service as keys
from upheld.service.keys.service import Caller
from upheld.store.database import UNREACHABLE
from upheld_api.routing import GuardedRoute, bearer_secret

_KNOWN_SECONDS = 15 * 60


class InlineRoute(GuardedRoute):
    """While Postgres is down it trusts a key that worked lately, so that the policy decides what the app gets."""

    _known: TTLCache[bytes, Caller | None] = TTLCache(10_000, _KNOWN_SECONDS)

    async def authenticate(self, request: Request) -> Caller | None:
        digest = keys.hashed(bearer_secret(request))
        try:
            caller = self._known[digest] = await super().authenticate(request)
        except UnauthenticatedError:
            self._known.pop(digest, None)
            raise
        except (TimeoutError, *UNREACHABLE):
            if (caller := self._known.get(digest)) is None:
                raise
        return caller
