"""Recognises dates and clock times."""

import re

from upheld.verification.values.notation import Notation, Recogniser, Values, any_of
from upheld.verification.values.value import Value
from upheld.verification.values.zones import ZONE

_DAY = r"(?P<day>[12]\d|3[01]|0?[1-9])"
_YEAR = r"(?:,? (?P<year>(?:1[5-9]|2[01])\d\d)\b(?![:.,]\d))?"
_ISO_DATE = r"(?P<year>[12]\d{3})-(?P<month>0[1-9]|1[0-2])-(?P<day>[0-3]\d)(?:T(?=\d)|(?![\w-]))"
_HOUR = r"(?P<hour>[01]?\d|2[0-4])"
_SECONDS = r"(?P<seconds>:[0-5]\d(?:\.\d{1,9})?)?"
_ISO_OFFSET = r"(?-i:Z)\b|\+[01]\d:?[0-5]\d|(?(seconds)-(?:0\d|1[0-2]):?[03]0(?!:)|(?!))"
"""A minus sign needs the seconds, or "09:00-11:00" would be one time."""
_NAMED_ZONE = rf" \(?(?P<zone>{ZONE})"


def date_value(start: int, end: int, month: int, day: int, year: int | None = None) -> Value:
    return Value(start, end, "date", (month - 1) * 100 + day, year=year)


def month_and_day(date: Value) -> tuple[int, int]:
    months_before, day = divmod(int(date.amount), 100)
    return months_before + 1, day


def dates_from_a_month(notation: Notation) -> list[Recogniser[Values]]:
    """As in "March 14th, 2026"."""
    day = rf"{_DAY}(?:{notation.ordinal_ending})?\b(?![:.,]\d)"
    return [_dates(rf"{_month(notation)} (?:{notation.before_day})?{day}{_YEAR}", notation)]


def dates_from_a_digit(notation: Notation) -> list[Recogniser[Values]]:
    """As in "14th of March 2026" and "2026-03-14"."""
    day_first = rf"{_DAY}(?:{notation.ordinal_ending})? (?:{notation.before_month})?{_month(notation)}{_YEAR}"
    return [_dates(day_first, notation), _dates(_ISO_DATE, notation)]


def clock_times(notation: Notation) -> list[Recogniser[Values]]:
    """As in "2:30 pm ET" and "14:30:00Z". The zone is read, but is not part of the value's span."""
    half = rf"(?:{notation.before_noon}|(?P<after_noon>{notation.after_noon}))"
    twelve_hours = rf"(?P<time>{_HOUR}(?:[:.](?P<minute>[0-5]\d){_SECONDS})? ?{half})(?:{_NAMED_ZONE})?"
    digital = rf"(?P<time>{_HOUR}:(?P<minute>[0-5]?\d){_SECONDS}(?!\d))(?:(?P<offset>{_ISO_OFFSET})|{_NAMED_ZONE})?"
    return [Recogniser(twelve_hours, _read_twelve_hours), Recogniser(digital, _read_digital)]


def _month(notation: Notation) -> str:
    return rf"(?P<month>(?-i:{any_of(notation.months)}))(?!\w)"


def _dates(pattern: str, notation: Notation) -> Recogniser[Values]:
    def read(match: re.Match[str]) -> Values:
        month = notation.months.get(match["month"]) or int(match["month"])
        end = match.end() - match[0].endswith("T")
        return [date_value(match.start(), end, month, int(match["day"]), int(match["year"] or 0) or None)]

    return Recogniser(pattern, read)


def _read_twelve_hours(match: re.Match[str]) -> Values:
    hour = int(match["hour"]) % 12 + (12 if match["after_noon"] else 0)
    return [Value(*match.span("time"), "clock", hour * 60 + int(match["minute"] or 0), zone=match["zone"])]


def _read_digital(match: re.Match[str]) -> Values:
    hour, zone = int(match["hour"]), match["offset"] or match["zone"]
    is_exact = hour > 12 or match["hour"][0] == "0" or match["seconds"] or match["offset"] or zone == "UTC"
    return [Value(*match.span("time"), "clock", hour % 24 * 60 + int(match["minute"]), loose=not is_exact, zone=zone)]
