"""One module for each provider's SDK. Each sends a single request, with no retries, or raises CallError."""

import importlib
import os
from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol
from urllib.parse import parse_qsl

from upheld.providers.connections import Endpoint
from upheld.providers.messages import Prompt, Status


class Request(NamedTuple):
    prompt: Prompt
    count: int  # type: ignore[assignment]
    renamed: bool
    """Send `max_tokens` under its other name."""
    adaptations: tuple[str, ...]
    default_limit: int | None = None
    """The `max_tokens` to send for a prompt that has none, where the protocol requires one."""


class Response(NamedTuple):
    choices: list[tuple[Status, str]]
    model: str | None
    input_tokens: int | None
    output_tokens: int | None


class Client(Protocol):
    def complete(self, request: Request, timeout: float) -> Response: ...

    def embed(self, texts: Sequence[str], timeout: float) -> list[list[float]]: ...


def open_client(endpoint: Endpoint) -> Client:
    client: Client = importlib.import_module(f"{__name__}.{endpoint.api}").SdkClient(endpoint)
    return client


def split_query(base_url: str | None) -> tuple[str | None, dict[str, str]]:
    """An address without its query, and the query. An SDK would add its path to the end of the query."""
    address, _, query = (base_url or "").partition("?")
    return address or None, dict(parse_qsl(query, keep_blank_values=True))


def adapt_to_azure(base_url: str, key: str) -> tuple[str, dict[str, str]]:
    """The base URL and the extra headers for a server of OpenAI's protocol. Only Azure's versioned addresses differ.

    Azure's portal shows the address of one operation, which users paste, and it takes keys in a header of its own.
    """
    if "api-version" not in split_query(base_url)[1]:
        return base_url, {}
    address, _, query = base_url.partition("?")
    root = address.rstrip("/").removesuffix("/chat/completions").removesuffix("/embeddings")
    return f"{root}?{query}", {"api-key": key}


def withheld_headers(endpoint: Endpoint, variable: str, own: dict[str, Any], omit: object) -> dict[str, Any]:
    """Default headers that cancel those which an SDK reads from `variable`, for a server of one's own.

    They are meant for the provider or its gateway, and often hold a key. `own` has the values to send in their place.
    """
    if endpoint.base_url is None:
        return {}
    names = [line.partition(":")[0].strip() for line in os.environ.get(variable, "").split("\n") if ":" in line]
    return {name: own.get(name.lower(), omit) for name in names}
