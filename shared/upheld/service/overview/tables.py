"""Running totals of the jobs that ended, so that an overview never reads the jobs themselves."""

from datetime import datetime
from uuid import UUID

from sqlalchemy import ARRAY, Integer
from sqlalchemy.orm import Mapped, mapped_column

from upheld.store.columns import Base


class Traffic(Base):
    __tablename__ = "traffic"

    project_id: Mapped[UUID] = mapped_column(primary_key=True)
    seconds: Mapped[int] = mapped_column(primary_key=True)
    """The length of the period."""
    start: Mapped[datetime] = mapped_column(primary_key=True)
    kind: Mapped[str] = mapped_column(primary_key=True)
    model: Mapped[str] = mapped_column(primary_key=True)
    """Empty for jobs without the label, as is `prompt`."""
    prompt: Mapped[str] = mapped_column(primary_key=True)
    counts: Mapped[list[int]] = mapped_column(ARRAY(Integer))
    """Jobs, then jobs by outcome, then a histogram of latency. `services.traffic` has the layout."""
