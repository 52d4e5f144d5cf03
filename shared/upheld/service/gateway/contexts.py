"""The conversation behind a reply, with the part of it that the request only names."""

from dataclasses import dataclass
from datetime import timedelta
from hashlib import sha256
from typing import Any
from uuid import UUID

from pydantic import TypeAdapter
from sqlalchemy import delete, func, select, update
from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.orm import Session

from upheld.domain.message import Message, MessageList
from upheld.errors import InputError, as_input_error
from upheld.queue.runtime import Runtime
from upheld.server.strict_json import without_nul
from upheld.service.gateway.tables import KeptContext

CONTEXT_FORMAT = 1
_LIFE = timedelta(days=30)
"""As long as OpenAI keeps a response."""
_LIFE_WITHOUT_JOB = timedelta(days=1)
"""No erasure of a job reaches such a context, so it gets the shortest period of retention."""
_MESSAGES: TypeAdapter[tuple[Message, ...]] = TypeAdapter(MessageList)


@dataclass(frozen=True, slots=True, kw_only=True)
class Context:
    """What a request says of its conversation."""

    messages: list[Any]
    system: Any = None
    """The content of a system prompt that is sent beside the messages."""
    previous: str | None = None
    """The id of a kept context that the messages go on from."""
    held_by_provider: str | None = None
    """The field of the request that names context which we cannot see."""


class UnknownContextError(InputError):
    """Part of what the model was told is out of our sight, so its reply cannot be checked."""

    code = "context_unknown"


def keep(runtime: Runtime, project_id: UUID, name: str, context: Context, job_id: UUID | None = None) -> None:
    """Store a context's own messages under a name, in place of any that had it."""
    with as_input_error("messages"):
        messages = _MESSAGES.dump_python(_MESSAGES.validate_python(context.messages), mode="json")
    fields = {
        "previous": _digest(context.previous) if context.previous else None,
        "job_id": job_id,
        "content": {"format": CONTEXT_FORMAT, "messages": without_nul(messages)},
        "created_at": func.now(),
    }
    row = insert(KeptContext).values(project_id=project_id, digest=_digest(name), **fields)
    with runtime.statement() as db:
        db.execute(row.on_conflict_do_update(index_elements=["project_id", "digest"], set_=fields))


def earlier(db: Session, project_id: UUID, context: Context) -> list[KeptContext]:
    """The kept contexts that this one goes on from, oldest first. Raises UnknownContextError if any is missing."""
    if context.held_by_provider:
        raise UnknownContextError(f"The request's {context.held_by_provider} names context that the provider holds.")
    if context.previous is None:
        return []
    wanted: bytes | None = _digest(context.previous)
    links = select(KeptContext.digest, KeptContext.previous).where(KeptContext.project_id == project_id)
    chain = links.where(KeptContext.digest == wanted).cte(recursive=True)
    chain = chain.union(links.join(chain, KeptContext.digest == chain.c.previous))
    in_chain = (
        select(KeptContext).filter_by(project_id=project_id).where(KeptContext.digest.in_(select(chain.c.digest)))
    )
    found = {row.digest: row for row in db.scalars(in_chain)}
    rows = []
    while wanted:
        if wanted not in found:
            raise UnknownContextError("The earlier messages did not pass through here, or have expired or been erased.")
        rows.append(found.pop(wanted))
        wanted = rows[-1].previous
    return rows[::-1]


def adopt(db: Session, rows: list[KeptContext], job_id: UUID) -> None:
    """Have those that no job holds yet go when this job is erased."""
    if orphans := [row.digest for row in rows if row.job_id is None]:
        theirs = update(KeptContext).filter_by(project_id=rows[0].project_id).where(KeptContext.digest.in_(orphans))
        db.execute(theirs.values(job_id=job_id))


def drop_old_contexts(runtime: Runtime) -> None:
    with runtime.transaction() as db:
        db.execute(delete(KeptContext).where(KeptContext.created_at < func.now() - _LIFE))
        without_job = delete(KeptContext).where(KeptContext.job_id.is_(None))
        db.execute(without_job.where(KeptContext.created_at < func.now() - _LIFE_WITHOUT_JOB))


def _digest(name: str) -> bytes:
    return sha256(name.encode()).digest()
