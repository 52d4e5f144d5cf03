"""Webhooks and what was, or is to be, delivered to them."""

from datetime import datetime
from uuid import UUID

from sqlalchemy import ARRAY, JSON, ForeignKey, Index, Text, func, text
from sqlalchemy.orm import Mapped, mapped_column

from upheld.store.columns import Base, Id, Json, Now, ProjectId, job_reference


class Webhook(Base):
    __tablename__ = "webhooks"

    id: Mapped[Id]
    project_id: Mapped[ProjectId] = mapped_column(index=True)
    url: Mapped[str]
    events: Mapped[list[str]] = mapped_column(ARRAY(Text))
    enabled: Mapped[bool] = mapped_column(default=True)
    failing: Mapped[bool] = mapped_column(default=False)
    """The latest attempt failed."""
    secret: Mapped[str]
    old_secret: Mapped[str | None]
    old_secret_until: Mapped[datetime | None]
    created_at: Mapped[Now]


class Delivery(Base):
    __tablename__ = "deliveries"
    __table_args__ = (
        Index(None, "webhook_id", "created_at", "id"),
        Index(None, "webhook_id", "due", postgresql_where=text("due IS NOT NULL")),
    )

    id: Mapped[Id]
    webhook_id: Mapped[UUID] = mapped_column(ForeignKey("webhooks.id", ondelete="CASCADE"))
    job_id: Mapped[UUID | None] = mapped_column(job_reference(), index=True)
    event: Mapped[str]
    body: Mapped[bytes]
    status: Mapped[str] = mapped_column(default="pending")
    due: Mapped[datetime | None] = mapped_column(server_default=func.now())
    """When the next attempt may start, if there is to be one."""
    failures: Mapped[int] = mapped_column(default=0)
    """Since it was last sent by hand."""
    attempts: Mapped[list[Json]] = mapped_column(JSON, default=list)
    created_at: Mapped[Now]
