"""A PDF as Markdown. PDFium reads the text. pdfplumber is far slower, so it sees only pages that may have a table."""

import io
from collections.abc import Iterator, Sequence
from contextlib import closing
from functools import cached_property
from itertools import islice
from statistics import median
from typing import Any

import pypdfium2
import pypdfium2.raw as pdfium

from upheld.documents.extracted import MOST_CHARACTERS, TOO_MUCH_TEXT, Extracted, markdown_table
from upheld.documents.pdf_lines import Line, lines_of
from upheld.documents.pdf_tables import Table, continued, with_aligned_tables, with_ruled_tables
from upheld.domain.pages import PAGE_END
from upheld.errors import InputError

_MOST_PAGES = 5_000
_MOST_DRAWINGS = 2_000
"""A page with more is a figure, and a search for its cells would take minutes."""
_STAMP = 40
"""Characters. A scanner may print this much on a page, such as its number."""
_HEADING = 1.2
"""Times the height of the page's usual line."""
_LONGEST_HEADING = 100
_PARAGRAPH_GAP = 0.6


def read_pdf(content: bytes) -> Extracted:
    texts, scanned, size = [], [], 0
    laid_out: list[Line | Table] = []
    with closing(_open(content)) as document:
        rules = _Rules(content)
        for number, page in enumerate(document):
            with closing(page):
                lines = list(lines_of(page.get_textpage()))
                if _is_scanned(page, lines):
                    scanned.append(number + 1)
                blocks = rules.with_tables(lines, number) if _may_have_a_ruled_table(page, lines) else lines
            laid_out = continued(laid_out, list(with_aligned_tables(blocks)))
            texts.append("".join(_paragraphs(laid_out)).strip())
            if (size := size + len(texts[-1])) > MOST_CHARACTERS:
                raise InputError(TOO_MUCH_TEXT)
    if not any(text for number, text in enumerate(texts, 1) if number not in scanned):
        raise InputError("it has no text, so it is probably a scan. Run OCR on it first, as `ocrmypdf` does.")
    return Extracted("".join(f"{text}\n{PAGE_END}" for text in texts), tuple(scanned))


def _open(content: bytes) -> Any:
    try:
        document = pypdfium2.PdfDocument(content)
    except pypdfium2.PdfiumError as error:
        if error.err_code in (pdfium.FPDF_ERR_PASSWORD, pdfium.FPDF_ERR_SECURITY):
            raise InputError("it is locked with a password. Save a copy that has none.") from None
        raise
    if len(document) > _MOST_PAGES:
        raise InputError(f"it has {len(document):,} pages, and the limit is {_MOST_PAGES:,}. Split it.")
    return document


class _Rules:
    """The same file in pdfplumber, which is opened when a page first needs it."""

    def __init__(self, content: bytes) -> None:
        self._content = content

    @cached_property
    def _pages(self) -> Any:
        import pdfplumber

        return pdfplumber.open(io.BytesIO(self._content)).pages

    def with_tables(self, lines: Sequence[Line], number: int) -> list[Line | Table]:
        with closing(self._pages[number]) as page:
            return with_ruled_tables(lines, page)


def _is_scanned(page: Any, lines: Sequence[Line]) -> bool:
    """Whether it has next to no text, and a picture where the text would be."""
    if sum(len(line.text) for line in lines) > _STAMP:
        return False
    width, height = page.get_size()
    bounds = (image.get_bounds() for image in page.get_objects([pdfium.FPDF_PAGEOBJ_IMAGE]))
    covered: float = sum((right - left) * (top - bottom) for left, bottom, right, top in bounds) / (width * height)
    return covered > (0.5 if lines else 0)


def _may_have_a_ruled_table(page: Any, lines: Sequence[Line]) -> bool:
    """A grid needs two rules that run down the page, or a drawing that has both height and width."""
    if page.get_rotation():
        return False
    drawings = list(islice(page.get_objects([pdfium.FPDF_PAGEOBJ_PATH]), _MOST_DRAWINGS + 1))
    upright = sum(top - bottom > 6 for _, bottom, _, top in (drawing.get_bounds() for drawing in drawings))
    has_columns = sum(len(line.cells) > 1 for line in lines) > 1
    return len(drawings) <= _MOST_DRAWINGS and upright >= (1 if has_columns else 3)


def _paragraphs(blocks: Sequence[Line | Table]) -> Iterator[str]:
    """Each block after the line breaks that set it apart."""
    heights = [block.height for block in blocks if isinstance(block, Line) for _ in block.text.split()]
    usual = median(heights) if heights else 0
    above: Line | Table | None = None
    for block in blocks:
        if isinstance(block, Table):
            yield f"\n\n{markdown_table(block.rows)}"
        elif block.height > _HEADING * usual and len(block.text) <= _LONGEST_HEADING and block.text[0].isalnum():
            yield f"\n\n## {block.text}"
        else:
            follows = isinstance(above, Line) and above.bottom - block.top < _PARAGRAPH_GAP * usual
            text = "   ".join(cell.text for cell in block.cells)
            # A shell's prompt would read as a heading.
            yield ("\n" if follows else "\n\n") + (f"`{text}`" if text.startswith("# ") else text)
        above = block
