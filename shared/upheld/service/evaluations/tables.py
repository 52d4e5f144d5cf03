"""Evaluations: their cases as submitted, their results, and the baselines that projects pin."""

from uuid import UUID

from sqlalchemy import ARRAY, ForeignKey, Index, Text, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from upheld.store.columns import Base, Id, Json, Now, ProjectId, job_reference


class Chunk(Base):
    """A few consecutive cases of a submitted dataset."""

    __tablename__ = "evaluation_chunks"

    dataset_id: Mapped[UUID] = mapped_column(primary_key=True)
    """Named in the job's request, so that a retry finds its parent's cases."""
    number: Mapped[int] = mapped_column(primary_key=True)
    job_id: Mapped[UUID] = mapped_column(job_reference(), index=True)
    first: Mapped[int]
    """The position of its first case, from 1."""
    rows: Mapped[bytes]
    """JSON Lines, through zlib."""


class CaseRow(Base):
    __tablename__ = "evaluation_cases"
    __table_args__ = (Index(None, "job_id", "standing", "position"),)

    job_id: Mapped[UUID] = mapped_column(job_reference(), primary_key=True)
    position: Mapped[int] = mapped_column(primary_key=True)
    status: Mapped[str]
    standing: Mapped[float]
    """Lowest for the worst case."""
    tags: Mapped[list[str]] = mapped_column(ARRAY(Text))
    result: Mapped[bytes]
    """Its line of the report."""


class Evaluation(Base):
    """What an evaluation that is done found."""

    __tablename__ = "evaluations"

    job_id: Mapped[UUID] = mapped_column(job_reference(), primary_key=True)
    headline: Mapped[Json]
    overview: Mapped[Json] = mapped_column(deferred=True)


class Baseline(Base):
    __tablename__ = "evaluation_baselines"
    __table_args__ = (UniqueConstraint("project_id", "name"),)

    id: Mapped[Id]
    project_id: Mapped[ProjectId]
    name: Mapped[str]
    job_id: Mapped[UUID | None] = mapped_column(ForeignKey("jobs.id", ondelete="SET NULL"), index=True)
    """Null once the job is erased. The row stays, so that later runs say that they were not compared."""
    tolerance: Mapped[Json]
    pinned_at: Mapped[Now]
