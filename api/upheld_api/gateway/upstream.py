"""The request to the provider. Only the connection decides where it goes and with which key."""

import os
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass

import anyio
import httpx2
import orjson
from starlette.datastructures import Headers

from upheld.providers.connections import Endpoint
from upheld.providers.protocols import adapt_to_azure
from upheld.server.errors import UpstreamError
from upheld.store.columns import Json

_ADDRESSES = {"openai": "https://api.openai.com/v1", "anthropic": "https://api.anthropic.com"}
_ANTHROPIC_VERSION = "2023-06-01"
_SENT_ON = ("accept", "anthropic-beta", "anthropic-version", "openai-beta")
_SENT_BACK = ("retry-after", "x-should-retry", "x-ratelimit-", "anthropic-ratelimit-", "request-id")
_CONNECT_SECONDS = 10
_SHORTEST_KEY = 4
"""A shorter one is a placeholder, and its letters occur in any message."""


def new_client() -> httpx2.AsyncClient:
    """A stream holds its connection for as long as it lasts, so their number has no limit."""
    return httpx2.AsyncClient(limits=httpx2.Limits(max_connections=None, max_keepalive_connections=64))


def provider_request(endpoint: Endpoint, path: str, body: Json, given: Headers, timeout: float) -> httpx2.Request:
    """`timeout` is for each wait, so a stream may last longer."""
    # The same address as the provider's SDK would use, which is what jobs call.
    address = endpoint.base_url or os.environ.get(f"{endpoint.api.upper()}_BASE_URL") or _ADDRESSES[endpoint.api]
    headers = httpx2.Headers([(name, value) for name, value in given.raw if name.decode("latin-1") in _SENT_ON])
    headers.update({"content-type": "application/json", "user-agent": "upheld"})
    if endpoint.api == "anthropic":
        url = httpx2.URL(address)
        root = url.path.rstrip("/").removesuffix("/v1") + "/v1"
        headers["x-api-key"] = endpoint.key
        headers.setdefault("anthropic-version", _ANTHROPIC_VERSION)
    else:
        address, azure_headers = adapt_to_azure(address, endpoint.key)
        url = httpx2.URL(address)
        root = url.path.rstrip("/")
        headers.update({"authorization": f"Bearer {endpoint.key}", **azure_headers})
    return httpx2.Request(
        "POST",
        url.copy_with(path=root + path),
        headers=headers,
        content=orjson.dumps(body | {"model": endpoint.model}),
        extensions={"timeout": httpx2.Timeout(timeout, connect=min(timeout, _CONNECT_SECONDS)).as_dict()},
    )


@dataclass(frozen=True, slots=True)
class Upstream:
    """A provider's response, whose body is still to be read."""

    response: httpx2.Response
    key: str
    most_bytes: int
    """Of a whole reply, or of one event."""

    @property
    def headers(self) -> dict[str, str]:
        """Those that the caller gets."""
        kept = {name: value for name, value in self.response.headers.items() if name.startswith(_SENT_BACK)}
        kept["content-type"] = self.response.headers.get("content-type", "application/json")
        return {name: value for name, value in kept.items() if value.isascii()}

    @property
    def is_stream(self) -> bool:
        return self.response.is_success and self.headers["content-type"].lower().startswith("text/event-stream")

    async def read(self) -> bytes:
        body = bytearray()
        with _reporting_failure():
            async for chunk in self.response.aiter_bytes():
                body += chunk
                if len(body) > self.most_bytes:
                    raise UpstreamError(
                        f"The provider's reply is past {self.most_bytes:,} bytes (UPHELD_MAX_GATEWAY_BYTES)."
                    )
        return bytes(body)

    async def events(self) -> AsyncIterator[tuple[str | None, str]]:
        """The name, if it has one, and the data of each."""
        with _reporting_failure():
            async for event in httpx2.EventSource(self.response, self.most_bytes):
                if event.data:
                    yield (None if event.event == "message" else event.event), event.data

    def without_key(self, error: str) -> str:
        """A provider's error may quote the key that it was sent."""
        return error.replace(self.key, "[key]") if len(self.key) >= _SHORTEST_KEY else error


@asynccontextmanager
async def calling(client: httpx2.AsyncClient, request: httpx2.Request) -> AsyncIterator[httpx2.Response]:
    """Leaving the block before the end of the response cancels the request."""
    with _reporting_failure():
        response = await client.send(request, stream=True)
    try:
        yield response
    finally:
        with anyio.CancelScope(shield=True):
            await response.aclose()


@contextmanager
def _reporting_failure() -> Iterator[None]:
    try:
        yield
    except httpx2.TimeoutException:
        raise UpstreamError("The provider did not answer within the connection's timeout_seconds.", 504) from None
    except httpx2.HTTPError as error:
        raise UpstreamError(f"The connection to the provider failed ({type(error).__name__}).") from None
