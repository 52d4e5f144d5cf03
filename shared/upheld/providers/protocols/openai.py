"""OpenAI, and any server that speaks its Chat Completions protocol."""

import importlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

import openai
from openai.types.chat.chat_completion import ChatCompletion, Choice

from upheld.providers.connections import Endpoint
from upheld.providers.failures import CallError, refused, unreachable
from upheld.providers.messages import Status
from upheld.providers.protocols import Request, Response, adapt_to_azure, split_query, withheld_headers

# The SDK uses the older httpx if it is in `sys.modules`, even while another thread, loading Google's SDK, has only
# begun to import it. That fails the call, so the import is finished here.
with suppress(ImportError):
    importlib.import_module("httpx")

# Compatible servers have many words for a good ending, so it is the bad ones that are listed.
_BROKEN_OFF = ("error", "abort", "insufficient_system_resource", "tool_calls", "function_call")
_ENDINGS = {"length": Status.TRUNCATED, "model_length": Status.TRUNCATED, "content_filter": Status.FILTERED}
_ENDINGS |= dict.fromkeys(_BROKEN_OFF, Status.FAILED)
_OUT_OF_TOKENS = "max_tokens or model output limit was reached"
"""How OpenAI reports, with HTTP 400, a reply whose reasoning took all its tokens."""


class SdkClient:
    def __init__(self, endpoint: Endpoint) -> None:
        self._model = endpoint.model
        base_url, azure_headers = adapt_to_azure(endpoint.base_url or "", endpoint.key)
        address, query = split_query(base_url)
        own = {"authorization": f"Bearer {endpoint.key}"}
        headers = withheld_headers(endpoint, "OPENAI_CUSTOM_HEADERS", own, openai.omit) | azure_headers
        self._is_azure = bool(azure_headers)
        self._sdk = openai.OpenAI(
            api_key=endpoint.key,
            base_url=address,
            default_query=query,
            max_retries=0,
            default_headers=headers,
            http_client=openai.DefaultHttpxClient(follow_redirects=False),
        )
        # Asked of the SDK, which may have taken the address from OPENAI_BASE_URL.
        self._compatible = not self._sdk.base_url.host.endswith("api.openai.com")

    def complete(self, request: Request, timeout: float) -> Response:
        options = self._options(request)
        try:
            with self._translated():
                completion = self._sdk.chat.completions.create(model=self._model, timeout=timeout, **options)
            return _response(completion)
        except CallError as error:
            if _OUT_OF_TOKENS not in error.detail:
                raise
            return Response([(Status.TRUNCATED, "")] * request.count, None, None, None)

    def _options(self, request: Request) -> dict[str, Any]:
        prompt = request.prompt
        system = [{"role": "system", "content": prompt.system}] if prompt.system else []
        # OpenAI has replaced max_tokens, and many compatible servers would silently ignore the new name.
        limit_name = "max_tokens" if self._compatible != request.renamed else "max_completion_tokens"
        options: dict[str, Any] = {
            "messages": system + [turn.model_dump() for turn in prompt.turns],
            "temperature": prompt.temperature,
            limit_name: prompt.max_tokens,
            "n": request.count if request.count > 1 else None,
        }
        return {key: value for key, value in options.items() if value is not None}

    def embed(self, texts: Sequence[str], timeout: float) -> list[list[float]]:
        with self._translated():
            reply = self._sdk.embeddings.create(
                model=self._model, input=list(texts), encoding_format="float", timeout=timeout
            )
        return [item.embedding for item in sorted(reply.data, key=lambda item: item.index or 0)]

    @contextmanager
    def _translated(self) -> Iterator[None]:
        try:
            yield
        except openai.APIStatusError as error:
            failure = refused(error.status_code, error.body, error.response.headers)
            if error.status_code == 404 and not self._is_azure and "/v1" not in self._sdk.base_url.path:
                failure.reason += ". Most servers need /v1 at the end of base_url"
            raise failure from None
        except openai.APIConnectionError as error:
            raise unreachable(timed_out=isinstance(error, openai.APITimeoutError)) from None


def _response(completion: ChatCompletion) -> Response:
    # A gateway that has already sent its headers can report a failure only in the body.
    if not completion.choices and (error := (completion.model_extra or {}).get("error")):
        raise refused(code if isinstance(code := error.get("code"), int) else 500, error, {})
    choices = [_read(choice) for choice in completion.choices]
    if completion.usage is None:
        return Response(choices, completion.model, None, None)
    return Response(choices, completion.model, completion.usage.prompt_tokens, completion.usage.completion_tokens)


def _read(choice: Choice) -> tuple[Status, str]:
    content: Any = choice.message.content or ""
    if isinstance(content, list):
        # Some compatible servers give their reasoning and their text as parts.
        content = "".join(part["text"] for part in content if part["type"] == "text")
    if choice.message.refusal:
        return Status.FILTERED, choice.message.refusal
    return _ENDINGS.get(choice.finish_reason, Status.ANSWERED), content
