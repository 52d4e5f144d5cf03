"""A number, amount, measure, date, time or identifier in a text."""

import re
from dataclasses import dataclass

from upheld.verification.values.units import MONEY

ORDINAL = "#ordinal"
"""The noun of a number such as "27th"."""
LAST_DIGITS = "#last digits"
"""The noun of the number in "the card ending in 4242"."""

_SERIAL = re.compile(r"(?:[a-z][a-z_-]*)?(\d{3,})")


@dataclass(frozen=True, slots=True)
class Value:
    """One value, at `text[start:end]`."""

    start: int
    end: int
    dimension: str
    """A unit's dimension, "money" in an unknown currency, "date", "clock", "quarter", "literal", or "" if bare."""
    amount: float | str
    """In the dimension's base unit. A clock time is minutes after midnight."""
    figure: float | None = None
    """The number as written, which is all that a bare number can be compared with."""
    loose: bool = False
    """A time with no am or pm, or a value that the text calls approximate."""
    year: int | None = None
    """A date's year, if the text gives it. The date's amount is 100 for each month after January, plus the day."""
    zone: str | None = None
    """A clock time's zone as written after it: an IANA name, an abbreviation or an offset."""
    noun: str = ""
    """What a bare number counts or labels, as in "2 bags" and "shelf 2"."""
    unit: str = ""
    """The symbol of the unit that the text gives it, however that is spelled there: "h", "mo", "usd"."""
    working: bool = False
    """A period of working days or hours."""
    language: str = "en"
    """The code of the notation that it was read in."""
    others: tuple["Value", ...] = ()
    """What else it may mean: "1.799" may be a price with three decimals, and "9 h" is a period or a time of day."""
    doubtful: bool = False
    """It may be no value at all, like the "un" of "un jour". It can bear a claim out, but is never held against one."""

    @property
    def readings(self) -> tuple["Value", ...]:
        return (self, *self.others)

    @property
    def serial(self) -> str:
        """The digits that an identifier is known by: "41000" for "BW-41000"."""
        found = _SERIAL.fullmatch(self.amount) if isinstance(self.amount, str) else None
        return found[1] if found else ""

    @property
    def keys(self) -> tuple[str, ...]:
        """Search terms that equal values share."""
        if not self.others:
            return self._own_keys()
        return tuple(dict.fromkeys(key for reading in self.readings for key in reading._own_keys()))

    def _own_keys(self) -> tuple[str, ...]:
        if isinstance(self.amount, str):
            numbers = (serial, serial[-4:]) if (serial := self.serial) else ()
            return (f"#{self.dimension}{self.amount}", *(f"#{float(number):.9g}" for number in numbers))
        dimension = "money" if self.dimension in MONEY else self.dimension
        written = (f"#{abs(number):.9g}" for number in (self.figure, self.year) if number is not None)
        return (f"#{dimension}{self.amount:.9g}", *written)
