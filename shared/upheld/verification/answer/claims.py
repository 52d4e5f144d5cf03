"""Splits an answer into the pieces that get a verdict each. The pieces are the same however the text arrives."""

import re
from collections.abc import Sequence
from dataclasses import replace

from upheld.verification.answer.buffer import LINE_END, Buffer, IncompleteError
from upheld.verification.answer.json_fields import JsonFields, opens_json
from upheld.verification.answer.pieces import Piece, Shape, ending_with
from upheld.verification.answer.reasoning import Reasoning
from upheld.verification.answer.tables import Table
from upheld.verification.answer.yaml_fields import YamlFields, opens_yaml
from upheld.verification.english.layout import as_yes_or_no, may_precede_data
from upheld.verification.languages.abbreviations import opens_with_an_ordinal
from upheld.verification.languages.scripts import ends_in_a_word
from upheld.verification.markup import BULLET, HEADING, split_words
from upheld.verification.sentences import LONGEST, NOT_SPACE

__all__ = ["Piece", "Shape", "Splitter", "split_claims"]

_FENCE = re.compile(r"(?P<fence>`{3,}|~{3,})(?:(?P<language>[\w+#.-]{0,20})[ \t]*(?=[\r\n]))?")
_BOLD_LINE = re.compile(r"\*\*[^*.!?。！？؟।]{1,60}\*\*[:：]?")
_LONGEST_PREFIX = 40
"""Characters of an opening fence, or of a closing tag."""


