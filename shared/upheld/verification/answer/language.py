"""Decides the language of each claim of an answer."""

import re
from functools import cached_property

from upheld.domain.case import Case
from upheld.domain.conversation import Speaker
from upheld.verification.answer.pieces import Piece, Shape
from upheld.verification.languages import ENGLISH, Language, detect, size
from upheld.verification.languages.clues import Clues
from upheld.verification.languages.detection import language_of_turns
from upheld.verification.languages.length import word_count
from upheld.verification.languages.scripts import HAS_UNSPACED
from upheld.verification.reading.languages import language_of_document

_JSON_NUMBER = re.compile(r'":\s*-?[\d.]+[\s,\]}]*\Z')
_SHORTEST_TO_SWITCH = 12
"""Characters. After no more than "Voilà!" or "Yes.", the conversation is in the language that it was."""
_END = 400
_MOST_BORROWED = 6
"""Words of a dish or a title."""


class AnswerLanguage:
    """Follows an answer from its start. It never sees a later claim, so a stream gets the same languages."""

    def __init__(self, case: Case) -> None:
        self._case = case
        spoken = [turn.text for turn in case.turns if turn.speaker in (Speaker.USER, Speaker.ASSISTANT) and turn.text]
        self._latest = language_of_turns(spoken)

    def follow(self, piece: Piece) -> Language:
        """The language of the next piece: that of the conversation so far, unless its words show another."""
        if piece.shape is Shape.CODE or (piece.shape is Shape.FIELD and _JSON_NUMBER.search(piece.text)):
            return ENGLISH
        expected = self._latest or self._of_evidence
        if not piece.words:
            return expected or ENGLISH
        said = _own_words(piece)
        if expected in (ENGLISH, None) and self._is_borrowed(said):
            return ENGLISH
        language = detect(said, expected)
        if self._latest is None or size(said) >= _SHORTEST_TO_SWITCH:
            self._latest = language
        return language

    def _is_borrowed(self, said: str) -> bool:
        """Whether its strange words, if it has any, stand in English evidence: a dish, a title or a command."""
        if word_count(said) > _MOST_BORROWED or HAS_UNSPACED.search(said) or not (strange := Clues(said).strange):
            return False
        return all(_has_word(self._english_evidence, word) for word in strange)

    @cached_property
    def _evidence(self) -> list[str]:
        turns = [turn.text for turn in self._case.turns if turn.speaker is not Speaker.ASSISTANT]
        return [*(source.text for source in self._case.sources), *turns]

    @cached_property
    def _of_evidence(self) -> Language | None:
        """The language of all the evidence, if it has one. English says little: it serves users of any language."""
        languages = set(map(language_of_document, self._evidence))
        return languages.pop() if len(languages) == 1 and ENGLISH not in languages else None

    @cached_property
    def _english_evidence(self) -> str:
        """Without texts that go on in another language, as a page in two languages does."""
        in_english = (text for text in self._evidence if language_of_document(text) == ENGLISH)
        return " ".join(text.lower() for text in in_english if _ends_in_english(text))


def _ends_in_english(text: str) -> bool:
    last_paragraph = text.rstrip()[-_END:].rpartition("\n\n")[2]
    return text.lstrip().startswith(("{", "[")) or detect(last_paragraph, ENGLISH) == ENGLISH


def _has_word(text: str, word: str) -> bool:
    return word in text and re.search(rf"(?<!\w){re.escape(word)}(?!\w)", text) is not None


def _own_words(piece: Piece) -> str:
    """Without those that we put in: a field's key, a column's header, and the English that a tick is read as."""
    return (
        piece.text if piece.shape is Shape.ROW else " ".join(word.text for word in piece.words if word.end > word.start)
    )
