"""Decodes a quoted string and cuts a long one into sentences, keeping offsets into the text as written."""

import json
import re
from bisect import bisect_right
from collections.abc import Callable

from upheld.verification.languages import size
from upheld.verification.reading.tree import SHORT, Kind, Node
from upheld.verification.sentences import sentences

Locate = Callable[[int], int]
"""From an offset into a decoded string to the offset in the source."""

_SURROGATE_PAIR = r"\\u[dD][89abAB][0-9a-fA-F]{2}\\u[dD][c-fC-F][0-9a-fA-F]{2}"
_ESCAPE = re.compile(rf"{_SURROGATE_PAIR}|\\u[0-9a-fA-F]{{4}}|\\x[0-9a-fA-F]{{2}}|\\.", re.S)


def unescape(written: str) -> str:
    """The string that is written between quotes in JSON or Python."""
    return _ESCAPE.sub(_character, written) if "\\" in written else written


def locator(written: str, start: int) -> Locate:
    """Offsets for `unescape(written)`, where `written` stands at `start`."""
    ends, shifts = [0], [start]
    for escape in _ESCAPE.finditer(written):
        shifts.append(shifts[-1] + len(escape[0]) - 1)
        ends.append(start + escape.end() - shifts[-1])
    return lambda offset: offset + shifts[bisect_right(ends, offset) - 1]


def text_node(value: str, start: int, end: int, locate: Locate) -> Node:
    """A string at `source[start:end]`, with its sentences if it is long."""
    if size(value) <= SHORT:
        return Node(Kind.TEXT, start, end, value)
    spans = sentences(value, 0, len(value))
    parts = [Node(Kind.TEXT, locate(low), locate(high), value[low:high]) for low, high in spans]
    return Node(Kind.TEXT, start, end, children=parts)


def _character(escape: re.Match[str]) -> str:
    written = escape[0]
    if len(written) == 2 and written[1] not in "bfnrt":
        return written[1]
    # Half of a surrogate pair cannot be encoded, and would fail in the tokenizer.
    return str(json.loads('"' + written.replace("\\x", "\\u00") + '"')).encode(errors="replace").decode()
