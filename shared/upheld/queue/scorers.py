"""What stands between a step and the model: each project's cache, checkpoints, and a limit for short tasks."""

import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from dataclasses import dataclass
from uuid import UUID

from cachetools import LRUCache, cached

from upheld.inference.cache import CachedScorer
from upheld.inference.pairs import Pair, Score, Scorer
from upheld.interruptions import checkpoint


@cached(LRUCache(32), lock=threading.Lock())
def cached_for(project_id: UUID, scorer: Scorer) -> Scorer:
    """The scorer behind a cache of the project's own. In a shared one, a quick reply would tell what another sent."""
    return CachedScorer(scorer)


class Interruptible:
    """Scores a few pairs at a time in each of its threads, with a checkpoint before each group."""

    def __init__(self, scorer: Scorer, *, pairs_at_once: int, threads: int) -> None:
        self._scorer, self._pairs_at_once = scorer, pairs_at_once
        self._threads = ThreadPoolExecutor(threads)

    @property
    def fingerprint(self) -> str:
        return self._scorer.fingerprint

    def score(self, pairs: Sequence[Pair]) -> list[Score | None]:
        size, context = self._pairs_at_once, copy_context()
        groups = [pairs[start : start + size] for start in range(0, len(pairs), size)]
        scored = self._threads.map(lambda group: context.copy().run(self._score_group, group), groups)
        return [score for scores in scored for score in scores]

    def _score_group(self, pairs: Sequence[Pair]) -> list[Score | None]:
        checkpoint()
        return self._scorer.score(pairs)


class TooManyPairs(Exception):
    """A task that was taken for a short one is not."""


@dataclass(slots=True)
class Limited:
    """Refuses to score more than so many pairs in all."""

    scorer: Scorer
    pairs_left: int

    @property
    def fingerprint(self) -> str:
        return self.scorer.fingerprint

    def score(self, pairs: Sequence[Pair]) -> list[Score | None]:
        self.pairs_left -= len(pairs)
        if self.pairs_left < 0:
            raise TooManyPairs
        return self.scorer.score(pairs)
