"""Scores pairs with a network."""

import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from upheld.errors import ModelError
from upheld.inference.batching import Batch, Budget, batches
from upheld.inference.failures import as_model_error
from upheld.inference.networks import Network, picks
from upheld.inference.pairs import Pair, Score
from upheld.inference.reader import Reader


@dataclass(frozen=True, slots=True, kw_only=True)
class Model:
    """All that is loaded once in a process."""

    fingerprint: str
    reader: Reader
    network: Network
    large: Network | None = None
    """For hard pairs. It has the same reader and labels."""
    weights: str = ""
    """See `Score.weights`."""
    labels: Sequence[str]
    """The field of `Score` that each logit gives."""
    budget: Budget


class _Work(NamedTuple):
    model: Model
    network: Network
    batch: Batch


class ModelScorer:
    """A `Scorer` that runs at most `threads` batches at a time, however many threads call it."""

    def __init__(self, model: Model, threads: int, multilingual: Callable[[], Model] | None = None) -> None:
        """`multilingual` is called only for a pair that needs it. With none, `model` reads every pair."""
        self.fingerprint = model.fingerprint
        self._model = model
        self._multilingual = multilingual or (lambda: model)
        self._threads = threads
        self._cores = threading.Semaphore(threads)

    def score(self, pairs: Sequence[Pair]) -> list[Score | None]:
        english = {place: pair for place, pair in enumerate(pairs) if not pair.multilingual}
        others = {place: pair for place, pair in enumerate(pairs) if pair.multilingual}
        multilingual = self._multilingual() if others else self._model
        scores: dict[int, Score] = {}
        with as_model_error(f"The model {self.fingerprint} failed"):
            work = [*_work_for(multilingual, others), *_work_for(self._model, english)]
            # A pool for each call, so that a short call does not queue behind a long one and a fork inherits none.
            with ThreadPoolExecutor(self._threads) as pool:
                for scored in (pool.map if min(len(work), self._threads) > 1 else map)(self._run, work):
                    scores |= scored
        return [scores.get(place) for place in range(len(pairs))]

    def _run(self, work: _Work) -> dict[int, Score]:
        model, network, batch = work
        with self._cores:
            logits, faults = network.run(batch)
        scores = {}
        for row, (place, pair) in enumerate(batch.pairs.items()):
            if not np.isfinite(logits[row]).all():
                raise ModelError(f"The model {model.fingerprint} gave a score that is not a number.")
            odds = np.exp(logits[row].astype(np.float64) - logits[row].max())
            chances = dict(zip(model.labels, (odds / odds.sum()).tolist(), strict=True))
            words = () if faults is None else faults[row, np.searchsorted(picks(pair), pair.word_starts)].tolist()
            chances.setdefault("contradiction", 0.0)
            scores[place] = Score(**chances, word_faults=tuple(words), weights=model.weights)
        return scores


def _work_for(model: Model, pairs: dict[int, Pair]) -> Iterator[_Work]:
    """Batches of the pairs that fit the model, the slowest first."""
    readable = {place: encoded for place, pair in pairs.items() if (encoded := model.reader.encode(pair))}
    hard = {place: readable.pop(place) for place in list(readable) if pairs[place].hard}
    for network, own in ((model.large or model.network, hard), (model.network, readable)):
        for batch in batches(own, model.budget, model.reader.max_tokens):
            yield _Work(model, network, batch)
