"""Why the service refuses a request. The API gives each its status code."""

from upheld.errors import InputError, UpheldError


class UnauthenticatedError(InputError):
    """The key is missing, unknown or revoked."""


class ForbiddenError(InputError):
    """The key's scope does not reach this far."""


class NotFoundError(InputError):
    """This project has no such thing, whether or not another has."""


class ConflictError(InputError):
    """The request is sound, but not in the present state."""


class StaleError(InputError):
    """What a write would replace is no longer as its author read it."""


class LimitError(InputError):
    """The request is past a size limit."""

    def __init__(self, found: str, limit: int, setting: str) -> None:
        super().__init__(f"{found}, past the limit of {limit:,} (UPHELD_{setting.upper()}).")


class UpstreamError(UpheldError):
    """The provider behind the gateway gave no reply that can be passed on."""

    def __init__(self, message: str, status: int = 502) -> None:
        super().__init__(message)
        self.status = status


class BusyError(UpheldError):
    """The same request may work after `retry_after` seconds."""

    def __init__(self, message: str, retry_after: float) -> None:
        super().__init__(message)
        self.retry_after = retry_after
