"""Repairs of blocked answers."""

from datetime import datetime
from uuid import UUID

from sqlalchemy.orm import Mapped, mapped_column

from upheld.store.columns import Base, Json, job_reference


class RepairRun(Base):
    __tablename__ = "repairs"

    job_id: Mapped[UUID] = mapped_column(job_reference(), primary_key=True)
    """The blocked job. Its attempts descend from it, so they are erased with it."""
    attempt_id: Mapped[UUID]
    """The job of the latest attempt."""
    started_at: Mapped[datetime]
    record: Mapped[Json]