class Splitter:
    """Takes an answer in chunks, and gives each piece once no later text can change it."""

    def __init__(self, source_ids: Sequence[str] = ()) -> None:
        self._buffer = Buffer(source_ids)
        self._position = 0
        self._arrived: list[str] = []
        self._recent = ""
        self._awaited: re.Pattern[str] | None = None
        """A model can send white space or reasoning without end, so more of it starts no search."""
        self._reasoning = Reasoning(self._buffer)
        self._table = Table(self._buffer)
        self._fields: JsonFields | YamlFields | None = None
        self._fence = self._language = ""
        self._may_be_data = True
        """So far the answer has said nothing but, at most, that its data follows."""
        self._starts_afresh = True
        """Nothing but reasoning has come on this line."""

    def feed(self, text: str) -> list[Piece]:
        self._arrived.append(text)
        recent = self._recent + text
        self._recent = recent[-_LONGEST_PREFIX:]
        return self._split() if self._awaited is None or self._awaited.search(recent) else []

    def finish(self) -> list[Piece]:
        self._buffer.final = True
        return self._split()

    def _split(self) -> list[Piece]:
        buffer = self._buffer
        buffer.text = buffer.text[self._position :] + "".join(self._arrived)
        buffer.offset += self._position
        self._position, self._arrived, self._awaited = 0, [], NOT_SPACE
        pieces: list[Piece] = []
        try:
            while first := NOT_SPACE.search(buffer.text, self._position):
                pieces += self._take(first.start())
            self._recent = ""
        except IncompleteError as incomplete:
            self._awaited = incomplete.until
        return pieces

    def _take(self, start: int) -> list[Piece]:
        """The pieces that start here: one, or the cells of a row."""
        gap = LINE_END.split(self._buffer.text[self._position : start])
        indent = len(gap[-1].expandtabs(4)) if len(gap) > 1 or self._starts_afresh else None
        first, *others = self._read(start, indent)
        first = replace(first, indent=indent, opens_paragraph=len(gap) > 2 or self._starts_afresh)
        self._position = [first, *others][-1].end - self._buffer.offset
        self._starts_afresh = first.shape is Shape.REASONING
        self._may_be_data = self._may_be_data and may_precede_data(first.statement)
        if first.shape is not Shape.ROW:
            self._table.close()
        return [first, *others]

    def _read(self, start: int, indent: int | None) -> list[Piece]:
        buffer = self._buffer
        if self._fields and (piece := self._fields.read(start, indent)):
            return [piece]
        self._fields = None
        if self._fence:
            return [self._code(start, start, self._fence)]
        if reasoning := self._reasoning.read(start):
            return [reasoning]
        if indent is None:
            return [self._prose(start, start, buffer.sentence_end(start), starts_line=False)]
        if _FENCE.match(buffer.text, start):
            return [self._fenced(start)]
        if piece := self._first_field(start, indent):
            return [piece]
        if bullet := BULLET.match(buffer.text, start):
            end = buffer.sentence_end(bullet.end() - 1)
            body = start if opens_with_an_ordinal(buffer.text[start:end]) else bullet.end()
            return [self._prose(start, body, end, starts_line=True)]
        end = buffer.sentence_end(start)
        row = self._table.read(start) if "|" in buffer.text[start:end] else []
        return row or [self._prose(start, start, end, starts_line=True)]

    def _prose(self, start: int, body: int, end: int, *, starts_line: bool) -> Piece:
        """A sentence, whose words start at `body` if it has a bullet."""
        words, markers = self._buffer.read(body, end)
        text = self._buffer.text[start:end].rstrip()
        shape = Shape.ITEM if body > start else Shape.PROSE
        if starts_line and (HEADING.match(text) or _BOLD_LINE.fullmatch(text)):
            shape = Shape.HEADING
            words = ending_with(":", words) if words and ends_in_a_word(words[-1].text) else words
        elif len(words) == 1:
            words = [words[0]._replace(text=as_yes_or_no(words[0].text))]
        return self._buffer.piece(start, end, shape, words, markers)

    def _first_field(self, start: int, indent: int) -> Piece | None:
        """The first piece of JSON or YAML that has no fence, if that is what starts here."""
        fields: JsonFields | YamlFields
        if opens_json(self._buffer, start):
            fields = JsonFields(self._buffer)
        elif self._may_be_data and opens_yaml(self._buffer, start):
            fields = YamlFields(self._buffer)
        else:
            return None
        piece = fields.read(start, indent)
        self._fields = fields if piece else None
        return piece

    def _fenced(self, start: int) -> Piece:
        """The first piece of a fenced block. Data that is the answer has fields; an example among prose is code."""
        buffer = self._buffer
        if len(buffer.text) < start + _LONGEST_PREFIX and not LINE_END.search(buffer.text, start):
            buffer.wait()
        opening = _FENCE.match(buffer.text, start, start + _LONGEST_PREFIX)
        assert opening
        self._language = (opening["language"] or "").lower()
        if self._may_be_data and self._language in ("yaml", "yml"):
            self._fields = YamlFields(buffer)
        elif (
            self._may_be_data and self._language in ("json", "") and opens_json(buffer, buffer.space_end(opening.end()))
        ):
            self._fields = JsonFields(buffer)
        else:
            return self._code(start, opening.end(), opening["fence"])
        self._fence = opening["fence"]
        return buffer.piece(start, opening.end(), Shape.FIELD)

    def _code(self, start: int, body: int, fence: str) -> Piece:
        """The rest of a fenced block, or as many of its lines as make one piece."""
        buffer, limit = self._buffer, start + LONGEST
        closing = buffer.text.find(fence, body, limit)
        if closing >= 0:
            body_end, end, fence = closing, closing + len(fence), ""
        elif len(buffer.text) > limit:
            line = buffer.text.rfind("\n", body + 1, limit)
            body_end = end = line if line > 0 else limit
        else:
            buffer.wait()
            body_end = end = len(buffer.text)
        self._fence = fence
        words = split_words(buffer.text[body:body_end], buffer.offset + body)
        return replace(buffer.piece(start, end, Shape.CODE, words), language=self._language)


def split_claims(answer: str, source_ids: Sequence[str] = ()) -> list[Piece]:
    """The pieces of a whole answer, in order. Every word of it lies in one."""
    splitter = Splitter(source_ids)
    return splitter.feed(answer) + splitter.finish()
