"""Pages of a text. A form feed ends each, as in what `pdftotext` writes."""

import re
from bisect import bisect_left
from collections.abc import Sequence

PAGE_END = "\f"


def page_ends(text: str) -> tuple[int, ...]:
    """The offset at which each page ends. Empty for a text that has no pages."""
    return tuple(end.start() for end in re.finditer(PAGE_END, text))


def page_at(ends: Sequence[int], offset: int) -> int | None:
    """The page of an offset, counting from 1."""
    return bisect_left(ends, offset) + 1 if ends else None
