"""A time of the evidence on the clocks of another zone, and the date that it falls on there."""

from collections.abc import Iterator
from datetime import date
from typing import NamedTuple

from upheld.verification.derivations.calendar.moments import Moment, entries_of
from upheld.verification.derivations.calendar.places import Zone
from upheld.verification.derivations.calendar.sheet import Sheet, best_of
from upheld.verification.english import calendar_sentences as say
from upheld.verification.findings import Finding
from upheld.verification.values import Value
from upheld.verification.values.zones import ABBREVIATIONS, AMBIGUOUS

_SEASONS = (date(2025, 1, 15), date(2025, 7, 15))
_MOST_SOURCES = 4


class _Conversion(NamedTuple):
    source: Moment
    local: Moment


def conversions(sheet: Sheet) -> Iterator[Finding]:
    """Explain the claim's times, and the date that goes with each."""
    for clock in sheet.claimed("clock"):
        right = next((one for one in _candidates(sheet, clock) if one.local.agrees_with(clock)), None)
        if right:
            sheet.explained[clock] = right.local
            yield from _with_its_date(sheet, clock, right)
    for day in sheet.open("date"):
        for source in sheet.likeliest([moment for moment in sheet.moments if moment.zone]):
            local = sheet.local(source)
            if local.agrees_with(day) and day not in sheet.explained:
                sheet.explained[day] = local
                yield _finding(
                    _Conversion(source, local), say.at(sheet.written(day), local.time_in_words), True, (day,)
                )


def other_conversions(sheet: Sheet) -> Iterator[Finding]:
    """For a time that nothing explained, show what the conversion gives."""
    for clock in sheet.claimed("clock"):
        if clock in sheet.explained or clock in sheet.refuted:
            continue
        unused = [one for one in _candidates(sheet, clock) if one.local not in sheet.explained.values()]
        slips = [one for one in unused if _is_a_slip(one, clock)]
        if len(slips) == 1 and _is_sure(sheet, clock, slips[0]):
            yield _finding(
                slips[0], sheet.time_like(clock, slips[0].local), False, (clock,), instead_of=sheet.written(clock)
            )
        elif len(slips or unused) <= 2:
            for one in slips or unused:
                yield _finding(one, say.at(one.local.date_in_words, sheet.time_like(clock, one.local)), None, ())


def _candidates(sheet: Sheet, clock: Value) -> list[_Conversion]:
    """The times that the claim is about, in each zone that it may mean. None if the evidence has the time as it is."""
    timed = [moment for moment in sheet.moments if moment.minutes is not None]
    timed += [now for now in [sheet.timeline.today] if now and now.entry in sheet.scene.selection.picks[:1]]
    if not any(moment.zone for moment in timed):
        return []
    zones, _ = sheet.zones_for(clock)
    for moment in timed:
        if moment.agrees_with(clock) and all(moment.seen_from(zone).minutes == moment.minutes for zone in zones[:1]):
            return []
    found = [
        _Conversion(source, source.seen_from(zone, day))
        for source in _sources(sheet, [moment for moment in timed if moment.zone and moment.minutes is not None])
        for zone in zones
        for day in _days(sheet, source, zone)
    ]
    return list(dict.fromkeys(one for one in found if one.local.minutes != one.source.minutes))


def _sources(sheet: Sheet, zoned: list[Moment]) -> list[Moment]:
    """The times of the one record or passage that the claim is about."""
    named = best_of(zoned, sheet.names_record_of)
    first = named[0].entry
    together = [moment for moment in named if first and moment.entry in sheet.timeline.beside(first)]
    return together if len(together) <= _MOST_SOURCES else sheet.likeliest(together)


def _days(sheet: Sheet, source: Moment, zone: Zone) -> list[date]:
    """The days that decide whether it is summer time. With none, "EDT" tells the season, and "ET" leaves both."""
    known = [moment.day for moment in (source, *sheet.named("date"), sheet.timeline.today) if moment and moment.day]
    if known:
        return known[:1]
    zones = [one for one in (source.zone, zone) if one]
    return [day for day in _SEASONS if any(_name_on(one, day) == one.name != "UTC" for one in zones)] or list(_SEASONS)


def _name_on(zone: Zone, day: date) -> str | None:
    return Moment(day=day, minutes=12 * 60).instant().astimezone(zone.rules).tzname()


def _is_a_slip(conversion: _Conversion, clock: Value) -> bool:
    """Whether the time was left as it was, or converted with the other season's offset."""
    off_by = (float(clock.amount) - (conversion.local.minutes or 0)) % (24 * 60)
    return conversion.source.agrees_with(clock) or off_by in (60, 23 * 60)


def _is_sure(sheet: Sheet, clock: Value, conversion: _Conversion) -> bool:
    day = conversion.source.day
    if not day or not sheet.zones_for(clock)[1] or sheet.claimed("duration"):
        return False
    return all(_is_plain(zone, day) for zone in (conversion.source.zone, conversion.local.zone) if zone)


def _is_plain(zone: Zone, day: date) -> bool:
    """Whether a name has one meaning. "EST" in July may be meant to the letter, and "GMT" may be meant as London."""
    if zone.name in AMBIGUOUS:
        return False
    return zone.name not in ABBREVIATIONS or len(zone.name) == 2 or _name_on(zone, day) == zone.name


def _with_its_date(sheet: Sheet, clock: Value, conversion: _Conversion) -> Iterator[Finding]:
    source, local = conversion
    time = f"{sheet.written(clock)} {local.zone.name if local.zone else ''}"
    dates = sheet.claimed("date")
    if right := next((day for day in dates if local.agrees_with(day)), None):
        sheet.explained[right] = local
        yield _finding(conversion, say.at(sheet.written(right), time), True, (clock, right))
        return
    yield _finding(conversion, say.at(local.date_in_words, time), True, (clock,))
    is_the_only_time = len(dates) == 1 and clock == sheet.claimed("clock")[0]
    if is_the_only_time and source.agrees_with(dates[0]):
        sheet.refuted.add(dates[0])
        yield _finding(conversion, say.at(local.date_in_words, time), False, (dates[0],), sheet.written(dates[0]))


def _finding(
    conversion: _Conversion, result: str, holds: bool | None, values: tuple[Value, ...], instead_of: str = ""
) -> Finding:
    source, local = conversion
    return Finding(
        sentence=say.is_called(source.in_words(with_time=True), result, instead_of=instead_of),
        holds=holds,
        working=f"{source.in_figures(with_time=True)} = {local.in_figures(with_time=True)}",
        values=values,
        entries=entries_of(source),
    )
