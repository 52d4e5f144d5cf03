"""Stored sources, their versions and the jobs that pinned them."""

from datetime import datetime
from uuid import UUID

from sqlalchemy import ForeignKey, Index, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from upheld.store.columns import Base, Id, Now, ProjectId, job_reference


class StoredSource(Base):
    __tablename__ = "sources"
    __table_args__ = (UniqueConstraint("project_id", "name"),)

    id: Mapped[Id]
    project_id: Mapped[ProjectId]
    name: Mapped[str]
    """The id that users and evidence know it by. It may be personal, so the ledger has `id` instead."""
    version: Mapped[int]
    deleted_at: Mapped[datetime | None]


class SourceVersion(Base):
    __tablename__ = "source_versions"

    source_id: Mapped[UUID] = mapped_column(ForeignKey("sources.id", ondelete="CASCADE"), primary_key=True)
    version: Mapped[int] = mapped_column(primary_key=True)
    text: Mapped[str] = mapped_column(deferred=True)
    title: Mapped[str | None]
    characters: Mapped[int]
    content_hash: Mapped[str]
    created_at: Mapped[Now]


class ErasedSource(Base):
    """A source whose text has gone, until the jobs that pinned it have been cleared of it."""

    __tablename__ = "erased_sources"

    id: Mapped[Id]
    project_id: Mapped[ProjectId]


class Pin(Base):
    """It has no foreign key to its version: the pins of an erased source are the jobs still to be cleared."""

    __tablename__ = "pins"
    __table_args__ = (Index(None, "source_id", "version"),)

    job_id: Mapped[UUID] = mapped_column(job_reference(), primary_key=True)
    source_id: Mapped[UUID] = mapped_column(primary_key=True)
    version: Mapped[int]
