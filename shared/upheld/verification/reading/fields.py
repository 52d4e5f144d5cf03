"""Writes a field's value for a reader, typed by its key and its neighbours. In doubt, a number stays bare."""

import re
from dataclasses import replace
from datetime import UTC, datetime
from decimal import Decimal
from typing import NamedTuple

from upheld.verification.english import keys as english
from upheld.verification.english.value_words import MONTHS
from upheld.verification.markup import plain
from upheld.verification.reading.currencies import SIGNS, dimension_of, from_minor_units, write_money
from upheld.verification.reading.keys import Key, unit_named
from upheld.verification.reading.settings import Setting
from upheld.verification.reading.tree import Kind, Node
from upheld.verification.values import Value, find_values

_NUMBER = re.compile(r"-?(?:0|[1-9]\d{0,2}(?:,\d{3}){1,5}|[1-9]\d{0,17})(?:\.\d{1,18})?", re.ASCII)
_FIGURES = re.compile(r"-?(?!0\d)\d{1,6}(?:[.,\s]\d{1,3}){0,5}")
_EXPONENT = re.compile(r"-?\d(?:\.\d{1,17})?[eE][+-]?[01]?\d", re.ASCII)
_CLOCK = re.compile(r"(?:[01]\d|2[0-3]):[0-5]\d(?::[0-5]\d)?")
_LONG_DIGITS = re.compile(r"\d{9,}|0\d{3,}", re.ASCII)
_TOKEN = re.compile(r"[\w#][\w.:/-]*")
_CODE_WORDS = re.compile(r"[a-z]+(?:_[a-z]+)+|[A-Z]+(?:_[A-Z]+)+")
_TIMESTAMP = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d:?\d\d)?")
_EPOCHS = range(631_152_000, 4_102_444_800)
"""Seconds, from 1990 to 2100."""


class Reading(NamedTuple):
    """A value as a reader would write it."""

    text: str
    values: tuple[Value, ...] | None = None
    """Set where the text alone does not show the type."""
    shows_unit: bool = False


def read_value(node: Node, key: Key, setting: Setting) -> Reading:
    """A short value, under the key that it or its list has."""
    written = node.value.strip()
    if node.kind is Kind.FLAG:
        return Reading(written)
    if node.kind is Kind.NUMBER and _EXPONENT.fullmatch(written):
        written = f"{Decimal(written):f}"
    if quantity := _quantity(written, node, key, setting):
        return quantity
    if _is_literal(written, node, key):
        return _literal(written)
    if moment := _timestamp(written, key) or _clock(written, node, key):
        return moment
    if _is_code(written, key):
        return Reading(written.replace("_", " ").lower())
    return Reading(plain(written) or english.UNKNOWN)


def _quantity(written: str, node: Node, key: Key, setting: Setting) -> Reading | None:
    """A number that its key or its neighbours show to be a moment, a measure or money."""
    if key.is_identifier:
        return None
    if not setting.language.is_english and _FIGURES.fullmatch(written):
        return _with_its_unit(written, key)
    if not _NUMBER.fullmatch(written):
        return None
    number = Decimal(written.replace(",", ""))
    return _epoch(number, key) or _measure(written, key, setting) or _money(number, node, key, setting)


def _with_its_unit(written: str, key: Key) -> Reading:
    """A number of another language stays as it is written, to be read by that language."""
    unit = "" if key.is_scaled or key.is_minor else key.currency or key.unit
    return Reading(f"{written} {unit}".strip(), shows_unit=bool(unit))


def _measure(written: str, key: Key, setting: Setting) -> Reading | None:
    unit = key.unit or setting.unit_of_all
    if not unit and key.head in english.QUANTITY:
        unit = unit_named(setting.unit.casefold())
    if not unit or ((key.currency or key.is_minor or key.is_scaled) and unit != "%"):
        return None
    # A `discount_pct` of 0.15 is as likely to be 15% as 0.15%.
    if unit == "%" and written.lstrip("-").startswith("0.") and "%" not in key.words:
        return None
    return Reading(written + unit if unit[0] in "%°" else f"{written} {unit}", shows_unit=True)


