"""Finds the time zones that a text names."""

import re
from collections.abc import Iterator
from datetime import tzinfo
from functools import cache
from typing import NamedTuple

from upheld.verification.english import places as english
from upheld.verification.values import Value
from upheld.verification.values.zones import ZONE, iana_names, zone_named

_WRITTEN_ZONE = re.compile(rf"(?<![\w/]){ZONE}")
_AREAS_WITH_CITIES = ("Africa/", "America/", "Asia/", "Atlantic/", "Australia/", "Europe/", "Pacific/")


class Zone(NamedTuple):
    name: str
    """As it would be written after a time: "ET", "Tokyo time"."""
    rules: tzinfo


def written_zone(name: str | None) -> Zone | None:
    """The zone with an IANA name, an abbreviation or an offset."""
    rules = zone_named(name) if name else None
    return Zone("UTC" if name == "Z" else name, rules) if name and rules else None


def zones_in(text: str) -> list[tuple[int, Zone]]:
    """Each zone that a text names, and where, in order."""
    found = [(match.start(), written_zone(match[0])) for match in _WRITTEN_ZONE.finditer(text)]
    found += [(start, _zone_of_place(place)) for start, place in _places(text)]
    return sorted(((start, zone) for start, zone in found if zone), key=lambda named: named[0])


def zone_after(text: str, clock: Value) -> Zone | None:
    """The zone written straight after a time, as in "9 am ET", "9 am Pacific" and "9 am in Berlin"."""
    if clock.zone:
        return written_zone(clock.zone)
    following = text[clock.end : clock.end + 40].lstrip(" (")
    named = [zone for start, zone in zones_in(following) if start <= len("in ")]
    return named[0] if named else _zone_of_place(_longest_place(re.findall(r"\w+|\S", following)[:2], title=True))


def _places(text: str) -> Iterator[tuple[int, str]]:
    for match in english.PLACE_AFTER_IN.finditer(text):
        place = _longest_place(match[1].split())
        if place.casefold() not in english.ONLY_BEFORE_TIME:
            yield match.start(1), place
    for match in english.PLACE_BEFORE_TIME.finditer(text) if "ime" in text else ():
        words = [word for word in match[1].split() if word.casefold() not in english.KINDS_OF_TIME]
        endings = (" ".join(words[n:]) for n in range(len(words)))
        if place := next((ending for ending in endings if ending.casefold() in _zones_by_place()), ""):
            yield match.start() + match[1].find(place), place


def _longest_place(words: list[str], *, title: bool = False) -> str:
    openings = (" ".join(words[:n]) for n in range(len(words), 0, -1))
    return next((one for one in openings if one.casefold() in _zones_by_place() and (one.istitle() or not title)), "")


def _zone_of_place(place: str) -> Zone | None:
    rules = zone_named(_zones_by_place().get(place.casefold(), ""))
    return Zone(english.time_of(place), rules) if rules else None


@cache
def _zones_by_place() -> dict[str, str]:
    names = sorted(name for name in iana_names() if name.startswith(_AREAS_WITH_CITIES) and name.count("/") == 1)
    cities = {name.partition("/")[2].replace("_", " ").casefold(): name for name in names}
    return {city: name for city, name in cities.items() if city not in english.NOT_PLACES} | english.PLACES
