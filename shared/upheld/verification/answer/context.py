"""Gives a claim what it needs to be understood: the question, a list's lead-in, a pronoun's subject."""

from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

from upheld.verification.answer.outline import IDENTIFIER, Outline, is_item, label_of
from upheld.verification.answer.pieces import Piece, Shape
from upheld.verification.languages import ENGLISH, Language
from upheld.verification.languages.length import first_words, last_words, word_count
from upheld.verification.languages.scripts import PAUSES, ends_in_a_word, with_code_set_apart
from upheld.verification.questions import question_in

_SENTENCE_WORDS = 22
_ITEM_WORDS = 14
_EARLIER_WORDS = 44
_FRAGMENT_WORDS = 7
_TRAIL = 12


class Context(NamedTuple):
    question: str
    earlier: str
    """Text of the answer itself that the claim leans on."""
    trail: tuple[str, ...] = ()
    """The earlier statements of the same list or paragraph, nearest first. The model does not read them."""

    @property
    def text(self) -> str:
        return " ".join(filter(None, (self.question, self.earlier)))


class Discourse:
    """Follows an answer from its start. It never sees a later claim, so a stream gets the same context."""

    def __init__(self, user_turns: Sequence[str]) -> None:
        self.question = question_in(user_turns)
        self._outline = Outline()
        self._trail: deque[str] = deque(maxlen=_TRAIL)
        self._subject = ""
        """The last claim that could stand alone, which a pronoun most likely points to."""
        self._unfinished = False

    def follow(self, piece: Piece, language: Language = ENGLISH, *, asserts: bool) -> Context:
        """The context of the next piece."""
        if not piece.words:
            return Context(self.question, "")
        if self._starts_a_block(piece):
            self._trail.clear()
        leans = self._leans(piece, language)
        earlier = self._earlier(piece, leans=leans)
        context = Context(
            self.question, last_words(" ".join(filter(None, earlier)), _EARLIER_WORDS), tuple(self._trail)
        )
        self._remember(piece, asserts=asserts, leans=leans)
        return context

    def _starts_a_block(self, piece: Piece) -> bool:
        """A list or a table is one block with the paragraph or the heading that introduces it."""
        if piece.shape is Shape.HEADING:
            return True
        if piece.shape is not Shape.PROSE or piece.indent != 0:
            return False
        return self._outline.in_list and piece.opens_paragraph if is_item(piece) else piece.opens_paragraph

    def _leans(self, piece: Piece, language: Language) -> bool:
        """Whether it opens with a pronoun, or is the rest of a long sentence."""
        continues = self._unfinished and piece.indent is None and piece.shape is Shape.PROSE
        return continues or language.leans_back(first_words(piece.statement, _FRAGMENT_WORDS))

    def _earlier(self, piece: Piece, *, leans: bool) -> list[str]:
        """Place the piece in the outline, and give what it depends on, in reading order."""
        outline = self._outline
        if piece.shape is Shape.HEADING:
            outline.add_heading(piece)
            return outline.headings[:-1]
        subject = [first_words(self._subject, _SENTENCE_WORDS)] if leans else []
        if piece.shape is Shape.FIELD:
            goes_on = label_of(piece.statement) == label_of(self._subject)
            return [f"{part}," if ":" in part else f"{part}:" for part in piece.path] + subject * goes_on
        if is_item(piece):
            return self._under(outline.add_item(piece), subject)
        if piece.indent == 0 and piece.shape is not Shape.CODE:
            outline.close_lists()
        if outline.in_list or piece.shape is not Shape.PROSE:
            return self._under(outline.items, subject)
        if leans or word_count(piece.statement) <= _FRAGMENT_WORDS:
            subject = [first_words(self._subject, _SENTENCE_WORDS)]
        return [*outline.headings, *self._identified(piece, subject), *subject]

    def _under(self, items: list[str], subject: list[str]) -> list[str]:
        """The context of a piece in a list or a table."""
        outline = self._outline
        headings = [heading for heading in outline.headings if not outline.lead_in or IDENTIFIER.search(heading)]
        lead_in = last_words(outline.lead_in, _ITEM_WORDS if len(items) > 1 else _SENTENCE_WORDS)
        is_new = self._subject not in (outline.lead_in, *items)
        return [*headings, lead_in, *(_closed(first_words(item, _ITEM_WORDS)) for item in items), *subject * is_new]

    def _identified(self, piece: Piece, subject: list[str]) -> list[str]:
        """For a sentence that has no identifier, the words around the last one in its paragraph."""
        if any(map(IDENTIFIER.search, (piece.statement, *subject))):
            return []
        for statement in self._trail:
            if found := IDENTIFIER.search(statement):
                before, after = statement[: found.start()], with_code_set_apart(statement[found.start() :])
                return [_closed(f"{last_words(before, 3)} {first_words(after, 1)}".strip(" ,"))]
        return []

    def _remember(self, piece: Piece, *, asserts: bool, leans: bool) -> None:
        statement = piece.statement
        self._trail.appendleft(statement)
        self._unfinished = statement.endswith(PAUSES) or ends_in_a_word(statement)
        if piece.shape is Shape.HEADING:
            self._subject = ""
        elif asserts and word_count(statement) > 2 and not (leans and self._subject):
            self._subject = statement
        if piece.shape is Shape.PROSE and not self._outline.in_list:
            self._set_lead_in(piece, asserts=asserts)

    def _set_lead_in(self, piece: Piece, *, asserts: bool) -> None:
        """After "I found order A-17. Here are the details:", it is the first sentence that a list is about."""
        outline = self._outline
        if asserts:
            outline.lead_in = piece.statement
        elif piece.statement.endswith(":"):
            keeps = IDENTIFIER.search(outline.lead_in) is not None
            outline.lead_in = outline.lead_in if keeps else piece.statement
        else:
            outline.lead_in = ""


def _closed(text: str) -> str:
    """With a stop, so that it does not run into what follows."""
    return f"{text}." if ends_in_a_word(text) else text
