"""What workers remember of the texts that they check: apart for each project, and only until the next erasure."""

import threading
from uuid import UUID

from cachetools import LRUCache, cached
from sqlalchemy import func, select, update
from sqlalchemy.orm import Session

from upheld import text_caches
from upheld.inference.cache import CachedScorer
from upheld.inference.pairs import Scorer
from upheld.service.projects.tables import Project


@cached(LRUCache(32), lock=threading.Lock())
def scorer_for(project_id: UUID, scorer: Scorer) -> Scorer:
    """The scorer behind a cache of the project's own. In a shared one, a quick reply would tell what another sent."""
    return CachedScorer(scorer)


text_caches.register(scorer_for.cache_clear)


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
            self._seen = erasures
