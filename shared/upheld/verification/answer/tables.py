"""Reads the Markdown tables of an answer, a row or a cell at a time."""

import re
from typing import NamedTuple

from upheld.verification.answer.buffer import Buffer
from upheld.verification.answer.pieces import Piece, Shape, ending_with, label_for
from upheld.verification.english.layout import ASPECT_HEADERS, VALUE_HEADERS, YES_OR_NO, has_or_lacks
from upheld.verification.markup import CELL, TABLE_RULE, Word
from upheld.verification.values import find_values

_FIGURE = re.compile(r"\d[\d,.]*")


class _Cell(NamedTuple):
    end: int
    """After the bar that closes it."""
    words: list[Word]
    markers: list[str]

    @property
    def text(self) -> str:
        return " ".join(word.text for word in self.words)


class Table:
    """The table that the answer is in the middle of, if any."""

    def __init__(self, buffer: Buffer) -> None:
        self._buffer = buffer
        self._headers: list[_Cell] = []

    def close(self) -> None:
        self._headers = []

    def read(self, start: int) -> list[Piece]:
        """The pieces of the line at `start`, which has a bar in it. Empty if it is no row."""
        buffer = self._buffer
        end = buffer.line_end(start)
        if not self._headers:
            rule_start, rule_end = buffer.next_line(end)
            if TABLE_RULE.fullmatch(buffer.text, rule_start, rule_end):
                return [self._header_row(start, end, rule_end)]
            if buffer.text[start] != "|":
                return []
        cells = self._cells(start, end)
        if self._has_a_fact_per_cell(cells):
            return self._cell_by_cell(start, end, cells)
        return [self._whole_row(start, end, cells)]

    def _cells(self, start: int, end: int) -> list[_Cell]:
        found = CELL.finditer(self._buffer.text, start, start + len(self._buffer.text[start:end].rstrip()))
        return [_Cell(min(cell.end() + 1, end), *self._buffer.read(*cell.span())) for cell in found]

    def _header_row(self, start: int, end: int, rule_end: int) -> Piece:
        """Headers are checked with the rows under them, unless they hold values or no row follows."""
        buffer = self._buffer
        row_start, row_end = buffer.next_line(rule_end)
        row = buffer.text[row_start:row_end]
        has_rows = "|" in row and bool(row.strip("|-: \t"))
        self._headers = self._cells(start, end)
        has_values = any(value.dimension for header in self._headers for value in find_values(header.text))
        words = [word for header in self._headers for word in ending_with(";", header.words)]
        return buffer.piece(start, rule_end, Shape.ROW, words if has_values or not has_rows else [])

    def _whole_row(self, start: int, end: int, cells: list[_Cell]) -> Piece:
        words: list[Word] = []
        for column, cell in enumerate(cells):
            header = self._headers[column].text if column < len(self._headers) else ""
            words += label_for(cell.words, header) + ending_with(";", cell.words)
        return self._buffer.piece(start, end, Shape.ROW, words, [name for cell in cells for name in cell.markers])

    def _rows_are_aspects(self) -> bool:
        """Whether each column is a thing, as under "| Feature | Team | Business |"."""
        return self._headers[0].text.casefold() in {"", *ASPECT_HEADERS}

    def _has_a_fact_per_cell(self, cells: list[_Cell]) -> bool:
        """Whether the row compares like with like. Read whole, its values would be easy to take for each other."""
        if len(cells) < 2 or len(cells) != len(self._headers) or not (cells[0].words and cells[1].words):
            return False
        if self._rows_are_aspects():
            return True
        forms = {_form(cell.text) for cell in cells[1:]}
        return len(cells) > 2 and len(forms) == 1

    def _cell_by_cell(self, start: int, end: int, cells: list[_Cell]) -> list[Piece]:
        """Each cell after the first, read as "thing: aspect: value"."""
        first, pieces = cells[0], []
        for header, cell in zip(self._headers[1:], cells[1:], strict=True):
            column = "" if header.text.casefold() in VALUE_HEADERS else header.text
            names = (column, first.text.rstrip(":")) if self._rows_are_aspects() else (first.text.rstrip(":"), column)
            said = cell.words if any(map(str.isalnum, cell.text)) else []
            words = self._having(cell, *names) or [*label_for(said, names[0]), *label_for(said, names[1]), *said]
            stop = end if cell is cells[-1] else cell.end
            markers = cell.markers or first.markers + header.markers
            pieces.append(self._buffer.piece(start, stop, Shape.ROW, words, markers))
            start = stop
        return [piece for piece in pieces if piece.text]

    def _having(self, cell: _Cell, thing: str, feature: str) -> list[Word]:
        """A tick against a feature as a sentence, "Team has SSO.", which the model reads better than a field."""
        sentence = has_or_lacks(thing, feature, cell.text) if self._rows_are_aspects() else ""
        return [Word(text, cell.words[0].start, cell.words[-1].end) for text in sentence.split()]


def _form(cell: str) -> str:
    """The same for "$12" and "$20", and for "yes" and "no"."""
    return "?" if cell.casefold() in YES_OR_NO else _FIGURE.sub("0", cell)
