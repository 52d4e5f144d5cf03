"""Jobs, the tasks that they wait for, and the workers that are alive."""

from datetime import UTC, datetime
from uuid import UUID

from sqlalchemy import BigInteger, Computed, Index, text
from sqlalchemy.dialects.postgresql import JSONB, TSVECTOR
from sqlalchemy.orm import Mapped, mapped_column

from upheld.store.columns import Base, Id, Json, Now, ProjectId, job_reference

# The function `search_text` and the configuration `english_whole` come from migrations, which say what they do.
_WORDS = """strip(to_tsvector('english_whole', search_text(left(
    coalesce(request #>> '{case,id}', request ->> 'name', '') || ' ' || coalesce(trace_id, '') || ' ' ||
    coalesce(request #>> '{case,answer}', '') || ' ' ||
    coalesce(request #>> '{case,question}', request ->> 'question', '') || ' ' ||
    coalesce(jsonb_path_query_array(
        metadata, 'strict $.** ? (@.type() == "string" || @.type() == "number")')::text, ''), 100000))))"""
_QUESTION = """left(
    coalesce(request #>> '{case,question}', split_part(request ->> 'question', chr(10), 1)), 160)"""
_EXCERPT = """left(coalesce(
    request #>> '{case,answer}', request #>> '{case,question}', request ->> 'question', request ->> 'name'), 160)"""


def _history_index(column: str) -> Index:
    return Index(None, "project_id", column, "created_at", "id", postgresql_where=text(f"{column} IS NOT NULL"))


class Job(Base):
    __tablename__ = "jobs"
    __table_args__ = (
        Index(None, "project_id", "created_at", "id"),
        *map(_history_index, ["kind", "status", "decision", "model", "prompt", "trace_id"]),
        Index(None, "metadata", postgresql_using="gin", postgresql_ops={"metadata": "jsonb_path_ops"}),
        Index(None, "parent_id", postgresql_where=text("parent_id IS NOT NULL")),
        Index(None, "project_id", "idempotency_key", postgresql_where=text("idempotency_key IS NOT NULL")),
        Index(None, "project_id", "bulk", postgresql_where=text("finished_at IS NULL")),
        Index(None, "deadline", postgresql_where=text("finished_at IS NULL AND deadline IS NOT NULL")),
        Index(None, "project_id", "finished_at"),
        Index(None, "words", postgresql_using="gin"),
        Index(
            None,
            *("project_id", "model", "prompt", "created_at", "id"),
            postgresql_where=text("model IS NOT NULL AND prompt IS NOT NULL"),
        ),
        # Ids are random, so this is the order of the review queue.
        Index(
            None,
            *("project_id", "decision", "id"),
            postgresql_include=["kind", "risk"],
            postgresql_where=text("decision IS NOT NULL"),
        ),
    )
    __mapper_args__ = {"eager_defaults": False}  # noqa: RUF012

    id: Mapped[Id]
    project_id: Mapped[ProjectId]
    key_id: Mapped[UUID | None]
    """The key that submitted it, which may read it whatever its scope."""
    parent_id: Mapped[UUID | None] = mapped_column(job_reference())
    kind: Mapped[str]
    status: Mapped[str]
    bulk: Mapped[bool]
    policy_version: Mapped[int]
    created_at: Mapped[datetime]
    started_at: Mapped[datetime | None]
    finished_at: Mapped[datetime | None]
    deadline: Mapped[datetime | None]
    parts_done: Mapped[int] = mapped_column(default=0)
    parts_total: Mapped[int] = mapped_column(default=0)
    decision: Mapped[str | None]
    risk: Mapped[float | None]
    error: Mapped[Json | None]

    model: Mapped[str | None]
    prompt: Mapped[str | None]
    trace_id: Mapped[str | None]
    meta: Mapped[Json | None] = mapped_column("metadata", JSONB(none_as_null=True))

    idempotency_key: Mapped[str | None]
    position: Mapped[int] = mapped_column(default=0)
    """Its place in the request that submitted it."""
    digest_key: Mapped[bytes]
    """Keys the digests in the job's ledger entry. Once it is erased, they cannot confirm a guess at the text."""
    digest: Mapped[str]
    """Of the body as submitted."""
    request: Mapped[Json] = mapped_column(deferred=True)
    result: Mapped[Json | None] = mapped_column(deferred=True)
    words: Mapped[str] = mapped_column(TSVECTOR, Computed(_WORDS, persisted=True), deferred=True)
    """What a search looks in."""
    excerpt: Mapped[str | None] = mapped_column(Computed(_EXCERPT, persisted=True), deferred=True)
    question: Mapped[str | None] = mapped_column(Computed(_QUESTION, persisted=True), deferred=True)

    @property
    def is_past_deadline(self) -> bool:
        return self.deadline is not None and self.deadline < datetime.now(UTC)

    @property
    def progress(self) -> dict[str, int]:
        total = self.parts_total or 1
        return {"done": total if self.status == "done" else self.parts_done, "total": total}


class Task(Base):
    """One step of a job, waiting or leased. The row goes when the step has run."""

    __tablename__ = "tasks"
    __table_args__ = (Index(None, "pool", "bulk", "rank"), Index(None, "project_id", "pool", "bulk", "rank"))

    id: Mapped[UUID] = mapped_column(primary_key=True)
    """Also its id in Celery. A job's first task has the job's."""
    job_id: Mapped[UUID | None] = mapped_column(job_reference(), index=True)
    project_id: Mapped[UUID]
    step: Mapped[str]
    pool: Mapped[str]
    bulk: Mapped[bool]
    batched: Mapped[bool]
    """It may run in one batch with others."""
    rank: Mapped[int] = mapped_column(BigInteger)
    """Its place in the fair order, in which projects alternate."""
    due: Mapped[Now]
    """When it may be taken. While it is leased, that is when the lease runs out."""
    lease: Mapped[UUID | None]
    """The token of the worker that holds it. An outcome under any other token is dropped."""
    failures: Mapped[int] = mapped_column(server_default="0")
    position: Mapped[int | None]
    """Its place in a fan-out."""
    then: Mapped[str | None]
    """The step that follows the fan-out."""
    input: Mapped[Json]


class PartOutput(Base):
    """What one part of a fan-out gave, kept until the job ends or fans out again."""

    __tablename__ = "part_outputs"

    job_id: Mapped[UUID] = mapped_column(job_reference(), primary_key=True)
    position: Mapped[int] = mapped_column(primary_key=True)
    output: Mapped[Json]


class Worker(Base):
    __tablename__ = "workers"

    name: Mapped[str] = mapped_column(primary_key=True)
    queue: Mapped[str]
    seen_at: Mapped[datetime]
    metrics: Mapped[str] = mapped_column(deferred=True)
    """Its counters in Prometheus's text format, for the API to serve with its own."""
