"""A date or a time that lies a stated period from a stated moment, such as the last day for a return."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import timedelta

from upheld.verification.derivations.calendar import counting
from upheld.verification.derivations.calendar.deadlines import Deadline, deadlines, likeliest
from upheld.verification.derivations.calendar.moments import Moment, day_of
from upheld.verification.derivations.calendar.periods import MINUTE
from upheld.verification.derivations.calendar.sheet import Sheet
from upheld.verification.english import calendar as english
from upheld.verification.english import calendar_sentences as say
from upheld.verification.findings import Finding
from upheld.verification.values import Value

_MOST_DAYS_OFF = 45
"""A claimed date further than this from a deadline is about something else."""


def shifts(sheet: Sheet) -> Iterator[Finding]:
    """Explain what can be explained."""
    values = [*sheet.open("clock"), *sheet.open("date")]
    found = deadlines(sheet) if values else []
    for value in values:
        possible = _possible(sheet, value, found)
        best = likeliest(possible)
        if right := next((one for one in best if one.end.agrees_with(value)), None):
            sheet.explained[value] = replace(right.end, entry=None, topic=frozenset())
            yield _finding(sheet, value, right, holds=True)


def other_shifts(sheet: Sheet) -> Iterator[Finding]:
    """For a value that nothing explained, show what the likeliest period gives."""
    values = [*sheet.open("clock"), *sheet.open("date")]
    found = deadlines(sheet) if values else []
    for value in values:
        possible = _possible(sheet, value, found)
        unused = [one for one in likeliest(possible) if not any(map(one.end.agrees_with, sheet.explained))]
        if less_likely := next((one for one in possible if one.end.agrees_with(value)), None):
            yield _finding(sheet, value, less_likely, holds=None)
        if len(unused) == 1 and _is_meant(sheet, value, unused[0]):
            is_wrong = not less_likely and len(values) == 1 and _is_spelled_out(sheet, value, unused[0])
            if is_wrong:
                sheet.refuted.add(value)
            yield _finding(sheet, value, unused[0], holds=False if is_wrong else None)


def _possible(sheet: Sheet, value: Value, found: list[Deadline]) -> list[Deadline]:
    """The deadlines that could give this value, each on the claim's clock."""
    if value.dimension == "clock":
        by_the_clock = [one for one in found if one.period.unit == MINUTE and one.end.minutes is not None]
        zones = sheet.zones_for(value)[0] if any(one.end.zone for one in by_the_clock) else []
        return [one._replace(end=one.end.seen_from(zone)) for one in by_the_clock for zone in zones] or by_the_clock
    moved = [one for one in found if one.end.day and one.end.day != one.start.day]
    return [one._replace(end=_last_day(sheet, one, value)) for one in moved]


def _last_day(sheet: Sheet, deadline: Deadline, claimed: Value) -> Moment:
    end = sheet.local(deadline.end) if deadline.period.unit == MINUTE else deadline.end
    if not end.day or deadline.period.direction < 0 or end.agrees_with(claimed):
        return end
    day_before = replace(end, day=end.day - timedelta(days=1))
    entry = deadline.period.entry
    if entry and english.FIRST_DAY_COUNTS.search(entry.passage.text):
        return day_before
    # A year's cover from May 3 is as often said to run to May 2.
    is_a_term = deadline.period.unit in counting.UNITS_OF_MONTHS and english.RUNS_UNTIL.search(
        sheet.text, 0, claimed.start
    )
    return day_before if is_a_term and day_before.agrees_with(claimed) else end


def _is_meant(sheet: Sheet, value: Value, deadline: Deadline) -> bool:
    """Whether a value looks like a try at this deadline, and not like a fact of its own."""
    period, end = deadline.period, deadline.end
    if sheet.is_anywhere(value):
        return False
    if deadline.is_repeated:
        return True
    is_in_record = period.entry is not None and deadline.start.entry in sheet.timeline.beside(period.entry)
    if not (deadline.is_anchored or is_in_record) or not period.topic & (sheet.topic | sheet.context_topic):
        return False
    if value.dimension == "clock":
        return period.count < 24 * 60 and bool(period.topic & sheet.topic or is_in_record)
    day = day_of(value, end.day)
    return bool(day and end.day and abs(day - end.day).days <= _MOST_DAYS_OFF)


def _is_spelled_out(sheet: Sheet, value: Value, deadline: Deadline) -> bool:
    """Whether the claim itself says which period it counted, and from what, and the count can go only one way."""
    period = deadline.period
    own = [v for v in sheet.claimed("duration") if english.anchor_after(sheet.text, v.end).event & deadline.start.topic]
    if len(sheet.claimed("duration")) != 1 or not own or not sheet.is_stated(own[0]) or own[0].loose:
        return False
    if value.dimension == "clock":
        return period.unit == MINUTE and (not deadline.start.zone or sheet.zones_for(value)[1])
    if period.unit == counting.WORKING_DAY:
        return deadline.start.knows_year and not sheet.timeline.has_holidays
    return period.unit in ("day", "wk") and deadline.start.knows_year


def _finding(sheet: Sheet, value: Value, deadline: Deadline, *, holds: bool | None) -> Finding:
    start, period, end = deadline.start, deadline.period, deadline.end
    with_time = period.unit == MINUTE
    reckoning = say.shifted(period.written, period.direction, start.in_words(with_time=with_time))
    if end.agrees_with(value):
        zone = f" {end.zone.name}" if value.dimension == "clock" and end.zone else ""
        sentence = say.is_called(sheet.written(value) + zone, reckoning)
    else:
        result = sheet.time_like(value, end) if value.dimension == "clock" else end.date_in_words
        sentence = say.is_called(reckoning, result, instead_of=sheet.written(value) if holds is False else "")
    step = f"{'−' if period.direction < 0 else '+'} {period.written}" if period.is_a_length else f"→ {period.written}"
    working = f"{start.in_figures(with_time=with_time)} {step} = {end.in_figures(with_time=with_time)}"
    values = () if holds is None else (value,)
    return Finding(sentence=sentence, holds=holds, working=working, values=values, entries=deadline.entries)
