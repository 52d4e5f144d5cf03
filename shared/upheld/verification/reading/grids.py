"""Cuts a Markdown, HTML or delimited table into rows and cells."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from upheld.verification.reading.tree import Span

LINE = re.compile(r"[^\r\n]+")
LONGEST_HEADER = 48

_NEXT_LINE = re.compile(r"\r?\n([^\r\n]+)")
_HTML_TABLE = re.compile(r"<table\b(?:(?!</?table\b).)*+</table>", re.I | re.S)
_HTML_ROW = re.compile(r"<tr\b[^<>]*>((?:(?!</?tr\b).)*+)(?:</tr>)?", re.I | re.S)
_HTML_CELL = re.compile(r"<t[dh]\b(?P<attributes>[^<>]*)>(?P<content>(?:(?!</?t[dh]\b).)*+)", re.I | re.S)
_HTML_SPAN = re.compile(r"""(col|row)span=["']?([1-9]\d?)\b""", re.I)
_THOUSANDS = re.compile(r"\d,\d{3}(?!\d)")
_MERGED_COLUMNS = 32
"""Merged cells are followed in this many columns, so that a grid stays in proportion to its text."""
_CELLS = {"|": re.compile(r"((?:\\\||[^|])*+)(?:\||\Z)")} | {
    delimiter: re.compile(rf'( *+"(?:[^"]|"")*+" *+(?![^{delimiter}])|[^{delimiter}]*+)(?:{delimiter}|\Z)')
    for delimiter in "\t;,"
}


class Row(NamedTuple):
    """A row at `text[start:end]`. An empty cell has an empty span."""

    start: int
    end: int
    cells: list[Span]


def lines_after(text: str, position: int) -> Iterator[re.Match[str]]:
    """The lines up to the next empty one, each as group 1."""
    while line := _NEXT_LINE.match(text, position):
        position = line.end()
        yield line


def html_rows(text: str, start: int) -> tuple[list[Row], int]:
    """The rows of the HTML table at `start`, and where it ends."""
    table = _HTML_TABLE.match(text, start)
    if not table:
        return [], start
    rows: list[Row] = []
    covered_until: dict[int, int] = {}
    for row in _HTML_ROW.finditer(text, start, table.end()):
        cells: list[Span] = []
        for cell in _HTML_CELL.finditer(text, *row.span(1)):
            while covered_until.get(len(cells), 0) > len(rows):
                cells.append((cell.start(), cell.start()))
            spans = {way.lower(): int(count) for way, count in _HTML_SPAN.findall(cell["attributes"])}
            columns = range(len(cells), min(len(cells) + spans.get("col", 1), _MERGED_COLUMNS))
            covered_until |= dict.fromkeys(columns, len(rows) + spans.get("row", 1))
            cells += [_trimmed(text, *cell.span("content")), *[(cell.end(), cell.end())] * (len(columns) - 1)]
        rows.append(Row(*row.span(), cells))
    return rows, table.end()


def delimited_rows(text: str, first: re.Match[str]) -> list[Row]:
    """The rows of the table whose first line this is."""
    for delimiter in "|\t;,":
        if delimiter not in first[0] or not _may_be_header(first[0], delimiter):
            continue
        headers = _cells(text, *first.span(), delimiter)
        second = next(lines_after(text, first.end()), None)
        is_ruled = second and is_rule(second[1])
        longest = LONGEST_HEADER * (3 if delimiter == "|" and len(headers) > 2 else 1)
        if len(headers) < 2 or (not is_ruled and max(high - low for low, high in headers) > longest):
            continue
        rows = [Row(*first.span(), headers)]
        for line in lines_after(text, first.end()):
            if line.start() == first.end() and is_rule(line[1]):
                continue
            cells = _cells(text, *line.span(1), delimiter) if delimiter in line[1] else []
            if len(cells) != len(headers) and not (cells and line[1].lstrip().startswith("|")):
                break
            if not is_rule(line[1]):
                rows.append(Row(*line.span(1), cells))
        return rows
    return []


def is_rule(line: str) -> bool:
    return "-" in line and not line.strip("-+=|: \t")


def _may_be_header(line: str, delimiter: str) -> bool:
    # Prose has commas too, but with a space after them or inside a number.
    is_prose = f"{delimiter} " in line or line.endswith((".", ",", ";", ":")) or _THOUSANDS.search(line)
    return delimiter in "|\t" or not is_prose


def _cells(text: str, start: int, end: int, delimiter: str) -> list[Span]:
    if delimiter == "|":
        start, end = _trimmed(text, start, end)
        start, end = start + (text[start] == "|"), end - (text[end - 1] == "|")
    cells = []
    for cell in _CELLS[delimiter].finditer(text, start, end):
        low, high = _trimmed(text, *cell.span(1))
        is_quoted = high - low > 1 and text[low] == text[high - 1] == '"'
        cells.append((low + 1, high - 1) if is_quoted else (low, high))
        if cell.end(1) == end:
            break
    return cells


def _trimmed(text: str, start: int, end: int) -> Span:
    written = text[start:end]
    start += len(written) - len(written.lstrip())
    return start, start + len(written.strip())
