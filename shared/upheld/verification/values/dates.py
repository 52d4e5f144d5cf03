"""Writes dates and days as the model reads them best."""

import re

from upheld.verification.english.value_words import MONTHS

_ISO_DATE = re.compile(r"(?<![\w/=-])(\d{4})-(0[1-9]|1[0-2])-([0-3]\d)(?:T(?=\d)|(?![\w-]))")
_NUMERIC_DATE = re.compile(r"(?<![\w/.-])([0-3]?\d)([/.-])([0-3]?\d)\2((?:19|20)\d\d)\b")
_WEEKDAYS, _WEEKEND = frozenset({"mon", "tue", "wed", "thu", "fri"}), frozenset({"sat", "sun"})
_SETS_OF_DAYS = {_WEEKDAYS: "weekdays", _WEEKEND: "weekends", _WEEKDAYS | _WEEKEND: "every day of the week"}


def spell_dates(text: str) -> str:
    """Write numeric dates with the month's name, which the model reads better. 03/04/2025 is ambiguous, and stays."""

    def numeric(date: re.Match[str]) -> str:
        month, day = sorted((int(date[1]), int(date[3])))
        return f"{MONTHS[month - 1]} {day}, {date[4]}" if 1 <= month <= 12 < day else date[0]

    def iso(date: re.Match[str]) -> str:
        return f"{MONTHS[int(date[2]) - 1]} {int(date[3])}, {date[1]}" + (" at " if date[0].endswith("T") else "")

    return _NUMERIC_DATE.sub(numeric, _ISO_DATE.sub(iso, text))


def name_days(days: str) -> str:
    """Add to a list of days what a person would call it."""
    name = _SETS_OF_DAYS.get(frozenset(day[:3] for day in days.casefold().split(", ")))
    return f"{days} ({name})" if name else days
