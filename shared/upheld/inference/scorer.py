"""Scores pairs with a network."""

import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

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


class ModelScorer:
    """A `Scorer` that runs at most `threads` batches at a time, however many threads call it."""

    def __init__(self, model: Model, threads: int) -> None:
        self.fingerprint = model.fingerprint
        self._model = model
        self._threads = threads
        self._cores = threading.Semaphore(threads)

    def score(self, pairs: Sequence[Pair]) -> list[Score | None]:
        model, reader = self._model, self._model.reader
        scores: dict[int, Score] = {}
        with as_model_error(f"The model {self.fingerprint} failed"):
            readable = {place: encoded for place, pair in enumerate(pairs) if (encoded := reader.encode(pair))}
            hard = {place: readable.pop(place) for place in list(readable) if pairs[place].hard}
            work = [
                (network, batch)
                for network, own in ((model.large or model.network, hard), (model.network, readable))
                for batch in batches(own, model.budget, reader.max_tokens)
            ]
            # A pool for each call, so that a short call does not queue behind a long one and a fork inherits none.
            with ThreadPoolExecutor(self._threads) as pool:
                for scored in (pool.map if min(len(work), self._threads) > 1 else map)(self._run, work):
                    scores |= scored
        return [scores.get(place) for place in range(len(pairs))]

    def _run(self, work: tuple[Network, Batch]) -> dict[int, Score]:
        network, batch = work
        with self._cores:
            logits, faults = network.run(batch)
        scores = {}
        for row, (place, pair) in enumerate(batch.pairs.items()):
            if not np.isfinite(logits[row]).all():
                raise ModelError(f"The model {self.fingerprint} gave a score that is not a number.")
            odds = np.exp(logits[row].astype(np.float64) - logits[row].max())
            chances = dict(zip(self._model.labels, (odds / odds.sum()).tolist(), strict=True))
            words = () if faults is None else faults[row, np.searchsorted(picks(pair), pair.word_starts)].tolist()
            chances.setdefault("contradiction", 0.0)
            scores[place] = Score(**chances, word_faults=tuple(words), weights=self._model.weights)
        return scores
