"""Decides which pieces of an answer assert something. The others are skipped, and never reach the model."""

import re

from upheld.domain.case import Case
from upheld.domain.conversation import Speaker
from upheld.verification.answer.outline import IDENTIFIER, is_item
from upheld.verification.answer.pieces import Piece, Shape
from upheld.verification.english import dialogue
from upheld.verification.english.layout import LOCATOR, REFERENCES
from upheld.verification.english.smalltalk import ASSENT, asserts_nothing
from upheld.verification.english.words import STOPWORDS
from upheld.verification.languages import ENGLISH, Language
from upheld.verification.languages import dialogue as foreign
from upheld.verification.languages.scripts import runs, with_code_set_apart
from upheld.verification.markup import URL
from upheld.verification.questions import awaits_yes_or_no, question_in
from upheld.verification.values import find_values, same

_FOOTNOTE = re.compile(r"\[\^\w{1,20}\]:|\[\d{1,3}\]:")
_FILE_NAME = re.compile(r"(?<!\S)\S+\.(?:pdf|md|txt|docx?|html?|csv|xlsx?|pptx?|json|rst)\b")
_MOST_PLAIN_WORDS = 2
"""Words in lower case that a title may have: "Returns and refunds policy". With more it may be a statement."""


def user_turns(case: Case) -> list[str]:
    """What the user wrote, in order."""
    return [turn.text for turn in case.turns if turn.speaker is Speaker.USER]


class Screen:
    """Follows an answer from its start, since a list of references or of details is known by what introduces it."""

    def __init__(self, case: Case) -> None:
        asked = user_turns(case)
        titles = {name for source in case.sources for name in (source.id, source.title) if name}
        self._awaits_yes_or_no = awaits_yes_or_no(asked)
        self._asked_values = find_values(question_in(asked))
        self._titles = sorted(titles, key=lambda title: (-len(title), title))
        self._evidence = [*titles, *(source.text for source in case.sources)]
        self._evidence += [turn.text for turn in case.turns if turn.speaker is not Speaker.ASSISTANT]
        self._has_asserted = False
        self._in_references = False
        self._in_request = False
        self._after_a_field = False

    def asserts(self, piece: Piece, language: Language = ENGLISH) -> bool:
        """Whether the next piece must be checked."""
        if not piece.words or piece.shape is Shape.CODE:
            asserts = bool(piece.words)
        elif self._is_a_reference(piece, language):
            asserts = self._says_more_than_a_title(piece, language)
        elif not language.is_english:
            self._in_request = False
            asserts = self._states_something_in(language, piece.statement)
        else:
            asserts = not self._is_a_requested_detail(piece) and self._states_something(piece.statement)
        self._has_asserted = self._has_asserted or asserts
        self._after_a_field = is_item(piece)
        return asserts

    def _states_something(self, statement: str) -> bool:
        if ASSENT.fullmatch(statement):
            return self._awaits_yes_or_no and not self._has_asserted
        if asserts_nothing(statement):
            return False
        if dialogue.declines_to_confirm(statement):
            return not all(any(same(value, asked) for asked in self._asked_values) for value in find_values(statement))
        statement = dialogue.without_stock_figures(statement)
        if not (dialogue.only_converses(statement) or dialogue.only_introduces(statement)):
            return True
        return _has_a_value(statement) or (self._awaits_yes_or_no and dialogue.opens_with_assent(statement))

    def _states_something_in(self, language: Language, statement: str) -> bool:
        if statement.isascii() and language.script != "Latin":  # A "Hello!" is too short to have left its conversation.
            return self._states_something(statement)
        if foreign.only_assents(statement, language):
            return self._awaits_yes_or_no and not self._has_asserted
        return not foreign.asserts_nothing(statement, language)

    def _is_a_requested_detail(self, piece: Piece) -> bool:
        if piece.shape is not Shape.ITEM:
            self._in_request = dialogue.asks_for_a_list(piece.statement)
            return False
        item = dialogue.without_stock_figures(piece.statement)
        return self._in_request and dialogue.names_a_detail(item) and not _has_a_value(item)

    def _is_a_reference(self, piece: Piece, language: Language) -> bool:
        """Whether it is a footnote, or lies in a list of sources that comes after what they are sources for."""
        if piece.indent is None:
            return self._in_references
        opens = _end_of_references_title(piece.statement, language) > 0 and piece.shape in (Shape.PROSE, Shape.HEADING)
        if opens or _FOOTNOTE.match(piece.text):
            # "Source: Web" among other such lines is a field of a record.
            self._in_references = self._has_asserted and (piece.opens_paragraph or not self._after_a_field)
        elif piece.shape is not Shape.ITEM and not piece.text.startswith(("[", "【", "http")):
            self._in_references = False
        return self._in_references

    def _says_more_than_a_title(self, piece: Piece, language: Language) -> bool:
        """Whether a reference states a fact, or gives an address that no evidence has."""
        urls = URL.findall(with_code_set_apart(piece.text))
        if not all(any(url in text for text in self._evidence) for url in urls):
            return True
        rest = piece.statement[_end_of_references_title(piece.statement, language) :]
        for url in urls:
            rest = rest.replace(url, "")
        for title in self._titles:
            rest = rest.replace(title, "") if not title.isdecimal() else rest
        rest = LOCATOR.sub("", _FILE_NAME.sub("", rest))
        if not language.is_english:
            return not all(map(str.isdecimal, runs(rest)))  # We cannot tell a title from a statement.
        has_measure = any(value.dimension not in ("", "date", "literal") for value in find_values(rest))
        titles = [
            [word for word in title.split() if word.islower() and word not in STOPWORDS] for title in rest.split(",")
        ]
        return has_measure or dialogue.has_a_verb(rest) or max(map(len, titles)) > _MOST_PLAIN_WORDS


def _end_of_references_title(statement: str, language: Language) -> int:
    """Where "Sources:" ends, if the statement opens with that. Else zero."""
    if opening := REFERENCES.match(statement):
        return opening.end()
    title, colon, _ = statement.partition(":")
    is_title = (
        runs(title) and not language.is_english and not runs(language.references.taken_from(language.fold(title)))
    )
    return len(title + colon) if is_title else 0


def _has_a_value(statement: str) -> bool:
    has_figure = any(map(str.isdigit, statement)) or IDENTIFIER.search(statement) is not None
    return has_figure or any(value.dimension or value.amount != 1 for value in find_values(statement))
