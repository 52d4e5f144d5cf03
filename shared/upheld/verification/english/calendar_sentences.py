"""Puts what the calendar shows into short sentences, for the model's premise."""

from datetime import date

from upheld.verification.english.value_words import MONTHS

_UNITS = {"working day": "working day", "day": "day", "night": "night", "wk": "week", "mo": "month", "yr": "year"}


def day_in_words(day: date, *, with_year: bool) -> str:
    return f"{MONTHS[day.month - 1]} {day.day}" + (f", {day.year}" if with_year else "")


def at(day: str, time: str) -> str:
    return f"{time} on {day}" if day and time else day or time


def count_of(number: int, unit: str) -> str:
    return f"{number} {_UNITS.get(unit, unit)}{'' if number == 1 else 's'}"


def hours_and_minutes(minutes: int) -> str:
    parts = zip(divmod(minutes, 60), ("hour", "minute"), strict=True)
    return " ".join(count_of(number, unit) for number, unit in parts if number) or count_of(0, "minute")


def about(length: str) -> str:
    return f"about {length}"


def labelled(label: str, when: str) -> str:
    return f"{when} ({label})" if label else when


def is_called(when: str, name: str, *, instead_of: str = "") -> str:
    verb = "was" if name.endswith((" ago", "yesterday")) else "is"
    return f"{_opening(when)} {verb} {name}" + (f", not {instead_of}." if instead_of else ".")


def a_weekday(name: str) -> str:
    return f"a {name}"


def from_today(length: str, *, is_past: bool, by_the_clock: bool = False) -> str:
    return f"{length} ago" if is_past else f"{length} from {'now' if by_the_clock else 'today'}"


def relative_day(distance: int) -> str:
    near = {-1: "yesterday", 0: "today", 1: "tomorrow"}
    return near.get(distance) or from_today(count_of(abs(distance), "day"), is_past=distance < 0)


def shifted(length: str, direction: int, start: str) -> str:
    return f"{length} {'before' if direction < 0 else 'after'} {start}"


def between(start: str, end: str) -> str:
    return f"from {start} to {end}"


def age(born: str, years: str) -> str:
    return f"Someone born on {born} is {years} old today."


def elapsed(start: str, length: str, limit: str, *, is_within: bool) -> str:
    outcome = f"within {limit}" if is_within else f"more than {limit}, so that period has ended"
    return f"{_opening(start)} was {length} ago, which is {outcome}."


def remaining(event: str, length: str, limit: str, *, is_within: bool) -> str:
    return f"{_opening(event)} is {length} from now, which is {'less than' if is_within else 'at least'} {limit} away."


def _opening(words: str) -> str:
    return words[:1].upper() + words[1:]
