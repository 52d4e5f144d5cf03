"""Lets a long step stop, go to the back of the line and carry on later, on any worker.

The checks know nothing of this. Each turn runs the step from its start, and what models answered in earlier turns comes
from the task's input. So other projects get their turns, and a cancelled job or a stopping worker stops in seconds.
"""

import hashlib
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, TypeVar

from pydantic import TypeAdapter

from upheld.inference.pairs import Pair, Score, Scorer
from upheld.providers import Prompt, Reply
from upheld.queue.steps import STEPS, Next, StepOutcome, Work
from upheld.service.connections import service as connections

if TYPE_CHECKING:
    from upheld.inference.embeddings import Embedder, Vectors


T = TypeVar("T")

SECONDS = 5
_PAIRS_AT_ONCE = 32
_SCORES = TypeAdapter(list[Score | None])


class _Unfinished(BaseException):
    """Not an Exception, so that no check takes it for a model's failure."""

    def __init__(self, later: Next) -> None:
        self.later = later


class Turn:
    """Gives a step its models. Any call of one may end the turn."""

    def __init__(self, work: Work) -> None:
        self._work = work
        self._kept: dict[str, Any] = dict(work.task.input.get("kept", {}))
        self._began_at = time.monotonic()
        self._ends_at: float | None = None

    def scorer(self) -> Scorer:
        assert self._work.scorer
        return _Scorer(self, self._work.scorer)

    def embedder(self, embedder: "Embedder") -> "Embedder":
        return _Embedder(self, embedder)

    def chat(self, connection: str) -> "_Chat":
        """A granted connection. A turn makes one call, and waits for none."""
        return _Chat(self, self._work, connection)

    def recall(self, model: str, asked: Sequence[T], ask: Callable[[list[T]], Iterable[Any]], size: int) -> list[Any]:
        """A model's answers as JSON values. Those that no turn has had yet are asked for `size` at a time."""
        keys = [hashlib.sha256(repr((model, each)).encode()).hexdigest()[:24] for each in asked]
        missing = list({key: each for key, each in zip(keys, asked, strict=True) if key not in self._kept}.items())
        for start in range(0, len(missing), size):
            self._go_on()
            some = dict(missing[start : start + size])
            self._kept.update(zip(some, ask(list(some.values())), strict=True))
        return [self._kept[key] for key in keys]

    def end_at_next_call(self) -> None:
        self._ends_at = self._began_at

    def take(self, step: Callable[[Work, "Turn"], StepOutcome]) -> StepOutcome:
        try:
            return step(self._work, self)
        except _Unfinished as unfinished:
            return replace(unfinished.later, input={**unfinished.later.input, "kept": self._kept})

    def _go_on(self) -> None:
        now, task = time.monotonic(), self._work.task
        if self._ends_at is None:
            # At least as long as it took to catch up, or a long step would spend most of its time on that.
            self._ends_at = now + max(SECONDS, now - self._began_at)
        elif now >= self._ends_at:
            # The retries that `connections.ask` counted were those of a call that has ended.
            raise _Unfinished(Next(STEPS[task.step], {**task.input, "retries": 0}))


def in_turns(step: Callable[[Work, Turn], StepOutcome]) -> Callable[[Sequence[Work]], list[StepOutcome]]:
    """The `run` of a Step, from a function that gets its models from the turn and has no effects but its outcome."""
    return lambda batch: [Turn(work).take(step) for work in batch]


@dataclass(frozen=True, slots=True)
class _Scorer:
    turn: Turn
    model: Scorer

    @property
    def fingerprint(self) -> str:
        return self.model.fingerprint

    def score(self, pairs: Sequence[Pair]) -> list[Score | None]:
        return _SCORES.validate_python(self.turn.recall(self.fingerprint, pairs, self._ask, _PAIRS_AT_ONCE))

    def _ask(self, pairs: list[Pair]) -> Any:
        return _SCORES.dump_python(self.model.score(pairs), mode="json")


@dataclass(frozen=True, slots=True)
class _Embedder:
    turn: Turn
    model: "Embedder"

    @property
    def fingerprint(self) -> str:
        return self.model.fingerprint

    def embed(self, texts: Sequence[str]) -> "Vectors":
        import numpy as np  # Here, so that the API does not load it.

        rows = self.turn.recall(self.fingerprint, texts, lambda some: self.model.embed(some).tolist(), 1)
        return np.array(rows, dtype=np.float32)


@dataclass(slots=True)
class _Chat:
    turn: Turn
    work: Work
    connection: str
    calls: int = 0

    def chat(self, prompt: Prompt | str, *, timeout: float | None = None) -> Reply:
        # Numbered, since a prompt that got an empty reply is asked again.
        self.calls += 1
        [reply] = self.turn.recall(f"{self.connection} {self.calls}", [Prompt.of(prompt)], self._ask, 1)
        return Reply.model_validate(reply)

    def _ask(self, prompts: list[Prompt]) -> list[Any]:
        reply = connections.ask(self.work, self.connection, *prompts)
        if isinstance(reply, Next):
            raise _Unfinished(reply)
        self.turn.end_at_next_call()
        return [reply.model_dump(mode="json")]
