"""Gives words and sentences vectors that lie close when they mean the same, whatever their languages."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np

from upheld.inference import hub
from upheld.inference.embeddings import Vectors, unit_rows
from upheld.inference.encoding import plain_text_tokenizer
from upheld.inference.failures import as_model_error
from upheld.inference.folder import TOKENIZER, WEIGHTS, digest
from upheld.inference.later import Later
from upheld.inference.networks import EMBEDDINGS
from upheld.inference.once import make_once
from upheld.inference.runtime import open_session
from upheld.inference.tokenizing import Tokenizer
from upheld.settings import Settings

_GRAPH_VERSION = "1"
_GRAPH, _CENTRE = "int8.onnx", "centre.npy"
_START, _END = 0, 2
_LONGEST = 126
"""With its two special tokens, the length at which the model's authors cut a text."""


class Meanings:
    """Multilingual MiniLM on the CPU. It only finds evidence, and judges nothing. Safe to share between threads."""

    def __init__(self, cache_dir: Path) -> None:
        path = cache_dir / "models" / f"search-int8-{digest([_GRAPH_VERSION, hub.SEARCH.digest])}"
        with as_model_error(f"Could not load the model {hub.SEARCH.hub_id}"):
            make_once(path, _build)
            self._tokenizer = Tokenizer((path / TOKENIZER).read_text())
            self._table = np.load(path / EMBEDDINGS, mmap_mode="r")
            self._centre = np.load(path / _CENTRE)
            self._session = open_session(path / _GRAPH, "cpu")

    def tokens(self, text: str) -> list[int]:
        return self._tokenizer.ids(text)

    def of_tokens(self, tokens: Sequence[int] | np.ndarray) -> Vectors:
        """A row of length 1 for each token by itself. It costs only a look-up."""
        return unit_rows(self._table[np.asarray(tokens, np.int64)] - self._centre)

    def of_sentence(self, text: str) -> Vectors:
        """A vector of length 1."""
        ids = [_START, *self.tokens(text)[:_LONGEST], _END]
        with as_model_error(f"The model {hub.SEARCH.hub_id} failed"):
            vector: Vectors = unit_rows(self._session.run(None, {"embedded": self._table[ids][None]}))[0]
        return vector


def load_meanings() -> Meanings:
    """The process's one copy, fetched on first use. See `Later.get` for what it raises."""
    return _later().get()


@cache
def _later() -> Later[Meanings]:
    return Later(lambda: Meanings(Settings.load().cache_dir.expanduser()))


def _build(target: Path) -> None:
    # Importing onnx takes longer than loading a prepared model.
    from upheld.inference.bert import write_encoder
    from upheld.inference.checkpoint import Checkpoint

    source = hub.SEARCH.fetch()
    weights = Checkpoint(source / WEIGHTS, None)
    table = weights.embeddings("embeddings.word_embeddings.weight")
    (target / TOKENIZER).write_text(plain_text_tokenizer(source / TOKENIZER))
    np.save(target / EMBEDDINGS, table)
    np.save(target / _CENTRE, table.mean(axis=0, dtype=np.float32))
    write_encoder(weights, target / _GRAPH)
