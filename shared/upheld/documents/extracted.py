"""What is taken from a file, and the limits on it."""

from collections.abc import Sequence
from itertools import zip_longest
from typing import NamedTuple

MOST_BYTES = 50_000_000
MOST_CHARACTERS = 20_000_000
TOO_MUCH_TEXT = f"it has more than {MOST_CHARACTERS:,} characters of text. Split it."


class Extracted(NamedTuple):
    """A file's text, as Markdown. In a PDF's, a form feed ends each page."""

    text: str
    scanned_pages: tuple[int, ...] = ()
    """Pages, from 1, that have a picture and no text, and so were not read."""


def markdown_table(rows: Sequence[Sequence[str]]) -> str:
    """The first row is the header. Empty rows and columns are left out."""
    cleaned = [[" ".join(cell.split()).replace("|", r"\|") for cell in row] for row in rows]
    cleaned = [row for row in cleaned if any(row)]
    if not cleaned:
        return ""
    columns = [column for column in zip_longest(*cleaned, fillvalue="") if any(column)]
    if len(columns) == 1 or len(cleaned) == 1:  # A box around some text.
        return "\n\n".join(" ".join(filter(None, row)) for row in cleaned)
    header, *body = zip(*columns, strict=True)
    if len(header) == 2 and any(map(str.isdigit, header[1])):  # Names beside their values, with no header.
        return "\n".join(f"- {name.rstrip(':')}: {value}" for name, value in (header, *body))
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *body))
