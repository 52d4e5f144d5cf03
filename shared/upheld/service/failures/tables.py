"""Failed claims. A group is only an id that some share, so nothing of it outlives their jobs."""

from datetime import datetime
from uuid import UUID

from sqlalchemy import BigInteger, Index, text
from sqlalchemy.orm import Mapped, mapped_column

from upheld.store.columns import Base, ProjectId, job_reference


class UngroupedJob(Base):
    """A verification with failed claims, until a worker has grouped them."""

    __tablename__ = "ungrouped_jobs"

    job_id: Mapped[UUID] = mapped_column(job_reference(), primary_key=True)
    project_id: Mapped[ProjectId] = mapped_column(index=True)


class FailedClaim(Base):
    __tablename__ = "failed_claims"
    __table_args__ = (
        Index(None, "project_id", "created_at"),
        Index(None, "group_id", "created_at"),
        Index(None, "project_id", "kind", "created_at", postgresql_where=text("leads")),
    )

    job_id: Mapped[UUID] = mapped_column(job_reference(), primary_key=True)
    claim: Mapped[int] = mapped_column(primary_key=True)
    """Its position in the result, from 0."""
    project_id: Mapped[ProjectId]
    created_at: Mapped[datetime]
    """Of its job."""
    group_id: Mapped[UUID]
    leads: Mapped[bool]
    """New claims are compared with it, and not with the rest of its group."""
    label: Mapped[str]
    wording: Mapped[str]
    kind: Mapped[int] = mapped_column(BigInteger)
    """A checksum of what two claims must share to be one group."""
    passage: Mapped[int | None] = mapped_column(BigInteger)
    """A checksum of the passage that contradicts it. The passage is not copied, so that it goes with its source."""
    vector: Mapped[bytes]
    """Its embedding, as 16-bit floats."""
