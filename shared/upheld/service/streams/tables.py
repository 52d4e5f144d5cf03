"""Answers that are still arriving. The rows go when their job ends."""

from uuid import UUID

from sqlalchemy.orm import Mapped, mapped_column

from upheld.store.columns import Base, Json, Now, job_reference


class Stream(Base):
    """It changes only while its job's row is locked."""

    __tablename__ = "streams"

    job_id: Mapped[UUID] = mapped_column(job_reference(), primary_key=True)
    text: Mapped[str] = mapped_column(default="")
    ready: Mapped[int] = mapped_column(default=0)
    """The length of the text when it last completed a claim."""
    checked: Mapped[int] = mapped_column(default=0)
    """The length of the text that the stored claims came from."""
    ending: Mapped[str | None]
    """Why no more text will come."""
    seen_at: Mapped[Now]
    """When the API process that holds the socket last wrote."""


class StreamClaim(Base):
    __tablename__ = "stream_claims"

    job_id: Mapped[UUID] = mapped_column(job_reference(), primary_key=True)
    position: Mapped[int] = mapped_column(primary_key=True)
    escalated: Mapped[bool]
    """It counts against the judge's budget."""
    claim: Mapped[Json]
