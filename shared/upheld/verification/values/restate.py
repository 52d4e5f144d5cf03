"""Rewrites the values of a passage in a claim's spelling, so that the model need do no arithmetic."""

import re
import unicodedata
from collections.abc import Sequence

from upheld.verification.values.compare import same
from upheld.verification.values.value import Value

_YEAR = re.compile(r",? \d{4}$")
_ONLY_A_NUMBER = re.compile(r"[\d.,]+(?:st|nd|rd|th)?")


def restate(text: str, values: Sequence[Value], claim: str, claimed: Sequence[Value]) -> str:
    """Write the values of `text` as the claim writes equal ones."""
    twelve_hours = any(v.dimension == "clock" and (v.loose or not claim[v.end - 1].isdigit()) for v in claimed)
    # A record seldom names its currency, and the model should not take that for a difference.
    sign = next((claim[v.start] for v in claimed if unicodedata.category(claim[v.start]) == "Sc"), "")
    for value in reversed(values):
        written, rest = text[value.start : value.end], text[value.end :]
        twin = next((other for other in claimed if _is_twin(other, value)), None)
        if twin and not (value.dimension == "clock" and twin.loose):
            written = _as_the_claim_has_it(value, written, twin, claim[twin.start : twin.end])
        elif value.dimension == "money" and written[:1].isdigit():
            written = sign + written
        elif value.dimension == "clock" and twelve_hours and not value.loose:
            written = on_twelve_hour_clock(int(value.amount))
        if value.zone and rest.startswith(value.zone):  # The "Z" or "+01:00" of a timestamp.
            rest = " UTC" + rest.removeprefix("Z")
        text = text[: value.start] + written + rest
    return text


def on_twelve_hour_clock(minutes: int) -> str:
    hour, minute = divmod(minutes, 60)
    return f"{hour % 12 or 12}{f':{minute:02}' if minute else ''} {'am' if hour % 24 < 12 else 'pm'}"


def _is_twin(claimed: Value, stated: Value) -> bool:
    same_sign = (claimed.figure or 0) * (stated.figure or 0) >= 0
    return claimed.dimension == stated.dimension and same_sign and same(claimed, stated)


def _as_the_claim_has_it(value: Value, written: str, twin: Value, theirs: str) -> str:
    if value.dimension == "date":
        if _ONLY_A_NUMBER.fullmatch(written) or _ONLY_A_NUMBER.fullmatch(theirs):  # An end of "May 3 to 5".
            return written
        return theirs if twin.year == value.year else _YEAR.sub("", theirs) + (f", {value.year}" if value.year else "")
    if value.dimension in ("", "clock", "quarter"):
        return theirs
    return theirs if _is_plain_measure(value, written) and _is_plain_measure(twin, theirs) else written


def _is_plain_measure(value: Value, written: str) -> bool:
    """Working days and nights say more than their length, and the low end of a range has no unit of its own."""
    is_qualified = value.working or value.unit == "night" or value.dimension == "literal"
    return not is_qualified and not _ONLY_A_NUMBER.fullmatch(written)
