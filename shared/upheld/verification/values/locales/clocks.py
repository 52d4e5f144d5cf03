"""Recognises times of day as other languages write them."""

import re
from dataclasses import replace

from upheld.verification.values.locales.lexicon import WORD_END, Lexicon
from upheld.verification.values.notation import Recogniser, Values, any_of
from upheld.verification.values.value import Value
from upheld.verification.values.zones import ZONE

_LATIN_PERIODS = {"a.m.": "morning", "a. m.": "morning", "p.m.": "evening", "p. m.": "evening", "pm": "evening"}
_NAMED_HOURS = {"noon": 12, "midnight": 0}
_ENGLISH_ENDING = re.compile(r" ?AM\b|Z\b|\+\d")
_LOOK_BACK = 24


def clock_value(start: int, end: int, hour: int, minute: float = 0) -> Value:
    """A time that may be on either clock, unless its hour shows which."""
    return Value(start, end, "clock", (hour * 60 + minute) % 1440, loose=1 <= hour <= 12)


class Clocks:
    """The times of day of one language."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        counted = {word: int(n) for word, n in lexicon.cardinals.items() if n in range(60)}
        self._numbers = counted | (lexicon.ordinals if lexicon.has("ordinal_hours") else {})
        self._periods = _LATIN_PERIODS | lexicon.day_periods
        self._parts = lexicon.table("minutes_after", float)
        self._parts_before = lexicon.table("minutes_before", float)
        self._counters = lexicon.words("counters")
        self._reads_am = "am" not in lexicon.words("not_units")
        self._at_hour = lexicon.before("at_hour")
        self._is_a_unit = re.compile(rf" ?{any_of([*lexicon.units, *lexicon.scales])}{WORD_END}", re.I).match

    def recognisers(self) -> list[Recogniser[Values]]:
        """For "14h30", "14.30 Uhr", "下午3点半", "halb drei", "8 de la tarde" and "midi"."""
        lexicon = self._lexicon
        periods = any_of(name for name, period in self._periods.items() if period not in _NAMED_HOURS)
        first = rf"(?:(?P<first>{periods}) ?(?:{any_of(lexicon.words('after_a_period'))} ?)?)?"
        part_before = rf"(?:(?P<part_before>{any_of(self._parts_before)}) )?"
        hour = rf"(?P<hour>2[0-4]|[01]?\d|{any_of(word for word, n in self._numbers.items() if n <= 24)})"
        digital = r"(?:(?P<mark>[:.]| ?h ?|u)(?P<minute>[0-5]\d)(?::00)?)?(?![:.,]?\d)"
        word = rf"(?: ?(?:(?P<sure>{lexicon.pattern('o_clock')})|(?P<hours>{lexicon.pattern('hours')})))?"
        minutes = rf"(?P<later>[0-5]?\d|{any_of(self._numbers)}) ?{lexicon.pattern('minute_marks')}"
        part = rf"(?: ?(?:(?P<part>{any_of(self._parts)}){WORD_END}|{minutes}))?"
        last = "(?P<last>(?!))?" if lexicon.is_unspaced else rf"(?: ?(?P<last>{periods}))?"
        time = rf"(?P<time>{first}{part_before}{hour}{digital}{word}{part}{last}){WORD_END}"
        named = any_of(name for name, period in self._periods.items() if period in _NAMED_HOURS)
        return [
            Recogniser(rf"{time}(?: \(?(?P<zone>{ZONE}))?", self._read),
            Recogniser(named + WORD_END, self._read_named),
        ]

    def _read(self, match: re.Match[str]) -> Values | None:
        is_cued = bool(self._at_hour.search(match.string, max(0, match.start() - _LOOK_BACK), match.start()))
        if not self._is_a_time(match, is_cued=is_cued):
            return None
        hour = self._number(match["hour"])
        minute = self._number(match["minute"] or match["later"] or "0") + self._parts.get(_lower(match["part"]), 0)
        minute += self._parts_before.get(_lower(match["part_before"]), 0)
        time = clock_value(*match.span("time"), hour, minute)
        if period := self._periods.get(_lower(match["last"] or match["first"])):
            time = replace(clock_value(time.start, time.end, _in_period(hour, period), minute), loose=hour == 12)
        elif match["hour"].startswith("0"):
            time = replace(time, loose=False)
        others = () if match["last"] else tuple(self._other_readings(match, hour, minute))
        is_vague = not match["hour"].isdecimal() and not (period or match["part"] or match["later"])
        is_doubtful = is_vague and (hour == 1 or not match["sure"])  # "一点" is also "a little".
        is_doubtful |= hour == 1 and not (is_cued or match["hour"].isdecimal() or match["sure"] or match["hours"])
        return [replace(time, zone=match["zone"], others=others, doubtful=is_doubtful)]

    def _is_a_time(self, match: re.Match[str], *, is_cued: bool) -> bool:
        if match["mark"] == ":":
            # A timestamp's offset, and "am" with no stops, are read as in English.
            is_english = _ENGLISH_ENDING.match(match.string, match.end("time"))
            return not is_english and not (match.string.startswith(" am", match.end()) and self._reads_am)
        if match["sure"]:
            return not self._is_a_unit(match.string, match.start("sure"))  # "時間" begins like "時".
        if match["last"]:  # The "дня" of "2 дня" is days.
            return bool(match["hours"]) or _lower(match["last"]) not in self._lexicon.units
        if match["hours"] or (match["mark"] or ".") != ".":
            return is_cued or bool(match["first"] or match["minute"])
        if self._lexicon.is_unspaced or self._is_a_unit(match.string, match.end()):
            return False
        return bool(match["part_before"] or (is_cued and (match["minute"] or match["part"])))

    def _other_readings(self, match: re.Match[str], hour: int, minute: float) -> list[Value]:
        """As "1h30" is a period too, and "3点" is three points."""
        span = match.span("time")
        if match["mark"] == ".":
            number = float(f"{hour}.{match['minute']}")
            return [Value(*span, "", number, number)]
        if match["hours"] or (match["mark"] or ":") != ":":
            return [Value(*span, "duration", 3600 * hour + 60 * minute, hour + minute / 60, unit="h")]
        is_a_count = match["sure"] in self._counters and not (minute or match["first"])
        return [Value(*span, "", hour, hour)] if is_a_count else []

    def _read_named(self, match: re.Match[str]) -> Values:
        return [Value(*match.span(), "clock", 60 * _NAMED_HOURS[self._periods[match[0].lower()]], doubtful=True)]

    def _number(self, written: str) -> int:
        return int(written) if written.isdecimal() else self._numbers[written.lower()]


def _in_period(hour: int, period: str) -> int:
    """The hour on the 24-hour clock. "中午11点" is before noon, and "2 de la noche" after midnight."""
    after_noon = {"morning": range(0), "afternoon": range(1, 10), "evening": range(1, 13), "night": range(6, 13)}
    return hour + 12 if hour in after_noon[period] else hour


def _lower(word: str | None) -> str:
    return (word or "").lower()
