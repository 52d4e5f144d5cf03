"""Cuts a long document into sections that can be read alone."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from enum import IntEnum
from itertools import pairwise
from typing import NamedTuple

from upheld.domain.case import Source
from upheld.domain.pages import page_ends
from upheld.verification.documents import Document
from upheld.verification.markup import BULLET, HEADING

_SHORTEST, _LONGEST = 400, 1_200
"""Characters. A section is longer only where a cut would split a sentence, a table or a record."""
_LONGEST_TABLE = 6_000
"""A table up to this long stays whole, so that its rows can be counted and added up."""
_TITLE_WORDS = 8
_LONGEST_TITLE = 60
_LINE = re.compile(r"\S[^\r\n\f]*")
_NEXT_SENTENCE = re.compile(r"(?<=\w{3}[.!?]) +(?=[A-Z])|(?<=[。！？])(?=\S)")
_OPENS_AS_JSON = re.compile(r"""\s*(?:\{|\[\s*[{\["'])""")
_RULE_OF_A_TABLE = re.compile(r"[-|: ]+")
_FENCES = ("```", "~~~")
_ENDS_OF_SENTENCES = tuple(".!?。！？")


class Break(IntEnum):
    """What starts at a place where a section may, the best last."""

    SENTENCE = 0
    LINE = 1
    PARAGRAPH = 2
    TITLE = 3


class _Cut(NamedTuple):
    offset: int
    kind: Break
    title: str = ""
    level: int = 0
    """Of the title: 1 for `#`, 2 for `##`, and 7 for a line that only looks like a title."""


def sections_of(source: Source) -> Iterator[Document]:
    """In order. Each has the id of its source, and the titles above it as its own."""
    text, ends = source.text, page_ends(source.text)
    is_a_sheet = source.id.lower().endswith((".csv", ".tsv"))
    is_data = is_a_sheet or source.id.lower().endswith((".yaml", ".yml")) or _OPENS_AS_JSON.match(text)
    cuts = [] if is_data else list(_cuts(text))
    titles = _titles_above(cuts)
    for start, end in pairwise([0, *_chosen(cuts, len(text)), len(text)]):
        above = [source.title or "", *titles.get(start, ())]
        title = ", ".join(dict.fromkeys(filter(None, above)))
        for offset, part in _parts_of_tables(text[start:end], is_a_sheet=is_a_sheet):
            if part.strip():
                yield Document(source.id, part, start + offset, title, page_ends=ends)


def _cuts(text: str) -> Iterator[_Cut]:
    """Every place where a section may start."""
    above, above_end, in_code = "", 0, False
    for found in _LINE.finditer(text):
        line, gap = found[0].rstrip(), text[above_end : found.start()]
        if not in_code:
            if cut := _cut_before(line, found.start(), above, opens_paragraph=gap.count("\n") > 1):
                yield cut
            if len(line) > _SHORTEST and not _is_a_row(line):
                yield from (_Cut(end.end(), Break.SENTENCE) for end in _NEXT_SENTENCE.finditer(text, *found.span()))
        in_code ^= line.startswith(_FENCES) and line.count(line[:3]) == 1
        above, above_end = line, found.end()


def _cut_before(line: str, offset: int, above: str, *, opens_paragraph: bool) -> _Cut | None:
    if heading := HEADING.match(line):
        return _Cut(offset, Break.TITLE, line[heading.end() :].strip(), heading.end() - 1)
    follows_an_end = above.endswith(_ENDS_OF_SENTENCES) and not _is_a_row(above)
    if _looks_like_a_title(line) and (not above or follows_an_end):
        return _Cut(offset, Break.TITLE, line, 7)
    if above.endswith(":") or HEADING.match(above) or line[0].islower():
        return None
    if opens_paragraph:
        return _Cut(offset, Break.PARAGRAPH)
    is_an_item = BULLET.match(line) is not None
    return _Cut(offset, Break.SENTENCE if is_an_item else Break.LINE) if follows_an_end or is_an_item else None


def _looks_like_a_title(line: str) -> bool:
    is_short = len(line) <= _LONGEST_TITLE and len(line.split()) <= _TITLE_WORDS
    return is_short and line[0].isupper() and line[-1].isalnum() and ": " not in line and not _is_a_row(line)


def _is_a_row(line: str) -> bool:
    return "|" in line or "\t" in line or line.startswith(("{", '"', "<t"))


def _chosen(cuts: list[_Cut], length: int) -> Iterator[int]:
    """The offsets at which the second and later sections start."""
    offsets = [cut.offset for cut in cuts]
    start = 0
    while length - start > _LONGEST:
        first, last = bisect_left(offsets, start + _SHORTEST), bisect_left(offsets, start + _LONGEST)
        if first == len(cuts):
            return
        start = max(cuts[first : max(last, first + 1)], key=lambda cut: (cut.kind, cut.offset)).offset
        yield start


def _titles_above(cuts: list[_Cut]) -> dict[int, list[str]]:
    """For each cut, the outermost and the innermost of the titles that it stands under."""
    open_titles: list[_Cut] = []
    above = {}
    for cut in cuts:
        while cut.title and open_titles and open_titles[-1].level >= cut.level:
            open_titles.pop()
        above[cut.offset] = [each.title[:_LONGEST_TITLE] for each in open_titles[:1] + open_titles[-1:]]
        if cut.title:
            open_titles.append(cut)
    return above


def _parts_of_tables(text: str, *, is_a_sheet: bool) -> Iterator[tuple[int, str]]:
    """A section with a long table in parts, each with the table's header and with the offset that fits its rows."""
    start, header, coming_header, above = 0, "", "", ""
    position = 0
    for line in text.splitlines(keepends=True) if len(text) > _LONGEST_TABLE else ():
        is_a_whole_row = text.count('"', start, position) % 2 == 0 if is_a_sheet else "|" in line
        if coming_header and is_a_whole_row and position - start > _LONGEST:
            yield start - len(header), header + text[start:position]
            start, header = position, coming_header
        if is_a_sheet:
            coming_header = coming_header or line
        elif "|" not in line:
            coming_header = ""
        elif _RULE_OF_A_TABLE.fullmatch(line.strip()):
            coming_header = above + line
        above, position = line, position + len(line)
    yield start - len(header), header + text[start:]
