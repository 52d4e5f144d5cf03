"""Cuts a source into passages, whatever mix of prose, tables and JSON it holds."""

import re
from itertools import pairwise

from upheld.verification.english.words import words
from upheld.verification.markup import BULLET, HEADING, plain
from upheld.verification.passages import Passage
from upheld.verification.reading.literals import parse_literal
from upheld.verification.reading.records import read_records
from upheld.verification.reading.tables import parse_table
from upheld.verification.sentences import sentences

_BLOCK = re.compile(r"[^\s\ufeff](?:(?!<table\b|\{\s*[\"'][^\"'\n]{1,80}[\"']\s*:)[^\r\n])*+", re.I)
_RECORD = re.compile(r"\{\s*[\"']|\[\s*(?:\[\s*)?[{\"']")
_WRAPPED_LINE = re.compile(r"(?<=[^\n|\t]{48}[a-z,])\r?\n(?=[a-z][^\n|\t:]*(?:\n|\Z))")
_BLOCK_TAG = re.compile(r"</(?:p|li|div|h[1-6])>|<br ?/?>", re.I)
_RUN_ON = re.compile(r"(?<=[a-z]{3}[.!?])(?=[A-Z][a-z]* )")
_TITLE_WORDS = 8
_FAILED_RECORDS = 20
"""Each failed parse may read to the end of the source, so only so many are tried."""


def read_passages(source: str) -> list[Passage]:
    """The passages of a source, in order."""
    # Both keep every offset. A line that was wrapped is one sentence; a closing tag ends one.
    text = _WRAPPED_LINE.sub(lambda newline: " " * len(newline[0]), source)
    text = _BLOCK_TAG.sub(lambda tag: "\n".ljust(len(tag[0])), text)
    passages: list[Passage] = []
    title = lead_in = ""
    position = failures = 0
    while block := _BLOCK.search(text, position):
        start, position = block.span()
        structure = None
        if failures < _FAILED_RECORDS and _RECORD.match(text, start):
            structure = parse_literal(source, start)
            failures += structure is None
        elif start == 0 or text[start] == "<" or "\n" in text[max(0, start - 9) : start]:
            structure = parse_table(text, start)
        if structure:
            passages += read_records(structure, lead_in or title)
            position = structure.end
            continue

        bullet = BULLET.match(text, start)
        heading = " ".join(filter(None, [title, lead_in])) if bullet else title
        line = _sentences(text, bullet.end() if bullet else start, position, heading)
        if not line:
            continue
        first = line[0].text
        is_short = len(first.split()) <= _TITLE_WORDS
        stands_alone = len(line) == 1 and not bullet and first[-1] not in ".,;!" and ": " not in first
        if HEADING.match(text, start) or (is_short and stands_alone and not (title and first[-1] == ":")):
            title = first[:120]
            line = _sentences(text, start, position, "")
        elif not passages and len(first.split()) <= _TITLE_WORDS // 2:
            title = first
            line[1:] = _sentences(text, line[0].end, position, title)
        if not bullet:
            lead_in = line[-1].text[-160:] if line[-1].text.endswith(":") and line[-1].text != title else ""
        passages += line
    return passages


def _sentences(text: str, start: int, end: int, heading: str) -> list[Passage]:
    # Scraped pages lose the space between sentences.
    cuts = [start, *(cut.start() for cut in _RUN_ON.finditer(text, start, end)), end]
    spans = [span for low, high in pairwise(cuts) for span in sentences(text, low, high)]
    passages = [Passage(low, high, plain(text[low:high]), heading) for low, high in spans]
    return [passage for passage in passages if words(passage.text)]
