"""The questions that a job puts to models, and the replies so far."""

from uuid import UUID

from sqlalchemy.orm import Mapped, mapped_column

from upheld.store.columns import Base, Json, job_reference


class StoredTrial(Base):
    __tablename__ = "trials"

    job_id: Mapped[UUID] = mapped_column(job_reference(), primary_key=True)
    position: Mapped[int] = mapped_column(primary_key=True)
    name: Mapped[str]
    connection: Mapped[str]
    repeats: Mapped[int]
    test: Mapped[Json]


class StoredSample(Base):
    __tablename__ = "samples"

    job_id: Mapped[UUID] = mapped_column(job_reference(), primary_key=True)
    trial: Mapped[int] = mapped_column(primary_key=True)
    repeat: Mapped[int] = mapped_column(primary_key=True)
    sample: Mapped[Json]
