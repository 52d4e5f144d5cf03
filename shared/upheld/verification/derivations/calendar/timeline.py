"""What the evidence says about time: today's date, the user's zone, and the moments of each passage."""

import re
from dataclasses import replace
from datetime import date
from functools import cached_property
from itertools import islice
from weakref import WeakKeyDictionary

from upheld.domain.conversation import Speaker
from upheld.verification.derivations.calendar.moments import Moment, day_of
from upheld.verification.derivations.calendar.places import Zone, written_zone, zone_after, zones_in
from upheld.verification.derivations.wording import around, topic_of
from upheld.verification.english import calendar as english
from upheld.verification.english import places
from upheld.verification.index import Entry, SourceIndex, tool_name
from upheld.verification.values import Value

_LAST_WORD = re.compile(r"\S{4,}(?:,? \w{2,3})?,? \Z")
_MOST_SCANNED = 5_000
_MOST_FIELDS = 60
_MOST_VALUES = 12
"""In one passage."""
_SURE_OF_THE_YEAR = 120
"""Days from today within which a date without a year can only be the nearest one."""


class Timeline:
    """Each part is read when a claim first needs it."""

    def __init__(self, index: SourceIndex) -> None:
        # Not the index itself, which would then never leave the weak cache.
        self._entries, self._fields = index.entries, index.fields
        self._moments: dict[Entry, list[Moment]] = {}

    @cached_property
    def dated(self) -> list[Entry]:
        """The passages with a date or a time."""
        return [entry for entry in self._entries if any(v.dimension in ("date", "clock") for v in entry.values)]

    @cached_property
    def timed(self) -> list[Entry]:
        """The passages with a period."""
        return [entry for entry in self._entries if any(value.dimension == "duration" for value in entry.values)]

    @cached_property
    def today(self) -> Moment | None:
        """The user's word counts only if nobody else gives the date. Of turns the latest wins; sources must agree."""
        stated = [now for entry in self.dated[:_MOST_SCANNED] if (now := _states_today(entry))]
        trusted = [now for now in stated if now.entry and now.entry.speaker is not Speaker.USER] or stated
        spoken = [now for now in trusted if now.entry and now.entry.speaker]
        return spoken[-1] if spoken else trusted[0] if len({now.day for now in trusted}) == 1 else None

    @cached_property
    def homes(self) -> list[Zone]:
        """The zones that the user may want times in, the most recently named first."""
        found: dict[object, Zone] = {}
        for entry in islice(reversed(self._entries), _MOST_SCANNED):
            text = entry.passage.text
            if places.WHERE_THE_USER_IS.search(text) and not places.ZONE_OF_ALL_TIMES.search(text):
                for _, zone in zones_in(text):
                    found.setdefault(zone.rules, zone)
        return [zone for zone in found.values() if zone.name != "UTC"]

    @cached_property
    def has_holidays(self) -> bool:
        """Whether the evidence speaks of days off, which a count of working days would have to leave out."""
        return any(english.HOLIDAYS.search(entry.passage.text) for entry in self._entries[:_MOST_SCANNED])

    def beside(self, entry: Entry) -> list[Entry]:
        """The fields of a passage's record, or the passage alone."""
        record = entry.passage.record
        return self._fields[entry.source, record][:_MOST_FIELDS] if record else [entry]

    def moments(self, entry: Entry) -> list[Moment]:
        if entry not in self._moments:
            self._moments[entry] = self._read(entry)
        return self._moments[entry]

    def date_of(self, value: Value) -> Moment:
        """A date with the likeliest year. Its day is None if there is no such day."""
        today = self.today.day if self.today else None
        day = day_of(value, today or self._any_day)
        is_close = bool(day and today and abs(day - today).days <= _SURE_OF_THE_YEAR)
        return Moment(day=day, knows_year=bool(value.year) or is_close)

    @cached_property
    def _any_day(self) -> date | None:
        """Some date of the evidence, if they all lie in one year."""
        dates = [value for entry in self.dated[:_MOST_SCANNED] for value in entry.values if value.year]
        return day_of(dates[0], None) if len({value.year for value in dates}) == 1 else None

    @cached_property
    def _zone_of_all_times(self) -> Zone | None:
        for entry in self._entries[:_MOST_SCANNED]:
            if says := places.ZONE_OF_ALL_TIMES.search(entry.passage.text):
                for _, zone in zones_in(entry.passage.text[says.start() :]):
                    return zone
        return None

    def _read(self, entry: Entry) -> list[Moment]:
        """Each time with the date before it, and each date that has no time."""
        values = [value for value in entry.values if value.dimension in ("date", "clock")][:_MOST_VALUES]
        dates = [value for value in values if value.dimension == "date"]
        moments: dict[Value, Moment] = {value: self.date_of(value) for value in dates}
        for clock in (value for value in values if value.dimension == "clock"):
            earlier = [value for value in dates if value.start < clock.start]
            own_date = next(iter(earlier[-1:] or dates), None)
            on = self.date_of(own_date) if own_date else self._date_of_record(entry)
            moments[clock] = replace(on, minutes=int(clock.amount), zone=self._zone(entry, clock))
            if own_date:
                moments.pop(own_date, None)
        in_order = sorted(moments.items(), key=lambda item: item[0].start)
        return [
            replace(moment, entry=entry, topic=_topic(entry, value))
            for value, moment in in_order
            if moment.day or moment.minutes is not None
        ]

    def _date_of_record(self, entry: Entry) -> Moment:
        alone = [field.values[0] for field in self.beside(entry) if [v.dimension for v in field.values] == ["date"]]
        return self.date_of(alone[0]) if len(alone) == 1 else Moment()

    def _zone(self, entry: Entry, clock: Value) -> Zone | None:
        """Written after the time or the last of its range, in its key or its record, or said of all times."""
        text = entry.passage.text
        later = [value for value in entry.values if value.dimension == "clock" and value.start >= clock.start][:2]
        zones = [zone_after(text, value) for value in later]
        zones += [written_zone(word.upper()) for word in entry.passage.key.split()[-1:] if len(word) > 2]
        fields = [field.passage.text for field in self.beside(entry) if places.ZONE_KEY.search(field.passage.key)]
        zones += [zone for field in fields for _, zone in zones_in(field)]
        return next(filter(None, zones), None) or self._zone_of_all_times


