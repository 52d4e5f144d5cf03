"""A length of time that a text names, and the event that it runs from."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import timedelta

from upheld.verification.derivations.calendar import counting
from upheld.verification.derivations.calendar.moments import Moment
from upheld.verification.derivations.wording import in_english, topic_of
from upheld.verification.english import calendar as english
from upheld.verification.english import calendar_sentences as say
from upheld.verification.index import Entry
from upheld.verification.languages import language_of
from upheld.verification.values import Value
from upheld.verification.values.units import DAY

MINUTE = "minute"
_LONGEST = 150 * 366 * DAY
_MOST_IN_A_PASSAGE = 6
_BREAK = re.compile(r"[,;،؛，；、]")
_CLOSE_BEFORE, _CLOSE_AFTER = 10, 18
"""Characters, within which a word for "before" is about the period."""
_EVENTS = english.topic("purchase delivery start end dispatch booking birth departure arrival invoice")


@dataclass(frozen=True, slots=True, kw_only=True)
class Period:
    count: int
    unit: str
    """MINUTE, or one of `counting.UNITS_OF_DAYS`."""
    written: str
    direction: int = 1
    event: frozenset[str] = frozenset()
    """The topic of what it runs from, if the text says."""
    topic: frozenset[str] = frozenset()
    """The topic of its clause."""
    entry: Entry | None = None
    """None for a period of the claim."""
    is_a_cycle: bool = False
    """It is how often something renews."""

    @property
    def is_a_length(self) -> bool:
        return self.unit != english.FIRST_OF_NEXT_MONTH

    def after(self, start: Moment) -> Moment | None:
        """Where it leads from a moment. None if the moment says too little for that."""
        count = self.count * self.direction
        if self.unit == MINUTE:
            if start.minutes is not None:
                return start.moved_to(start.instant() + timedelta(minutes=count), start.zone)
            days, part_of_a_day = divmod(count, 24 * 60)
            return replace(start, day=start.day + timedelta(days=days)) if start.day and not part_of_a_day else None
        if not start.day or (self.unit == counting.WORKING_DAY and not start.has_weekday):
            return None
        if not self.is_a_length:
            return replace(start, day=counting.add(start.day.replace(day=1), 1, "mo"))
        return replace(start, day=counting.add(start.day, count, self.unit))


def unit_of(value: Value) -> str:
    """The unit that a duration is counted in."""
    if value.unit not in counting.UNITS_OF_DAYS:
        return MINUTE
    return counting.WORKING_DAY if value.working and value.unit == "day" else value.unit


def period_of(value: Value, text: str, entry: Entry | None = None) -> Period | None:
    """None for what the calendar cannot count: seconds, working hours, or a fraction of a month."""
    if value.dimension != "duration" or value.doubtful or not 60 <= float(value.amount) <= _LONGEST:
        return None
    unit = unit_of(value)
    if unit == "day" and entry and english.WORKING_DAYS.search(entry.passage.key):
        unit = counting.WORKING_DAY
    count = float(value.amount) / 60 if unit == MINUTE else value.figure or 0
    if count % 1 or (unit == MINUTE and value.working):
        return None
    written = text[value.start : value.end]
    if "-" in written or written.isdecimal() or (unit == counting.WORKING_DAY and not value.working):
        written = say.hours_and_minutes(int(count)) if unit == MINUTE else say.count_of(int(count), unit)
    if value.language == "en":
        direction, event = english.anchor_after(text, value.end)
        topic = _topic_of_clause(text, value.start)
    else:
        direction, event, topic = _by_its_clause(text, value)
    return Period(
        count=int(count), unit=unit, written=written, direction=direction, event=event, topic=topic, entry=entry
    )


def periods_in(text: str, values: Sequence[Value], entry: Entry | None = None) -> Iterator[Period]:
    durations = [value for value in values if value.dimension == "duration"][:_MOST_IN_A_PASSAGE]
    yield from filter(None, (period_of(value, text, entry) for value in durations))
    for phrase, count, unit, written, is_a_cycle in english.named_periods(text):
        direction, event = english.anchor_after(text, phrase.end())
        yield Period(
            count=count,
            unit=unit,
            written=written,
            direction=direction,
            event=event,
            topic=_topic_of_clause(text, phrase.start()),
            entry=entry,
            is_a_cycle=is_a_cycle,
        )


def _by_its_clause(text: str, value: Value) -> tuple[int, frozenset[str], frozenset[str]]:
    """Its direction, its event and its topic, in a language that may put the event on either side of it."""
    before, after = _BREAK.split(text[: value.start])[-1][-160:], _BREAK.split(text[value.end :])[0][:160]
    close_by = in_english(f"{before[-_CLOSE_BEFORE:]} {after[:_CLOSE_AFTER]}", value.language)
    event = english.topic(in_english(after[:48], value.language)) & _EVENTS
    event = event or english.topic(in_english(before[-48:], value.language)) & _EVENTS
    return -1 if "before" in close_by.split() else 1, event, topic_of(f"{before} {after}", language_of(value.language))


def _topic_of_clause(text: str, position: int) -> frozenset[str]:
    before, after = english.CLAUSE_BREAK.split(text[:position]), english.CLAUSE_BREAK.split(text[position:])
    return english.topic(before[-1][-160:] + after[0][:160])
