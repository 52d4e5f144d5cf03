"""Rows of a table as pandas or a spreadsheet saves it."""

import csv
from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any

from upheld.datasets.cells import read_cell
from upheld.datasets.fields import SHOWN, field_of, known_columns
from upheld.datasets.lines import MAX_ROW, Lines, RowError, too_long
from upheld.datasets.tracing import ALWAYS_JSON

NESTED = "nested"
"""In place of a field, for a column whose cells have fields inside them."""
_DELIMITERS = ",;\t|"
_HEADER_WITHIN = 20
_MAX_HEADER = 100_000


def csv_rows(lines: Lines, named: Mapping[str, str]) -> Iterator[tuple[int, dict[str, Any] | RowError]]:
    """Each row that has something in a column that we read, with the line on which it starts. A blank cell is None.

    `named` has further columns to read, each with the field whose cells it has. A bad row is given as its error.
    """
    header_line, delimiter, header = _find_header(lines, named)
    fields = [_field(column, named) for column in header]
    uses = Counter(map(str.casefold, header))
    for column, field in zip(header, fields, strict=True):
        if field and uses[column.casefold()] > 1:
            raise RowError(header_line, f"two columns are named {column!r}. Rename or remove one.")
    # The others are only for an error to name.
    names = [_as_named(column, named) for column in header]
    columns = [(place, column, fields[place]) for place, column in enumerate(names) if fields[place] or place < SHOWN]
    for line, cells in _records(lines, delimiter, header_line):
        if [*map(str.strip, cells)] == header:
            continue
        if any(map(str.strip, cells[len(header) :])):
            advice = f"Put quotes around a cell that holds {delimiter!r}."
            yield line, RowError(line, f"{len(cells)} cells under {len(header)} columns. {advice}")
            continue
        # A column of row numbers or notes may go on past the data.
        if not any(cells[place].strip() for place, _, field in columns if field and place < len(cells)):
            continue
        # So may a footer such as "(2 rows)", which would otherwise be the id of an empty answer.
        if len(cells) == 1 < len(fields) and fields[0] == "id":
            continue
        yield line, _row(line, cells, columns, named)


def _as_named(column: str, named: Mapping[str, str]) -> str:
    return next((name for name in named if name.casefold() == column.casefold()), column)


def _field(column: str, named: Mapping[str, str]) -> str | None:
    """A column that holds a call's fields as JSON stays text until the row is unwrapped."""
    return named.get(_as_named(column, named)) or field_of(column) or (NESTED if column in ALWAYS_JSON else None)


def _row(
    line: int, cells: list[str], columns: list[tuple[int, str, str | None]], named: Mapping[str, str]
) -> dict[str, Any] | RowError:
    row = {}
    for place, column, field in columns:
        try:
            row[column] = read_cell(field, cells[place] if place < len(cells) else "") if field else None
        except ValueError as error:
            return RowError(line, f"column {column!r}: {error}")
    return row | _meant_blanks(row, named)


def _meant_blanks(row: dict[str, Any], named: Mapping[str, str]) -> dict[str, Any]:
    """A blank cell gives way to another name for its field. Failing one, it is no sources, or an empty answer."""
    known = [*known_columns(tuple(row)), *((column, field) for column, field in named.items() if column in row)]
    columns = {field: column for column, field in known}
    filled = {field for column, field in known if row[column] is not None}
    blanks: dict[str, Any] = {"sources": []}
    # These rows have their answer elsewhere, or need none.
    if ("sources" in columns or "question" in filled) and filled.isdisjoint({"messages", "samples", "relevant_ids"}):
        blanks["answer"] = ""
    return {columns[field]: value for field, value in blanks.items() if field in columns and field not in filled}


def _find_header(lines: Lines, named: Mapping[str, str]) -> tuple[int, str, list[str]]:
    """The line and the delimiter that give the most columns we know, so that a title above it does no harm."""
    head = islice(iter(lambda: lines.read(_MAX_HEADER), ""), _HEADER_WITHIN)
    best, most = None, 0
    for number, text in enumerate(head, 1):
        for delimiter in _DELIMITERS:
            header = [cell.strip() for cell in next(csv.reader([text], delimiter=delimiter, skipinitialspace=True))]
            if (known := len({_field(column, named) for column in header} - {None})) > most:
                best, most = (number, delimiter, header), known
        if most > 1:
            break
    if best is None:
        raise RowError(1, "this is neither JSON nor a table with a header such as question,sources,answer.")
    lines.rewind()
    for _ in range(best[0]):
        lines.read(_MAX_HEADER)
    return best


def _records(lines: Lines, delimiter: str, after: int) -> Iterator[tuple[int, list[str]]]:
    start, room = after + 1, MAX_ROW

    def whole_lines() -> Iterator[str]:
        nonlocal room
        while text := lines.read(room + 1):
            if (room := room - len(text)) < 0:
                raise too_long(start)
            yield text

    # The limit is the process's, and its default is shorter than many a source.
    csv.field_size_limit(max(MAX_ROW, csv.field_size_limit()))
    reader = csv.reader(whole_lines(), delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        for cells in reader:
            yield start, cells
            start, room = after + reader.line_num + 1, MAX_ROW
    except csv.Error as error:
        raise RowError(
            start, f"broken CSV ({error}). Is a quote left open, or one inside a cell not doubled?"
        ) from None
