"""Supported claims of allowed answers."""

from uuid import UUID

from sqlalchemy import Computed, ForeignKey, Index
from sqlalchemy.dialects.postgresql import TSVECTOR
from sqlalchemy.orm import Mapped, mapped_column, relationship

from upheld.store.columns import Base, Id, Now, ProjectId, job_reference

# Postgres refuses a tsvector of over 1 MB.
_WORDS = "to_tsvector('search_words', search_letters(left(text, 10000) || ' ' || coalesce(question, '')))"


class MemoryEvidence(Base):
    __tablename__ = "memory_evidence"

    memory_id: Mapped[UUID] = mapped_column(ForeignKey("memories.id", ondelete="CASCADE"), primary_key=True)
    position: Mapped[int] = mapped_column(primary_key=True)
    source_name: Mapped[str]
    start: Mapped[int]
    end: Mapped[int]
    source_id: Mapped[UUID | None]
    """A stored source. No foreign key, since the row must outlive an erased source to show that it is stale."""
    version: Mapped[int | None]
    text: Mapped[str | None]
    """The passage of a source that came with the job. That of a stored source is not copied, so it goes with it."""


class Memory(Base):
    __tablename__ = "memories"
    __table_args__ = (Index(None, "project_id", "created_at", "id"), Index(None, "words", postgresql_using="gin"))

    id: Mapped[Id]
    project_id: Mapped[ProjectId]
    job_id: Mapped[UUID] = mapped_column(job_reference(), index=True)
    created_at: Mapped[Now]
    question: Mapped[str | None]
    text: Mapped[str]
    start: Mapped[int]
    end: Mapped[int]
    confidence: Mapped[float]
    words: Mapped[str] = mapped_column(TSVECTOR, Computed(_WORDS, persisted=True), deferred=True)
    evidence: Mapped[list[MemoryEvidence]] = relationship(lazy="raise", passive_deletes="all")
