"""Adds periods to days, and counts the periods between days."""

from calendar import monthrange
from datetime import date, timedelta

import numpy as np

WORKING_DAY = "working day"
_DAYS = {"day": 1, "night": 1, "wk": 7, "fortnight": 14}
_MONTHS = {"mo": 1, "yr": 12, "decade": 120}
UNITS_OF_DAYS = frozenset({WORKING_DAY, *_DAYS, *_MONTHS})
UNITS_OF_MONTHS = frozenset(_MONTHS)


def add(day: date, count: int, unit: str) -> date:
    """Working days are Monday to Friday. A month after January 31 is the last day of February."""
    if unit == WORKING_DAY:
        return date.fromisoformat(str(np.busday_offset(day, count, roll="backward" if count > 0 else "forward")))
    if unit in _DAYS:
        return day + timedelta(days=count * _DAYS[unit])
    year, month = divmod(day.year * 12 + day.month - 1 + count * _MONTHS[unit], 12)
    return date(year, month + 1, min(day.day, monthrange(year, month + 1)[1]))


def count_between(start: date, end: date, unit: str) -> float:
    """How many of a unit lie between a day and a later one. The whole part is exact."""
    if unit == WORKING_DAY:
        return int(np.busday_count(start + timedelta(days=1), end + timedelta(days=1)))
    if unit in _DAYS:
        return (end - start).days / _DAYS[unit]
    whole = ((end.year - start.year) * 12 + end.month - start.month) // _MONTHS[unit]
    if add(start, whole, unit) > end:
        whole -= 1
    reached = add(start, whole, unit)
    return whole + (end - reached) / (add(start, whole + 1, unit) - reached)
