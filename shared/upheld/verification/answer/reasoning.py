"""Finds the reasoning that a model puts in tags."""

import re

from upheld.verification.answer.buffer import Buffer
from upheld.verification.answer.pieces import Piece, Shape
from upheld.verification.english.layout import REASONING_TAGS

_OPENING = re.compile(rf"<(?P<name>{'|'.join(sorted(REASONING_TAGS))})>", re.I)
_GOES_ON_AS_A_SENTENCE = re.compile(r" [a-z]|[,.:;)]")
"""After a tag that is only spoken of, as in "<think> tags are removed"."""


class Reasoning:
    """A block is reasoning only once it has closed. Text after a tag that never closes is checked like any other."""

    def __init__(self, buffer: Buffer) -> None:
        self._buffer = buffer
        self._never_closed: set[str] = set()

    def read(self, start: int) -> Piece | None:
        """The block that opens at `start`, or the tag alone if it never closes."""
        buffer = self._buffer
        if buffer.text[start] != "<":
            return None
        opening = _OPENING.match(buffer.text, start, buffer.run_end(start))
        if opening is None:
            return None
        if len(buffer.text) < opening.end() + 2:
            buffer.wait()
        if _GOES_ON_AS_A_SENTENCE.match(buffer.text, opening.end()):
            return None
        name = opening["name"].lower()
        if name not in self._never_closed:
            closing = re.compile(f"</{name}>", re.I)
            if found := closing.search(buffer.text, opening.end()):
                return buffer.piece(start, found.end(), Shape.REASONING)
            buffer.wait(until=closing)
            self._never_closed.add(name)
        return buffer.piece(start, opening.end(), Shape.REASONING)
