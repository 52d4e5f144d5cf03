"""A Word document as Markdown."""

import io
import zipfile
from collections.abc import Iterator
from typing import Any

import docx
from docx.oxml import parse_xml
from docx.oxml.ns import qn

from upheld.documents.extracted import Extracted, markdown_table
from upheld.errors import InputError

_MOST_UNPACKED = 200_000_000
_MOST_XML = 50_000_000
_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"
"""How a `.doc` file starts, and also a `.docx` file that has a password."""
_SIDE_PARTS = ("header", "footer", "footnotes", "endnotes")
_CHARACTERS = {qn("w:tab"): " ", qn("w:br"): "\n", qn("w:cr"): "\n", qn("w:noBreakHyphen"): "-"}
_NOT_SHOWN = {qn("w:del"), qn("w:moveFrom"), qn("w:pPr")} | {
    "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"
}
_PARAGRAPH, _TABLE, _ROW, _CELL = qn("w:p"), qn("w:tbl"), qn("w:tr"), qn("w:tc")


def read_word(content: bytes) -> Extracted:
    """The body, then headers, footers and notes. Tracked changes are read as if they were accepted."""
    if content.startswith(_COMPOUND_FILE):
        raise InputError("it is locked with a password, or is in Word's old format. Save it as .docx with no password.")
    _check_sizes(content)
    document = docx.Document(io.BytesIO(content))
    styles = {style.style_id: (style.name or "").lower() for style in document.styles}
    relations = [each for each in document.part.rels.values() if each.reltype.rpartition("/")[2] in _SIDE_PARTS]
    parts = [document.element.body, *(parse_xml(each.target_part.blob) for each in relations)]
    blocks = (_block(element, styles) for part in parts for element in _outermost(part, _PARAGRAPH, _TABLE))
    if not (text := "\n\n".join(filter(None, blocks))):
        raise InputError("it has no text. If it holds scanned pages, run OCR on them first.")
    return Extracted(text)


def _check_sizes(content: bytes) -> None:
    """`zipfile` never unpacks more than the size that a member declares."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        members = archive.infolist()
    markup = sum(member.file_size for member in members if member.filename.endswith(".xml"))
    if markup > _MOST_XML or sum(member.file_size for member in members) > _MOST_UNPACKED:
        raise InputError(f"it unpacks to more than {_MOST_XML:,} bytes of text or {_MOST_UNPACKED:,} in all. Split it.")


def _outermost(parent: Any, *tags: str) -> Iterator[Any]:
    """python-docx lists only direct children, and so misses what is in a content control or a tracked change."""
    for child in parent:
        if child.tag in tags:
            yield child
        elif child.tag not in _NOT_SHOWN:
            yield from _outermost(child, *tags)


def _block(element: Any, styles: dict[str, str]) -> str:
    if element.tag == _TABLE:
        return markdown_table(_rows(element))
    text, style = _text(element).strip(), styles.get(element.style, "")
    level = "1" if style == "title" else style.removeprefix("heading ")
    if text and level in tuple("123456"):
        return f"{'#' * int(level)} {' '.join(text.split())}"
    is_an_item = style.startswith("list") or element.xpath("w:pPr/w:numPr")
    return f"- {text}" if text and is_an_item else text


def _text(element: Any) -> str:
    if element.tag == qn("w:t"):
        return element.text or ""
    inner = "".join(_text(child) for child in element if child.tag not in _NOT_SHOWN)
    return inner + ("\n" if element.tag == _PARAGRAPH else _CHARACTERS.get(element.tag, ""))


def _rows(table: Any) -> list[list[str]]:
    """A merged cell is repeated in each place that it covers."""
    rows: list[list[str]] = []
    for row in _outermost(table, _ROW):
        cells = [""] * row.grid_before
        for cell in _outermost(row, _CELL):
            above = rows[-1][len(cells) : len(cells) + 1] if rows and cell.vMerge == "continue" else []
            cells += (above or [_text(cell)]) * cell.grid_span
        rows.append(cells)
    return rows
