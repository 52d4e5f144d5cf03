"""Time slices, by which a long step goes to the back of the line and carries on later, on any worker.

The checks know nothing of this. Each slice runs the step from its start, and what models answered in earlier slices
comes from the task's input. So other projects' tasks run in between, and a worker that is told to stop does so soon.
"""

import hashlib
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, NoReturn, TypeVar

from pydantic import TypeAdapter

from upheld.inference.pairs import Pair, Score, Scorer
from upheld.queue.steps import Next, StepOutcome, Work

if TYPE_CHECKING:
    from upheld.inference.embeddings import Embedder, Vectors

T = TypeVar("T")

_SCORES = TypeAdapter(list[Score | None])
_PAIRS_AT_ONCE = 64


class _SliceEnded(Exception):
    """Unwinds the step, which will be run again."""


class TimeSlice:
    """Gives a step its models. Any call of one may end the slice."""

    def __init__(self, work: Work, seconds: float) -> None:
        self.work, self._seconds = work, seconds
        self._kept: dict[str, Any] = dict(work.task.input.get("kept", {}))
        self._began_at = time.monotonic()
        self._ends_at: float | None = None
        self._continuation: Next | None = None

    def scorer(self) -> Scorer:
        assert self.work.scorer
        return _Scorer(self, self.work.scorer)

    def embedder(self, embedder: "Embedder") -> "Embedder":
        return _Embedder(self, embedder)

    def recall(self, model: str, asked: Sequence[T], ask: Callable[[list[T]], Iterable[Any]], size: int) -> list[Any]:
        """A model's answers as JSON values. Those that no slice has had yet are asked for `size` at a time."""
        keys = [hashlib.sha256(repr((model, each)).encode()).hexdigest()[:24] for each in asked]
        missing = list({key: each for key, each in zip(keys, asked, strict=True) if key not in self._kept}.items())
        for start in range(0, len(missing), size):
            self._end_if_time_is_up()
            some = dict(missing[start : start + size])
            self._kept.update(zip(some, ask(list(some.values())), strict=True))
        return [self._kept[key] for key in keys]

    def end(self, continuation: Next) -> NoReturn:
        """End the slice now. The step runs again as this outcome says."""
        self._continuation = self._continuation or continuation
        raise _SliceEnded

    def end_at_next_call(self) -> None:
        self._ends_at = self._began_at

    def run(self, step: Callable[[Work, "TimeSlice"], StepOutcome]) -> StepOutcome:
        with suppress(_SliceEnded):
            outcome = step(self.work, self)
        # Not decided by the exception: a check may have caught it, and made a result of the calls that it lacked.
        if later := self._continuation:
            return replace(later, input={**later.input, "kept": self._kept})
        return outcome

    def _end_if_time_is_up(self) -> None:
        now = time.monotonic()
        if self._ends_at is None:
            # At least as long as it took to catch up, or a long step would spend most of its time on that.
            self._ends_at = now + max(self._seconds, now - self._began_at)
        elif now >= self._ends_at:
            # The retries that were counted are those of a call that has ended.
            self.end(Next(self.work.step, {**self.work.task.input, "retries": 0}))


def in_slices(
    step: Callable[[Work, TimeSlice], StepOutcome], seconds: float = 5
) -> Callable[[Sequence[Work]], list[StepOutcome]]:
    """The `run` of a Step, from a function that gets its models from the slice and has no effects but its outcome."""
    return lambda batch: [TimeSlice(work, seconds).run(step) for work in batch]


@dataclass(frozen=True, slots=True)
class _Scorer:
    time_slice: TimeSlice
    model: Scorer

    @property
    def fingerprint(self) -> str:
        return self.model.fingerprint

    def score(self, pairs: Sequence[Pair]) -> list[Score | None]:
        return _SCORES.validate_python(self.time_slice.recall(self.fingerprint, pairs, self._ask, _PAIRS_AT_ONCE))

    def _ask(self, pairs: list[Pair]) -> Any:
        return _SCORES.dump_python(self.model.score(pairs), mode="json")


@dataclass(frozen=True, slots=True)
class _Embedder:
    time_slice: TimeSlice
    model: "Embedder"

    @property
    def fingerprint(self) -> str:
        return self.model.fingerprint

    def embed(self, texts: Sequence[str]) -> "Vectors":
        import numpy as np  # Here, so that the API does not load it.

        rows = self.time_slice.recall(self.fingerprint, texts, lambda some: self.model.embed(some).tolist(), 1)
        return np.array(rows, dtype=np.float32)
