"""Anthropic's Messages protocol."""

from collections.abc import Sequence
from typing import Any

import anthropic

from upheld.providers.connections import Endpoint
from upheld.providers.failures import CallError, Kind, refused, unreachable
from upheld.providers.messages import Status
from upheld.providers.protocols import Request, Response, split_query, withheld_headers

# Every model accepts this limit.
_SAFE_LIMIT = 4096
_ENDINGS = {
    "max_tokens": Status.TRUNCATED,
    "model_context_window_exceeded": Status.TRUNCATED,
    "pause_turn": Status.TRUNCATED,
    "refusal": Status.FILTERED,
    "tool_use": Status.FAILED,
    "schema_enforcement_failed": Status.FAILED,
}


class SdkClient:
    def __init__(self, endpoint: Endpoint) -> None:
        self._model = endpoint.model
        address, query = split_query(endpoint.base_url)
        # The SDK adds /v1 itself, unlike OpenAI's, whose addresses people are used to.
        base_url = address and address.rstrip("/").removesuffix("/v1")
        own = {"x-api-key": endpoint.key}
        self._sdk = anthropic.Anthropic(
            api_key=endpoint.key,
            base_url=base_url,
            default_query=query,
            max_retries=0,
            default_headers=withheld_headers(endpoint, "ANTHROPIC_CUSTOM_HEADERS", own, anthropic.omit),
            http_client=anthropic.DefaultHttpxClient(follow_redirects=False),
        )

    def complete(self, request: Request, timeout: float) -> Response:
        prompt = request.prompt
        turns: list[Any] = [turn.model_dump() for turn in prompt.turns]
        try:
            message = self._sdk.messages.create(
                model=self._model,
                messages=turns,
                system=prompt.system or anthropic.omit,
                max_tokens=prompt.max_tokens or request.default_limit or _SAFE_LIMIT,
                # The SDK has no argument for it, though older models and compatible servers take one.
                extra_body=None if prompt.temperature is None else {"temperature": prompt.temperature},
                timeout=timeout,
            )
        except anthropic.APIStatusError as error:
            raise refused(error.status_code, error.body, error.response.headers) from None
        except anthropic.APIConnectionError as error:
            raise unreachable(timed_out=isinstance(error, anthropic.APITimeoutError)) from None
        text = "".join(block.text for block in message.content if block.type == "text")
        status = _ENDINGS.get(message.stop_reason or "", Status.ANSWERED)
        # Unlike the others, this protocol counts the cached part of a prompt apart.
        usage = message.usage
        read = [usage.input_tokens, usage.cache_read_input_tokens, usage.cache_creation_input_tokens]
        return Response([(status, text)], message.model, sum(filter(None, read)), usage.output_tokens)

    def embed(self, texts: Sequence[str], timeout: float) -> list[list[float]]:
        raise CallError(Kind.REJECTED, "Anthropic's protocol has no embeddings")
