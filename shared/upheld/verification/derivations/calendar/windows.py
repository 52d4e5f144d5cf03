"""Sets the time since an event, or until it, against a period. The model judges what follows for the claim."""

from collections.abc import Iterator
from dataclasses import replace

from upheld.verification.derivations.calendar import counting
from upheld.verification.derivations.calendar.deadlines import Deadline, deadlines, likeliest
from upheld.verification.derivations.calendar.moments import Moment, entries_of
from upheld.verification.derivations.calendar.periods import MINUTE
from upheld.verification.derivations.calendar.sheet import Sheet
from upheld.verification.derivations.calendar.spans import in_words, measure
from upheld.verification.english import calendar as english
from upheld.verification.english import calendar_sentences as say
from upheld.verification.findings import Finding

_LEAST_SCORE = 3
"""The claim shares a word with the period's clause, and something else points to it too."""
_LONGEST_IN_HOURS = 72 * 60


def windows(sheet: Sheet) -> Iterator[Finding]:
    if not english.ABOUT_A_DEADLINE.search(sheet.wording) or not (today := sheet.today):
        return
    selected = sheet.scene.selection.entries
    at_hand = [one for one in deadlines(sheet) if one.period.entry in selected and one.period.is_a_length]
    best = likeliest([one for one in at_hand if one.start.day and one.start.entry and one.start is not today])
    if len(best) == 1 and (best[0].is_anchored or _is_a_fair_guess(best[0])):
        yield from _against_today(best[0], today)


def _is_a_fair_guess(deadline: Deadline) -> bool:
    """Where no text says what the period runs from, it must fit the claim well, and not run from an end."""
    return deadline.score >= _LEAST_SCORE and not deadline.start.topic & english.ENDINGS


def _against_today(deadline: Deadline, today: Moment) -> Iterator[Finding]:
    start, period, end = deadline.start, deadline.period, deadline.end
    by_the_clock = period.unit == MINUTE and None not in (start.minutes, today.minutes)
    if not end.day or not today.day or (period.unit == MINUTE and not by_the_clock and end.day == today.day):
        return
    now = today if end.zone else replace(today, zone=None)
    has_passed = (
        replace(end, zone=now.zone and end.zone).instant() < now.instant() if by_the_clock else end.day < today.day
    )
    is_ahead = period.direction < 0
    first, last = (today, start) if is_ahead else (start, today)
    if not first.day or not last.day or first.day > last.day:
        return
    length = _length(first, last, period.unit, by_the_clock=by_the_clock, period_count=period.count)
    event = start.in_words(with_time=by_the_clock)
    if is_ahead:
        sentence = say.remaining(event, length, period.written, is_within=has_passed)
    else:
        sentence = say.elapsed(event, length, period.written, is_within=not has_passed)
    working = f"{first.in_figures(with_time=by_the_clock)} to {last.in_figures(with_time=by_the_clock)} = {length}"
    yield Finding(sentence=sentence, holds=None, working=working, entries=(*deadline.entries, *entries_of(today)))


def _length(first: Moment, last: Moment, unit: str, *, by_the_clock: bool, period_count: int) -> str:
    """In the period's own unit, unless that would hide which is longer."""
    minutes = measure(first, last, MINUTE) if by_the_clock else None
    if minutes is not None and minutes <= _LONGEST_IN_HOURS:
        return in_words(minutes, MINUTE)
    count = measure(first, last, unit) if unit in (*counting.UNITS_OF_MONTHS, counting.WORKING_DAY) else None
    if count and int(count) not in (0, period_count):
        return in_words(count, unit)
    return in_words(measure(first, last, "day") or 0, "day")
