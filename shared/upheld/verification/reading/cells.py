"""Tells what a table's cell holds: a figure, a tick mark or nothing."""

import re

from upheld.verification.english.keys import NO, YES

_TICKS = frozenset("✓✔✅☑√")
_CROSSES = frozenset("✗✘❌☒✕✖×❎🚫")
_FIGURE = re.compile(r"[(+−-]?[$€£¥₹]?\s*[(-]?\d[\d,.:]*\s?(?:%|[ap]m|[kmb])?\)?", re.I)
_YEAR = re.compile(r"(?:19|20)\d\d")
_LOSS = re.compile(r"([$€£¥]?) *\(([$€£¥]?) *(\d[\d,.]*%?)\)(%?)")


def is_filler(cell: str) -> bool:
    return not cell.strip("—–- ")


def is_figure(cell: str) -> bool:
    """A number that is data, and not a year that could head a column."""
    return bool(_FIGURE.fullmatch(cell)) and not _YEAR.fullmatch(cell)


def is_mark(cell: str) -> bool:
    return _bare(cell) in _TICKS or _bare(cell) in _CROSSES


def read_mark(cell: str, *, among_marks: bool) -> str:
    """Yes or no for a tick or a cross, and nothing for any other cell. Among marks, a dash or an x is a cross."""
    if _bare(cell) in _TICKS:
        return YES
    return NO if is_mark(cell) or (among_marks and (is_filler(cell) or cell in ("x", "X"))) else ""


def with_minus_sign(cell: str) -> str:
    """Accounts write a negative figure in brackets."""
    loss = _LOSS.fullmatch(cell)
    return "-" + "".join(loss.groups()) if loss and is_figure(loss[3]) else cell


def _bare(cell: str) -> str:
    return cell.removesuffix("\N{VARIATION SELECTOR-16}")
