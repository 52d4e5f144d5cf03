"""A web page as Markdown."""

from typing import Any

from bs4 import BeautifulSoup, Tag
from markdownify import MarkdownConverter

from upheld.documents.extracted import Extracted, markdown_table
from upheld.errors import InputError

_NOT_CONTENT = ["head", "script", "style", "template", "noscript", "nav", "svg", "img", "select"]
_WIDEST_SPAN = 100


def read_html(content: bytes) -> Extracted:
    page = BeautifulSoup(content, "lxml")
    title = page.title.get_text(" ", strip=True) if page.title and not page.h1 else ""
    for element in page(_NOT_CONTENT):
        element.extract()
    for link in page("a"):
        if not str(link.get("href", "")).startswith(("http://", "https://")):
            link.unwrap()
    for layout in [table for table in page("table") if table.find(["table", "h1", "h2", "h3"])]:
        for part in [layout, *(part for part in layout(["tr", "td", "th"]) if part.find_parent("table") is layout)]:
            part.name = "div"
    converter = _Converter(heading_style="atx", bullets="-", escape_asterisks=False, escape_underscores=False)
    if not (text := converter.convert_soup(page).strip()):
        raise InputError("this page has no text. If a script writes it, print the page to a PDF.")
    return Extracted(f"# {title}\n\n{text}" if title else text)


class _Converter(MarkdownConverter):
    def convert_table(self, el: Tag, text: str, parent_tags: Any) -> str:
        """markdownify's own leaves merged cells empty, and a row that stands under one would lose its subject."""
        caption = el.caption.get_text(" ", strip=True) if el.caption else ""
        return f"\n\n{caption}\n\n{markdown_table(_rows(el))}\n\n"


def _rows(table: Tag) -> list[list[str]]:
    """A merged cell is repeated in each place that it covers."""
    rows = table("tr")
    grid: list[dict[int, str]] = [{} for _ in rows]
    for number, row in enumerate(rows):
        column = 0
        for cell in row(["td", "th"]):
            while column in grid[number]:
                column += 1
            columns = range(column, column + _span(cell, "colspan"))
            for covered in grid[number : number + _span(cell, "rowspan")]:
                covered.update(dict.fromkeys(columns, cell.get_text(" ")))
    return [[cells.get(column, "") for column in range(max(cells, default=-1) + 1)] for cells in grid]


def _span(cell: Tag, name: str) -> int:
    given = str(cell.get(name, ""))[:4]
    return min(max(int(given), 1), _WIDEST_SPAN) if given.isdecimal() else 1