def _money(number: Decimal, node: Node, key: Key, setting: Setting) -> Reading | None:
    if key.is_scaled or setting.is_scaled or not _is_money(node, key, setting):
        return None
    currency = key.currency or setting.currency
    is_whole = "." not in node.value and node.key not in setting.fractional
    is_charge = setting.counts_minor_units and "amount" in key.words and is_whole and abs(number) >= 100
    amount = from_minor_units(number, currency) if key.is_minor or (is_charge and not key.currency) else number
    text = write_money(amount, currency)
    return Reading(
        text,
        (Value(0, len(text), dimension_of(currency), float(amount), float(amount), unit=currency.casefold()),),
        shows_unit=True,
    )


def _is_money(node: Node, key: Key, setting: Setting) -> bool:
    if key.head in english.NOT_MONEY and not SIGNS.keys() & key.words:
        return False
    if key.currency or (key.is_minor and (key.words[-1] != "minor" or _names_money(key))):
        return True
    if key.unit or (setting.unit and key.head in english.QUANTITY):
        return False
    if key.head in english.MONEY or setting.is_price_list:
        return True
    if key.head == "value":
        return bool(setting.currency)
    has_decimals = key.head in english.MONEY_WITH_DECIMALS and node.key in setting.fractional
    beside_money = bool(setting.currency) or setting.has_money or has_decimals
    is_rate = node.value.startswith("0.") and key.head not in english.MONEY_WITH_DECIMALS
    return key.head in english.PERHAPS_MONEY and beside_money and not is_rate


def _names_money(key: Key) -> bool:
    return key.head in english.MONEY or key.head in english.PERHAPS_MONEY


def _epoch(number: Decimal, key: Key) -> Reading | None:
    if key.head in english.MONEY or not english.MOMENT.intersection(key.words):
        return None
    is_moment = key.head in english.MOMENT or key.words[-1] in english.MOMENT or "epoch" in key.words
    seconds = next((int(n) for n in (number, number / 1000) if int(n) in _EPOCHS), None)
    return _moment(datetime.fromtimestamp(seconds, UTC)) if seconds and is_moment else None


def _timestamp(written: str, key: Key) -> Reading | None:
    try:
        return _moment(datetime.fromisoformat(written), key.zone) if _TIMESTAMP.fullmatch(written) else None
    except ValueError:
        return None


def _moment(moment: datetime, zone: str = "") -> Reading:
    day = f"{MONTHS[moment.month - 1]} {moment.day}, {moment.year}"
    return _on_the_24_hour_clock(f"{day} at {_without_zero_seconds(f'{moment:%H:%M:%S}')} {moment.tzname() or zone}")


def _clock(written: str, node: Node, key: Key) -> Reading | None:
    is_time_of_day = not node.is_cell and not english.MOMENT.isdisjoint(key.words) and _CLOCK.fullmatch(written)
    return _on_the_24_hour_clock(f"{_without_zero_seconds(written)} {key.zone}") if is_time_of_day else None


def _without_zero_seconds(clock: str) -> str:
    return clock[:5] + clock[5:].removesuffix(":00")


def _on_the_24_hour_clock(text: str) -> Reading:
    """A program's 10:30 is in the morning, though a sentence's may not be."""
    text = text.rstrip()
    return Reading(text, tuple(replace(value, loose=False) for value in find_values(text)), shows_unit=True)


def _is_literal(written: str, node: Node, key: Key) -> bool:
    if key.is_identifier:
        # A short number, such as a room's or a status code, is quoted as a number.
        is_short_number = _NUMBER.fullmatch(written) and len(written) < 5
        return not is_short_number and bool(_TOKEN.fullmatch(written)) and any(map(str.isdigit, written))
    return node.kind is Kind.TEXT and not node.is_cell and bool(_LONG_DIGITS.fullmatch(written))


def _literal(written: str) -> Reading:
    """Spelled as it would be if a sentence held it, so that the two are equal."""
    found = find_values(written)
    if len(found) == 1 and found[0].dimension == "literal":
        return Reading(written, tuple(found))
    return Reading(written, (Value(0, len(written), "literal", written.casefold().removeprefix("#")),))


def _is_code(written: str, key: Key) -> bool:
    """Whether it is words in a program's spelling, as IN_TRANSIT is, and not a name that must stay exact."""
    if english.STATE.intersection(key.words):
        return bool(_CODE_WORDS.fullmatch(written)) or (written.isalpha() and written.isupper() and len(written) > 4)
    is_exact = key.is_identifier or key.head in english.VERBATIM or key.head == "name"
    return not is_exact and bool(_CODE_WORDS.fullmatch(written))
