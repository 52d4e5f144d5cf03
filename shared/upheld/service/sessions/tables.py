"""Sign-in links and the sessions that they are traded for."""

from datetime import datetime
from uuid import UUID

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from upheld.store.columns import Base


class BrowserSession(Base):
    """Starts as a link's token. Signing in replaces its hash, which is why a link works once."""

    __tablename__ = "sessions"

    hash: Mapped[bytes] = mapped_column(primary_key=True)
    key_id: Mapped[UUID] = mapped_column(ForeignKey("keys.id", ondelete="CASCADE"))
    """The key that it acts as, and ends with."""
    signed_in: Mapped[bool]
    expires_at: Mapped[datetime]
