"""Reads a YAML answer a line at a time."""

import re

from upheld.verification.answer.buffer import Buffer
from upheld.verification.answer.fields import DEEPEST, Level, Levels, field, named_by
from upheld.verification.answer.pieces import Piece
from upheld.verification.markup import GONE, read_words
from upheld.verification.reading.keys import read_key
from upheld.verification.sentences import sentence_end

_FIRST_KEY = re.compile(r"[a-z][\w-]*:")
_KEY = r"""["']?(?P<key>[^\W\d][\w./-]{0,60}(?:\ [\w./-]{1,30}){0,2})["']?:(?:[ \t]+|\Z)"""
_LINE = re.compile(rf"(?P<dash>-(?:[ \t]+|\Z))?(?:{_KEY})?")
_OPENS_A_BLOCK = re.compile(r"(?:[|>][+-]?)?\s*")
_QUOTES_AND_BRACKETS = re.compile(r"""^["'\[]+|["'\]]+(?=\s*\Z)""")


def opens_yaml(buffer: Buffer, start: int) -> bool:
    """Whether a key in lower case starts here. "Note: ..." is prose."""
    first_end = buffer.run_end(start)
    if buffer.text[start:first_end] == "-":
        start = buffer.space_end(first_end)
    return _FIRST_KEY.fullmatch(buffer.text, start, buffer.run_end(start)) is not None


class YamlFields:
    """Each piece is one line, or one sentence of a long line."""

    def __init__(self, buffer: Buffer) -> None:
        self._buffer = buffer
        self._levels: Levels = (Level("", indent=-1),)
        self._key = ""
        """The last key, which also covers a value that goes on."""

    def read(self, start: int, indent: int | None) -> Piece | None:
        """The next field, or None where the YAML ends."""
        buffer = self._buffer
        line_end = buffer.line_end(start)
        if indent is None:
            return self._value(start, start, line_end)
        line = _LINE.match(buffer.text, start, line_end)
        assert line
        is_prose = not line[0] and indent == 0 and not buffer.text.startswith(("#", "---"), start)
        if is_prose or buffer.text.startswith(("```", "~~~"), start) or len(self._levels) > DEEPEST:
            return None
        if line["dash"]:
            self._enter_item(indent, is_object=bool(line["key"]))
            indent += len(line["dash"])
        elif line["key"]:
            self._levels = tuple(level for level in self._levels if level.indent < indent)
        if line["key"]:
            self._key = read_key(line["key"]).text
            if _OPENS_A_BLOCK.fullmatch(buffer.text, line.end(), line_end):
                self._levels += (Level(self._key, indent=indent),)
                return field(buffer, (start, line_end), self._levels, self._key, ([], []))
        return self._value(start, line.end(), line_end)

    def _enter_item(self, indent: int, *, is_object: bool) -> None:
        """A list's dashes may stand as far in as its key, so an item counts as one further in."""
        *outer, holder = (level for level in self._levels if level.indent <= indent)
        self._key = holder.key
        self._levels = (*outer, holder._replace(is_list=True), *[Level("", indent=indent + 1)] * is_object)

    def _value(self, start: int, body: int, line_end: int) -> Piece:
        buffer = self._buffer
        text = _QUOTES_AND_BRACKETS.sub(lambda marks: GONE * len(marks[0]), buffer.text[body:line_end])
        size = sentence_end(text, 0) or len(text)
        value = read_words(text[:size], buffer.offset + body, buffer.source_ids)
        end = body + size if text[size:].strip(f"{GONE} \t") else line_end
        piece = field(buffer, (start, end), self._levels, self._key, value)
        self._levels = named_by(piece, self._key, self._levels)
        return piece
