"""Rewrites the values of a passage in a claim's spelling, so that the model need do no arithmetic."""

import re
import unicodedata
from collections.abc import Sequence

from upheld.verification.values.compare import same_reading
from upheld.verification.values.value import Value

_YEAR = re.compile(r",? \d{4}$")
_DIGIT = re.compile(r"\d")
_ONLY_A_DAY = re.compile(r"\d\d?(?:[^\W\d]{0,2}|-\w+)|[^\W\d月]+")
_ONLY_A_NUMBER = re.compile(r"[\d.,]+(?:st|nd|rd|th)?")


def restate(text: str, values: Sequence[Value], claim: str, claimed: Sequence[Value]) -> str:
    """Write the values of `text` as the claim writes equal ones."""
    clocks = [value for value in claimed if value.dimension == "clock"]
    twelve_hours = any(v.language == "en" and (v.loose or not claim[v.end - 1].isdigit()) for v in clocks)
    # A record seldom names its currency, and the model should not take that for a difference.
    sign = next((claim[v.start] for v in claimed if unicodedata.category(claim[v.start]) == "Sc"), "")
    for value in reversed(values):
        written, rest = text[value.start : value.end], text[value.end :]
        twin = next((other for other in claimed if _is_twin(other, value)), None)
        if twin and not (value.dimension == "clock" and twin.loose):
            spell = _as_the_claim_has_it if value.language == twin.language == "en" else _in_any_language
            written = spell(value, written, twin, claim[twin.start : twin.end])
        elif value.dimension == "money" and written[:1].isdigit():
            written = sign + written
        elif value.dimension == "clock" and twelve_hours and not (value.loose or value.doubtful):
            written = on_twelve_hour_clock(int(value.amount))
        elif value.dimension == "clock" and not value.loose and value.language == "en" and _is_foreign(clocks):
            written = f"{int(value.amount) // 60}:{int(value.amount) % 60:02}"
        if value.zone and rest.startswith(value.zone):  # The "Z" or "+01:00" of a timestamp.
            rest = " UTC" + rest.removeprefix("Z")
        text = text[: value.start] + written + rest
    return text


def on_twelve_hour_clock(minutes: int) -> str:
    hour, minute = divmod(minutes, 60)
    return f"{hour % 12 or 12}{f':{minute:02}' if minute else ''} {'am' if hour % 24 < 12 else 'pm'}"


def _is_twin(claimed: Value, stated: Value) -> bool:
    same_sign = (claimed.figure or 0) * (stated.figure or 0) >= 0
    return claimed.dimension == stated.dimension and same_sign and same_reading(claimed, stated)


def _as_the_claim_has_it(value: Value, written: str, twin: Value, theirs: str) -> str:
    if value.dimension == "date":
        if _ONLY_A_NUMBER.fullmatch(written) or _ONLY_A_NUMBER.fullmatch(theirs):  # An end of "May 3 to 5".
            return written
        return theirs if twin.year == value.year else _YEAR.sub("", theirs) + (f", {value.year}" if value.year else "")
    if value.dimension in ("", "clock", "quarter"):
        return theirs
    return theirs if _is_plain_measure(value, written) and _is_plain_measure(twin, theirs) else written


def _is_foreign(values: Sequence[Value]) -> bool:
    return any(value.language != "en" for value in values)


def _in_any_language(value: Value, written: str, twin: Value, theirs: str) -> str:
    """Knows no grammar, so it swaps only whole values, and only where that saves the model some work."""
    if not _is_whole(value, written) or not _is_whole(twin, theirs):
        return written
    if value.doubtful or twin.doubtful:  # "Eine Woche" helps beside "7 days", but "un jour" may mean "some day".
        is_converted = value.dimension == "duration" and value.unit != twin.unit
        return theirs if is_converted and not any(v.doubtful and v.unit == "day" for v in (value, twin)) else written
    if value.dimension == "date":
        # The premise must neither gain a year that the source lacks, nor lose one.
        return theirs if twin.year == value.year else written if twin.year else f"{theirs} ({value.year})"
    if not value.dimension:
        return theirs if value.language == twin.language or _DIGIT.search(theirs) else written
    if value.dimension in ("clock", "quarter"):
        return theirs
    return theirs if _is_plain_measure(value, written) and _is_plain_measure(twin, theirs) else written


def _is_whole(value: Value, written: str) -> bool:
    """The end of a range that borrows its unit or month is not, and a sum in two units may be two values."""
    if value.dimension == "clock":
        return not written.isdecimal()
    if value.dimension == "date":
        return not _ONLY_A_DAY.fullmatch(written)
    borrows = any(not other.dimension and not other.noun and other.figure == value.figure for other in value.others)
    has_parts = value.figure is None and bool(value.others)
    has_two_senses = value.dimension == "share" and bool(value.others)  # "八折" is 20% off, and 80% paid.
    return not value.dimension or not (borrows or has_parts or has_two_senses)


def _is_plain_measure(value: Value, written: str) -> bool:
    """Working days and nights say more than their length, and the low end of a range has no unit of its own."""
    is_qualified = value.working or value.unit == "night" or value.dimension == "literal"
    return not is_qualified and not _ONLY_A_NUMBER.fullmatch(written)
