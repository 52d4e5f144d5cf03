"""Finds what the user asked, among all that the user wrote."""

import re
from collections.abc import Sequence

from upheld.verification.english import questions as english
from upheld.verification.english import speech
from upheld.verification.languages import ENGLISH, Language, dialogue
from upheld.verification.languages.detection import language_of_turns
from upheld.verification.languages.length import first_words, last_words, word_count
from upheld.verification.languages.scripts import QUESTION_MARKS

_MOST_WORDS = 36
_SHORT_WORDS = 7
_END = 600
"""Characters at each end of a long turn, where its request is looked for."""
_SENTENCE_BREAK = re.compile(r"(?<=[.!?؟।])\s+|(?<=[。！？])\s*(?=\S)")
_QUOTED_LINE = re.compile(r">|\[?\d\d?[:\s]|(?!QUESTION)[A-Z]{3,12}:")
"""A line of a pasted email or transcript, whose questions are someone else's."""


def question_in(turns: Sequence[str]) -> str:
    """What the answer replies to, in a few dozen words. `turns` are the user's, in order."""
    language = language_of_turns(turns) or ENGLISH
    asking = [turn for turn in turns if not _only_confirms(turn, language)] or turns
    parts = [_asking_part(turn, language) for turn in asking[-2:]]
    if not parts:
        return ""
    if english.TRUE_OR_FALSE.search(parts[-1]):
        return english.as_a_question(parts[-1])
    follows_up = language.leans_back(parts[-1]) or word_count(parts[-1]) <= _SHORT_WORDS
    is_whole = parts[-1].split() == asking[-1][:_END].split()
    return last_words(" ".join(parts if follows_up and is_whole else parts[-1:]), _MOST_WORDS)


def awaits_yes_or_no(turns: Sequence[str]) -> bool:
    """Whether "Sure!" would be an answer, and not only a courtesy."""
    language = language_of_turns(turns) or ENGLISH
    if not turns or _only_confirms(turns[-1], language):
        return False
    asked = _asking_part(turns[-1], language)
    if language.is_english:
        return not english.OPEN_REQUEST.fullmatch(asked)
    return not dialogue.asks_for_more_than_a_yes(asked, language)


def only_asks(sentence: str, language: Language) -> bool:
    """Whether a user's sentence asserts nothing, and so is evidence of nothing."""
    return speech.only_asks(sentence) if language.is_english else dialogue.only_asks(sentence, language)


def _only_confirms(turn: str, language: Language) -> bool:
    if len(turn) >= _END:
        return False
    return english.only_confirms(turn) or (not language.is_english and dialogue.only_confirms(turn, language))


def _asking_part(turn: str, language: Language) -> str:
    """A short turn whole. In a long one the request is in the first or the last line, if it has any."""
    if len(turn) <= _END and word_count(turn) <= _MOST_WORDS:
        return turn
    first_line = turn[:_END].strip().partition("\n")[0]
    last_line = turn[-_END:].strip().rpartition("\n")[2]
    opening, closing = _own_sentences(first_line), _own_sentences(last_line)
    asking = [number for number, sentence in enumerate(closing) if _asks(sentence, language)]
    opens_by_asking = any(_asks(sentence, language) for sentence in opening[:2])
    if english.COMMAND.match(first_line) or (opens_by_asking and not asking):
        return first_words(first_line, _MOST_WORDS)
    if asking:
        return last_words(" ".join(closing[: asking[-1] + 1]), _MOST_WORDS)
    return "" if "\n" in turn.strip() or len(turn) > _END else last_words(turn, _MOST_WORDS)


def _own_sentences(line: str) -> list[str]:
    return [] if _QUOTED_LINE.match(line) else _SENTENCE_BREAK.split(line)


def _asks(sentence: str, language: Language) -> bool:
    if sentence.endswith(QUESTION_MARKS):
        return True
    return english.requests(sentence) if language.is_english else dialogue.is_a_question(sentence, language)
