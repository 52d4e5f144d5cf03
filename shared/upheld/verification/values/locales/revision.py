"""Looks at the words around a value, for whether it is one and for what else it may mean."""

import re
from collections.abc import Iterator
from dataclasses import replace

from upheld.verification.values.locales.clocks import clock_value
from upheld.verification.values.locales.lexicon import Lexicon
from upheld.verification.values.notation import any_of
from upheld.verification.values.times import date_value
from upheld.verification.values.units import BY_SYMBOL, DAY
from upheld.verification.values.value import ORDINAL, Value

_LOOK_BACK = 24
_YEAR = re.compile(r"(?:1[5-9]|20)\d\d(?!\d)")
_TWO_PARTS = re.compile(r"(\d\d?)\.([0-5]\d)")
_LONG_PERIODS = frozenset({"h", "wk", "mo", "yr"})
"""One of these is seldom a figure of speech, as "un jour" and "eine Sekunde" are."""
_PERIODS = _LONG_PERIODS | {"day", "night", "min", "sec"}
_DIGIT = re.compile(r"\d")


class Revision:
    """For one language."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._ambiguous = frozenset(lexicon.words("ambiguous"))
        self._year_marks = {word.rstrip(".") for word in lexicon.words("after_a_year")}
        self._day_marks = tuple(lexicon.words("after_a_day"))
        self._lone_units = {word for word, amount in lexicon.table("amounts", str).items() if amount.startswith("1 ")}
        self._hours = tuple(lexicon.words("hours"))
        self._working = re.compile(rf" ?{lexicon.pattern('working_after')}", re.I).match
        self._hedged = re.compile(rf" ?{lexicon.pattern('hedges_after')}", re.I).match
        self._counter = re.compile(rf" ?{any_of(lexicon.words('counters'))}").match
        self._rank_after = re.compile(any_of(lexicon.words("rank_after"))).match
        self._rank_before = lexicon.before("rank_before")
        self._hour_cues = (lexicon.before("at_hour"), lexicon.before("from_or_until"))

    def revise(self, text: str, value: Value) -> Value | None:
        if value.figure is None or value.dimension == "literal":
            return value
        written = text[value.start : value.end].lower()
        in_words = not _DIGIT.search(written)
        if in_words and not value.dimension and not self._counts_something(text, value, written):
            return None
        if (year := _YEAR.match(written)) and written[4:].strip() in self._year_marks:
            return Value(value.start, value.start + 4, "", float(year[0]), float(year[0]))
        if value.dimension == "duration" and (working := self._working(text, value.end)):
            value = replace(value, end=working.end(), working=True)
        # Another language may say "annual" for "un año", and "1日3回" is three times a day.
        is_one = abs(value.figure or 0) <= 1 and (in_words or (self._lexicon.is_unspaced and value.unit in _PERIODS))
        is_a_period = is_one and value.unit in _LONG_PERIODS and written not in self._lone_units
        return replace(
            value,
            loose=value.loose or is_a_period or bool(self._hedged(text, value.end)),
            doubtful=value.doubtful or (is_one and not is_a_period) or self._is_doubtful(text, value, written),
            others=(*value.others, *self._other_readings(text, value, written)),
        )

    def _counts_something(self, text: str, value: Value, written: str) -> bool:
        """An article is no value, and nor are "mille grazie" and the 三 of a name."""
        if self._lexicon.is_unspaced:
            is_large = float(value.amount) >= 100 and written[0] not in self._lexicon.scales
            return is_large or (float(value.amount) > 1 and bool(self._counter(text, value.end)))
        return float(value.amount) > 1 and written not in self._lexicon.scales

    def _is_doubtful(self, text: str, value: Value, written: str) -> bool:
        if written in self._ambiguous or self._rank_after(text, value.end) or _follows(self._rank_before, text, value):
            return True
        is_small = value.amount in (0, 1, 2)  # Another language may say "both", "twice" or "first".
        is_spelled = self._lexicon.is_unspaced and not _DIGIT.search(written)
        return not value.dimension and (is_small or is_spelled or value.noun == ORDINAL)

    def _may_be_an_hour(self, text: str, value: Value, written: str) -> bool:
        """As in "9 h", "alle 9" and the 9 of "de 9 a 18 h"."""
        if value.unit == "h" and written.endswith(self._hours) and _DIGIT.search(written):
            return True
        is_unmarked = not value.dimension or (value.unit == "h" and written.isalnum())
        return is_unmarked and any(_follows(cue, text, value) for cue in self._hour_cues)

    def _other_readings(self, text: str, value: Value, written: str) -> Iterator[Value]:
        span, number = (value.start, value.end), value.figure or 0
        is_bare = not value.dimension
        if number in range(25) and self._may_be_an_hour(text, value, written):
            yield clock_value(*span, int(number))
        if number in range(1, 32) and (is_bare or written.endswith(self._day_marks)):  # A day of the month.
            yield Value(*span, "", number, number, noun=ORDINAL)
        if is_bare and (parts := _TWO_PARTS.fullmatch(written)):
            first, second = int(parts[1]), int(parts[2])
            yield from [clock_value(*span, first, second)] if first <= 24 else []
            yield from [date_value(*span, second, first)] if 1 <= first <= 31 and 1 <= second <= 12 else []
        if value.amount == 15 * DAY and self._lexicon.has("fortnight_of_15_days") and not _DIGIT.search(written):
            yield replace(value, amount=14 * DAY, figure=14, others=())
        for name, symbol in self._lexicon.also_units.items():
            if written.endswith(name):
                unit = BY_SYMBOL[symbol]
                yield replace(value, dimension=unit.dimension, amount=number * unit.size, unit=symbol, others=())
        if value.dimension == "temperature" and number > 0:  # Its sign may be in words. The model judges that.
            unit = BY_SYMBOL[value.unit]
            yield replace(value, amount=(-number - unit.zero) * unit.size, figure=-number, others=())


def _follows(cue: re.Pattern[str], text: str, value: Value) -> bool:
    return cue.search(text, max(0, value.start - _LOOK_BACK), value.start) is not None
