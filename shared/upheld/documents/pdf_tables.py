"""Finds the tables of a PDF's page: those with rules around their cells, and those that are only set in columns."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from upheld.documents.pdf_lines import Cell, Line

Rows = list[list[str]]
_ROW_GAP = 1.6
"""In heights of a line. What stands further below a row is no part of its table."""
_LONGEST_CELL = 45
"""Characters. Two columns whose lines are this long on average are columns of prose."""


class Table(NamedTuple):
    rows: Rows


def with_ruled_tables(lines: Sequence[Line], page: Any) -> list[Line | Table]:
    """Put the tables that pdfplumber finds on its page in place of their lines. Their cells may have several lines."""
    blocks: list[Line | Table] = list(lines)
    for table in page.find_tables():
        left, top, right, bottom = table.bbox
        low, high = page.height - bottom, page.height - top
        inside = [
            number
            for number, line in enumerate(blocks)
            if isinstance(line, Line)
            and low <= (line.bottom + line.top) / 2 <= high
            and left - 2 <= line.cells[0].left
            and line.cells[-1].right <= right + 2
        ]
        rows = _unmerged(table)
        if inside and len(rows) > 1 and len(rows[0]) > 1:
            blocks[inside[0]] = Table(rows)
            dropped = set(inside[1:])
            blocks = [block for number, block in enumerate(blocks) if number not in dropped]
    return blocks


def _unmerged(table: Any) -> Rows:
    """pdfplumber gives None for a place that a merged cell covers. It gets that cell's text."""
    rows: Rows = []
    reach: dict[int, float] = {}
    for texts, row in zip(table.extract(x_tolerance_ratio=0.15), table.rows, strict=True):
        cells: list[str] = []
        for column, (text, box) in enumerate(zip(texts, row.cells, strict=True)):
            if box:
                reach[column] = box[3]
                cells.append(text or "")
            elif reach.get(column, 0) > row.bbox[1] + 1:
                cells.append(rows[-1][column])
            else:
                cells.append(cells[-1] if cells else "")
        rows.append(cells)
    return rows


def with_aligned_tables(blocks: Sequence[Line | Table]) -> Iterator[Line | Table]:
    """Put a table in place of each run of lines whose cells stand under one another."""
    run: list[Line] = []
    for block in blocks:
        if run and isinstance(block, Line) and _goes_on(run, block):
            run.append(block)
            continue
        yield from _as_a_table(run)
        run = [block] if isinstance(block, Line) and len(block.cells) > 1 else []
        if not run:
            yield block
    yield from _as_a_table(run)


def _goes_on(run: list[Line], line: Line) -> bool:
    """A row with no wide gap, or a cell's second line, still has a word where a column starts."""
    if abs(run[-1].bottom - line.top) > _ROW_GAP * line.height:
        return False
    edges = [cell.left for cell in run[0].cells[1:]]
    return len(line.cells) > 1 or any(abs(word.left - edge) < 0.2 for word in line.words for edge in edges)


def _as_a_table(lines: list[Line]) -> Sequence[Line | Table]:
    is_prose = all(sum(len(line.cells[side].text) for line in lines) > _LONGEST_CELL * len(lines) for side in (0, -1))
    if len(lines) < 2 or is_prose:
        return lines
    columns = max((line.cells for line in lines), key=len)
    rows: Rows = []
    for line in lines:
        cells = _in_columns(line, columns)
        if rows and not cells[0] and sum(map(bool, cells)) == 1:
            rows[-1] = [f"{above} {cell}" for above, cell in zip(rows[-1], cells, strict=True)]
        else:
            rows.append(cells)
    return [Table(rows)]


def _in_columns(line: Line, columns: list[Cell]) -> list[str]:
    if len(line.cells) == len(columns):
        return [cell.text for cell in line.cells]
    cells: list[list[str]] = [[] for _ in columns]
    for word in line.words:
        column = _column_of(word, columns)
        cells[column].append(word.text)
    return [" ".join(words) for words in cells]


def _column_of(word: Cell, columns: list[Cell]) -> int:
    """The one that it starts in, or else the last that starts before its middle."""
    middle = (word.left + word.right) / 2
    starts_in = (number for number, each in enumerate(columns) if each.left - 1 <= word.left < each.right)
    return next(starts_in, max((number for number, each in enumerate(columns) if each.left < middle), default=0))


def continued(above: Sequence[Line | Table], blocks: Sequence[Line | Table]) -> list[Line | Table]:
    """A page's blocks. A table that goes on from the page above, with figures in its first row, gets its header."""
    ended = [block.rows[0] for block in above[-3:] if isinstance(block, Table)]
    opening = next(((place, block) for place, block in enumerate(blocks[:2]) if isinstance(block, Table)), None)
    if not ended or not opening:
        return list(blocks)
    header, (place, table) = ended[-1], opening
    goes_on = len(header) == len(table.rows[0]) and _has_a_figure(table.rows[0]) and not _has_a_figure(header)
    return [*blocks[:place], Table([header, *table.rows]) if goes_on else table, *blocks[place + 1 :]]


def _has_a_figure(row: list[str]) -> bool:
    return any(map(str.isdigit, "".join(row)))
