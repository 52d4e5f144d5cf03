"""One request with its retries, written as a plan that does no I/O, so that both clients follow the same one."""

import logging
import math
import random
import time
from collections.abc import Callable, Generator, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import count
from typing import Any, TypeVar

import httpx2
import orjson

from upheld.client.address import Address
from upheld.client.errors import RefusedError, ServiceError, ServiceTimeoutError
from upheld.errors import InputError
from upheld.rendering.printable import one_line
from upheld.retry_after import retry_after

T = TypeVar("T")
Failure = httpx2.Response | httpx2.RequestError
AttemptResult = httpx2.Response | httpx2.RequestError | None
Plan = Generator[httpx2.Request | float, AttemptResult, T]
"""Yields a request to send or seconds to sleep, and is given what came of it."""

_CONNECT_SECONDS = 5
_FIRST_BACKOFF_SECONDS = 0.25
_LONGEST_BACKOFF_SECONDS = 5
_NOTICEABLE_SECONDS = 1
_PASSING = {408, 429, 500, 502, 503, 504}
_NEVER_SENT = (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.PoolTimeout)

_log = logging.getLogger(__name__)


@dataclass(slots=True)
class Deadline:
    """The time that one call of a client has for all its requests."""

    seconds: float
    job_id: str | None = None
    """The job that the call is about, once that is known."""
    started: float = field(default_factory=time.monotonic)

    def __post_init__(self) -> None:
        if not 0 < self.seconds < math.inf:
            raise InputError("timeout: expected a number of seconds above 0.")

    @property
    def left(self) -> float:
        return self.started + self.seconds - time.monotonic()

    def passed(self) -> ServiceTimeoutError:
        what = f"The job {self.job_id} did not end" if self.job_id else "Upheld did not answer"
        return ServiceTimeoutError(f"{what} within {self.seconds:g} seconds.", self.job_id)


@dataclass(frozen=True, slots=True)
class Exchange:
    """Requests to one service."""

    address: Address
    build: Callable[..., httpx2.Request]
    max_retries: int

    def send(
        self,
        method: str,
        path: str,
        deadline: Deadline,
        body: Any = None,
        query: Mapping[str, Any] | None = None,
        idempotency_key: str | None = None,
    ) -> Plan[httpx2.Response]:
        """A successful response. A request that may have taken effect is sent again only if that does no harm."""
        content = None if body is None else to_json(body)
        params = {name: value for name, value in (query or {}).items() if value is not None}
        headers = {"Idempotency-Key": idempotency_key} if idempotency_key else {}
        if content is not None:
            headers["Content-Type"] = "application/json"
        repeatable, retries = method == "GET" or bool(idempotency_key), count()
        while (left := deadline.left) > 0:
            timeout = httpx2.Timeout(left, connect=min(left, _CONNECT_SECONDS))
            try:
                request = self.build(method, path, content=content, params=params, headers=headers, timeout=timeout)
            except (httpx2.InvalidURL, UnicodeEncodeError):
                raise _uncarried() from None
            outcome = yield request
            if isinstance(outcome, httpx2.Response) and outcome.is_success:
                return outcome
            assert outcome is not None
            yield self.pause(outcome, retries, deadline, repeatable=repeatable)
        raise deadline.passed()

    def pause(self, failed: Failure, retries: Iterator[int], deadline: Deadline, *, repeatable: bool) -> float:
        """Seconds to wait before trying again. Raises our error for the failure if there is to be no other try."""
        if isinstance(failed, httpx2.TimeoutException) and deadline.left <= 0:
            raise deadline.passed()
        seconds = self._backoff(failed, retries, repeatable=repeatable)
        if seconds is None or seconds >= deadline.left:
            raise self.failure(failed, deadline.job_id)
        if seconds >= _NOTICEABLE_SECONDS:
            _log.warning("%s Trying again in %.0f s.", self.failure(failed), seconds)
        return seconds

    def read(self, response: httpx2.Response, parse: Callable[[Any], T]) -> T:
        """What `parse` makes of a response's JSON, which is None if it has no body."""
        try:
            return parse(orjson.loads(response.content or b"null"))
        except (ValueError, LookupError, TypeError):
            raise ServiceError(f"What answers at {self.address.shown} is not Upheld.") from None

    def failure(self, outcome: Failure, job_id: str | None = None) -> Exception:
        """Our error for a request that failed, in the service's own words if it gave any."""
        if isinstance(outcome, httpx2.LocalProtocolError):
            return _uncarried()
        if isinstance(outcome, httpx2.RequestError):
            reason = str(outcome).rstrip(".") or type(outcome).__name__
            return ServiceError(f"Cannot reach Upheld at {self.address.shown}: {reason}. Is it running?", job_id)
        try:
            error = orjson.loads(outcome.content)["error"]
            message, code = one_line(error["message"]), error["code"]
        except httpx2.ResponseNotRead:
            message, code = f"The service refused the stream with HTTP {outcome.status_code}.", "refused"
        except (ValueError, LookupError, TypeError):
            message = f"What answers at {self.address.shown} is not Upheld: it gave HTTP {outcome.status_code}."
            return ServiceError(message, job_id)
        if outcome.is_client_error and outcome.status_code not in _PASSING:
            return RefusedError(message, outcome.status_code, code)
        return ServiceError(message, job_id)

    def _backoff(self, outcome: Failure, retries: Iterator[int], *, repeatable: bool) -> float | None:
        asked = 0.0
        if isinstance(outcome, httpx2.Response):
            asked = (retry_after(outcome.headers) or 0) * random.uniform(1, 1.2)
            if outcome.status_code == 429 and asked and self.max_retries:
                return asked  # A service that paces us is not failing, so only the deadline ends this.
            worth_it = outcome.status_code == 429 or (repeatable and outcome.status_code in _PASSING)
        else:
            harmless = repeatable or isinstance(outcome, _NEVER_SENT)
            worth_it = harmless and not isinstance(outcome, httpx2.LocalProtocolError)
        if not worth_it or (made := next(retries)) >= self.max_retries:
            return None
        backoff = min(_FIRST_BACKOFF_SECONDS * 2.0 ** min(made, 10), _LONGEST_BACKOFF_SECONDS)
        return max(asked, backoff * random.uniform(0.5, 1))


def to_json(body: Any) -> bytes:
    try:
        return orjson.dumps(body)
    except orjson.JSONEncodeError as error:
        raise InputError(f"The request cannot be written as JSON: {error}.") from None


def _uncarried() -> InputError:
    return InputError("An argument has a character that a request cannot carry.")
