"""What every route under /v1 does before its own code: check the key, then read the body within its limit."""

from collections.abc import AsyncGenerator, Awaitable, Callable, Coroutine
from typing import Annotated, Any, TypeVar, get_args

import anyio
from fastapi import APIRouter, Depends, Request, Response, params
from fastapi.concurrency import run_in_threadpool
from fastapi.routing import APIRoute
from fastapi.security import HTTPBearer
from fastapi.security.utils import get_authorization_scheme_param
from starlette.datastructures import MutableHeaders
from starlette.requests import ClientDisconnect, HTTPConnection

from upheld.errors import InputError
from upheld.queue.runtime import Runtime
from upheld.server import strict_json
from upheld.server.errors import ForbiddenError, UnauthenticatedError
from upheld.server.views import Form
from upheld.service.keys import service as keys
from upheld.service.keys.service import Caller
from upheld.service.keys.views import Scope
from upheld_api.errors import ErrorReply

Endpoint = TypeVar("Endpoint", bound=Callable[..., Any])
_BODY_LIMITS: dict[Callable[..., Any], str] = {}
_TAKE_FORMS: set[Callable[..., Any]] = set()
_PARSED_ON_THE_LOOP = 64 * 1024
_PATIENCE_SECONDS = 5


def api_router(tag: str, *, route_class: "type[GuardedRoute] | None" = None, prefix: str = "/v1") -> APIRouter:
    """A router under /v1. Each route takes one of the callers below, and looks only in its project."""
    return APIRouter(
        prefix=prefix,
        tags=[tag],
        route_class=route_class or GuardedRoute,
        # For the OpenAPI document. The route class checks the key.
        dependencies=[Depends(HTTPBearer(auto_error=False))],
        responses={"4XX": {"model": ErrorReply}, 503: {"model": ErrorReply}},
    )


def body_limit(setting: str) -> Callable[[Endpoint], Endpoint]:
    """Limit an endpoint's body by this setting in place of `max_request_bytes`. It goes below the route decorator."""

    def mark(endpoint: Endpoint) -> Endpoint:
        _BODY_LIMITS[endpoint] = setting
        return endpoint

    return mark


def takes_a_form(endpoint: Endpoint) -> Endpoint:
    """Limit the values in an endpoint's body as if it were a `Form`. It goes below the route decorator."""
    _TAKE_FORMS.add(endpoint)
    return endpoint


class GuardedRoute(APIRoute):
    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()
        takes_json = self.body_field is not None and not isinstance(self.body_field.field_info, params.Form)

        async def guarded(original: Request) -> Response:
            if "\0" in original.scope["path"] or b"%00" in original.scope["query_string"]:
                raise InputError("The URL contains the NUL character.")
            request = _LimitedRequest(original, _BODY_LIMITS.get(self.endpoint, "max_request_bytes"))
            request.state.caller = await self.authenticate(request)
            try:
                if takes_json:
                    # Whatever type the client named: curl calls JSON a form unless it is told otherwise.
                    MutableHeaders(raw=request.scope["headers"])["content-type"] = "application/json"
                    await request.parse(self._values_limit())
                return await handle(request)
            except ClientDisconnect:
                raise InputError("The connection closed before the whole body had arrived.") from None

        return guarded

    async def authenticate(self, request: Request) -> Caller | None:
        """The caller, or None for the operator."""
        runtime: Runtime = request.app.state.runtime
        if keys.is_operator(runtime, secret := bearer_secret(request)):
            return None
        # This is a request's first query. A Postgres that hangs without closing its connections would never answer it.
        with anyio.fail_after(_PATIENCE_SECONDS):
            return await anyio.to_thread.run_sync(keys.authenticate, runtime, secret, abandon_on_cancel=True)

    def _values_limit(self) -> str:
        """Each wrong value costs a description of its fault, so only bodies that carry cases may have very many."""
        shape = self.body_field and self.body_field.field_info.annotation
        is_form = any(isinstance(each, type) and issubclass(each, Form) for each in (shape, *get_args(shape)))
        return "max_form_values" if is_form or self.endpoint in _TAKE_FORMS else "max_json_values"


class _LimitedRequest(Request):
    def __init__(self, request: Request, setting: str) -> None:
        request.scope["headers"] = list(request.scope["headers"])
        super().__init__(request.scope, request.receive)
        self._settings, self._setting = request.app.state.runtime.settings, setting
        self._parsed: Any = None

    async def stream(self) -> AsyncGenerator[bytes, None]:
        self._settings.check_limit(self._setting, int(self.headers.get("content-length", 0)), "The body has {} bytes")
        size = 0
        async for chunk in super().stream():
            size += len(chunk)
            self._settings.check_limit(self._setting, size, "The body has at least {} bytes")
            yield chunk

    async def parse(self, values_limit: str) -> None:
        if len(body := await self.body()) > _PARSED_ON_THE_LOOP:
            self._parsed = await run_in_threadpool(strict_json.read, self._settings, body, "body", values_limit)
        elif body:
            self._parsed = strict_json.read(self._settings, body, "body", values_limit)

    async def json(self) -> Any:
        return self._parsed


def bearer_secret(connection: HTTPConnection) -> str:
    scheme, secret = get_authorization_scheme_param(connection.headers.get("authorization"))
    if scheme.lower() != "bearer":
        secret = connection.headers.get("x-api-key", "")  # As Anthropic's SDKs and LiteLLM send it.
    if not secret:
        raise UnauthenticatedError("Send a key in the header `Authorization: Bearer KEY`.")
    return secret


async def _runtime(connection: HTTPConnection) -> Runtime:
    runtime: Runtime = connection.app.state.runtime
    return runtime


def _caller(scope: Scope | None) -> Callable[[Request], Awaitable[Caller]]:
    async def caller(request: Request) -> Caller:
        found: Caller | None = request.state.caller
        if found is None:
            raise ForbiddenError("The operator key only manages projects. Use a key of the project.")
        if scope:
            found.require(scope)
        return found

    return caller


async def _operator(request: Request) -> None:
    if request.state.caller is not None:
        raise ForbiddenError("Only the operator key (UPHELD_OPERATOR_KEY) manages projects.")


Service = Annotated[Runtime, Depends(_runtime)]
Member = Annotated[Caller, Depends(_caller(None))]
Submitter = Annotated[Caller, Depends(_caller(Scope.SUBMIT))]
Viewer = Annotated[Caller, Depends(_caller(Scope.READ))]
Reviewer = Annotated[Caller, Depends(_caller(Scope.REVIEW))]
Admin = Annotated[Caller, Depends(_caller(Scope.ADMIN))]
Operator = Annotated[None, Depends(_operator)]
