"""Parses a table as a list of objects: its rows, with each cell under its column's header."""

from collections.abc import Iterator, Sequence
from itertools import chain, repeat

from upheld.verification.english.keys import TOTAL
from upheld.verification.markup import plain
from upheld.verification.reading.aligned import aligned_rows
from upheld.verification.reading.cells import is_figure, is_filler, is_mark, read_mark, with_minus_sign
from upheld.verification.reading.grids import LINE, Row, delimited_rows, html_rows
from upheld.verification.reading.headers import read_headers
from upheld.verification.reading.keys import LONGEST_KEY
from upheld.verification.reading.strings import text_node
from upheld.verification.reading.tree import Kind, Node

_LONGEST_MARKUP = 8 * LONGEST_KEY
_TOP_ROWS = 8
"""The headers, and the first figures under them, are looked for in this many rows."""


def parse_table(text: str, start: int) -> Node | None:
    """The table at `start`. None if it is not one."""
    if text[start] == "<":
        rows, end = html_rows(text, start)
    else:
        first = LINE.match(text, start)
        rows = (delimited_rows(text, first) or aligned_rows(text, first)) if first else []
        end = rows[-1].end if rows else start
    if len(rows) < 2:
        return None
    top = [[_header(text[low:high]) for low, high in row.cells] for row in rows[:_TOP_ROWS]]
    count, keys = read_headers(top)
    has_marks = any(is_mark(text[low:high]) for row in rows for low, high in row.cells)
    members = [_member(text, row, keys, has_marks) for row in rows[count:]]
    if any(is_figure(cell) for row in top for cell in row):
        _label_sections(members, keys[0])
    return Node(Kind.LIST, start, end, children=[member for member in members if member.children])


def _header(written: str) -> str:
    return plain(written[:_LONGEST_MARKUP])[:LONGEST_KEY]


def _member(text: str, row: Row, keys: Sequence[str], has_marks: bool) -> Node:
    return Node(Kind.OBJECT, row.start, row.end, children=list(_cells(text, row, keys, has_marks)))


def _cells(text: str, row: Row, keys: Sequence[str], has_marks: bool) -> Iterator[Node]:
    for (low, high), key in zip(row.cells, chain(keys, repeat("")), strict=False):
        written = text[low:high]
        if written and (mark := read_mark(written, among_marks=has_marks)):
            yield Node(Kind.FLAG, low, high, mark, key, is_cell=True)
        elif not is_filler(written):
            cell = text_node(written, low, high, low.__add__)
            cell.value, cell.key, cell.is_cell = with_minus_sign(cell.value.replace('""', '"')), key, True
            yield cell


def _label_sections(members: Sequence[Node], first_key: str) -> None:
    """A row that has only a label heads those below it, down to their total."""
    section = ""
    for member in members:
        cells = member.children
        label = cells[0].value if cells and cells[0].key == first_key else ""
        if len(cells) == 1 and label:
            section = plain(label).removesuffix(":")
            continue
        member.label = section
        if not label or label.casefold().startswith(TOTAL):
            section = ""
