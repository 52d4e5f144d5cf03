"""Reads a key or a column's header: its plain words, and what they say of its values."""

import re
from dataclasses import dataclass
from functools import lru_cache

from upheld import text_caches
from upheld.verification.english import keys as english
from upheld.verification.markup import plain
from upheld.verification.reading.currencies import CODES, SIGNS
from upheld.verification.values import UNITS
from upheld.verification.values.units import MONEY

LONGEST_KEY = 120
"""Characters. A key is repeated in each of its passages, so an endless one would make reading quadratic."""

_HUMP = re.compile(r"(?<=[a-z]{2})(?=[A-Z][a-z]|ID\b|[A-Z]{2,3}\b)|_")
_WORD = re.compile(r"[^\W_]+|[%#$€£¥₹]")
_ID = re.compile(r"[\w-]*[_-]\d{3}[\w-]*|[A-Z\d-]*\d[A-Z\d-]*|[A-Z]{2,4}|[A-Z]+_[A-Z_\d]+")


@dataclass(frozen=True, slots=True)
class Key:
    """What a key says."""

    text: str
    """In plain words."""
    aliases: str
    """As written, where that has other words: "takeOut" is found by "takeout"."""
    words: tuple[str, ...]
    head: str
    """The word that says what it holds, in the singular: "price" for `unit_prices_per_night`."""
    unit: str
    currency: str
    is_minor: bool
    """Its amounts are in cents or the like."""
    is_scaled: bool
    """Its figures are in thousands or the like."""
    zone: str
    without_unit: str
    """The text for use beside a value that shows the unit itself."""

    @property
    def is_identifier(self) -> bool:
        last = _singular(self.words[-1]) if self.words else ""
        is_listed = last in english.IDENTIFIER or last in english.CONTACT or last == "#"
        return is_listed or self.words[-2:] == ("last", "four")


def read_key(written: str, is_header: bool = False) -> Key:
    """A header keeps its spelling, and a key in a program's style is put in lower case."""
    return _read_key(written[:LONGEST_KEY], is_header)


@lru_cache(maxsize=1 << 12)
def _read_key(written: str, is_header: bool) -> Key:
    spaced = _HUMP.sub(" ", written)
    words = tuple(_WORD.findall(spaced.casefold()))
    text = plain(written.replace("_", " ")) if is_header else _plain_words(written, spaced)
    unit_word, unit = _unit(words, is_header, in_brackets=written.endswith(")"))
    zone = words[-1] if len(words) > 1 and words[-1] in english.ZONES else ""
    currencies = {word: code for word in words if (code := _currency(word))}
    minor = [word for word in words if word in english.MINOR_UNITS]
    measures = {unit_word, zone, *currencies, *minor, *(english.UNIT if minor else ())}
    return Key(
        text=text,
        aliases="" if written == text else written,
        words=words,
        head=_head([word for word in words if word not in measures]),
        unit=unit,
        currency=next(iter(currencies.values()), ""),
        is_minor=bool(minor),
        is_scaled=bool(english.SCALE.search(spaced)),
        zone=zone.upper(),
        without_unit=text if is_header else _without(text, measures),
    )


text_caches.register(_read_key.cache_clear)


def unit_named(word: str) -> str:
    """How to write the unit of measure that a word names, if it does."""
    if word in english.UNIT_SPELLINGS:
        return english.UNIT_SPELLINGS[word]
    return word if word in UNITS and UNITS[word].dimension not in MONEY else ""


def _plain_words(written: str, spaced: str) -> str:
    if _ID.fullmatch(written) or " " in written:
        return plain(written)
    return plain(" ".join(english.ABBREVIATIONS.get(word, word) for word in spaced.lower().split()))


def _unit(words: tuple[str, ...], is_header: bool, *, in_brackets: bool) -> tuple[str, str]:
    """The word that gives a key's unit, and how to write that unit."""
    if "%" in words:
        return "%", "%"
    for position, word in reversed(list(enumerate(words))):
        before, is_last = words[position - 1] if position else "", position == len(words) - 1
        is_period = before in english.BEFORE_A_PERIOD or (before.isdecimal() and len(before) < 4)
        if word in english.SHORT_UNITS:
            unit, after = english.SHORT_UNITS[word]
            if is_last and (after.intersection(words) or (in_brackets and word in ("g", "min", "h", "w"))):
                return word, unit
        # A header is a phrase, and "Years ended June 30" is not in years.
        elif (is_last or not is_header) and not is_period and word not in english.NOT_UNITS and unit_named(word):
            return word, unit_named(word)
    return "", ""


def _currency(word: str) -> str:
    if word.upper() in CODES:
        return word.upper()
    return SIGNS.get(word) or english.CURRENCY_NAMES.get(word) or english.MINOR_UNITS.get(word, "")


def _head(words: list[str]) -> str:
    link = next((n for n, word in enumerate(words) if n and word in english.LINKS), len(words))
    if words[link : link + 1] == ["of"] and words[link - 1] in english.QUANTITY:
        return ""  # An "amount of storage".
    words = [word for word in words[:link] if not word.isdecimal()]
    words = [word for word in words if word not in english.QUALIFIERS] or words
    return _singular(words[-1]) if words else ""


def _singular(word: str) -> str:
    is_plural = word.endswith("s") and len(word) > 2 and not word.endswith(("ss", "us"))
    return word[:-1] if is_plural else word


def _without(text: str, measures: set[str]) -> str:
    # Cents are converted, so a key must not say "cents" anywhere.
    words = [word for word in text.split() if word not in english.MINOR_UNITS] or [english.AMOUNT]
    while words and (words[-1] in measures or (words[-1] == "in" and any(measures))):
        words.pop()
    return " ".join(words) if words and text else text
