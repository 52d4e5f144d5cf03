"""Reads JSON that Postgres can store: no NUL, no lone surrogate, no NaN, and no deeper than a limit."""

import re
from codecs import BOM_UTF8
from itertools import islice
from typing import Any

import orjson

from upheld.errors import InputError
from upheld.server.settings import ServerSettings

# A string, or a mark that starts a value. A string may lack its end, or each quote in it would start another search.
_TOKEN = re.compile(rb'"[^"\\]*+(?:\\.[^"\\]*+)*+"?|([,\[{])', re.DOTALL)


def read(
    settings: ServerSettings, data: bytes, name: str, limit: str = "max_json_values", *, allow_nul: bool = False
) -> Any:
    """Like `parse`, for a whole request. Each value costs time and memory, so they are counted before any is built."""
    values = _count_values(data, up_to=getattr(settings, limit))
    settings.check_limit(limit, values, f"The {name} has at least {{}} values")
    return parse(data, name, max_depth=settings.max_json_depth, allow_nul=allow_nul)


def _count_values(data: bytes, *, up_to: int) -> int:
    """A number that is past `up_to` only if the JSON has more values than that."""
    if (marks_anywhere := sum(map(data.count, b",[{"))) <= up_to:
        return marks_anywhere
    # At most two strings, a key and a value, follow a mark.
    marks = (token for token in islice(_TOKEN.finditer(data), 3 * (up_to + 1)) if token.lastindex)
    return sum(1 for _ in islice(marks, up_to + 1))


def parse(data: bytes, name: str, *, max_depth: int, allow_nul: bool = False) -> Any:
    """Raise an InputError that names the cause and the place, and does not echo the input."""
    too_deep = InputError(f"{name}: nested past the limit of {max_depth} levels (UPHELD_MAX_JSON_DEPTH).")
    try:
        value = orjson.loads(data.removeprefix(BOM_UTF8))
    except orjson.JSONDecodeError as error:
        if "depth" in error.msg:
            raise too_deep from None
        place = f"line {error.lineno}, column {error.colno}"
        not_finite = error.doc.startswith(("NaN", "Infinity", "-Infinity"), error.pos)
        cause = "NaN and Infinity are not JSON" if not_finite else error.msg
        raise InputError(f"{name}: not valid JSON at {place}: {cause}.") from None
    may_have_nul = not allow_nul and b"\\u0000" in data
    level = [value]
    for _ in range(max_depth + 1):
        if may_have_nul and any(type(item) is str and "\0" in item for item in level):
            raise InputError(f"{name}: a text contains the NUL character (\\u0000), which cannot be stored.")
        containers = [item for item in level if type(item) in (dict, list)]
        if not containers:
            return value
        level = []
        for container in containers:
            level += container
            if type(container) is dict:
                level += container.values()
    raise too_deep


def without_nul(value: Any) -> Any:
    """For JSON that must not be refused: the same, with U+FFFD in place of each NUL, so that offsets still hold."""
    if isinstance(value, dict):
        return {without_nul(key): without_nul(item) for key, item in value.items()}
    if isinstance(value, list):
        return [without_nul(item) for item in value]
    return value.replace("\0", "\ufffd") if isinstance(value, str) else value
