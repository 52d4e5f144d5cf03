"""Conversations that a later request names in place of sending them."""

from uuid import UUID

from sqlalchemy import Index, PrimaryKeyConstraint, text
from sqlalchemy.orm import Mapped, mapped_column

from upheld.store.columns import Base, Json, Now, ProjectId, job_reference


class KeptContext(Base):
    __tablename__ = "kept_contexts"
    __table_args__ = (
        PrimaryKeyConstraint("project_id", "digest"),
        Index(None, "created_at"),
        Index("kept_contexts_without_job_idx", "created_at", postgresql_where=text("job_id IS NULL")),
    )

    project_id: Mapped[ProjectId]
    digest: Mapped[bytes]
    """Of the id that it is named by, which may be of any length."""
    previous: Mapped[bytes | None]
    """The digest of the context that this one goes on from."""
    job_id: Mapped[UUID | None] = mapped_column(job_reference(), index=True)
    """The first job that held these messages. There is none until a reply has text."""
    content: Mapped[Json]
    """`{"format", "messages"}`."""
    created_at: Mapped[Now]
