"""Snowball's stemmers, made safe across threads."""

import threading
from functools import cache

import Stemmer

_stemming = threading.Lock()


def stem_with(algorithm: str, word: str) -> str:
    """The stem of a word in lower case. `algorithm` is Snowball's name for its language, such as "english"."""
    with _stemming:  # A Stemmer has state, and must not be called from two threads at once.
        return str(_stemmer(algorithm).stemWord(word))


@cache
def _stemmer(algorithm: str) -> Stemmer.Stemmer:
    # With no cache of its own, which would keep users' words after `text_caches` has been cleared.
    return Stemmer.Stemmer(algorithm, 0)
