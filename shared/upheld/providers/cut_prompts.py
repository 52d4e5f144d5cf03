"""Notices that a server read only part of a prompt. Ollama cuts one that overflows its context, and reports no error.

The only sign is the server's count of the prompt's tokens. We do not have the model's tokenizer, so the count is
compared with the fewest tokens that a tokenizer could be expected to make of the text.
"""

import regex

from upheld.providers.messages import Prompt

_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]{1,3}"
_WORD = r"[^\s\p{L}\p{N}]?[\p{L}\p{M}]{1,16}"
_DIGITS = r"\p{N}{1,3}"
_SYMBOLS = r"[^\s\p{L}\p{N}]+"
_PIECE = regex.compile("|".join([_UNSPACED, _WORD, _DIGITS, _SYMBOLS]))
"""Tokenizers split a text much like this before they look anything up, so each piece is at least one token."""

_CONTEXT_STEP = 1024
"""Contexts are multiples of this. Ollama keeps a whole context or half of one, and a few tokens more."""
_FEW_MORE = 4
_CHARACTERS_PER_TOKEN = 4
"""Some gateways do not count tokens, and estimate them at this rate."""
_MARGIN = 0.7


def was_cut(prompt: Prompt, tokens_read: int | None) -> bool:
    """False where it cannot be told: some servers report no count, or a small one that is made up."""
    if not tokens_read or tokens_read < _CONTEXT_STEP:
        return False
    text = "\n".join([prompt.system or "", *(turn.content for turn in prompt.turns)])
    fewest = sum(1 for _ in _PIECE.finditer(text))
    fills_a_context = tokens_read % _CONTEXT_STEP <= _FEW_MORE
    if fills_a_context:
        return tokens_read < fewest
    return tokens_read < _MARGIN * min(fewest, len(text) / _CHARACTERS_PER_TOKEN)
