"""Gives a claim what it needs to be understood: the question, a list's lead-in, a pronoun's subject."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from upheld.domain.case import Message
from upheld.verification.answer.claims import Piece, Shape
from upheld.verification.english.words import ANAPHOR

_QUESTION_WORDS = 36
_EARLIER_WORDS = 22
_FRAGMENT_WORDS = 7
_OPEN_REQUEST = re.compile(
    r"\W*(?:what|when|where|which|who|why|how|tell|give|show|list|explain|describe|compare|summari[sz]e|write"
    r"|(?:can|could|would) you (?:please )?(?:tell|give|show|list|explain|help|check))\b[^?]*\??\s*",
    re.I,
)


class Context(NamedTuple):
    question: str
    earlier: str
    """Text of the answer itself that the claim leans on."""

    @property
    def text(self) -> str:
        return " ".join(filter(None, self))


class Discourse:
    """Follows an answer from its start. It never sees a later claim, so a stream gets the same context."""

    def __init__(self, question: str | None, history: Sequence[Message]) -> None:
        asked = [turn.content for turn in history if turn.role.casefold() in ("user", "human")]
        if question and asked[-1:] != [question]:
            asked.append(question)
        follows_up = bool(asked) and (ANAPHOR.search(asked[-1]) or len(asked[-1].split()) <= _FRAGMENT_WORDS)
        self._question = _tail(" ".join(asked[-2:] if follows_up else asked[-1:]), _QUESTION_WORDS)
        self.awaits_yes_or_no = bool(asked) and not _OPEN_REQUEST.fullmatch(asked[-1][-400:])
        self._leads: list[tuple[int, str]] = []
        """What introduces the current list, by indent. A heading or a sentence counts as indent -1."""
        self._heading = ""
        self._subject = ""
        self._unfinished = False

    def follow(self, piece: Piece, *, asserts: bool) -> Context:
        """The context of the next piece."""
        statement = piece.statement
        if piece.shape is Shape.HEADING:
            self._heading, self._leads, self._subject = statement, [], ""
            return Context(self._question, "")
        opening = " ".join(statement.split()[:_FRAGMENT_WORDS])
        continues = self._unfinished and piece.indent is None
        leans = continues or ANAPHOR.search(opening) is not None
        if piece.shape is Shape.PROSE and piece.indent == 0:
            self._leads = []
        elif piece.shape is Shape.ITEM:
            self._leads = [lead for lead in self._leads if lead[0] < (piece.indent or 0)]
        earlier = [_tail(lead, _EARLIER_WORDS) for _, lead in self._leads[-2:]] or [self._heading]
        if (leans or (piece.shape is Shape.PROSE and len(piece.words) <= _FRAGMENT_WORDS)) and self._subject:
            earlier = [*earlier[:-1], _head(self._subject)] if self._leads else [self._heading, _head(self._subject)]

        if piece.shape is Shape.ITEM:
            self._leads.append((piece.indent or 0, statement))
        elif piece.shape is Shape.PROSE and statement and (not self._leads or self._leads[-1][0] < 0):
            self._leads = [(-1, statement)] if statement.endswith(":") or asserts else []
        if asserts and (not leans or not self._subject) and len(piece.words) > 2:
            self._subject = statement
        self._unfinished = statement.endswith((",", ";")) or statement[-1:].isalnum()
        if piece.shape is Shape.PROSE and not leans and len(piece.words) > _FRAGMENT_WORDS:
            earlier = [self._heading] if len(self._leads) < 2 else earlier
        return Context(self._question, _tail(" ".join(filter(None, earlier)), 2 * _EARLIER_WORDS))


def _head(text: str) -> str:
    return " ".join(text.split()[:_EARLIER_WORDS])


def _tail(text: str, words: int) -> str:
    return " ".join(text[-12 * words :].split()[-words:])
