"""The lines of a PDF's page, each with its place and its columns."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Any, NamedTuple

import pypdfium2.raw as pdfium

_SOFT_HYPHEN = "\ufffe"
"""What PDFium puts for a hyphen at the end of a line, whose next line it has joined on."""
_LINE = re.compile(rf"[^\r\n{_SOFT_HYPHEN}]+{_SOFT_HYPHEN}?")
_WORD = re.compile(r"\S+")
_CONTROL = re.compile(r"[\x00-\x1f]")
_MARKER = re.compile(r"\W{1,2}|\(?\w{1,2}[.)]|\d{1,2}(?:\.\d{1,2})+\.?")
"""A bullet or the number of a heading, which stands apart from its text but is no column."""
_COLUMN_GAP = 0.9
"""In heights of the line. Justified text has gaps of up to about 0.7."""


class Cell(NamedTuple):
    text: str
    left: float
    right: float


class Line(NamedTuple):
    """Places are in points from the lower left corner of the page."""

    cells: list[Cell]
    """Runs of words that wide gaps set apart."""
    words: list[Cell]
    bottom: float
    top: float

    @property
    def text(self) -> str:
        return " ".join(cell.text for cell in self.cells)

    @property
    def height(self) -> float:
        return self.top - self.bottom


def lines_of(text_page: Any) -> Iterator[Line]:
    """In the order in which the page draws them, which keeps its columns of prose apart."""
    # Character by character, since only then is a position in the text also the index of a box.
    codes = (pdfium.FPDFText_GetUnicode(text_page.raw, index) for index in range(text_page.count_chars()))
    text = "".join(_SOFT_HYPHEN if code == 2 else chr(min(code, 0x10FFFF)) for code in codes)
    for line in _LINE.finditer(text):
        words = list(_WORD.finditer(text, *line.span()))
        if not words:
            continue
        firsts = [text_page.get_charbox(word.start(), loose=True) for word in words]
        rights = [text_page.get_charbox(word.end() - 1, loose=True)[2] for word in words]
        _, bottom, _, top = sorted(firsts, key=lambda box: box[3] - box[1])[len(firsts) // 2]
        starts = [n for n in range(1, len(words)) if firsts[n][0] - rights[n - 1] > _COLUMN_GAP * (top - bottom)]
        if starts[:1] == [1] and _MARKER.fullmatch(words[0][0]) and len(starts) == 1:
            starts = []
        placed = [Cell(_plain(word[0]), box[0], right) for word, box, right in zip(words, firsts, rights, strict=True)]
        yield Line([_joined(placed[start:end]) for start, end in pairwise([0, *starts, None])], placed, bottom, top)


def _joined(words: list[Cell]) -> Cell:
    return Cell(" ".join(word.text for word in words), words[0].left, words[-1].right)


def _plain(text: str) -> str:
    """PDFium gives a character outside the basic plane as two halves."""
    if text.isascii() and text.isprintable():
        return text
    whole = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return _CONTROL.sub(" ", whole).replace(_SOFT_HYPHEN, "-")
