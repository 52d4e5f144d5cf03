"""Projects."""

from sqlalchemy.orm import Mapped, mapped_column

from upheld.store.columns import Base, Id, Now


class Project(Base):
    __tablename__ = "projects"

    id: Mapped[Id]
    name: Mapped[str] = mapped_column(unique=True)
    policy_version: Mapped[int] = mapped_column(default=1)
    retention_days: Mapped[int | None]
    erasures: Mapped[int] = mapped_column(server_default="0")
    """Workers empty their caches when it grows."""
    created_at: Mapped[Now]
