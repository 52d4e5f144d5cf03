"""Reads a JSON answer a field at a time. A parser would need all of it, and would refuse one that is cut short."""

import json
import re

from upheld.verification.answer.buffer import Buffer
from upheld.verification.answer.fields import DEEPEST, Level, Levels, field, named_by
from upheld.verification.answer.pieces import Piece
from upheld.verification.markup import GONE, read_words
from upheld.verification.reading.keys import read_key
from upheld.verification.sentences import LONGEST, sentence_end

_CHARACTERS = r'(?:[^"\\]|\\.)*+'
_STRING_BODY = re.compile(_CHARACTERS)
_KEY = re.compile(rf'"(?P<key>{_CHARACTERS})"[ \t]*:')
_LITERAL = re.compile(r"(?:-?\d[\d.eE+-]*+|true|false|null)(?=[\s,\]}]|\Z)")
_ESCAPES = re.compile(r'(?:\\u[dD][89abAB][0-9a-fA-F]{2})?\\u[0-9a-fA-F]{4}|\\["\\/bfnrt]')


def opens_json(buffer: Buffer, start: int) -> bool:
    """Whether brackets open here and a string follows them. "[1]" and "{name}" are not JSON answers."""
    position = start
    for _ in range(3):
        if not buffer.text.startswith(("{", "["), position):
            break
        position = buffer.space_end(position + 1)
    return position > start and buffer.text.startswith('"', position)


class JsonFields:
    """Each piece is one value, with the punctuation and the keys around it."""

    def __init__(self, buffer: Buffer) -> None:
        self._buffer = buffer
        self._levels: Levels = ()
        self._unfinished: str | None = None
        """The key of a string that has sentences left."""

    def read(self, start: int, indent: int | None) -> Piece | None:
        """The next field, or None where the JSON ends or breaks."""
        buffer = self._buffer
        if self._unfinished is not None:
            return self._string(start, start, self._levels, self._unfinished)
        if not self._levels and not opens_json(buffer, start):
            return None
        position, levels, key = self._opening(start)
        if buffer.text.startswith('"', position):
            return self._string(start, position + 1, levels, key)
        literal = _LITERAL.match(buffer.text, position, buffer.line_end(position))
        if literal is None and not buffer.text.startswith(("]", "}"), position):
            return None
        value_end = literal.end() if literal else position
        end, still_open = self._closing(value_end, levels)
        if end == start:
            return None
        piece = field(buffer, (start, end), levels, key, buffer.read(position, value_end))
        self._levels = named_by(piece, key, levels)[:still_open]
        return piece

    def _opening(self, start: int) -> tuple[int, Levels, str]:
        """Pass the brackets and keys before a value. Gives where it starts, what it lies in, and its key."""
        buffer, position, levels = self._buffer, start, self._levels
        key = levels[-1].key if levels and levels[-1].is_list else ""
        has_key = False
        while len(levels) < DEEPEST:
            if buffer.text.startswith(("{", "["), position):
                levels += (Level(key, is_list=buffer.text[position] == "["),)
                position, has_key = position + 1, False
            elif not has_key and (found := _KEY.match(buffer.text, position, buffer.line_end(position))):
                position, key, has_key = found.end(), read_key(_unescaped(found["key"])).text, True
            else:
                break
            position = buffer.space_end(position)
        return position, levels, key

    def _closing(self, end: int, levels: Levels) -> tuple[int, int]:
        """Pass the brackets and the comma after a value. Gives where they end, and how many levels stay open."""
        still_open = len(levels)
        while still_open:
            position = self._buffer.space_end(end)
            mark = self._buffer.text[position : position + 1]
            if mark == ",":
                return position + 1, still_open
            if mark not in ("]", "}"):
                break
            end, still_open = position + 1, still_open - 1
        return end, still_open

    def _string(self, start: int, body: int, levels: Levels, key: str) -> Piece | None:
        """The first sentence of what is left of a string."""
        buffer = self._buffer
        found = _STRING_BODY.match(buffer.text, body, buffer.line_end(body))
        assert found
        text = _unescaped(found[0])
        size = sentence_end(text, len(text) - len(text.lstrip())) or len(text)
        goes_on = bool(text[size:].strip()) or (size >= LONGEST and not buffer.text.startswith('"', found.end()))
        if goes_on:
            end, still_open = body + size, len(levels)
        else:
            end, still_open = self._closing(found.end() + buffer.text.startswith('"', found.end()), levels)
        if not buffer.text[start:end].strip():
            return None
        piece = field(
            buffer, (start, end), levels, key, read_words(text[:size], buffer.offset + body, buffer.source_ids)
        )
        self._levels = named_by(piece, key, levels)[:still_open]
        self._unfinished = key if goes_on else None
        return piece


def _unescaped(text: str) -> str:
    """A string's characters, at the offsets that they have in the JSON."""

    def decode(escape: re.Match[str]) -> str:
        character: str = json.loads(f'"{escape[0]}"').encode(errors="replace").decode()
        return character.ljust(len(escape[0])) if character.isspace() else character.rjust(len(escape[0]), GONE)

    return _ESCAPES.sub(decode, text)
