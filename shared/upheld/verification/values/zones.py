"""Time zones by their IANA names, abbreviations and offsets."""

import re
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from functools import cache
from importlib.resources import files
from zoneinfo import ZoneInfo

from upheld.verification.values.notation import any_of

_REGIONS = {
    # Writers say "EST" all year, so an abbreviation stands for its region, whose clocks change.
    "America/New_York": "ET EST EDT",
    "America/Chicago": "CT CST CDT",
    "America/Denver": "MT MST MDT",
    "America/Los_Angeles": "PT PST PDT",
    "America/Anchorage": "AKST AKDT",
    "America/Halifax": "AST ADT",
    "America/Sao_Paulo": "BRT",
    "Pacific/Honolulu": "HST",
    "Europe/London": "BST",
    "Europe/Lisbon": "WET WEST",
    "Europe/Berlin": "CET CEST",
    "Europe/Athens": "EET EEST",
    "Europe/Moscow": "MSK",
    "Africa/Lagos": "WAT",
    "Africa/Nairobi": "EAT",
    "Africa/Johannesburg": "SAST",
    "Asia/Dubai": "GST",
    "Asia/Karachi": "PKT",
    "Asia/Kolkata": "IST",
    "Asia/Bangkok": "ICT",
    "Asia/Singapore": "SGT",
    "Asia/Hong_Kong": "HKT",
    "Asia/Manila": "PHT",
    "Asia/Seoul": "KST",
    "Asia/Tokyo": "JST",
    "Australia/Perth": "AWST",
    "Australia/Adelaide": "ACST ACDT",
    "Australia/Sydney": "AET AEST AEDT",
    "Pacific/Auckland": "NZT NZST NZDT",
}
ABBREVIATIONS = {short: region for region, shorts in _REGIONS.items() for short in shorts.split()}
AMBIGUOUS = frozenset({"AST", "BST", "CST", "GMT", "GST", "IST", "MST"})
"""Writers mean several zones by each."""
_AREAS = "Africa|America|Antarctica|Asia|Atlantic|Australia|Europe|Indian|Pacific|US|Canada|Etc"
_IANA_NAME = rf"(?:{_AREAS})(?:/[A-Z][A-Za-z_]{{1,24}}(?:-[A-Za-z]{{2,12}}){{0,2}}){{1,2}}"
_FROM_UTC = r"(?:UTC|GMT)(?: ?[+−-](?:1[0-4]|0?\d)(?::?[0-5]\d)?(?![\d:]| ?[apAP][mM]))?"
ZONE = rf"(?-i:{_IANA_NAME}|{_FROM_UTC}|{any_of(ABBREVIATIONS)})(?!\w)"
"""A pattern for a zone that is written the same in every language."""

_OFFSET = re.compile(r"(?:UTC|GMT)? ?([+−-])(\d\d??):?(\d\d)?")
_SEASONS = (datetime(2025, 1, 15, tzinfo=UTC), datetime(2025, 7, 15, tzinfo=UTC))


def zone_named(name: str) -> tzinfo | None:
    """The zone with this IANA name, abbreviation or offset, if there is one."""
    if name in ("Z", "UTC", "GMT"):
        return UTC
    if offset := _OFFSET.fullmatch(name):
        ahead = timedelta(hours=int(offset[2]), minutes=int(offset[3] or 0))
        return timezone(ahead if offset[1] == "+" else -ahead) if ahead < timedelta(hours=15) else None
    name = ABBREVIATIONS.get(name, name)
    return ZoneInfo(name) if name in iana_names() else None


def surely_differ(first: str | None, second: str | None) -> bool:
    """Whether two zones are known, and show different times in every season."""
    if not first or not second or first == second:
        return False
    one, other = zone_named(first), zone_named(second)
    return bool(one and other and _offsets(one).isdisjoint(_offsets(other)))


@cache
def iana_names() -> frozenset[str]:
    return frozenset(files("tzdata").joinpath("zones").read_text(encoding="utf-8").split())


def _offsets(zone: tzinfo) -> set[timedelta | None]:
    return {moment.astimezone(zone).utcoffset() for moment in _SEASONS}
