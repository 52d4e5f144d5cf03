"""Cuts a source into passages, whatever mix of prose, talk, tables and records it holds."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from upheld.verification.passages import Passage
from upheld.verification.reading.calls import parse_calls
from upheld.verification.reading.emails import written_turns
from upheld.verification.reading.languages import Labeller, language_of_keys
from upheld.verification.reading.literals import parse_whole
from upheld.verification.reading.prose import Prose
from upheld.verification.reading.records import read_records
from upheld.verification.reading.structures import Structures
from upheld.verification.reading.tree import Node, Span
from upheld.verification.reading.turns import Turn, blanked, spoken_turns
from upheld.verification.reading.wrapping import unwrap

_BLOCK = re.compile(r"[^\s\ufeff](?:(?!<table\b|(?:\[\s*)?\{\s*[\"'][^\"'\n]{1,80}[\"']\s*:)[^\r\n])*+", re.I)
"""A line, or as much of it as stands before a table or a record."""
_BLOCK_TAG = re.compile(r"</(?:p|li|div|h[1-6])>|<br ?/?>", re.I)
_COMMENT = re.compile(r"(?<=\s)#+ *([^\r\n]+)")


def read_passages(source: str) -> list[Passage]:
    """The passages of a source, in order."""
    if whole := parse_whole(source):
        return read_records(whole, "")
    turns = written_turns(source) or spoken_turns(source)
    text = _prose_text(source, turns)
    prose, structures = Prose(text), Structures(source)
    labeller = Labeller(source)
    passages = labeller.passages
    structured: list[Span] = []
    position = 0
    while block := _BLOCK.search(text, position):
        start, position = block.span()
        turn = _turn_at(turns, start)
        author = turn.author if turn else ""
        if structure := structures.at(start):
            fields = read_records(structure, prose.heading, language_of_keys(source, start, labeller.expected))
            passages += [replace(field, author=author) for field in fields] if author else fields
            labeller.add_prose(_comments(source, structure, fields))
            structured.append((start, structure.end))
            position = structure.end
        else:
            labeller.add_prose(prose.read_line(start, position, author, is_first=not passages))
    # The keyword arguments of a call are fields, and the line of code stays a passage too.
    for call in parse_calls(blanked(source, structured)):
        passages += read_records(call, "")
    return sorted(passages, key=lambda passage: passage.start)


def _prose_text(source: str, turns: Sequence[Turn]) -> str:
    """The source at the same offsets, without speakers' labels, and with lines that end where sentences do."""
    text = blanked(source, (label for turn in turns for label in turn.labels))
    cuts = [0, *(offset for turn in turns for offset in (turn.start, turn.end)), len(text)]
    text = "".join(unwrap(text[start:end]) for start, end in pairwise(cuts))
    return _BLOCK_TAG.sub(lambda tag: "\n".ljust(len(tag[0])), text)


def _turn_at(turns: Sequence[Turn], offset: int) -> Turn | None:
    number = bisect_right(turns, offset, key=lambda turn: turn.start)
    return turns[number - 1] if number and offset < turns[number - 1].end else None


def _comments(source: str, structure: Node, fields: Sequence[Passage]) -> Iterator[Passage]:
    """The comments between the fields of YAML, which often say what a setting means."""
    ends = [field.start for field in fields[1:]] + [structure.end]
    for field, end in zip(fields, ends, strict=False):
        for comment in _COMMENT.finditer(source, field.end, end):
            yield from Prose(source).read_line(*comment.span(1))
