"""One attempt to post a signed message."""

import asyncio
import ssl
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache

import httpx2
from standardwebhooks import Webhook as Signer

from upheld.errors import InputError
from upheld.retry_after import retry_after
from upheld.server.settings import ServerSettings
from upheld.service.webhooks import addresses


@dataclass(frozen=True, slots=True, kw_only=True)
class Reply:
    """How an attempt went. The receiver's body is never read."""

    status_code: int | None = None
    error: str | None = None
    retry_after: float = 0
    """Seconds that the receiver asked for."""

    @property
    def accepted(self) -> bool:
        return self.status_code is not None and httpx2.codes.is_success(self.status_code)


def send(
    url: str,
    message_id: str,
    body: bytes,
    secrets: Sequence[str],
    settings: ServerSettings,
    resolver: addresses.Resolver = addresses.resolve,
) -> Reply:
    """Post a body, signed with each secret, to an address that has just been checked. No redirect is followed."""
    now = datetime.now(UTC)
    headers = {
        "content-type": "application/json",
        "user-agent": "Upheld",
        "webhook-id": message_id,
        "webhook-timestamp": str(int(now.timestamp())),
        "webhook-signature": " ".join(Signer(secret).sign(message_id, now, body) for secret in secrets),
    }
    try:
        target = addresses.parse(url)
        permitted = addresses.permitted(target, settings.webhook_allowed_hosts, resolver)
        return asyncio.run(_post(target, permitted, headers, body, settings.webhook_timeout_seconds))
    except InputError as error:
        return Reply(error=str(error))
    except TimeoutError:
        return Reply(error=f"No reply within {settings.webhook_timeout_seconds:g} seconds.")
    except (httpx2.HTTPError, OSError) as error:
        return Reply(error=f"{type(error).__name__}: {error}"[:200].replace("\0", ""))


async def _post(url: httpx2.URL, permitted: list[str], headers: dict[str, str], body: bytes, seconds: float) -> Reply:
    # httpx times each read, so a receiver that drips its reply could hold a thread for good. This times the whole.
    timeout = httpx2.Timeout(None, connect=seconds / min(len(permitted), 3))
    async with asyncio.timeout(seconds), httpx2.AsyncClient(verify=_tls(), timeout=timeout, trust_env=False) as client:
        for address in permitted:
            try:
                async with client.stream(
                    "POST",
                    url.copy_with(host=address),
                    content=body,
                    headers={**headers, "host": url.netloc.decode()},
                    extensions={"sni_hostname": url.raw_host.decode()},
                ) as response:
                    return Reply(status_code=response.status_code, retry_after=retry_after(response.headers) or 0)
            except (httpx2.ConnectError, httpx2.ConnectTimeout):
                if address == permitted[-1]:
                    raise
    raise AssertionError("A resolver gives at least one address.")


@cache
def _tls() -> ssl.SSLContext:
    return httpx2.create_ssl_context()
