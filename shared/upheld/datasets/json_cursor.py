"""Moves through JSON text of any size, a value at a time."""

import json
import re
from collections.abc import Iterator
from typing import Any

from upheld.datasets.lines import MAX_ROW, Lines, RowError, too_long

_CHUNK = 1 << 18
_LINE_ENDS = ("\n", "\r\n")
# Files that were joined end to end keep a byte-order mark at each seam.
_TOKEN = re.compile(r"[^\s\ufeff]")
# Python and pandas write NaN for a missing value.
_DECODER = json.JSONDecoder(parse_constant=lambda _: None)
_LONGEST_ATOM = len(r"\ud83d\ude00")
"""How near to the end of a chunk the decoder may stop, if all that is wrong is where the chunk was cut."""


class Cursor:
    """A place in JSON text. The standard decoder reads each value; this feeds it and keeps count of lines."""

    def __init__(self, lines: Lines) -> None:
        self._lines = lines
        self._text = ""
        self._at = 0
        self._column = 1
        self._last_end = (1, 1)
        """The line and the column just after the last token."""
        self.line = 1
        self.offset = 0
        """Grows by the length of each value that is read."""

    def peek(self) -> str:
        """Move to the next character that is not white space, and return it. Empty at the end."""
        while not (token := _TOKEN.search(self._text, self._at)):
            self._move(len(self._text))
            self._text, self._at = self._lines.read(_CHUNK), 0
            if not self._text:
                return ""
        if token.start() > self._at:
            self._move(token.start())
        return token[0]

    def value(self) -> Any:
        """Read the value that `peek` stopped at."""
        while True:
            try:
                value, end = _DECODER.raw_decode(self._text, self._at)
            except json.JSONDecodeError as error:
                cut = error.msg.startswith("Unterminated string") or self._near_a_cut(error.pos)
                if not (cut and self._read_on()):
                    raise self._located(error) from None
            except (RecursionError, ValueError):
                raise self.broken("a value is nested too deeply, or a number is too long", self.line) from None
            else:
                if end - self._at > MAX_ROW:
                    raise too_long(self.line)
                # A number may go on in the next chunk.
                if not (self._near_a_cut(end) and self._read_on()):
                    self.offset += end - self._at
                    self._pass(end)
                    return value

    def whole_lines(self) -> Iterator[tuple[int, Any]]:
        """Read on while each line is one object and no more, which is quicker. Any other line is left for `peek`."""
        if self._text[self._at :] not in _LINE_ENDS:
            return
        self._move(len(self._text))
        self._at = 0
        while (text := self._lines.read(_CHUNK)).startswith("{"):
            try:
                value, end = _DECODER.raw_decode(text)
            except (RecursionError, ValueError):
                break
            if text[end:] not in _LINE_ENDS:
                break
            yield self.line, value
            self.line += 1
        self._text = text

    def take(self, expected: str, line: int) -> str:
        """Read one of these characters."""
        token = self.peek()
        if not token or token not in expected:
            raise self.broken(f"expected {' or '.join(map(repr, expected))}", line)
        self._pass(self._at + 1)
        return token

    def items(self, opening: str, closing: str) -> Iterator[None]:
        """Stop at each item between these brackets, for the caller to read it."""
        line = self.line
        self.take(opening, line)
        if self.peek() == closing:
            self.take(closing, line)
            return
        yield
        while self.take("," + closing, line) == ",":
            self.peek()
            yield

    def broken(self, problem: str, line: int) -> RowError:
        """An error at this place, in a value that starts on `line`."""
        place = (self.line, self._column)
        # What a row lacks at its end is only missed at the start of the next, or at the end of the file.
        if self._at == len(self._text) or (self._column == 1 and self.line > line):
            place = self._last_end
        return RowError(min(line, place[0]), f"broken JSON at line {place[0]}, column {place[1]}: {problem}.")

    def _located(self, error: json.JSONDecodeError) -> RowError:
        """Move to where the decoder stopped, and report its error at that line and column."""
        line = self.line
        if read := self._text[self._at : error.pos].rstrip():
            self._pass(self._at + len(read))
        self._move(error.pos)
        return self.broken(_plainly(error.msg), line)

    def _near_a_cut(self, position: int) -> bool:
        """No token spans lines, so a chunk that ends a line has cut none."""
        return len(self._text) - position <= _LONGEST_ATOM and self._text.find("\n", position) < 0

    def _pass(self, end: int) -> None:
        self._move(end)
        self._last_end = (self.line, self._column)

    def _move(self, to: int) -> None:
        last_break = self._text.rfind("\n", self._at, to)
        if last_break < 0:
            self._column += to - self._at
        else:
            self.line += self._text.count("\n", self._at, to)
            self._column = to - last_break
        self._at = to

    def _read_on(self) -> bool:
        """Double the unread text, so that a row of many lines is decoded only a few times."""
        held = len(self._text) - self._at
        if held > MAX_ROW:
            raise too_long(self.line)
        parts, size = [self._text[self._at :]], 0
        while size <= min(held, MAX_ROW - held) and (part := self._lines.read(_CHUNK)):
            parts.append(part)
            size += len(part)
        if size:
            self._text, self._at = "".join(parts), 0
        return size > 0


def _plainly(message: str) -> str:
    if message.startswith("Invalid control character"):
        return "a string is left open, or holds a raw line break or tab"
    return message.removesuffix(" starting at").lower()
