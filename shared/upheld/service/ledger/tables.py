"""One chain of entries per project. Nothing here refers to `jobs`: an entry outlives its job."""

from uuid import UUID

from sqlalchemy import BigInteger
from sqlalchemy.orm import Mapped, mapped_column

from upheld.store.columns import APPEND_ONLY, Base, Json, ProjectId


class LedgerHead(Base):
    """The last entry of a chain. Appending locks this row."""

    __tablename__ = "ledger_heads"

    project_id: Mapped[ProjectId] = mapped_column(primary_key=True)
    entries: Mapped[int] = mapped_column(BigInteger)
    hash: Mapped[str]


class LedgerEntry(Base):
    __tablename__ = "ledger_entries"
    __table_args__ = APPEND_ONLY

    project_id: Mapped[ProjectId] = mapped_column(primary_key=True)
    number: Mapped[int] = mapped_column(BigInteger, primary_key=True)
    job_id: Mapped[UUID] = mapped_column(unique=True)
    body: Mapped[bytes]
    """The very bytes that were hashed. jsonb would reorder keys and rewrite numbers."""
    hash: Mapped[str]


class LedgerCheckpoint(Base):
    __tablename__ = "ledger_checkpoints"
    __table_args__ = APPEND_ONLY

    project_id: Mapped[ProjectId] = mapped_column(primary_key=True)
    entries: Mapped[int] = mapped_column(BigInteger, primary_key=True)
    checkpoint: Mapped[Json]
