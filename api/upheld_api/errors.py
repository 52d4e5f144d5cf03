"""Gives each error its status code, and one shape: `{"error": {"code", "message"}}`."""

import math
from collections.abc import Mapping
from http import HTTPStatus
from typing import NamedTuple

from fastapi import FastAPI
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException
from starlette.requests import HTTPConnection

from upheld.errors import InputError, describe_problems
from upheld.server import errors
from upheld.server.logs import log
from upheld.server.views import View
from upheld.service.jobs.views import ErrorView
from upheld.store.database import UNREACHABLE

_STATUS: dict[type[Exception], tuple[int, str]] = {
    errors.UnauthenticatedError: (401, "unauthenticated"),
    errors.ForbiddenError: (403, "forbidden"),
    errors.NotFoundError: (404, "not_found"),
    errors.ConflictError: (409, "conflict"),
    errors.StaleError: (412, "stale"),
    errors.LimitError: (413, "too_large"),
    InputError: (422, "invalid"),
}


class ErrorReply(View):
    error: ErrorView


class Refusal(NamedTuple):
    status: int
    code: str
    message: str
    headers: Mapping[str, str] | None = None

    @property
    def fields(self) -> dict[str, str]:
        return {"code": self.code, "message": self.message}

    def reply(self) -> JSONResponse:
        return JSONResponse({"error": self.fields}, self.status, self.headers)


def install(app: FastAPI) -> None:
    async def handle(connection: HTTPConnection, error: Exception) -> JSONResponse:
        return refusal(error).reply()

    for kind in (InputError, errors.BusyError, RequestValidationError, HTTPException, TimeoutError, *UNREACHABLE):
        app.add_exception_handler(kind, handle)


def refusal(error: Exception) -> Refusal:
    if isinstance(error, HTTPException) and isinstance(error.__cause__, InputError):
        # FastAPI wraps whatever is raised while it reads a form.
        error = error.__cause__
    match error:
        case InputError():
            status, code = next(_STATUS[kind] for kind in type(error).__mro__ if kind in _STATUS)
            return Refusal(status, code, str(error), {"WWW-Authenticate": "Bearer"} if status == 401 else None)
        case errors.BusyError():
            return Refusal(429, "busy", str(error), {"Retry-After": str(math.ceil(error.retry_after))})
        case errors.UpstreamError():
            return Refusal(error.status, "provider_error", str(error))
        case RequestValidationError():
            # A place starts with `body`, `query` or the like, which a field's own name does not need.
            problems = [{**problem, "loc": problem["loc"][1:] or problem["loc"]} for problem in error.errors()[:3]]
            return Refusal(422, "invalid", describe_problems(problems))
        case HTTPException(status_code=404):
            return Refusal(404, "not_found", "There is no such route. GET /openapi.json lists them.")
        case HTTPException():
            return Refusal(error.status_code, HTTPStatus(error.status_code).name.lower(), error.detail, error.headers)
    log.warning("postgres_unreachable", error=type(error).__name__)
    return Refusal(503, "unavailable", "The database cannot be reached. Try again shortly.", {"Retry-After": "2"})
