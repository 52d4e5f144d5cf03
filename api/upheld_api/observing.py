"""Gives each request an id, a log line, a timing and a span, and never shows a traceback."""

import re
import time
from http import HTTPMethod
from uuid import uuid4

from opentelemetry import trace
from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from structlog.contextvars import bound_contextvars

from upheld.server import metrics, telemetry
from upheld.server.logs import log
from upheld_api import errors

_SAFE_ID = re.compile(r"[\w.-]{1,64}", re.ASCII)
_PROBES = ("/health", "/ready", "/metrics")
_WITHOUT_SPANS = (*_PROBES, "/v1/traces")
"""A collector may send our own spans back to us, and each delivery must not make another."""


class Tracing:
    """Runs each request within its caller's trace, if it names one, and in a span of ours, if we export."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        self._exporter = telemetry.exporter()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan" or scope["path"] in _WITHOUT_SPANS:
            return await self._app(scope, receive, send)
        with telemetry.within(Headers(scope=scope).get("traceparent")):
            if self._exporter is None or scope["type"] != "http":
                return await self._app(scope, receive, send)
            kind = trace.SpanKind.SERVER
            with self._exporter.tracer.start_as_current_span("request", kind=kind, record_exception=False):
                return await self._app(scope, receive, send)


class Observer:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        given = Headers(scope=scope).get("x-request-id", "")
        request_id = given if _SAFE_ID.fullmatch(given) else uuid4().hex
        started, status = time.monotonic(), 0

        async def send_with_id(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                MutableHeaders(scope=message)["x-request-id"] = request_id
            await send(message)

        with bound_contextvars(request_id=request_id):
            try:
                await self._app(scope, receive, send_with_id)
            except Exception:
                log.exception("request_failed")
                if not status:
                    message = f"Something went wrong on our side. The log has it under the request id {request_id}."
                    await errors.Refusal(500, "internal_error", message).reply()(scope, receive, send_with_id)
            # The route's pattern, since a path can hold the id of a source, and a query anything.
            route, seconds = getattr(scope.get("route"), "path", "other"), time.monotonic() - started
            method = scope["method"] if scope["method"] in HTTPMethod.__members__ else "other"
            metrics.REQUEST_SECONDS.labels(method, route, status).observe(seconds)
            _describe_span(method, route, status)
            if route not in _PROBES:
                log.info("request", method=method, route=route, status=status, seconds=round(seconds, 4))
        return None


def _describe_span(method: str, route: str, status: int) -> None:
    span = trace.get_current_span()
    span.update_name(f"{method} {route}")
    span.set_attributes({"http.request.method": method, "http.route": route, "http.response.status_code": status})
    if status >= 500:
        span.set_status(trace.StatusCode.ERROR)
