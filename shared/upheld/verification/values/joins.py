"""Completes values from their neighbours in the sentence."""

import math
import re
from dataclasses import replace

from upheld.verification.values.notation import Notation
from upheld.verification.values.times import month_and_day
from upheld.verification.values.units import MONEY
from upheld.verification.values.value import ORDINAL, Value


def join(text: str, values: list[Value], notation: Notation) -> list[Value]:
    """The values, with sums made one and with the ends of each range made alike."""
    joined: list[Value] = []
    for value in values if notation.local else _on_one_clock(text, values):
        last = joined[-1] if joined else None
        if last and _is_smaller_unit(last, value) and re.fullmatch(notation.sum_link, text[last.end : value.start]):
            total = float(last.amount) + float(value.amount)
            parts = (last, value) if notation.local else ()  # "1日8時間" is eight hours a day.
            joined[-1] = replace(last, end=value.end, amount=total, figure=None, unit="", others=parts)
        elif last and value.start - last.end <= 8 and re.fullmatch(notation.range_link, text[last.end : value.start]):
            low = _low_end_in_doubt(last, value) if notation.local else _low_end(last, value)
            joined[-1:] = low, _high_end(last, value)
        else:
            joined.append(value)
    return joined


def _on_one_clock(text: str, values: list[Value]) -> list[Value]:
    """Beside "17:00", "9:30" is in the morning."""
    digital = [value for value in values if value.dimension == "clock" and text[value.end - 1].isdigit()]
    if all(value.loose for value in digital):
        return values
    exact = {value.start for value in digital if ":" in text[value.start : value.end]}
    return [replace(value, loose=False) if value.start in exact else value for value in values]


def _is_smaller_unit(first: Value, second: Value) -> bool:
    """Whether two values can be one in two units: "2 h 45 min", "5 feet and 3 inches"."""
    if first.dimension != second.dimension or not first.dimension or not first.figure or not second.figure:
        return False
    return first.dimension not in MONEY and float(second.amount) < float(first.amount) / first.figure


def _low_end(low: Value, high: Value) -> Value:
    """In "6 to 8 days" the 6 is days too, and in "3 to 5 May" the 3 is a date."""
    if low.dimension or low.figure is None:
        return low
    if high.dimension == "clock" and 1 <= low.figure <= 12:
        return Value(low.start, low.end, "clock", low.figure * 60, loose=True, zone=high.zone)
    if high.dimension == "date" and _is_a_day(low) and (days := month_and_day(high)[1] - low.figure) > 0:
        return Value(low.start, low.end, "date", float(high.amount) - days, year=high.year)
    if high.figure and high.dimension != "temperature" and low.figure < high.figure:
        amount = low.figure * (float(high.amount) / high.figure)
        return replace(high, start=low.start, end=low.end, amount=amount, figure=low.figure, loose=low.loose)
    return low


def _low_end_in_doubt(low: Value, high: Value) -> Value:
    """Keeps the bare number as another reading, since "3 à 5 €" is also three at €5. "3〜5万円" begins at 30,000."""
    if high.dimension == "clock" and not low.dimension and low.amount in range(13, 25):
        return Value(low.start, low.end, "clock", float(low.amount) % 24 * 60, zone=high.zone, others=(low,))
    ends = [replace(_low_end(reading, high), others=()) for reading in low.readings]
    if not low.dimension and low.figure and high.figure and high.figure >= 1000 * low.figure > 0:
        scaled = low.figure * 10 ** math.floor(math.log10(high.figure / low.figure))
        ends.append(replace(_low_end(replace(low, amount=scaled, figure=scaled), high), others=()))
    bare = [replace(low, others=())] if ends[0].dimension != low.dimension else []
    return replace(ends[0], others=(*ends[1:], *bare))


def _high_end(low: Value, high: Value) -> Value:
    """In "May 3 to 5" the 5 is a date."""
    if low.dimension == "date" and _is_a_day(high) and (days := float(high.amount) - month_and_day(low)[1]) > 0:
        return Value(high.start, high.end, "date", float(low.amount) + days, year=low.year)
    return high


def _is_a_day(value: Value) -> bool:
    return not value.dimension and value.noun in ("", ORDINAL) and value.amount in range(1, 32)
