"""Cuts a table whose columns are set apart only by spaces, as in a terminal or the text of a PDF."""

import re
from collections.abc import Sequence

from upheld.verification.reading.cells import is_figure, is_filler, is_mark
from upheld.verification.reading.grids import LONGEST_HEADER, Row, is_rule, lines_after
from upheld.verification.reading.tree import Span

_CELL = re.compile(r"(?:[$€£] +(?=\d))?\S+(?: \S+)*")
_WORD = re.compile(r"(?:[$€£] )?\S+(?: \([^\d()]{1,12}\))?")
_QUANTITY = re.compile(r"[(+−-]?[$€£¥₹]? ?\(?\d[\d,.]*[%kKmM]?\)?")
_WIDEST = 24
"""Columns. A line with more parts than this is not taken for a header."""
_FEWEST_ROWS = 2


def aligned_rows(text: str, first: re.Match[str]) -> list[Row]:
    """The rows of the table whose header this line is."""
    header = first[0].rstrip()
    if header.endswith((".", ",", ";", ":", "!", "?")) or len(header) > _WIDEST * LONGEST_HEADER:
        return []
    return _set_apart_by_gaps(text, first) or _ending_in_numbers(text, first)


def _set_apart_by_gaps(text: str, first: re.Match[str]) -> list[Row]:
    headers = [cell.span() for cell in _CELL.finditer(text, *first.span())]
    if not _are_headers(text, headers):
        return []
    margin = text.rfind("\n", max(0, first.start() - LONGEST_HEADER), first.start()) + 1
    # An indented header has nothing above the rows' labels.
    if first.start() - margin > 2 and not text[margin : first.start()].strip():
        second = next(lines_after(text, first.end()), None)
        if second and len(_CELL.findall(second[1])) == len(headers) + 1:
            headers.insert(0, (margin, margin))
    columns = [(low - margin, high - margin) for low, high in headers]
    rows = [Row(*first.span(), headers)]
    for line in lines_after(text, first.end()):
        if len(rows) == 1 and line.start() == first.end() and is_rule(line[1]):
            continue
        cells = [cell.span() for cell in _CELL.finditer(text, *line.span(1))]
        if len(cells) != len(headers):
            cells = _under_their_columns(cells, columns, line.start(1))
        # Two columns of words are more often terms and their meanings, with no header.
        if not cells or (len(cells) == 2 and not _is_datum(text[slice(*cells[1])])):
            break
        rows.append(Row(*line.span(1), cells))
    return rows if len(rows) > _FEWEST_ROWS else []


def _under_their_columns(cells: Sequence[Span], columns: Sequence[Span], margin: int) -> list[Span]:
    """A row that has empty cells, placed by where the others stand. Nothing if that is not clear."""
    if not 1 < len(cells) < len(columns):
        return []
    placed = [(margin, margin)] * len(columns)
    for low, high in cells:
        above = [n for n, (left, right) in enumerate(columns) if low - margin <= right and left < high - margin]
        if len(above) != 1 or placed[above[0]] != (margin, margin):
            return []
        placed[above[0]] = (low, high)
    return placed


def _ending_in_numbers(text: str, first: re.Match[str]) -> list[Row]:
    """With single spaces, only rows that end in a number for each of the header's words make a table."""
    headers = [word.span() for word in _WORD.finditer(text, *first.span())]
    if not _are_headers(text, headers):
        return []
    rows = _rows_ending_in(len(headers), text, first)
    # Labels such as "Tier 1" end in a number of their own, and without it they are all alike.
    if len(rows) >= _FEWEST_ROWS and len({text[slice(*row.cells[0])] for row in rows}) > 1:
        return [Row(*first.span(), [(first.start(), first.start()), *headers]), *rows]
    rows = _rows_ending_in(len(headers) - 1, text, first) if len(headers) > 2 else []
    return [Row(*first.span(), headers), *rows] if len(rows) >= _FEWEST_ROWS else []


def _rows_ending_in(numbers: int, text: str, first: re.Match[str]) -> list[Row]:
    rows = []
    for line in lines_after(text, first.end()):
        if not _is_datum(line[1].rstrip().rpartition(" ")[2]):
            break
        words = [word.span() for word in _WORD.finditer(text, *line.span(1))]
        if len(words) <= numbers or not all(_is_datum(text[low:high]) for low, high in words[-numbers:]):
            break
        rows.append(Row(*line.span(1), [(words[0][0], words[-numbers - 1][1]), *words[-numbers:]]))
    return rows


def _are_headers(text: str, spans: Sequence[Span]) -> bool:
    if not 2 <= len(spans) <= _WIDEST:
        return False
    cells = [text[low:high] for low, high in spans]
    is_data = any(is_figure(cell) or is_mark(cell) or len(cell) > LONGEST_HEADER for cell in cells)
    # A statement's lines are two columns too, and none of them heads the rest.
    is_data = is_data or (len(cells) == 2 and any(map(is_figure, cells[1].split())))
    return not is_data and cells[0][0].isalnum() and not any(cell.endswith(":") for cell in cells)


def _is_datum(cell: str) -> bool:
    is_number = bool(_QUANTITY.fullmatch(cell)) and not cell.endswith((".", ","))
    return is_number or is_mark(cell) or (bool(cell) and is_filler(cell))
