"""A length of time between two moments: days left, nights of a stay, an age, the length of a flight."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from upheld.verification.derivations.calendar import counting
from upheld.verification.derivations.calendar.deadlines import deadlines, likeliest
from upheld.verification.derivations.calendar.moments import Moment, entries_of
from upheld.verification.derivations.calendar.periods import MINUTE, unit_of
from upheld.verification.derivations.calendar.sheet import Sheet, best_of, unique
from upheld.verification.derivations.wording import around
from upheld.verification.english import calendar as english
from upheld.verification.english import calendar_sentences as say
from upheld.verification.english.calendar import Tense
from upheld.verification.findings import Finding
from upheld.verification.index import Entry
from upheld.verification.values import Value
from upheld.verification.values.units import BY_SYMBOL

_ABOUT = 0.1
"""How far off a length may be that is called approximate."""
_MOST_TIMES_OFF = 4
_SENTENCES_APART = 2


class _Span(NamedTuple):
    start: Moment
    end: Moment
    is_named: bool = False
    """The claim itself gives its ends."""


def spans(sheet: Sheet) -> Iterator[Finding]:
    for value, length in _lengths(sheet):
        unit, tense = unit_of(length), english.tense_of(*around(sheet.text, value))
        candidates = _from_today(sheet, unit, tense) if tense else []
        if not candidates:
            tense, candidates = None, _between(sheet, unit)
        counted = [(span, count) for span in candidates if (count := measure(span.start, span.end, unit))]
        if right := next((one for one in counted if _agrees(sheet, length, one[1], tense)), None):
            yield _finding(sheet, value, unit, tense, *right, holds=True)
        elif len(counted) == 1 and (tense or _is_meant(sheet, length, counted[0][1])):
            is_wrong = _is_sure(sheet, value, unit, tense, counted[0][0])
            yield _finding(sheet, value, unit, tense, *counted[0], holds=False if is_wrong else None)


def measure(start: Moment, end: Moment, unit: str) -> float | None:
    """How many of a unit lie between two moments. None if they say too little, or are in the wrong order."""
    if unit == MINUTE:
        if start.minutes is None or end.minutes is None:
            return None
        if not (start.zone and end.zone):
            start, end = replace(start, zone=None), replace(end, zone=None)
        day = start.day or end.day
        minutes = (replace(end, day=end.day or day).instant() - replace(start, day=day).instant()).total_seconds() / 60
        # A time that is earlier on the same day is past midnight.
        minutes = minutes % (24 * 60) if start.day == end.day or not (start.day and end.day) else minutes
        return minutes if minutes >= 0 else None
    if not start.day or not end.day or (unit == counting.WORKING_DAY and not start.has_weekday):
        return None
    last = end.day if end.day >= start.day or end.knows_year else counting.add(end.day, 1, "yr")
    return counting.count_between(start.day, last, unit) if last >= start.day else None


def in_words(count: float, unit: str) -> str:
    return say.hours_and_minutes(int(count)) if unit == MINUTE else say.count_of(int(count), unit)


def _lengths(sheet: Sheet) -> Iterator[tuple[Value, Value]]:
    """Each value of the claim that gives a length of time and not a limit, and that length."""
    for value in sheet.open("duration"):
        if not english.is_a_limit(*around(sheet.text, value)):
            yield value, value
    for value in sheet.claimed(""):
        before = sheet.text[max(0, value.start - 20) : value.start]
        if value in sheet.scene.unstated and english.AGE_BEFORE.search(before):
            yield value, replace(value, dimension="duration", unit="yr")


def _from_today(sheet: Sheet, unit: str, tense: Tense) -> list[_Span]:
    today = sheet.today
    if not today:
        return []

    def reaching(moments: list[Moment]) -> list[Moment]:
        ends = [(m, today) if tense is Tense.GONE else (today, m) for m in moments]
        in_order = [bool(a.day and b.day and a.day <= b.day and measure(a, b, unit)) for a, b in ends]
        return [moment for moment, fits in zip(moments, in_order, strict=True) if fits]

    named = reaching([sheet.local(moment) for moment in sheet.named("date")])
    others = named or sheet.likeliest(reaching([sheet.local(moment) for moment in sheet.moments]))
    if not named:
        others += reaching(sheet.recalled("date"))[-1:]
    if not others and tense is Tense.TO_COME:
        others = reaching([replace(one.end, entry=None) for one in likeliest(deadlines(sheet))])
    distinct = unique(others, lambda moment: (moment.day, moment.minutes if unit == MINUTE else None))
    return [_Span(*((m, today) if tense is Tense.GONE else (today, m)), bool(named)) for m in distinct]


def _between(sheet: Sheet, unit: str) -> list[_Span]:
    """The moments that the answer has just given, and those of the record or passage that the claim is about."""
    dimension = "clock" if unit == MINUTE else "date"
    named = sheet.named(dimension)
    given = named if len(named) > 1 else [*sheet.recalled(dimension), *named][-2:]
    if unit != MINUTE:
        given = sorted(given, key=lambda moment: moment.instant()) if all(m.knows_year for m in given) else given
    found = [_Span(start, end, len(named) == 2) for start, end in pairwise(given)]
    if len(named) < 2 or unit == MINUTE:
        found += _of_the_evidence(sheet, unit)
    return unique(found, lambda span: measure(span.start, span.end, unit))


def _of_the_evidence(sheet: Sheet, unit: str) -> list[_Span]:
    usable = [moment for moment in sheet.moments if (moment.minutes if unit == MINUTE else moment.day) is not None]
    usable.sort(key=lambda moment: moment.entry.number if moment.entry else 0)
    pairs = [
        _Span(start, end)
        for start, end in pairwise(usable)
        if start.entry and end.entry and _are_a_pair(sheet, start.entry, end.entry) and measure(start, end, unit)
    ]

    def fit(span: _Span) -> float:
        is_a_stretch = bool(span.start.topic & english.BEGINNINGS and span.end.topic & english.ENDINGS)
        spoken_of = sum(bool(moment.topic & sheet.topic) for moment in (span.start, span.end))
        return sheet.names_record_of(span.start) + 1.5 * is_a_stretch + spoken_of

    best = best_of(pairs, fit)
    return best if len(best) == 1 else []


def _are_a_pair(sheet: Sheet, first: Entry, second: Entry) -> bool:
    """In one record, or close together in prose. A gap lies between one record and the next."""
    one, other = first.passage.record, second.passage.record
    if first.source is not second.source:
        return False
    if not one or not other:
        return abs(second.number - first.number) <= _SENTENCES_APART
    if one.family is not None and english.ABOUT_A_GAP.search(sheet.text):
        return one is not other and one.family == other.family
    return one is other


def _agrees(sheet: Sheet, length: Value, count: float, tense: Tense | None) -> bool:
    unit, claimed = unit_of(length), _count(length)
    if length.loose:
        rounding = BY_SYMBOL[length.unit].size / 120 if unit == MINUTE and length.unit else 0.5
        return abs(claimed - count) <= max(min(rounding, count / 4), _ABOUT * count * (unit != "yr"))
    if unit in ("day", counting.WORKING_DAY) and not tense and english.BOTH_ENDS_COUNT.search(sheet.wording):
        return claimed in (count, count + 1)
    if unit == MINUTE:
        return claimed == count or (tense is not None and length.unit == "h" and claimed == count // 60 * 60)
    # People say "3 weeks ago" and "2 years old" of the whole weeks and years that have passed.
    return claimed == count or (claimed == int(count) and (tense is not None or unit in counting.UNITS_OF_MONTHS))


def _is_meant(sheet: Sheet, length: Value, count: float) -> bool:
    """Whether a length looks like a try at this count."""
    is_alike = count / _MOST_TIMES_OFF <= _count(length) <= count * _MOST_TIMES_OFF
    return length.unit == "night" or (is_alike and english.ABOUT_A_LENGTH.search(sheet.wording) is not None)


def _count(length: Value) -> float:
    return float(length.amount) / 60 if unit_of(length) == MINUTE else length.figure or 0


def _is_sure(sheet: Sheet, value: Value, unit: str, tense: Tense | None, span: _Span) -> bool:
    if value.loose or value not in sheet.scene.unstated or len(sheet.claimed("duration")) > 1:
        return False
    if unit == "night":
        is_a_stay = bool(span.start.topic & english.ARRIVAL and span.end.topic & english.DEPARTURE)
        return (span.is_named or is_a_stay) and bool(english.LENGTH_OF_A_STAY.search(sheet.text, 0, value.start))
    if unit == "yr":
        return tense is Tense.GONE and _is_an_age(sheet, span)
    dates = sheet.claimed("date")
    says_one_day_twice = len(dates) == 1 and english.names_one_day(sheet.text, dates[0].end, value.start, value.end)
    return unit == "day" and tense is not None and span.is_named and says_one_day_twice


def _is_an_age(sheet: Sheet, span: _Span) -> bool:
    births = [moment for moment in sheet.moments if moment.topic & english.BIRTH]
    return len(births) == 1 and births[0].day == span.start.day and bool(english.IS_NOW_AGED.search(sheet.text))


def _finding(
    sheet: Sheet, value: Value, unit: str, tense: Tense | None, span: _Span, count: float, *, holds: bool | None
) -> Finding:
    start, end, with_time = span.start, span.end, unit == MINUTE
    if not holds and unit in ("wk", "fortnight") and count % 1:
        unit, count = "day", measure(start, end, "day") or 0
    length = sheet.written(value) if holds else in_words(count, unit)
    length = say.about(length) if holds and value.loose else length
    instead_of = sheet.written(value) if holds is False else ""
    if not tense:
        stretch = say.between(start.in_words(with_time=with_time), end.in_words(with_time=with_time))
        sentence = say.is_called(stretch, length, instead_of=instead_of)
    elif unit == "yr" and start.topic & english.BIRTH:
        sentence = say.age(start.date_in_words, length)
    else:
        other = (start if tense is Tense.GONE else end).in_words(with_time=with_time)
        sentence = say.is_called(
            other, say.from_today(length, is_past=tense is Tense.GONE, by_the_clock=with_time), instead_of=instead_of
        )
    working = (
        f"{start.in_figures(with_time=with_time)} to {end.in_figures(with_time=with_time)} = {in_words(count, unit)}"
    )
    values = () if holds is None else (value,)
    return Finding(sentence=sentence, holds=holds, working=working, values=values, entries=entries_of(start, end))
