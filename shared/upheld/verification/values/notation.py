"""What a recogniser is, and what a language must say about how it writes values."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Generic, NamedTuple, Protocol, TypeVar

from upheld.verification.values.value import Value

Read = TypeVar("Read")
Values = Sequence[Value]
NOTHING = "(?!)"
"""A pattern that never matches."""


class Figure(NamedTuple):
    """A number, before its unit is read."""

    number: float
    unit: str = ""
    """The symbol of the unit that it has if the text gives none."""
    is_fraction: bool = False
    is_ordinal: bool = False
    other: float | None = None
    """What the same spelling means elsewhere."""


class Recogniser(Generic[Read]):
    """A pattern, and the function that reads a match. That gives None where the text only looks like a value."""

    def __init__(self, pattern: str, read: Callable[[re.Match[str]], Read | None]) -> None:
        self.match = re.compile(pattern, re.IGNORECASE).match
        self.read = read


def recognise(recognisers: Iterable[Recogniser[Read]], text: str, position: int) -> tuple[Read, int] | None:
    """What the first recogniser to accept the text at this position reads there, and where that ends."""
    for recogniser in recognisers:
        if (match := recogniser.match(text, position)) and (read := recogniser.read(match)) is not None:
            return read, match.end()
    return None


def any_of(options: Iterable[str]) -> str:
    """A pattern for the longest of these strings that fits."""
    by_initial: dict[str, list[str]] = {}
    for option in sorted(options, key=lambda option: (-len(option), option)):
        by_initial.setdefault(option[0], []).append(re.escape(option[1:]))
    if not by_initial:
        return NOTHING
    # Grouped by their first letter, since the engine tries alternatives one by one.
    return "(?:" + "|".join(f"{re.escape(first)}(?:{'|'.join(rest)})" for first, rest in by_initial.items()) + ")"


class Local(Protocol):
    """The steps of reading that English can do without."""

    opening: str
    """A pattern for where a value in the language's own words may begin."""
    phrases: Sequence[Recogniser[Values]]
    """Tried before any other recogniser."""

    def fold(self, text: str) -> tuple[str, Callable[[Value], Value]]:
        """The text as the patterns expect it, and what puts a value of that text back at its own offsets."""

    def read_number(self, text: str, start: int) -> tuple[Figure, int] | None:
        """The number that starts here, in words or with the language's separators, and where it ends."""

    def revise(self, text: str, value: Value) -> Value | None:
        """A value as the words around it show it to be. None if it is no value after all."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Notation:
    """How one language writes values. Fields of type `str` are patterns; words are in lower case unless noted."""

    months: Mapping[str, int]
    """In the case that they are written in."""
    before_day: str
    """What may stand between a month and the day after it."""
    before_month: str
    ordinal_ending: str
    before_noon: str
    after_noon: str
    units: Mapping[str, str]
    """The symbol of each way to write a unit."""
    scales: Mapping[str, float]
    working: Collection[str]
    """What makes days working days."""
    unit_qualifiers: Collection[str]
    and_a_half: str
    hedge: str
    """What makes the value after it approximate."""
    last_digits: str
    """What comes before the last digits of a card or an account."""
    range_link: str
    sum_link: str
    """What joins one value in two units, as in "5 feet and 3 inches"."""
    names_with_digits: Collection[str]
    figures: Sequence[Recogniser[Figure]]
    """For numbers in words."""
    phrases: Sequence[Recogniser[Values]]
    """For whole values in words."""
    opening_words: Collection[str]
    """Every word that those figures and phrases can begin with."""
    noun_of: Callable[[str, int, int], str]
    language: str = "en"
    word_end: str = r"(?!\w)"
    compounds: bool = False
    """Whether the words of an amount may be run together, as in "Werktage" and "三个月"."""
    not_a_unit: str = NOTHING
    """Words that only begin like a unit."""
    not_a_version: str = NOTHING
    """Numbers that have several points in them."""
    currencies_before: Collection[str] = ()
    """Its own names for currencies that stand before the number."""
    local: Local | None = None
