"""Joins the header rows of a table into one key for each column."""

from collections.abc import Sequence
from itertools import zip_longest
from typing import NamedTuple

from upheld.verification.english.keys import LINKS, PERIOD, SCALE
from upheld.verification.reading.cells import is_figure, is_filler
from upheld.verification.reading.keys import LONGEST_KEY

_LONGEST_NOTE = 48


class Headers(NamedTuple):
    rows: int
    keys: list[str]


def read_headers(top: Sequence[Sequence[str]]) -> Headers:
    """The headers among the first rows of a table."""
    rows = [["" if is_filler(cell) else cell for cell in row] for row in top]
    count = _header_rows(rows)
    rows, note = _without_note(rows[:count])
    rows = [row for row in rows if any(row)] or rows
    corner = " ".join(row[0] for row in rows if row and row[0])
    spread = [_spread(row[1:], is_lowest=0 < number == len(rows) - 1) for number, row in enumerate(rows)]
    if PERIOD.search(corner):
        corner, spread = "", [[corner] * len(spread[0]), *spread]
    keys = [" ".join(filter(None, parts)) for parts in zip_longest(*spread, fillvalue="")]
    return Headers(count, [corner[:LONGEST_KEY], *(_with_note(key, note) for key in keys)])


def _header_rows(rows: Sequence[Sequence[str]]) -> int:
    """Further header rows stand between the first and the figures, and have gaps where cells were merged."""
    first_figures = next((n for n, row in enumerate(rows) if n and any(map(is_figure, row[1:]))), 0)
    count = 1
    while count < first_figures and any(rows[count][1:]):
        row, above = rows[count], rows[count - 1]
        if row[0] and all(above[1:]) and not SCALE.search(row[0]):
            break
        count += 1
    return count


def _without_note(rows: Sequence[list[str]]) -> tuple[list[list[str]], str]:
    """Takes out a note such as "(in thousands)" that is about the whole table."""
    for number, row in enumerate(rows):
        filled = [column for column, cell in enumerate(row) if cell]
        for column in filled[:1]:
            is_alone = column == 0 or (len(filled) == 1 and len(rows) > 1)
            if is_alone and len(row[column]) <= _LONGEST_NOTE and SCALE.search(row[column]):
                before, bracket, note = row[column].rpartition("(")
                if not bracket or not SCALE.search(note):
                    before, note = "", row[column]
                rest = [*row[:column], before.strip(), *row[column + 1 :]]
                return [*rows[:number], rest, *rows[number + 1 :]], note.strip("()")
    return list(rows), ""


def _spread(cells: Sequence[str], *, is_lowest: bool) -> list[str]:
    """A header row with each merged cell repeated over the columns that it stood above."""
    filled = [cell for cell in cells if cell]
    is_broken_off = any(cell.rpartition(" ")[2] in LINKS for cell in filled)
    if is_lowest or not filled or is_broken_off:
        return list(cells)
    width, left_over = divmod(len(cells), len(filled))
    if not left_over and all(any(cells[n : n + width]) for n in range(0, len(cells), width)):
        return [cell for cell in filled for _ in range(width)]
    spread = list(cells[:1])
    for cell in cells[1:]:
        spread.append(cell or spread[-1])
    return spread


def _with_note(key: str, note: str) -> str:
    if not note or "%" in key:
        return key[:LONGEST_KEY]
    return f"{key[: LONGEST_KEY - len(note) - len(' ()')]} ({note})".strip()
