"""Measures text by how much it says, so that one limit holds for languages with spaces and without."""

import re
from bisect import bisect_left

from upheld.verification.languages.scripts import HAN, HAS_UNSPACED, HIRAGANA, KATAKANA

WORD_SIZE = 6
"""Of an English word, with its space."""
_HAN_RUN = re.compile(f"[{HAN}]+")
_SYLLABLES = re.compile(f"[{HIRAGANA}{KATAKANA}\uac00-\ud7a3]+")


def size(text: str) -> int:
    """About how many characters of English say as much: three for a Chinese character, one and a half for a kana."""
    if text.isascii():
        return len(text)
    return len(text) + 2 * sum(map(len, _HAN_RUN.findall(text))) + sum(map(len, _SYLLABLES.findall(text))) // 2


def reach(text: str, wanted: int) -> int:
    """How many characters from the start of a text it takes to have this size. No more than `wanted`."""
    if size(text[:wanted]) < wanted or text[:wanted].isascii():
        return wanted
    return bisect_left(range(wanted), wanted, key=lambda end: size(text[:end]))


def word_count(text: str) -> int:
    """How many words it has. Where it has no spaces, how many it would take in English."""
    return len(text.split()) if text.isascii() else sum(map(_worth, text.split()))


def first_words(text: str, count: int) -> str:
    """As much of its start as `word_count` takes for so many, with single spaces."""
    kept = []
    for word in text.split(maxsplit=count)[:count]:
        worth = _worth(word)
        kept.append(word if worth <= count else word[: reach(word, count * WORD_SIZE)])
        if (count := count - worth) <= 0:
            break
    return " ".join(kept)


def last_words(text: str, count: int) -> str:
    return first_words(text[::-1], count)[::-1]


def _worth(word: str) -> int:
    return 1 if word.isascii() or not HAS_UNSPACED.search(word) else max(1, size(word) // WORD_SIZE)
