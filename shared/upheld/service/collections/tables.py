"""Collections, the versions of sources that each of their versions has, and the jobs that pinned those."""

from datetime import datetime
from uuid import UUID

from sqlalchemy import ForeignKey, Index, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from upheld.store.columns import Base, Id, Now, ProjectId, job_reference


class StoredCollection(Base):
    """It is locked before any of its sources."""

    __tablename__ = "collections"
    __table_args__ = (UniqueConstraint("project_id", "name"),)

    id: Mapped[Id]
    project_id: Mapped[ProjectId]
    name: Mapped[str]
    version: Mapped[int]
    documents: Mapped[int]
    characters: Mapped[int]
    updated_at: Mapped[Now]
    deleted_at: Mapped[datetime | None]


class Member(Base):
    """One version of a source, for as long as it was in a collection. So a new version adds only what changed."""

    __tablename__ = "collection_members"
    __table_args__ = (Index(None, "source_id", "source_version"),)

    collection_id: Mapped[UUID] = mapped_column(ForeignKey("collections.id", ondelete="CASCADE"), primary_key=True)
    name: Mapped[str] = mapped_column(primary_key=True)
    """The document's path, by which evidence names it."""
    added_in: Mapped[int] = mapped_column(primary_key=True)
    removed_in: Mapped[int | None]
    """The first version of the collection that does not have it."""
    source_id: Mapped[UUID] = mapped_column(ForeignKey("sources.id", ondelete="CASCADE"))
    source_version: Mapped[int]


class CollectionPin(Base):
    __tablename__ = "collection_pins"
    __table_args__ = (Index(None, "collection_id", "version"),)

    job_id: Mapped[UUID] = mapped_column(job_reference(), primary_key=True)
    collection_id: Mapped[UUID] = mapped_column(ForeignKey("collections.id", ondelete="CASCADE"))
    version: Mapped[int]
