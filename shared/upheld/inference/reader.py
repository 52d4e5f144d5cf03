"""Tokenises pairs for one model, and refuses those that it could not read whole."""

from upheld.inference.encoding import Encoded, encode_tuned
from upheld.inference.pairs import Pair
from upheld.inference.tokenizing import Tokenizer

# No text that fits has tokens this long on average, so a longer one is refused unread.
_CHARACTERS_PER_TOKEN = 32


class Reader:
    """Safe to share between threads."""

    def __init__(self, tokenizer_json: str, *, tuned: bool, max_tokens: int) -> None:
        """`tokenizer_json` comes from `plain_text_tokenizer`."""
        self._tokenizer = Tokenizer(tokenizer_json)
        self.tuned = tuned
        self.max_tokens = max_tokens

    def encode(self, pair: Pair) -> Encoded | None:
        """None if the pair is too long."""
        if sum(map(len, pair.texts)) > self.max_tokens * _CHARACTERS_PER_TOKEN:
            return None
        if self.tuned:
            encoded = encode_tuned(pair, self._tokenizer.ids)
        else:
            hypothesis = f"{pair.context} {pair.hypothesis}" if pair.context else pair.hypothesis
            tokens = self._tokenizer.pair(pair.premise, hypothesis)
            encoded = Encoded(tokens.ids, type_ids=tokens.type_ids)
        return encoded if len(encoded.ids) <= self.max_tokens else None
