"""One request through the gateway, from its body to the last byte of its reply."""

from dataclasses import dataclass

import anyio
import httpx2
from fastapi import Request, Response
from fastapi.concurrency import run_in_threadpool
from starlette.types import Receive, Scope, Send

from upheld.errors import InputError
from upheld.queue.runtime import Runtime
from upheld.server import strict_json, telemetry
from upheld.server.errors import UpstreamError
from upheld.service.gateway import service as gateway
from upheld.service.gateway.protocols.adapter import Adapter
from upheld.service.gateway.service import Asked
from upheld.service.keys.service import Caller
from upheld.service.policies import service as policies
from upheld.store.columns import Json
from upheld_api import errors
from upheld_api.gateway.check import Check
from upheld_api.gateway.streamed import GuardedStream, ShadowStream
from upheld_api.gateway.upstream import Upstream, calling, provider_request
from upheld_api.gateway.whole import whole_reply

_CALLER_LEFT = 499
"""Nobody receives this status. It is for the log and the metrics."""
# The second tells nginx to pass each event on at once.
_STREAM_HEADERS = {"cache-control": "no-cache", "x-accel-buffering": "no"}


@dataclass(frozen=True, slots=True)
class _Admitted:
    asked: Asked
    body: Json
    to_provider: httpx2.Request
    key: str


async def forward(adapter: Adapter, request: Request, caller: Caller) -> Response:
    """Raises if the request is refused. The provider is called when the response is sent."""
    admitted = await run_in_threadpool(_admit, adapter, request, caller, await request.body())
    return _Exchange(adapter, request, admitted)


def _admit(adapter: Adapter, request: Request, caller: Caller, data: bytes) -> _Admitted:
    runtime: Runtime = request.app.state.runtime
    if not isinstance(body := strict_json.read(runtime.settings, data, "body", allow_nul=True), dict):
        raise InputError("body: expected a JSON object.")
    connection = gateway.find_connection(runtime, caller, body.get("model"), adapter.api)
    labels = {"model": connection.name, "trace_id": telemetry.current_trace_id()}
    asked = Asked(
        caller=caller,
        policy=policies.pinned(runtime, caller.project_id, caller.policy_version),
        context=adapter.context(body),
        options=gateway.read_options(runtime, body.pop("upheld", None), labels),
    )
    gateway.require_sources(runtime, asked)
    endpoint = gateway.reserve_call(runtime, connection)
    to_provider = provider_request(endpoint, adapter.path, body, request.headers, connection.timeout_seconds)
    return _Admitted(asked, body, to_provider, endpoint.key)


class _Exchange(Response):
    """Stops, and so cancels the request to the provider, as soon as the caller leaves."""

    def __init__(self, adapter: Adapter, request: Request, admitted: _Admitted) -> None:
        super().__init__()
        self._adapter, self._request, self._admitted = adapter, request, admitted
        self._check = Check(request, admitted.asked)
        self._has_begun = False

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def cancel_when_caller_leaves() -> None:
            while (await receive())["type"] != "http.disconnect":
                pass
            tasks.cancel_scope.cancel()

        whole: Response | None = Response(status_code=_CALLER_LEFT)
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(cancel_when_caller_leaves)
            try:
                whole = await self._call_provider(send)
            except UpstreamError as error:
                whole = errors.refusal(error).reply()
            tasks.cancel_scope.cancel()
        if whole is None or self._has_begun:
            await send({"type": "http.response.body"})
        else:
            await whole(scope, receive, send)

    async def _call_provider(self, send: Send) -> Response | None:
        """Gives a whole reply, or sends a stream."""
        state, admitted = self._request.app.state, self._admitted
        async with calling(state.providers, admitted.to_provider) as response:
            upstream = Upstream(response, admitted.key, state.runtime.settings.max_gateway_bytes)
            if not upstream.is_stream:
                return await whole_reply(self._adapter, admitted.body, upstream, self._check)

            async def write(events: bytes) -> None:
                if events:
                    await send({"type": "http.response.body", "body": events, "more_body": True})

            headers = [(name.encode(), value.encode()) for name, value in (upstream.headers | _STREAM_HEADERS).items()]
            self._has_begun = True
            await send({"type": "http.response.start", "status": response.status_code, "headers": headers})
            stream = ShadowStream if admitted.asked.policy.shadow else GuardedStream
            await stream(self._adapter, admitted.body, upstream, self._check, write).run()
        return None
