"""Gives the same token ids with both major versions of `tokenizers`, since `transformers` needs the earlier one."""

from collections.abc import Callable
from typing import Any

import tokenizers

# Version 1 encodes with a compiled copy, and takes its options and the two texts of a pair in another way.
_COMPILES = not tokenizers.__version__.startswith("0.")


class Tokenizer:
    """Reads a literal "[SEP]" in a text as ordinary characters. Safe to share between threads."""

    def __init__(self, tokenizer_json: str) -> None:
        """`tokenizer_json` comes from `plain_text_tokenizer`."""
        loaded: Any = tokenizers.Tokenizer.from_str(tokenizer_json)
        if not _COMPILES:
            loaded.encode_special_tokens = True
        self._tokenizer: Any = loaded.compile() if _COMPILES else loaded

    def ids(self, text: str) -> list[int]:
        """The ids of one text, with no special tokens around it."""
        ids: list[int] = self._encode((text,), add_special_tokens=False).ids
        return ids

    def pair(self, first: str, second: str) -> tokenizers.Encoding:
        """Two texts, with the special tokens that the model expects around and between them."""
        return self._encode((first, second), add_special_tokens=True)

    def _encode(self, texts: tuple[str, ...], *, add_special_tokens: bool) -> tokenizers.Encoding:
        # The library rejects a lone surrogate.
        texts = tuple(text.encode(errors="replace").decode() for text in texts)
        encode: Callable[..., tokenizers.Encoding] = self._tokenizer.encode
        if not _COMPILES:
            return encode(*texts, add_special_tokens=add_special_tokens)
        text_or_pair = texts if len(texts) > 1 else texts[0]
        return encode(text_or_pair, add_special_tokens=add_special_tokens, encode_special_tokens=True)
