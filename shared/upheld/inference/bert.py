"""Builds an 8-bit ONNX graph of a BERT sentence encoder from its weights, with no PyTorch.

Its input is `embedded`, one text's rows of the embedding table. Its output is `vector`, the mean of the last layer.
"""

from pathlib import Path

import numpy as np

from upheld.inference.checkpoint import Checkpoint, Floats
from upheld.inference.graph import Graph
from upheld.inference.products import Int8Products

_LAYERS, _HEADS, _WIDTH, _EPSILON = 12, 12, 384, 1e-12


def write_encoder(weights: Checkpoint, path: Path) -> None:
    """Write the graph, with its weights beside it."""
    products = Int8Products(Graph(path.with_suffix(".data")), spreads={})
    products.graph.save(path, {"vector": _Bert(weights, products).vector()})


class _Bert:
    """Each product scales its rows one by one, so nothing has to be measured on typical text first."""

    def __init__(self, weights: Checkpoint, products: Int8Products) -> None:
        self._weights, self._products, self._graph = weights, products, products.graph

    def vector(self) -> str:
        x = self._embeddings()
        for index in range(_LAYERS):
            x = self._layer(x, f"encoder.layer.{index}")
        return self._graph.op("ReduceMean", x, axes=[0, 1], keepdims=0)

    def _embeddings(self) -> str:
        graph, weights = self._graph, self._weights
        embedded = graph.input("embedded", np.float16, 1, "tokens", _WIDTH)
        places = weights["embeddings.position_embeddings.weight"]
        places += weights["embeddings.token_type_embeddings.weight"][0]
        length = graph.op("Shape", embedded, start=1, end=2)
        used = graph.op("Slice", self._products.weight(places), graph.constant([0]), length)
        return self._norm(graph.op("Add", graph.cast(embedded, np.float32), used), "embeddings")

    def _layer(self, x: str, name: str) -> str:
        op = self._graph.op
        attended = self._dense(self._attention(x, f"{name}.attention.self"), f"{name}.attention.output")
        x = self._norm(op("Add", attended, x), f"{name}.attention.output")
        expanded = op("com.microsoft.Gelu", self._dense(x, f"{name}.intermediate"))
        return self._norm(op("Add", self._dense(expanded, f"{name}.output"), x), f"{name}.output")

    def _attention(self, x: str, name: str) -> str:
        weights, biases = zip(*(self._linear(f"{name}.{part}") for part in ("query", "key", "value")), strict=True)
        packed = self._products.sparse(x, np.hstack(weights), np.hstack(biases))
        query, key, value = self._graph.ops("Split", 3, packed, axis=2)
        return self._graph.op("com.microsoft.MultiHeadAttention", query, key, value, num_heads=_HEADS)

    def _dense(self, x: str, name: str) -> str:
        return self._products.sparse(x, *self._linear(f"{name}.dense"))

    def _linear(self, name: str) -> tuple[Floats, Floats]:
        return self._weights[f"{name}.weight"].T, self._weights[f"{name}.bias"]

    def _norm(self, x: str, name: str) -> str:
        parts = (self._products.weight(self._weights[f"{name}.LayerNorm.{part}"]) for part in ("weight", "bias"))
        return self._graph.op("LayerNormalization", x, *parts, epsilon=_EPSILON)