_timelines: WeakKeyDictionary[SourceIndex, Timeline] = WeakKeyDictionary()


def timeline_of(index: SourceIndex) -> Timeline:
    """The one timeline of an index, which lives as long as the index does."""
    return _timelines.get(index) or _timelines.setdefault(index, Timeline(index))


def _states_today(entry: Entry) -> Moment | None:
    text = entry.passage.text
    dated = next((value for value in entry.values if value.year), None)
    if not dated or entry.is_argument:
        return None
    before = _before_a_date(text, dated)
    says_so = english.STATES_TODAY.search(before) and not english.NOT_TODAY.search(before)
    if not says_so and not english.TELLS_THE_DATE.search(tool_name(entry.source)):
        return None
    clock = next((value for value in entry.values if value.dimension == "clock"), None)
    now = Moment(day=day_of(dated, None), entry=entry)
    if clock:
        now = replace(now, minutes=int(clock.amount), zone=zone_after(text, clock))
    return now if now.day else None


def _before_a_date(text: str, value: Value) -> str:
    """In English. In "Hoy es lunes, 5 de mayo", what matters stands before the weekday."""
    phrase = around(text, value)
    if value.language != "en" and english.WEEKDAY_BEFORE.search(phrase.text, 0, phrase.start):
        weekday = _LAST_WORD.search(text, max(0, value.start - 24), value.start)
        phrase = around(text, replace(value, start=weekday.start())) if weekday else phrase
    return phrase.text[max(0, phrase.start - 64) : phrase.start]


def _topic(entry: Entry, value: Value) -> frozenset[str]:
    """From a field's key, or from the words between the value and the date before it."""
    passage = entry.passage
    if passage.key and entry.is_short_field:
        in_any_language = topic_of(passage.key, passage.language) | english.topic(passage.key)
        return in_any_language or english.topic(passage.record.label if passage.record else "")
    earlier = [other.end for other in entry.values if other.dimension == "date" and other.end < value.start - 8]
    start = max([value.start - 80, 0, *earlier])
    if passage.language.is_english:
        return english.topic(passage.text[start : value.start])
    later = [other.start for other in entry.values if other.dimension == "date" and other.start > value.start]
    # Many languages put the verb last: "am 3. Mai geliefert".
    return topic_of(passage.text[start : value.start if later else value.end + 24], passage.language)
