"""Reads a table in a source as one passage per row, each cell beside its header."""

import csv
import re
from collections.abc import Iterator, Sequence
from itertools import zip_longest

from upheld.verification.markup import CELL, TABLE_RULE, plain
from upheld.verification.passages import Passage
from upheld.verification.sentences import LONGEST, sentences

_LINE = re.compile(r"[^\r\n]+")
_NEXT_LINE = re.compile(r"\r?\n([^\r\n]+)")
_HTML_ROW = re.compile(r"<tr\b[^<>]*>((?:(?!</?tr\b).)*+)(?:</tr>)?", re.I | re.S)
_HTML_CELL = re.compile(r"<t[dh]\b[^<>]*>((?:(?!</?t[dh]\b).)*+)", re.I | re.S)
_HTML_TABLE = re.compile(r"<table\b(?:(?!</?table\b).)*+</table>", re.I | re.S)
_LONGEST_HEADER = 48

_Row = tuple[int, int, list[str]]


def read_table(text: str, start: int, heading: str) -> tuple[list[Passage], int] | None:
    """The rows of the Markdown, HTML or delimited table at `start`, and where it ends. None if it is not one."""
    if table := _HTML_TABLE.match(text, start):
        rows = [(*row.span(), _HTML_CELL.findall(row[1])) for row in _HTML_ROW.finditer(text, start, table.end())]
    else:
        rows = [] if text[start] == "<" else _delimited_rows(text, start)
    if len(rows) < 2:
        return None
    headers = [plain(cell).replace("_", " ") for cell in rows[0][2]]
    passages = [passage for row in rows[1:] for passage in _row_passages(row, headers, heading)]
    return passages, table.end() if table else rows[-1][1]


def _delimited_rows(text: str, start: int) -> list[_Row]:
    first = _LINE.match(text, start)
    for delimiter in "|\t;,":
        if not first or delimiter not in first[0] or first[0].endswith((".", ",", ";", ":")):
            continue
        # Prose has commas too, but with a space after them.
        if delimiter in ";," and f"{delimiter} " in first[0]:
            continue
        headers = _cells(first[0], delimiter)
        if len(headers) < 2 or max(map(len, headers)) > _LONGEST_HEADER:
            continue
        rows, position = [(*first.span(), headers)], first.end()
        while (line := _NEXT_LINE.match(text, position)) and delimiter in line[1]:
            position, cells = line.end(), _cells(line[1], delimiter)
            if len(cells) != len(headers) and not line[1].lstrip().startswith("|"):
                break
            if not TABLE_RULE.fullmatch(line[1]):
                rows.append((*line.span(1), cells))
        return rows
    return []


def _cells(line: str, delimiter: str) -> list[str]:
    if delimiter == "|":
        return CELL.findall(line.strip().replace("||", "| |"))
    return next(csv.reader([line], delimiter=delimiter)) if len(line) < csv.field_size_limit() else [line]


def _row_passages(row: _Row, headers: Sequence[str], heading: str) -> Iterator[Passage]:
    start, end, cells = row
    pairs = zip_longest(headers, map(plain, cells), fillvalue="")
    fields = [f"{header}: {cell}" if header else cell for header, cell in pairs if cell]
    text = "; ".join(fields) + "."
    if len(text) <= LONGEST:
        yield Passage(start, end, text, heading, True)
    else:
        for low, high in sentences(text, 0, len(text)):
            yield Passage(start, end, text[low:high], fields[0][: 2 * _LONGEST_HEADER], True)
