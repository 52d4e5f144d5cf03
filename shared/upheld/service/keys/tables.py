"""API keys, stored as hashes."""

from datetime import datetime

from sqlalchemy.orm import Mapped, mapped_column

from upheld.store.columns import Base, Id, Now, ProjectId


class Key(Base):
    __tablename__ = "keys"

    id: Mapped[Id]
    project_id: Mapped[ProjectId] = mapped_column(index=True)
    name: Mapped[str]
    scope: Mapped[str]
    hash: Mapped[bytes] = mapped_column(unique=True)
    rate_limit: Mapped[int | None]
    from_settings: Mapped[bool] = mapped_column(default=False)
    """This is UPHELD_API_KEY, and goes when that changes."""
    created_at: Mapped[Now]
    revoked_at: Mapped[datetime | None]
