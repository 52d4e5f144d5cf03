"""The part of an answer that has arrived and is not yet split."""

import re
from collections.abc import Sequence

from upheld.verification.answer.pieces import Piece, Shape
from upheld.verification.markup import Word, read_words
from upheld.verification.sentences import LONGEST, sentence_end

LINE_END = re.compile(r"\r\n?|\n")
LONGEST_LINE = 2 * LONGEST
_SPACE = re.compile(r"\s{0,200}")
_RUN = re.compile(r"\S{0,80}")


class IncompleteError(Exception):
    """Text that is yet to come could change the next piece."""

    def __init__(self, until: re.Pattern[str] | None = None) -> None:
        self.until = until
        """If given, there is no use in trying again before text that matches it has come."""


class Buffer:
    """Each method looks a bounded way ahead, and raises IncompleteError rather than answer from too little text.

    A reader that changes its own state only after its last call here therefore finds the same pieces in any stream.
    """

    def __init__(self, source_ids: Sequence[str]) -> None:
        self.source_ids = source_ids
        self.text = ""
        self.offset = 0
        """Where `text` starts in the answer. What is split is dropped, which keeps a stream linear."""
        self.final = False

    def wait(self, until: re.Pattern[str] | None = None) -> None:
        """Give up for now, unless the answer has ended."""
        if not self.final:
            raise IncompleteError(until)

    def line_end(self, start: int) -> int:
        """Where the line ends. A very long one counts as several."""
        if found := LINE_END.search(self.text, start, start + LONGEST_LINE):
            return found.start()
        if len(self.text) < start + LONGEST_LINE:
            self.wait()
        return min(start + LONGEST_LINE, len(self.text))

    def next_line(self, line_end: int) -> tuple[int, int]:
        """The start and the end of the line after this one. It is empty if there is none."""
        if len(self.text) < line_end + 2:
            self.wait()
        newline = LINE_END.match(self.text, line_end)
        return (newline.end(), self.line_end(newline.end())) if newline else (line_end, line_end)

    def sentence_end(self, start: int) -> int:
        end = sentence_end(self.text, start, final=self.final)
        if end is None:
            raise IncompleteError
        return end

    def space_end(self, start: int) -> int:
        """Where the white space at `start` ends."""
        return self._end_of(_SPACE, start)

    def run_end(self, start: int) -> int:
        """Where the next white space starts."""
        return self._end_of(_RUN, start)

    def read(self, start: int, end: int) -> tuple[list[Word], list[str]]:
        """The words of a stretch, and the names in its citation markers."""
        return read_words(self.text[start:end], self.offset + start, self.source_ids)

    def piece(
        self, start: int, end: int, shape: Shape, words: Sequence[Word] = (), markers: Sequence[str] = ()
    ) -> Piece:
        """A stretch as a piece, without the white space around it."""
        text = self.text[start:end].lstrip()
        first, text = self.offset + end - len(text), text.rstrip()
        return Piece(
            text=text, start=first, end=first + len(text), shape=shape, words=tuple(words), markers=tuple(markers)
        )

    def _end_of(self, pattern: re.Pattern[str], start: int) -> int:
        found = pattern.match(self.text, start)
        assert found
        if found.end() == len(self.text):
            self.wait()
        return found.end()
