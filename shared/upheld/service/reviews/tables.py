"""What reviewers said of verdicts. A review is only ever added: the latest one of a claim stands."""

from uuid import UUID

from sqlalchemy import Index
from sqlalchemy.orm import Mapped, mapped_column

from upheld.store.columns import APPEND_ONLY, Base, Id, Now, ProjectId, job_reference


class Review(Base):
    __tablename__ = "reviews"
    __table_args__ = (Index(None, "project_id", "created_at", "id"), APPEND_ONLY)

    id: Mapped[Id]
    project_id: Mapped[ProjectId]
    job_id: Mapped[UUID] = mapped_column(job_reference(), index=True)
    claim: Mapped[int]
    """Its place among the result's claims, from 0."""
    right: Mapped[bool]
    faithful: Mapped[bool]
    from_queue: Mapped[bool]
    completes: Mapped[bool]
    """With this review, every claim that the queue asks of the answer has been reviewed from the queue."""
    note: Mapped[str | None]
    key_id: Mapped[UUID]
    created_at: Mapped[Now]
