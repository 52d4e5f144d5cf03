"""Decides whether a stated value bears out a claimed one."""

import math

from upheld.verification.values.times import month_and_day
from upheld.verification.values.units import CURRENCY_CODES, MONEY
from upheld.verification.values.value import LAST_DIGITS, ORDINAL, Value
from upheld.verification.values.zones import surely_differ

_ROUNDING = 0.025
"""How far a writer may round after converting a unit."""
_NORTH_AMERICAN_NUMBER = 10
"""Digits in a telephone number that may be written with or without a leading 1."""


def same(claimed: Value, stated: Value) -> bool:
    """Whether the values are equal, or the claimed one is a part of the stated, as a year is of a date."""
    if claimed.others or stated.others:
        return any(same_reading(one, other) for one in claimed.readings for other in stated.readings)
    return same_reading(claimed, stated)


def same_reading(claimed: Value, stated: Value) -> bool:
    """As `same`, but by the likeliest meaning of each alone."""
    if isinstance(claimed.amount, str) or isinstance(stated.amount, str):
        return claimed.amount == stated.amount or _same_identifier(claimed, stated)
    if stated.dimension == "date":
        return _same_date(claimed, stated)
    if claimed.dimension == stated.dimension == "clock":
        minutes = 720 if claimed.loose or stated.loose else 1440
        return (claimed.amount - stated.amount) % minutes == 0 and not surely_differ(claimed.zone, stated.zone)
    return _same_amount(claimed, stated, -1 if _sign_is_in_words(claimed, stated) else 1)


def near(claimed: Value, stated: Value) -> bool:
    """Whether a value that is called approximate is close to a stated one."""
    if not claimed.loose or claimed.figure is None or stated.figure is None:
        return False
    return claimed.dimension == stated.dimension and math.isclose(
        float(claimed.amount), float(stated.amount), rel_tol=0.1
    )


def _same_date(claimed: Value, date: Value) -> bool:
    if claimed.dimension == "date":
        return claimed.amount == date.amount and (claimed.year == date.year or None in (claimed.year, date.year))
    part = month_and_day(date)[1] if claimed.noun == ORDINAL else date.year
    return not claimed.dimension and claimed.amount == part


def _same_identifier(claimed: Value, stated: Value) -> bool:
    """Whether an identifier is given by its digits alone, or with a space in it."""
    if not isinstance(stated.amount, str):
        is_spaced = not stated.dimension and claimed.amount == f"{stated.noun}{stated.amount:.0f}"
        return is_spaced or (_is_digits(claimed) and not stated.dimension and int(claimed.amount) == stated.amount)
    serial = stated.serial
    if isinstance(claimed.amount, str):
        if not serial or not _is_digits(claimed):
            return stated.amount.endswith(f"-{claimed.amount}")  # "SHA256" in "HMAC-SHA256".
        short, long = sorted((claimed.amount, serial), key=len)
        return short == long or (len(short) == _NORTH_AMERICAN_NUMBER and long == f"1{short}")
    if claimed.dimension:
        return _is_digits(stated) and claimed.figure == int(serial or 0)
    if claimed.noun == LAST_DIGITS and serial:
        return claimed.amount == int(serial[-4:])
    return stated.amount == f"{claimed.noun}{claimed.amount:.0f}" or (bool(serial) and claimed.amount == int(serial))


def _is_digits(value: Value) -> bool:
    return isinstance(value.amount, str) and value.amount.isdecimal()


def _sign_is_in_words(claimed: Value, stated: Value) -> bool:
    """A table's -12 is "a fall of 12", and a receipt's "-$10" is "a $10 discount". The model judges the direction."""
    if not claimed.figure or not stated.figure or claimed.figure * stated.figure > 0:
        return False
    return claimed.dimension in MONEY or (
        stated.figure < 0 and "temperature" not in (claimed.dimension, stated.dimension)
    )


def _same_amount(a: Value, b: Value, sign: int) -> bool:
    amount, other = float(a.amount), sign * float(b.amount)
    if a.dimension in MONEY and b.dimension in MONEY:
        two_currencies = a.unit != b.unit and {a.unit, b.unit} <= CURRENCY_CODES
        one_kind = a.dimension == b.dimension or "money" in (a.dimension, b.dimension)
        return one_kind and not two_currencies and math.isclose(amount, other, rel_tol=1e-12)
    if a.dimension == b.dimension:
        converted = a.figure and b.figure and not math.isclose(amount / a.figure, float(b.amount) / b.figure)
        return math.isclose(amount, other, rel_tol=_ROUNDING if converted else 1e-12)
    if a.figure is None or b.figure is None or not _may_share_a_unit(a, b):
        return False
    return a.figure == sign * b.figure or math.isclose(amount, other)


def _may_share_a_unit(a: Value, b: Value) -> bool:
    """A bare number may be in any unit, unless it counts or labels something. A pound is money or weight."""
    if "" in (a.dimension, b.dimension):
        is_translated_money = a.language != b.language and not MONEY.isdisjoint((a.dimension, b.dimension))
        return (not a.noun and not b.noun) or is_translated_money  # English takes "riyals" for things counted.
    return {a.dimension, b.dimension} == {"sterling", "mass"} and "lb" in (a.unit, b.unit)
