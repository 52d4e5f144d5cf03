"""Turns texts into vectors whose dot product is their cosine, with a small local model."""

import threading
from collections.abc import Sequence
from functools import cache
from typing import Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

from upheld.inference import hub
from upheld.inference.encoding import plain_text_tokenizer
from upheld.inference.failures import as_model_error
from upheld.inference.folder import TOKENIZER
from upheld.inference.runtime import open_session
from upheld.inference.tokenizing import Tokenizer

HUB_ID = "Xenova/all-MiniLM-L6-v2"
REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"

Vectors = NDArray[np.float32]

_CLS, _SEP, _DIMENSIONS = 101, 102, 384
_WINDOW = 254
"""With its two special tokens, the length at which the model's authors cut a text."""
_loading = threading.Lock()


class Embedder(Protocol):
    """An embedding model. Safe to share between threads."""

    @property
    def fingerprint(self) -> str:
        """Names the model. Only vectors with the same fingerprint can be compared."""

    def embed(self, texts: Sequence[str]) -> Vectors:
        """One row of length 1 for each text, or of zeros for a blank text."""


def unit_rows(vectors: ArrayLike) -> Vectors:
    """Scale each row to length 1. A row of zeros stays as it is."""
    rows = np.asarray(vectors, dtype=np.float32)
    lengths = np.linalg.norm(rows, axis=1, keepdims=True)
    return np.asarray(rows / np.where(lengths > 0, lengths, 1), dtype=np.float32)


class LocalEmbedder:
    """MiniLM on the CPU. A text's vector does not depend on its neighbours, and a long text is read whole."""

    fingerprint = f"minilm-{REVISION[:12]}"

    def __init__(self) -> None:
        tokenizer, graph = hub.fetch(
            HUB_ID, REVISION, (TOKENIZER, "onnx/model.onnx"), "Check the network and HF_ENDPOINT."
        )
        with as_model_error(f"Could not load the model {HUB_ID}"):
            self._tokenizer = Tokenizer(plain_text_tokenizer(tokenizer))
            self._session = open_session(graph, "cpu", optimise=True)

    def embed(self, texts: Sequence[str]) -> Vectors:
        with as_model_error(f"The model {HUB_ID} failed"):
            sums = {text: self._sum_of_tokens(text) for text in dict.fromkeys(texts)}
        return unit_rows(np.reshape([sums[text] for text in texts], (len(texts), _DIMENSIONS)))

    def _sum_of_tokens(self, text: str) -> Vectors:
        tokens = self._tokenizer.ids(text)
        total = np.zeros(_DIMENSIONS, dtype=np.float32)
        for start in range(0, len(tokens), _WINDOW):
            ids = np.array([[_CLS, *tokens[start : start + _WINDOW], _SEP]], dtype=np.int64)
            inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
            total += self._session.run(None, inputs)[0][0].sum(axis=0)
        return total


def load_embedder() -> Embedder:
    """The process's one local embedder, fetched on first use (90 MB). A failure is a ModelError."""
    with _loading:
        return _embedder()


_embedder = cache(LocalEmbedder)
