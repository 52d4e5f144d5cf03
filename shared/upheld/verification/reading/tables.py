"""Parses a Markdown, HTML or delimited table into rows of cells, each under its header."""

import re
from collections.abc import Sequence
from itertools import chain, repeat

from upheld.verification.markup import TABLE_RULE, plain
from upheld.verification.reading.keys import LONGEST_KEY
from upheld.verification.reading.strings import text_node
from upheld.verification.reading.tree import Kind, Node

_LINE = re.compile(r"[^\r\n]+")
_NEXT_LINE = re.compile(r"\r?\n([^\r\n]+)")
_HTML_ROW = re.compile(r"<tr\b[^<>]*>((?:(?!</?tr\b).)*+)(?:</tr>)?", re.I | re.S)
_HTML_CELL = re.compile(r"<t[dh]\b[^<>]*>((?:(?!</?t[dh]\b).)*+)", re.I | re.S)
_HTML_TABLE = re.compile(r"<table\b(?:(?!</?table\b).)*+</table>", re.I | re.S)
_CELLS = {"|": re.compile(r"((?:\\\||[^|])*+)(?:\||\Z)")} | {
    delimiter: re.compile(rf'( *+"(?:[^"]|"")*+" *+|[^{delimiter}]*+)(?:{delimiter}|\Z)') for delimiter in "\t;,"
}
_LONGEST_HEADER = 48

Span = tuple[int, int]
_Row = tuple[int, int, list[Span]]


def parse_table(text: str, start: int) -> Node | None:
    """The table at `start`, as a list of objects. None if it is not one."""
    if table := _HTML_TABLE.match(text, start):
        rows = [
            (*row.span(), [cell.span(1) for cell in _HTML_CELL.finditer(text, *row.span(1))])
            for row in _HTML_ROW.finditer(text, start, table.end())
        ]
    else:
        rows = [] if text[start] == "<" else _delimited_rows(text, start)
    if len(rows) < 2:
        return None
    headers = [plain(text[low:high]).strip('"')[:LONGEST_KEY] for low, high in rows[0][2]]
    members = [_row(text, row, headers) for row in rows[1:]]
    return Node(Kind.LIST, start, table.end() if table else rows[-1][1], children=members)


def _delimited_rows(text: str, start: int) -> list[_Row]:
    first = _LINE.match(text, start)
    for delimiter in "|\t;,":
        if not first or delimiter not in first[0] or first[0].endswith((".", ",", ";", ":")):
            continue
        # Prose has commas too, but with a space after them.
        if delimiter in ";," and f"{delimiter} " in first[0]:
            continue
        headers = _cells(text, *first.span(), delimiter)
        if len(headers) < 2 or max(high - low for low, high in headers) > _LONGEST_HEADER:
            continue
        rows, position = [(*first.span(), headers)], first.end()
        while (line := _NEXT_LINE.match(text, position)) and delimiter in line[1]:
            position, cells = line.end(), _cells(text, *line.span(1), delimiter)
            if len(cells) != len(headers) and not line[1].lstrip().startswith("|"):
                break
            if not TABLE_RULE.fullmatch(line[1]):
                rows.append((*line.span(1), cells))
        return rows
    return []


def _cells(text: str, start: int, end: int, delimiter: str) -> list[Span]:
    if delimiter == "|":
        start, end = _trimmed(text, start, end)
        start, end = start + (text[start] == "|"), end - (text[end - 1] == "|")
    cells = []
    for cell in _CELLS[delimiter].finditer(text, start, end):
        cells.append(_trimmed(text, *cell.span(1)))
        if cell.end(1) == end:
            break
    return cells


def _trimmed(text: str, start: int, end: int) -> Span:
    written = text[start:end]
    start += len(written) - len(written.lstrip())
    return start, start + len(written.strip())


def _row(text: str, row: _Row, headers: Sequence[str]) -> Node:
    start, end, spans = row
    cells = []
    for (low, high), header in zip(spans, chain(headers, repeat("")), strict=False):
        if high - low > 1 and text[low] == text[high - 1] == '"':
            low, high = low + 1, high - 1
        if text[low:high].strip():
            cell = text_node(text[low:high], low, high, low.__add__)
            cell.key, cell.is_cell = header, True
            cells.append(cell)
    return Node(Kind.OBJECT, start, end, children=cells)
