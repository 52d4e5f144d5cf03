"""Workers remember the texts that they check only until the next erasure."""

from uuid import UUID

from sqlalchemy import func, select, update
from sqlalchemy.orm import Session

from upheld import text_caches
from upheld.queue import scorers
from upheld.service.projects.tables import Project


def note_erasure(db: Session, project_id: UUID) -> None:
    """Have every worker empty its caches, within seconds of this transaction's commit."""
    db.execute(update(Project).where(Project.id == project_id).values(erasures=Project.erasures + 1))


class ErasureWatch:
    """Counts erasures in Postgres, since a message through Redis could be lost."""

    def __init__(self) -> None:
        self._seen: int | None = None

    def catch_up(self, db: Session) -> None:
        """Empty this process's caches if anything was erased since the last call."""
        erasures = db.scalar(select(func.sum(Project.erasures)))
        if erasures != self._seen:
            text_caches.clear()
            scorers.cached_for.cache_clear()
            self._seen = erasures
