"""Google's Gemini protocol."""

import math
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import httpx2
from google import genai
from google.genai import errors, types

from upheld.providers.connections import Endpoint
from upheld.providers.failures import CallError, Kind, refused, unreachable
from upheld.providers.messages import Status
from upheld.providers.protocols import Request, Response, split_query

_SHORTEST_SERVER_SECONDS = 10
_FILTERS = ("SAFETY", "RECITATION", "LANGUAGE", "BLOCKLIST", "PROHIBITED_CONTENT", "SPII", "MODEL_ARMOR", "ESCALATION")
_ENDINGS = {"STOP": Status.ANSWERED, "MAX_TOKENS": Status.TRUNCATED, "CONTINUATION": Status.TRUNCATED}
_ENDINGS |= dict.fromkeys(_FILTERS, Status.FILTERED)


class SdkClient:
    def __init__(self, endpoint: Endpoint) -> None:
        self._model = endpoint.model
        base_url, query = split_query(endpoint.base_url)
        version = None
        # The SDK adds a version to the address, so one that is there already is given apart.
        if versioned := re.fullmatch(r"(.+://.+)/(v1(?:alpha|beta)?)/?", base_url or ""):
            base_url, version = versioned.groups()
        # The SDK picks among HTTP libraries and lets their errors through, so it is given one whose errors we know.
        http = httpx2.Client(params=query, limits=httpx2.Limits(max_connections=None))
        options = types.HttpOptions(base_url=base_url, api_version=version, httpx_client=http)
        self._sdk = genai.Client(vertexai=False, api_key=endpoint.key, http_options=options)

    def complete(self, request: Request, timeout: float) -> Response:
        prompt = request.prompt
        turns: list[Any] = [_content(turn.content, turn.role) for turn in prompt.turns]
        config = types.GenerateContentConfig(
            system_instruction=prompt.system or None,
            temperature=prompt.temperature,
            max_output_tokens=prompt.max_tokens,
            candidate_count=request.count if request.count > 1 else None,
            automatic_function_calling=types.AutomaticFunctionCallingConfig(disable=True),
            # The SDK would go on with a long reply in further requests, beyond the budget and the timeout.
            automatic_continuation=False,
            http_options=_within(timeout),
        )
        with _translated():
            reply = self._sdk.models.generate_content(model=self._model, contents=turns, config=config)
        return _response(reply, request.count)

    def embed(self, texts: Sequence[str], timeout: float) -> list[list[float]]:
        contents: list[Any] = [_content(text, "user") for text in texts]
        config = types.EmbedContentConfig(http_options=_within(timeout))
        with _translated():
            reply = self._sdk.models.embed_content(model=self._model, contents=contents, config=config)
        return [embedding.values or [] for embedding in reply.embeddings or ()]


def _content(text: str, role: str) -> types.Content:
    return types.Content(role="model" if role == "assistant" else "user", parts=[types.Part(text=text)])


def _within(seconds: float) -> types.HttpOptions:
    # Left alone, the SDK tells the server our timeout, and Gemini refuses a short one with HTTP 400.
    told = max(math.ceil(seconds), _SHORTEST_SERVER_SECONDS)
    return types.HttpOptions(timeout=max(1, round(seconds * 1000)), headers={"X-Server-Timeout": str(told)})


def _response(reply: types.GenerateContentResponse, count: int) -> Response:
    candidates = reply.candidates or []
    if any(candidate.finish_reason == "PUP_LIMITED_DISABLED" for candidate in candidates):
        raise CallError(Kind.FATAL, "the provider has limited the account")
    choices = [_read(candidate) for candidate in candidates]
    if not choices and reply.prompt_feedback and reply.prompt_feedback.block_reason:
        choices = [(Status.FILTERED, "")] * count
    usage = reply.usage_metadata or types.GenerateContentResponseUsageMetadata()
    output_tokens = (usage.candidates_token_count or 0) + (usage.thoughts_token_count or 0)
    return Response(choices, reply.model_version, usage.prompt_token_count, output_tokens)


def _read(candidate: types.Candidate) -> tuple[Status, str]:
    parts = (candidate.content and candidate.content.parts) or ()
    text = "".join(part.text for part in parts if part.text and not part.thought)
    return _ENDINGS.get(candidate.finish_reason or "STOP", Status.FAILED), text


@contextmanager
def _translated() -> Iterator[None]:
    try:
        yield
    except errors.APIError as error:
        raise refused(error.code, error.details, error.response.headers) from None
    except httpx2.RequestError as error:
        raise unreachable(timed_out=isinstance(error, httpx2.TimeoutException)) from None
