"""A day, a time of day, or both."""

from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, time, timedelta

from upheld.verification.derivations.calendar.places import Zone
from upheld.verification.english import calendar_sentences as say
from upheld.verification.index import Entry
from upheld.verification.values import Value, same
from upheld.verification.values.restate import on_twelve_hour_clock
from upheld.verification.values.times import date_value, month_and_day

ANY_YEAR = 2001
"""Stands in where nothing tells the year. Weekdays are then unknown."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Moment:
    day: date | None = None
    knows_year: bool = True
    """The text gives the year, or today's date leaves no doubt of it."""
    minutes: int | None = None
    """After midnight."""
    zone: Zone | None = None
    topic: frozenset[str] = frozenset()
    """What happens then."""
    entry: Entry | None = None

    @property
    def has_weekday(self) -> bool:
        return self.day is not None and (self.knows_year or self.day.year not in (ANY_YEAR, ANY_YEAR + 1))

    @property
    def date_in_words(self) -> str:
        return say.day_in_words(self.day, with_year=self.knows_year) if self.day else ""

    @property
    def time_in_words(self) -> str:
        if self.minutes is None:
            return ""
        return f"{on_twelve_hour_clock(self.minutes)} {self.zone.name if self.zone else ''}".rstrip()

    def in_words(self, *, with_time: bool = False) -> str:
        """With the key of its field, so that a reader knows which moment it is."""
        when = say.at(self.date_in_words, self.time_in_words if with_time or not self.day else "")
        return say.labelled(self.entry.passage.key if self.entry else "", when)

    def in_figures(self, *, with_time: bool = False) -> str:
        day = self.day.isoformat() if self.day and self.knows_year else self.date_in_words
        if self.minutes is None or not (with_time or not day):
            return day
        return f"{day} {self.minutes // 60:02}:{self.minutes % 60:02} {self.zone.name if self.zone else ''}".strip()

    def instant(self, otherwise_on: date = date(ANY_YEAR, 1, 15)) -> datetime:
        midnight = datetime.combine(self.day or otherwise_on, time(), self.zone.rules if self.zone else UTC)
        return (midnight + timedelta(minutes=self.minutes or 0)).astimezone(UTC)

    def moved_to(self, instant: datetime, zone: Zone | None) -> "Moment":
        local = instant.astimezone(zone.rules if zone else UTC)
        return replace(self, day=self.day and local.date(), minutes=local.hour * 60 + local.minute, zone=zone)

    def seen_from(self, zone: Zone | None, otherwise_on: date = date(ANY_YEAR, 1, 15)) -> "Moment":
        """The same moment on the clocks of another zone, if both zones are known."""
        if not zone or not self.zone or self.minutes is None:
            return self
        return self.moved_to(self.instant(otherwise_on), zone)

    def agrees_with(self, claimed: Value) -> bool:
        """Whether a claimed date is its day, or a claimed time its time of day."""
        if claimed.dimension == "clock":
            return self.minutes is not None and same(claimed, Value(0, 0, "clock", self.minutes))
        if not self.day or claimed.dimension != "date":
            return False
        return same(claimed, date_value(0, 0, self.day.month, self.day.day, self.day.year if self.knows_year else None))


def day_of(value: Value, near: date | None) -> date | None:
    """The day that a date means: without a year, the one closest to `near`. None if there is no such day."""
    years = [value.year] if value.year else [near.year - 1, near.year, near.year + 1] if near else [ANY_YEAR]
    days = []
    for year in years:
        try:
            days.append(date(year, *month_and_day(value)))
        except ValueError:
            continue
    return min(days, key=lambda day: abs(day - (near or day)), default=None)


def entries_of(*moments: Moment | None) -> tuple[Entry, ...]:
    return tuple(dict.fromkeys(moment.entry for moment in moments if moment and moment.entry))
