"""Stored suites and their runs."""

from datetime import datetime
from uuid import UUID

from sqlalchemy import ForeignKey, Index, UniqueConstraint, text
from sqlalchemy.orm import Mapped, mapped_column, relationship

from upheld.queue.tables import Job
from upheld.server.preconditions import revision_of
from upheld.store.columns import Base, Id, Json, Now, ProjectId, job_reference


class StoredSuite(Base):
    __tablename__ = "suites"
    __table_args__ = (
        UniqueConstraint("project_id", "name"),
        Index(None, "next_run_at", postgresql_where=text("next_run_at IS NOT NULL")),
    )

    id: Mapped[Id]
    project_id: Mapped[ProjectId]
    name: Mapped[str]
    format: Mapped[int] = mapped_column(default=1)
    suite: Mapped[Json] = mapped_column(deferred=True)
    updated_at: Mapped[Now]
    baseline: Mapped[UUID | None] = mapped_column(ForeignKey("jobs.id", ondelete="SET NULL"), index=True)
    schedule: Mapped[Json | None]
    scheduled_by: Mapped[UUID | None]
    """The key that scheduled runs are submitted with."""
    next_run_at: Mapped[datetime | None]

    @property
    def revision(self) -> str:
        return revision_of(self.id, self.suite, self.baseline, self.schedule)


class SuiteRun(Base):
    __tablename__ = "suite_runs"
    __table_args__ = (Index(None, "suite_id", "created_at", "job_id"),)

    job_id: Mapped[UUID] = mapped_column(job_reference(), primary_key=True)
    suite_id: Mapped[UUID | None] = mapped_column(ForeignKey("suites.id", ondelete="SET NULL"))
    created_at: Mapped[datetime]
    evaluates: Mapped[UUID | None]
    """The run whose replies it scores again, if it asks nothing itself."""
    baseline: Mapped[UUID | None] = mapped_column(ForeignKey("jobs.id", ondelete="SET NULL"), index=True)
    """The run that it was compared with, whose answers its result may quote."""
    scheduled: Mapped[bool]
    settings: Mapped[Json | None]
    """The suite's `evaluation` as it was when the run began."""
    summary: Mapped[Json | None]
    """Figures for charts, once the run is done."""
    job: Mapped[Job] = relationship(foreign_keys=job_id, viewonly=True)
