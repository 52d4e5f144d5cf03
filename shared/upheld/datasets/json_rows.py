"""Rows of JSON, one at a time: JSON Lines, an array, `{"cases": [...]}`, one object, or an object of columns."""

import json
from collections.abc import Iterator
from itertools import islice
from typing import Any

from upheld.datasets.fields import field_of
from upheld.datasets.json_cursor import Cursor
from upheld.datasets.lines import MAX_ROW, Lines, RowError, too_long
from upheld.datasets.other_tools import is_message

_PACKS = ("cases", "test_cases")
_MOST_HELD = 4 * MAX_ROW
"""Characters in an object of columns, which has to be read whole."""
_MOST_CELLS = 500_000


def json_rows(lines: Lines, members: dict[str, Any] | None = None) -> Iterator[tuple[int, Any]]:
    """Each row with the line on which it starts. Only one row is in memory at a time.

    The other keys of an object that holds the rows are put in `members`, as they are met.
    """
    cursor = Cursor(lines)
    if cursor.peek() == "{":
        yield from _first_object(cursor, {} if members is None else members)
    while token := cursor.peek():
        if token == "[":
            yield from _array(cursor)
        else:
            yield cursor.line, cursor.value()
            yield from cursor.whole_lines()


def has_a_row_a_line(lines: Lines) -> bool:
    """Whether it is JSON Lines, judged by its first few lines, of which some may be broken."""
    head = [text for _, text in islice(_whole_lines(lines), 5)]
    lines.rewind()
    opens_a_pack = head[:1] and (head[0].startswith("[") or head[0].endswith(("[", "{")))
    return len(head) > 1 and not opens_a_pack and any(isinstance(_line_as_json(0, text), dict) for text in head)


def json_lines(lines: Lines) -> Iterator[tuple[int, Any]]:
    """As `json_rows`, for JSON Lines alone. A broken line is given as its error, and the next is read."""
    return ((number, _line_as_json(number, text)) for number, text in _whole_lines(lines))


def _whole_lines(lines: Lines) -> Iterator[tuple[int, str]]:
    for number, text in enumerate(iter(lambda: lines.read(MAX_ROW + 1), ""), 1):
        if len(text) > MAX_ROW:
            raise too_long(number)
        if stripped := text.lstrip("\ufeff").strip():
            yield number, stripped


def _line_as_json(number: int, text: str) -> Any:
    try:
        return json.loads(text, parse_constant=lambda _: None)
    except json.JSONDecodeError as error:
        return RowError(number, f"broken JSON at column {error.colno}.")
    except (RecursionError, ValueError):
        return RowError(number, "a value is nested too deeply, or a number is too long.")


def _array(cursor: Cursor) -> Iterator[tuple[int, Any]]:
    for _ in cursor.items("[", "]"):
        yield cursor.line, cursor.value()


def _keys(cursor: Cursor) -> Iterator[str]:
    """Stop after each key of an object, for the caller to read its value."""
    line = cursor.line
    for _ in cursor.items("{", "}"):
        if cursor.peek() != '"':
            raise cursor.broken("expected a key in double quotes", line)
        key = cursor.value()
        cursor.take(":", line)
        cursor.peek()
        yield key


class _BoundedReader:
    """Reads the members of one object into memory, and refuses an object that is too large for that."""

    def __init__(self, cursor: Cursor) -> None:
        self._cursor = cursor
        self._line = cursor.line
        self._cells = 0
        self.characters = 0

    def count(self, characters: int) -> None:
        """Count one key or cell of this length."""
        self.characters += characters
        self._cells += 1
        if self.characters > _MOST_HELD or self._cells > _MOST_CELLS:
            message = "this object is too large to hold in memory. Write each row on a line of its own."
            raise RowError(self._line, message)

    def member(self) -> Any:
        """Read a member's value. A list or an object may be a whole column, so it is read cell by cell."""
        token = self._cursor.peek()
        if token == "[":
            return [self._cell() for _ in self._cursor.items("[", "]")]
        if token == "{":
            return {name: self._cell(name) for name in _keys(self._cursor)}
        return self._cell()

    def _cell(self, key: str = "") -> Any:
        start, value = self._cursor.offset, self._cursor.value()
        self.count(len(key) + self._cursor.offset - start)
        return value


def _first_object(cursor: Cursor, members: dict[str, Any]) -> Iterator[tuple[int, Any]]:
    """Go through it member by member, since it may be a row, hold all the rows or be made of columns."""
    line, reader, packed = cursor.line, _BoundedReader(cursor), False
    for key in _keys(cursor):
        reader.count(len(key))
        if cursor.peek() == "[" and key in _PACKS:
            packed = True
            yield from _array(cursor)
        else:
            members[key] = reader.member()
    if packed:
        return
    whole = dict(members)
    members.clear()
    if (columns := _columns(whole)) is not None:
        yield from ((line, dict(zip(whole, cells, strict=True))) for cells in zip(*columns, strict=True))
    elif reader.characters > MAX_ROW:
        raise too_long(line)
    else:
        yield line, whole


def _columns(members: dict[str, Any]) -> list[list[Any]] | None:
    """The cells of each column, from lists as Ragas takes them or objects as pandas writes them. None for a row."""
    columns = list(members.values())
    if {"question", "answer"}.isdisjoint(map(field_of, members)):
        return None
    asked = [column for name, column in members.items() if field_of(name) == "question"]
    if any(isinstance(column, list) and any(map(is_message, column[:1])) for column in asked):
        return None
    if all(isinstance(column, list) and len(column) == len(columns[0]) for column in columns):
        return columns
    if all(isinstance(column, dict) and column.keys() == columns[0].keys() for column in columns):
        return [[column[index] for index in columns[0]] for column in columns]
    return None
