"""The other names of a day: its weekday, and words such as "tomorrow"."""

import re
from collections.abc import Iterator
from datetime import date, timedelta

from upheld.verification.derivations.calendar.moments import Moment, entries_of
from upheld.verification.derivations.calendar.sheet import Sheet, unique
from upheld.verification.derivations.wording import around
from upheld.verification.english import calendar as english
from upheld.verification.english import calendar_sentences as say
from upheld.verification.findings import Finding
from upheld.verification.index import Entry
from upheld.verification.values import Value


def dates_of_relative_days(sheet: Sheet) -> Iterator[Finding]:
    """A claimed date that the question or a passage calls "tomorrow" or "next Friday"."""
    dates = sheet.open("date")
    if not dates or not sheet.today or not (today := sheet.today.day):
        return
    texts = [sheet.scene.context.question, *(entry.passage.text for entry in sheet.scene.selection.picks[:3])]
    for phrase, days in (found for text in texts for found in _relative_days(text, today)):
        for value, day in ((value, day) for value in dates for day in days if Moment(day=day).agrees_with(value)):
            if value not in sheet.explained:
                sheet.explained[value] = Moment(day=day)
                sentence = say.is_called(phrase[0], sheet.written(value))
                working = f"{phrase[0]}, from {today} = {day}"
                yield Finding(
                    sentence=sentence, holds=True, working=working, values=(value,), entries=entries_of(sheet.today)
                )


def relative_days(sheet: Sheet) -> Iterator[Finding]:
    """A claim's "tomorrow" or "next Friday", against the date beside it or the one that it is about."""
    if not english.RELATIVE_DAY.search(sheet.text) or not sheet.today or not (today := sheet.today.day):
        return
    for phrase, days in list(_relative_days(sheet.text, today))[:2]:
        beside = [value for value in sheet.claimed("date") if _is_beside(sheet.text, phrase, value)]
        if beside:
            moments = [sheet.moment_of(beside[0], sheet.text)]
        elif today in days and not english.HAPPENS.search(sheet.text, 0, phrase.start()):
            continue
        else:
            moments = _spoken_of(sheet)
        right = [moment for moment in moments if moment.day in days]
        if right or len(moments) == 1:
            moment = (right or moments)[0]
            is_grounded = not beside or not (beside[0] in sheet.open("date") or beside[0] in sheet.refuted)
            holds = (is_grounded or None) if right else (False if beside else None)
            when = sheet.written(beside[0]) if beside else moment.in_words()
            yield from _relative_finding(sheet, when, moment, phrase[0] if right else "", holds)


def weekdays(sheet: Sheet) -> Iterator[Finding]:
    """The weekday that a claim gives a date, or gives an event in place of its date."""
    for value in sheet.claimed("date"):
        if (name := _weekday_beside(sheet.text, value)) and value not in sheet.refuted:
            yield from _weekday_of_date(sheet, value, name)
    names = set(english.WEEKDAY.findall(sheet.text))
    if len(names) != 1 or sheet.claimed("date") or english.RANGE_OF_DAYS.search(sheet.text):
        return
    name = names.pop()
    is_relative = sheet.today and english.RELATIVE_DAY.search(sheet.text)
    if not is_relative and not any(name in entry.passage.text for entry in sheet.scene.selection.entries):
        days = [(moment, moment.day) for moment in _spoken_of(sheet) if moment.day and moment.knows_year]
        for moment, day in days if len(days) <= 2 else ():
            is_right = len(days) == 1 and day.weekday() == english.weekday_number(name)
            yield _weekday_finding(moment.in_words(), moment, day, is_right or None)


def _weekday_beside(text: str, value: Value) -> str:
    text, start, end = around(text, value)
    name = english.WEEKDAY_BEFORE.search(text, max(0, start - 20), start) or english.WEEKDAY_AFTER.match(text, end)
    return name[1] if name else ""


def _gives_weekday(entry: Entry | None, name: str) -> bool:
    """Whether a passage itself has this weekday, in any language."""
    if not entry:
        return False
    text = entry.passage.text
    return name[:3] in text or any(_weekday_beside(text, value)[:3] == name[:3] for value in entry.values)


def _spoken_of(sheet: Sheet) -> list[Moment]:
    """The days that a claim without a date may be about."""
    timed = [moment for moment in sheet.explained.values() if moment.day]
    clocks = sheet.claimed("clock")
    timed += [moment for moment in sheet.moments if moment.day and any(map(moment.agrees_with, clocks))]
    likeliest = sheet.likeliest(timed or [sheet.local(moment) for moment in sheet.moments if moment.day])
    return unique(likeliest, lambda moment: moment.day)


def _weekday_of_date(sheet: Sheet, value: Value, name: str) -> Iterator[Finding]:
    moment = sheet.moment_of(value, sheet.text)
    if not moment.day or not moment.has_weekday:
        return
    if moment.day.weekday() == english.weekday_number(name):
        # The right weekday does nothing for a date that came from nowhere.
        if value in sheet.explained or sheet.is_stated(value):
            yield _weekday_finding(sheet.written(value), moment, moment.day, True)
    elif not _gives_weekday(moment.entry, name):
        when = sheet.written(value) if moment.knows_year else say.day_in_words(moment.day, with_year=True)
        yield _weekday_finding(when, moment, moment.day, False if moment.knows_year else None, name)


def _weekday_finding(when: str, moment: Moment, day: date, holds: bool | None, instead_of: str = "") -> Finding:
    return Finding(
        sentence=say.is_called(
            when, say.a_weekday(english.WEEKDAYS[day.weekday()]), instead_of=instead_of and say.a_weekday(instead_of)
        ),
        holds=holds,
        working=f"{day} = {english.WEEKDAYS[day.weekday()]}",
        entries=entries_of(moment),
        words=(instead_of,) if instead_of else (),
    )


def _relative_days(text: str, today: date) -> Iterator[tuple[re.Match[str], set[date]]]:
    for phrase, distances in english.relative_days(text, today.weekday()):
        yield phrase, {today + timedelta(days=distance) for distance in distances}


def _is_beside(text: str, phrase: re.Match[str], value: Value) -> bool:
    gap = text[phrase.end() : value.start] if phrase.end() <= value.start else text[value.end : phrase.start()]
    return english.SAME_DAY_LINK.fullmatch(gap) is not None


def _relative_finding(sheet: Sheet, when: str, moment: Moment, name: str, holds: bool | None) -> Iterator[Finding]:
    if moment.day and sheet.today and sheet.today.day:
        distance = (moment.day - sheet.today.day).days
        name = name or say.relative_day(distance)
        working = (
            f"{sheet.today.day} {'−' if distance < 0 else '+'} {say.count_of(abs(distance), 'day')} = {moment.day}"
        )
        yield Finding(
            sentence=say.is_called(when, name), holds=holds, working=working, entries=entries_of(moment, sheet.today)
        )
