"""Rows of JSON, one at a time: JSON Lines, an array, `{"cases": [...]}`, one object, or an object of columns."""

from collections.abc import Iterator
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


def _first_object(cursor: Cursor, members: dict[str, Any]) -> Iterator[tuple[int, Any]]:
    """Go through it cell by cell, since it may be a row, hold all the rows or be made of columns."""
    line, packed, held, cells = cursor.line, False, 0, 0

    def hold(characters: int) -> None:
        nonlocal held, cells
        held, cells = held + characters, cells + 1
        if held > _MOST_HELD or cells > _MOST_CELLS:
            raise RowError(line, "this object is too large to hold in memory. Write each row on a line of its own.")

    def cell(key: str = "") -> Any:
        start, value = cursor.offset, cursor.value()
        hold(len(key) + cursor.offset - start)
        return value

    for key in _keys(cursor):
        hold(len(key))
        if cursor.peek() == "[" and key in _PACKS:
            packed = True
            yield from _array(cursor)
        elif cursor.peek() == "[":
            members[key] = [cell() for _ in cursor.items("[", "]")]
        elif cursor.peek() == "{":
            members[key] = {name: cell(name) for name in _keys(cursor)}
        else:
            members[key] = cell()
    if not packed:
        whole = dict(members)
        members.clear()
        if (columns := _columns(whole)) is not None:
            yield from ((line, dict(zip(whole, cells, strict=True))) for cells in zip(*columns, strict=True))
        elif held > MAX_ROW:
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
