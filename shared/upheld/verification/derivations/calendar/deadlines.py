"""Pairs each period that a claim may rest on with the moment that it runs from."""

from dataclasses import replace
from typing import NamedTuple

from upheld.verification.derivations.calendar.moments import Moment, entries_of
from upheld.verification.derivations.calendar.periods import MINUTE, Period, period_of, periods_in
from upheld.verification.derivations.calendar.sheet import FEW_PASSAGES, MOST_EQUALS, Sheet, best_of, unique
from upheld.verification.english import calendar as english
from upheld.verification.index import Entry
from upheld.verification.values import same

_MOST_PERIODS = 16
_IN_THE_CLAIM = 10


class Deadline(NamedTuple):
    start: Moment
    period: Period
    end: Moment
    score: float
    """How much of the claim's wording points to it."""
    is_anchored: bool
    """The text says that the period runs from this moment."""

    is_repeated: bool
    """The claim names the period too."""

    @property
    def entries(self) -> tuple[Entry, ...]:
        return tuple(dict.fromkeys([*entries_of(self.start), *filter(None, [self.period.entry])]))


def deadlines(sheet: Sheet) -> list[Deadline]:
    """Those that the claim may mean."""
    found = []
    for period, points in _periods(sheet):
        starts, is_anchored = _starts(sheet, period)
        for start in starts:
            # Notice that is given today runs forward.
            counted = replace(period, direction=1) if start is sheet.today else period
            if end := counted.after(start):
                score = points + _fit(sheet, period, start) + is_anchored
                found.append(Deadline(start, counted, end, score, is_anchored, points == _IN_THE_CLAIM))
    return found


def likeliest(found: list[Deadline]) -> list[Deadline]:
    """Those that fit the claim best. None if many fit as well."""
    best = unique(best_of(found, lambda one: one.score), lambda one: (one.end.day, one.end.minutes))
    return best if len(best) <= MOST_EQUALS else []


def _periods(sheet: Sheet) -> list[tuple[Period, int]]:
    """The periods of the evidence near the claim, with points for those that the answer repeats."""
    timed = sheet.timeline.timed
    entries = dict.fromkeys([*sheet.nearby, *(timed if len(timed) <= FEW_PASSAGES else ())])
    stated = [period for entry in entries for period in periods_in(entry.passage.text, entry.values, entry)]
    repeated = [(value, sheet.text, _IN_THE_CLAIM) for value in sheet.claimed("duration")]
    repeated += [(said.value, said.statement, 2) for said in sheet.scene.said[-4:] if said.grounded]
    if not english.ABOUT_A_RENEWAL.search(sheet.text):
        stated = [period for period in stated if not period.is_a_cycle]
    at_hand = [p for p in stated if p.entry in sheet.nearby or p.event or len(stated) <= MOST_EQUALS]
    found = [(period, 0) for period in at_hand[:_MOST_PERIODS]]
    for value, text, points in repeated:
        own = period_of(value, text)
        holders = {entry for entry in entries if any(same(value, other) for other in entry.values)} if own else ()
        twins = [p for p in stated if own and p.entry in holders and p.count == own.count]
        if own and twins:
            twin = best_of(twins, lambda period: len(period.topic & sheet.topic))[0]
            # The evidence says what the period runs from, and whether its days are working days.
            direction, event = (twin.direction, twin.event) if twin.event else (own.direction, own.event)
            twin = replace(twin, unit=own.unit, written=own.written) if value.working else twin
            found.append((replace(twin, direction=direction, event=event), points))
    return found


def _starts(sheet: Sheet, period: Period) -> tuple[list[Moment], bool]:
    """What a period runs from: the event that it names, or else the moment that is plainly at hand."""
    usable = [moment for moment in sheet.moments if period.after(moment)]
    if anchored := [moment for moment in usable if moment.topic & period.event]:
        closest = best_of(anchored, lambda moment: len(moment.topic & period.event))
        days = {moment.day for moment in sheet.named("date")}
        return sheet.likeliest([moment for moment in closest if moment.day in days] or closest), True
    dimension = "clock" if period.unit == MINUTE else "date"
    in_record = [m for m in usable if period.entry and m.entry in sheet.timeline.beside(period.entry)]
    beginnings = [moment for moment in in_record if moment.topic & english.BEGINNINGS]
    facts = [moment for moment in usable if moment.day]
    named = [moment for moment in sheet.named(dimension) if moment not in sheet.explained.values()]
    for moments in (beginnings, in_record, named, sheet.recalled(dimension)[-1:]):
        if moments:
            return sheet.likeliest(moments), False
    return sheet.likeliest(facts) + ([sheet.today] if sheet.today and len(facts) <= 1 else []), False


def _fit(sheet: Sheet, period: Period, start: Moment) -> float:
    """How much the period's clause shares with the claim, its context and the record of the start."""
    fields = sheet.timeline.beside(start.entry) if start.entry and start.entry.passage.record else []
    of_record = english.topic(" ".join(field.passage.text[:80] for field in fields if field is not period.entry))
    in_record = period.entry in fields
    return 2 * len(period.topic & sheet.topic) + len(period.topic & (sheet.context_topic | of_record)) + in_record
