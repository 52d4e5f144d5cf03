"""Reduces English text to the stems that say what it is about."""

import re
from functools import cache, lru_cache
from importlib.resources import files

from upheld import text_caches
from upheld.verification.stemming import stem_with


def vocabulary(words: str) -> frozenset[str]:
    """The words of a list that is written as text."""
    return frozenset(words.split())


STOPWORDS = vocabulary(
    """a about additionally after again all also am an and any are aren as at be because been before being both but by
    can cannot could couldn d did didn do does doesn doing don during each for from furthermore had hadn has hasn have
    haven having he her here hers him his how however i if in into is isn it its itself just ll m may me might more
    moreover most must my no nor not of on once only or other our ours overall own re s same shall she should shouldn so
    some such t than that the their theirs them then there therefore these they this those through to too until us ve
    very was wasn we were weren what when where whether which while who whom whose why will with would wouldn yes you
    your yours"""
)
NEGATION = re.compile(r"\b(?:no|not|never|none|neither|nor|without|cannot|unable|lacks?)\b|n['’]t\b", re.I)
ANAPHOR = re.compile(r"\b(?:it|its|they|their|them|he|she|his|her|him|this|these|those|both)\b|^that\b", re.I)

_WORD = re.compile(r"[^\W_]+")
_COMPOUND = re.compile(r"\b([^\W\d_]{1,12})-([^\W\d_]{1,12})\b")


def words(text: str) -> list[str]:
    """The runs of letters and digits, in lower case."""
    return _WORD.findall(text.casefold())


def terms(text: str) -> list[str]:
    """The stems of the content words, in order."""
    return [stem(word) for word in words(text) if word not in STOPWORDS]


def closed_compounds(text: str) -> list[str]:
    """Stems of hyphenated words written as one, so that "Wi-Fi" finds "wifi"."""
    return [stem(left + right) for left, right in _COMPOUND.findall(text.casefold())] if "-" in text else []


def related(term: str) -> list[str]:
    """Stems close in meaning to a stem, the closest first. Opposites are close too, and make good evidence."""
    return _related().get(term, "").split()


@cache
def _related() -> dict[str, str]:
    lines = files("upheld.verification").joinpath("weights/related.txt").read_text(encoding="utf-8").splitlines()
    return dict(line.split(" ", 1) for line in lines)


@lru_cache(maxsize=1 << 16)
def stem(word: str) -> str:
    return stem_with("english", word)


text_caches.register(stem.cache_clear)
