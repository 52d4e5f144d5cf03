"""Reads a provider's error: is it worth another try, and what should the user be told?"""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from enum import Enum, auto
from typing import Any

from upheld.retry_after import retry_after

# Gemini words a limit per minute just as OpenAI words a spent quota, so these are codes where there are any.
_SPENT = re.compile(
    r"insufficient_quota|billing_(error|hard_limit|not_active)|spend_limit_reached|PerDay"
    r"|credit balance is too low|specified (workspace )?API usage limits"
)
_BAD_KEY = re.compile(r"API_KEY_INVALID|API key not valid|API key expired|invalid_api_key")
_FILTERED = re.compile(
    r"content_filter|content_policy_violation|content filtering policy|flagged_input|invalid_prompt|bio_policy"
)
_TOO_LARGE = "Request too large"
"""OpenAI's 429 for a request with more tokens than a whole minute allows, which no wait can help."""
_RETRY_DELAY = re.compile(r'"retryDelay": "(\d+(?:\.\d+)?)s"')
_PASSING = (408, 409, 429)
_LONGEST_WAIT_SECONDS = 600


class Kind(Enum):
    PASSING = auto()
    """Another try may work."""
    FATAL = auto()
    """No call on this connection can work."""
    FILTERED = auto()
    REJECTED = auto()
    """This request cannot work as it is."""


class CallError(Exception):
    """One request failed."""

    def __init__(self, kind: Kind, reason: str, *, detail: str = "", retry_after: float | None = None) -> None:
        super().__init__(reason)
        self.kind = kind
        self.reason = reason
        self.detail = detail
        """The provider's own words, which may quote the key."""
        self.retry_after = retry_after


def unreachable(*, timed_out: bool) -> CallError:
    return CallError(Kind.PASSING, "the request timed out" if timed_out else "the server could not be reached")


def refused(status: int, body: object, headers: Mapping[str, str]) -> CallError:
    """The failure that an HTTP error means, from any of the providers."""
    text, detail = json.dumps(body, default=str), _message(body)
    if lasting := _lasting_failure(status, text, detail):
        return lasting
    if status == 429 and _TOO_LARGE in detail:
        return CallError(Kind.REJECTED, "the request is larger than the account's rate limit", detail=detail)
    # OpenAI's and Anthropic's own SDKs let this header overrule the status.
    passing = {"true": True, "false": False}.get(headers.get("x-should-retry", ""), status in _PASSING or status >= 500)
    if not passing:
        return CallError(Kind.REJECTED, f"the request was refused with HTTP {status}", detail=detail)
    wait = _wait(headers, text)
    if wait and wait > _LONGEST_WAIT_SECONDS:
        return CallError(Kind.FATAL, f"the provider asks for a wait of {wait / 60:,.0f} minutes", detail=detail)
    return CallError(Kind.PASSING, f"the provider answered HTTP {status}", detail=detail, retry_after=wait)


def _lasting_failure(status: int, text: str, detail: str) -> CallError | None:
    """A fault of the key, the account, the address or the prompt's content. `text` is the whole body."""
    if status == 401 or _BAD_KEY.search(text):
        return CallError(Kind.FATAL, "the key was refused")
    if status == 402 or _SPENT.search(text):
        return CallError(Kind.FATAL, "the quota is spent", detail=detail)
    if status in (400, 403) and _FILTERED.search(text):
        return CallError(Kind.FILTERED, "the provider's content filter refused the prompt")
    if status == 403:
        return CallError(Kind.FATAL, "the key may not do this", detail=detail)
    if status == 404:
        return CallError(Kind.FATAL, "the model or the address was not found", detail=detail)
    if status < 400:
        return CallError(Kind.FATAL, f"the server answered HTTP {status}. If it has moved, put its address in base_url")
    return None


def _message(body: Any) -> str:
    while isinstance(body, Mapping) and (inner := body.get("error") or body.get("message")):
        body = inner
    return str(body or "")


def _wait(headers: Mapping[str, str], body: str) -> float | None:
    with suppress(KeyError, ValueError):
        return max(0.0, float(headers["retry-after-ms"]) / 1000)
    if (seconds := retry_after(headers)) is not None:
        return seconds
    return float(found[1]) if (found := _RETRY_DELAY.search(body)) else None
