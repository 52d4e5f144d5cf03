"""Admits a request to a connection, and makes the job that checks its reply."""

from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from typing import Any
from uuid import UUID

from upheld.domain.policy import gate, halts
from upheld.domain.result import Claim, Decision, Label
from upheld.errors import InputError, as_input_error, suggest
from upheld.providers import Connection, Connections, RedisLimiter
from upheld.providers.connections import Api, Endpoint
from upheld.queue import endings
from upheld.queue.runtime import Runtime
from upheld.queue.steps import Failed
from upheld.server.errors import BusyError, ConflictError, NotFoundError
from upheld.server.logs import log
from upheld.server.strict_json import without_nul
from upheld.service.collections import pins as collections
from upheld.service.connections import service as connections
from upheld.service.gateway import contexts
from upheld.service.gateway.contexts import Context, UnknownContextError
from upheld.service.gateway.tables import KeptContext
from upheld.service.jobs.views import JobView
from upheld.service.keys.service import Caller
from upheld.service.policies.views import ProjectPolicy
from upheld.service.projects import service as projects
from upheld.service.sources import service as sources
from upheld.service.streams import service as streams
from upheld.service.verifications import service as verifications
from upheld.service.verifications.steps import DROPPED
from upheld.service.verifications.views import VerificationBody
from upheld.store.columns import Json
from upheld.store.database import UNREACHABLE

DEFAULT_FALLBACK = "Sorry, I can't give you a reliable answer to that."
_OPTIONS = sorted(VerificationBody.model_fields.keys() - {"answer", "messages", "history", "question"})


@dataclass(frozen=True, slots=True, kw_only=True)
class Asked:
    """A request whose reply is to be checked."""

    caller: Caller
    policy: ProjectPolicy
    context: Context
    options: Json
    """Fields of a verification's body."""


def granted(runtime: Runtime, caller: Caller) -> Connections:
    return connections.granted_to(runtime, _project_name(runtime, caller.project_id))


def find_connection(runtime: Runtime, caller: Caller, name: Any, api: Api) -> Connection:
    """The connection that a request's `model` names, if the project has it and it speaks this protocol."""
    if not isinstance(name, str):
        raise InputError("model: name a connection. GET /v1/models lists them.")
    connection = next((each for each in granted(runtime, caller) if each.name == name), None)
    if connection is None:
        raise NotFoundError(f"model: this project has no connection {name[:100]!r}. GET /v1/models lists them.")
    if connection.provider != api:
        raise InputError(f"model: {name!r} speaks the protocol of {connection.provider}, and this route that of {api}.")
    return connection


def reserve_call(runtime: Runtime, connection: Connection) -> Endpoint:
    """Where to send one request, which is counted against the connection's limit."""
    try:
        endpoint = connection.endpoint()
    except InputError as error:
        log.error("connection_unusable", reason=str(error))
        raise ConflictError("This connection is not set up. The service's log tells the operator why.") from None
    if (limit := connection.rpm_limit) and (wait := RedisLimiter(runtime.broker.redis).acquire(connection.name, limit)):
        raise BusyError(f"The connection {connection.name!r} is at its limit of {limit:,} requests a minute.", wait)
    return endpoint


def read_options(runtime: Runtime, given: Any, defaults: Json) -> Json:
    """A request's `upheld` object, or an InputError that names the wrong field."""
    if not isinstance(given := {} if given is None else given, dict):
        raise InputError('upheld: expected an object, such as {"source_ids": ["returns"]}.')
    if unknown := sorted(given.keys() - _OPTIONS):
        raise InputError(f"upheld.{unknown[0][:80]}: no such field. {suggest(unknown[0][:80], _OPTIONS)}")
    options = {"sources": [], **defaults, **given}
    if given:
        verifications.count_evidence(runtime.settings, given, "upheld: ")
        with as_input_error("upheld"):
            VerificationBody.model_validate({**options, "answer": ""})
    return options


def require_sources(runtime: Runtime, asked: Asked) -> None:
    """Refuse a name that is not stored now, and not after the provider has been paid."""
    names, collection = asked.options.get("source_ids", ()), asked.options.get("collection")
    if (names or collection) and not asked.policy.shadow:
        with suppress(*UNREACHABLE), runtime.transaction() as db:
            if collection:
                collections.pin(db, asked.caller.project_id, collection)
            sources.pin(db, asked.caller.project_id, names)


def submit(runtime: Runtime, asked: Asked, answer: str, tool_messages: list[Json], *, dropped: bool) -> JobView:
    """Queue a reply that has ended. If part of its context is unknown, the job fails at once, as a record of that."""
    with runtime.transaction() as db:
        try:
            kept, failure = contexts.earlier(db, asked.caller.project_id, asked.context), None
        except UnknownContextError as error:
            kept, failure = [], Failed(error.code, str(error))
        body = _body(runtime, asked, kept, tool_messages, answer)
        [job] = verifications.accept(runtime, db, asked.caller, [body], bulk=False)
        contexts.adopt(db, kept, job.id)
        if dropped:
            job.request = job.request | DROPPED
        if failure:
            endings.end(runtime, db, {job: failure})
    return JobView.model_validate(job)


def start_stream(runtime: Runtime, asked: Asked, tool_messages: list[Json]) -> UUID:
    """Open the job of a reply that is still being written."""
    with runtime.transaction() as db:
        kept = contexts.earlier(db, asked.caller.project_id, asked.context)
        job_id = streams.accept(runtime, db, asked.caller, _body(runtime, asked, kept, tool_messages, ""))
        contexts.adopt(db, kept, job_id)
    return job_id


def withholds(claim: Claim, policy: ProjectPolicy) -> bool:
    """Whether a reply may not be shown with this claim in it."""
    if claim.label is Label.UNCHECKED and policy.gateway.fail_open:
        return gate(claim, policy.gate) is Decision.BLOCKED
    return halts(claim, policy.gate)


def _body(
    runtime: Runtime, asked: Asked, kept: list[KeptContext], tool_messages: list[Json], answer: str
) -> VerificationBody:
    system = [{"role": "system", "content": asked.context.system}] if asked.context.system else []
    earlier = [message for row in kept for message in row.content["messages"]]
    messages = [*system, *earlier, *asked.context.messages, *tool_messages]
    fields = {**asked.options, "messages": messages, "answer": answer}
    verifications.count_evidence(runtime.settings, fields)
    return VerificationBody.parse(without_nul(fields))


@lru_cache(maxsize=1024)
def _project_name(runtime: Runtime, project_id: UUID) -> str:
    """Read once, since it never changes."""
    with runtime.statement() as db:
        return projects.get(db, project_id).name
