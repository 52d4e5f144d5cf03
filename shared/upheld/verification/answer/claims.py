"""Splits an answer into the pieces that get a verdict each. The pieces are the same however the text arrives."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto

from upheld.verification.markup import BULLET, CELL, HEADING, TABLE_RULE, Word, read_words, split_words
from upheld.verification.sentences import LONGEST, NOT_SPACE, sentence_end
from upheld.verification.values import find_values


class Shape(Enum):
    PROSE = auto()
    HEADING = auto()
    ITEM = auto()
    """The first sentence of a list item."""
    ROW = auto()
    CODE = auto()


@dataclass(frozen=True, slots=True, kw_only=True)
class Piece:
    """A claim that has no verdict yet. `answer[start:end] == text`."""

    text: str
    start: int
    end: int
    shape: Shape
    words: tuple[Word, ...]
    """What it says, without markup. A table row has its headers."""
    markers: tuple[str, ...] = ()
    """The names in its citation markers."""
    indent: int | None = None
    """How far in it starts, or None if it continues a line."""

    @property
    def statement(self) -> str:
        return " ".join(word.text for word in self.words)


_FENCE = re.compile(r"(`{3,}|~{3,})(?:[\w+#.-]{0,20}[ \t]*(?=[\r\n]))?")
_BOLD_LINE = re.compile(r"\*\*[^*.!?]{1,60}\*\*:?")
_LINE_END = re.compile(r"\r\n?|\n")
_LONGEST_PREFIX = 40


class Splitter:
    """Takes an answer in chunks, and gives each piece once no later text can change it."""

    def __init__(self, source_ids: Sequence[str] = ()) -> None:
        self._source_ids = source_ids
        self._text = ""
        self._offset = 0
        """Where `_text` starts in the answer. What is split is dropped, which keeps a stream linear."""
        self._position = 0
        self._blank = True
        """Only white space waits. A model can send it without end, so more of it starts no search."""
        self._fence = ""
        self._headers: list[list[Word]] = []

    def feed(self, text: str) -> list[Piece]:
        self._text = self._text[self._position :] + text
        self._offset += self._position
        self._position = 0
        return [] if self._blank and text.isspace() else list(self._pieces(final=False))

    def finish(self) -> list[Piece]:
        return list(self._pieces(final=True))

    def _pieces(self, final: bool) -> Iterator[Piece]:
        while first := NOT_SPACE.search(self._text, self._position):
            gap = _LINE_END.split(self._text[self._position : first.start()])
            starts_line = len(gap) > 1 or self._offset + self._position == 0
            piece = self._next(first.start(), len(gap[-1].expandtabs(4)) if starts_line else None, final)
            if piece is None:
                break
            self._position = piece.end - self._offset
            yield piece
        self._blank = first is None

    def _next(self, start: int, indent: int | None, final: bool) -> Piece | None:
        text = self._text
        if self._fence or (indent is not None and _FENCE.match(text, start)):
            return self._code(start, indent, final)
        bullet = BULLET.match(text, start) if indent is not None else None
        body = bullet.end() if bullet else start
        end = sentence_end(text, body - 1 if bullet else start, final=final)
        if end is None:
            return None
        if indent is not None and not bullet and "|" in text[start:end]:
            line_end = self._line_end(start, final)
            rule_end = None if line_end is None else self._rule_end(line_end, final)
            if line_end is None or rule_end is None:
                return None
            if rule_end > line_end:
                self._headers = self._cells(start, line_end)[0]
                named = [word for header in self._headers for word in _ending(header, ";")]
                # Headers are checked with the rows under them, but a table of facts may start without any.
                has_facts = any(value.dimension for value in find_values(" ".join(word.text for word in named)))
                return self._piece(start, rule_end, Shape.ROW, named if has_facts else [], [], indent)
            if self._headers or text[start] == "|":
                return self._row(start, line_end, indent)
        self._headers = []
        words, markers = read_words(text[body:end], self._offset + body, self._source_ids)
        if indent is not None and (HEADING.match(text, start) or _BOLD_LINE.fullmatch(text[start:end].rstrip())):
            return self._piece(start, end, Shape.HEADING, words, markers, indent)
        return self._piece(start, end, Shape.ITEM if bullet else Shape.PROSE, words, markers, indent)

    def _line_end(self, start: int, final: bool) -> int | None:
        if found := _LINE_END.search(self._text, start, start + 2 * LONGEST):
            return found.start()
        if len(self._text) >= start + 2 * LONGEST:
            return start + 2 * LONGEST
        return len(self._text) if final else None

    def _rule_end(self, line_end: int, final: bool) -> int | None:
        """The end of the `|---|` line under a header row, or `line_end` if this row is no header."""
        if self._headers:
            return line_end
        newline = _LINE_END.match(self._text, line_end)
        if not newline:
            return line_end if final or line_end < len(self._text) else None
        next_end = self._line_end(newline.end(), final)
        if next_end is None:
            return None
        return next_end if TABLE_RULE.fullmatch(self._text, newline.end(), next_end) else line_end

    def _cells(self, start: int, end: int) -> tuple[list[list[Word]], list[str]]:
        read = [
            read_words(cell[0], self._offset + cell.start(), self._source_ids)
            for cell in CELL.finditer(self._text, start, end)
        ]
        return [words for words, _ in read], [name for _, names in read for name in names]

    def _row(self, start: int, end: int, indent: int) -> Piece:
        cells, markers = self._cells(start, end)
        words: list[Word] = []
        for column, cell in enumerate(cells):
            if cell:
                header = self._headers[column] if column < len(self._headers) else []
                words += [Word(word.text, cell[0].start, cell[0].start) for word in _ending(header, ":")]
                words += _ending(cell, ";")
        return self._piece(start, end, Shape.ROW, words, markers, indent)

    def _code(self, start: int, indent: int | None, final: bool) -> Piece | None:
        """A fenced block, or as many of its lines as make one piece."""
        text, limit = self._text, start + LONGEST
        if not final and len(text) < start + _LONGEST_PREFIX and not _LINE_END.search(text, start):
            return None
        opening = None if self._fence else _FENCE.match(text, start, start + _LONGEST_PREFIX)
        fence, body = (opening[1], opening.end()) if opening else (self._fence, start)
        closing = text.find(fence, body, limit)
        if closing >= 0:
            body_end, end, fence = closing, closing + len(fence), ""
        elif len(text) > limit:
            line = text.rfind("\n", body + 1, limit)
            body_end = end = line if line > 0 else limit
        elif final:
            body_end = end = len(text)
        else:
            return None
        self._fence = fence
        return self._piece(start, end, Shape.CODE, split_words(text[body:body_end], self._offset + body), [], indent)

    def _piece(
        self, start: int, end: int, shape: Shape, words: list[Word], markers: list[str], indent: int | None
    ) -> Piece:
        text = self._text[start:end].rstrip()
        start += self._offset
        if shape is Shape.HEADING and words and words[-1].text[-1].isalnum():
            words = _ending(words, ":")
        return Piece(
            text=text,
            start=start,
            end=start + len(text),
            shape=shape,
            words=tuple(words),
            markers=tuple(markers),
            indent=indent,
        )


def split_claims(answer: str, source_ids: Sequence[str] = ()) -> list[Piece]:
    """The pieces of a whole answer, in order. Every word of it lies in one."""
    splitter = Splitter(source_ids)
    return splitter.feed(answer) + splitter.finish()


def _ending(words: list[Word], mark: str) -> list[Word]:
    return [*words[:-1], words[-1]._replace(text=words[-1].text + mark)] if words else []
