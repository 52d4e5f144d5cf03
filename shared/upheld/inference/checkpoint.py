"""Reads a model's weights one tensor at a time, with its adapter merged in."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open
from safetensors.numpy import load_file

Floats = NDArray[np.float32]

_ROWS_AT_ONCE = 8192


class Checkpoint:
    """Tensors under the hub's names.

    In an adapter, `X.lora_b @ X.lora_a` is added to `X.weight`, and any other tensor replaces the one of its name.
    A file is mapped into memory while it is open, so each read opens it anew.
    """

    def __init__(self, weights: Path, adapter: Path | None) -> None:
        self._weights = weights
        self._adapter = load_file(adapter) if adapter else {}
        self.unread = set(self._adapter)
        """The adapter's tensors that have not been asked for."""

    def __getitem__(self, name: str) -> Floats:
        self.unread.discard(name)
        if name in self._adapter:
            tensor: Floats = self._adapter[name].astype(np.float32)
        else:
            with safe_open(self._weights, "np") as file:
                tensor = file.get_tensor(name).astype(np.float32)
        layer = name.removesuffix(".weight")
        if f"{layer}.lora_a" in self._adapter:
            tensor += self[f"{layer}.lora_b"] @ self[f"{layer}.lora_a"]
        return tensor

    def embeddings(self, name: str) -> NDArray[np.float16]:
        """The table of tokens, in half precision. It is most of the model, so it is never whole in fp32."""
        if name in self._adapter:
            return self[name].astype(np.float16)
        with safe_open(self._weights, "np") as file:
            table = np.empty(file.get_slice(name).get_shape(), np.float16)
        for start in range(0, len(table), _ROWS_AT_ONCE):
            rows = slice(start, min(start + _ROWS_AT_ONCE, len(table)))
            with safe_open(self._weights, "np") as file:
                table[rows] = file.get_slice(name)[rows]
        return table
