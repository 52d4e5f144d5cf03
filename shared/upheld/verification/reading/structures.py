"""Finds the record or the table that starts at a place in a source."""

import re

from upheld.verification.reading.literals import parse_lines
from upheld.verification.reading.tables import parse_table
from upheld.verification.reading.tree import Node
from upheld.verification.reading.yaml_blocks import block_end, parse_yaml

_OBJECT = r"""\{\s*+(?:u?["']|\w{1,80}:)"""
_LIST = r"""\[\s*+(?:[\[(]\s*+)?(?:[{"']|[A-Z]\w{0,80}\(\w{1,80}=)"""
_LITERAL = re.compile(f"{_OBJECT}|{_LIST}")
_LINE_START = re.compile(r"(?:\A\ufeff?|[\n\r\f])[ \t]*\Z")
_DEEPEST_INDENT = 48
_FAILED_LITERALS = 20
"""Each failed parse may read to the end of the source, so only so many are tried."""


class Structures:
    """Ask for places in order. No text is then parsed more than a few times."""

    def __init__(self, source: str) -> None:
        self._source = source
        self._failures = 0
        self._yaml_tried_until = 0

    def at(self, start: int) -> Node | None:
        source = self._source
        if self._failures < _FAILED_LITERALS and _LITERAL.match(source, start):
            literal = parse_lines(source, start)
            self._failures += literal is None
            return literal
        if source[start] == "<":
            return parse_table(source, start)
        if not _LINE_START.search(source, max(0, start - _DEEPEST_INDENT), start):
            return None
        return self._yaml(start) or parse_table(source, start)

    def _yaml(self, start: int) -> Node | None:
        is_indented = self._source[start - 1 : start] in (" ", "\t")
        if is_indented or start < self._yaml_tried_until or not (end := block_end(self._source, start)):
            return None
        self._yaml_tried_until = end
        return parse_yaml(self._source, start, end)
