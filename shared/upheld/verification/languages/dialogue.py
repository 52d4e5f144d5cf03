"""Recognises questions, greetings and refusals by the lists of a language other than English.

These rules are few and narrow: what they do not know goes to the model.
"""

import re

from upheld.verification.languages.language import Language
from upheld.verification.languages.length import first_words, size
from upheld.verification.languages.scripts import QUESTION_MARKS, STOPS, runs

_CLAUSE_MARK = re.compile(r"[,;:()—–，、；（）،؛]| - ")
_LONGEST_PLAIN_QUESTION = 100
_OPENING_WORDS = 2
"""A question word may follow a preposition or an "and"."""


def is_a_question(sentence: str, language: Language) -> bool:
    """People often leave the mark out, and Japanese has no need of it."""
    folded = language.fold(sentence)
    if sentence.endswith(QUESTION_MARKS) or language.question_endings.close(folded):
        return True
    opens_as_one = language.question_openings.open(folded) or language.question_words.open(folded.lstrip("¿"))
    return (opens_as_one or sentence.startswith("¿")) and not sentence.endswith(STOPS)


def only_asks(sentence: str, language: Language) -> bool:
    """Whether a user's sentence asserts nothing. A question with "my" in it tells of the user."""
    if not is_a_question(sentence, language):
        return False
    folded = language.fold(sentence)
    return language.question_tags.close(folded) or not language.first_person.occur_in(folded)


def asks_for_more_than_a_yes(question: str, language: Language) -> bool:
    """Further on, "when" and "how" may be conjunctions. Without spaces, "any time" has the word for "when" in it."""
    opening = first_words(_without_courtesies(question, language).lstrip(" !.,¿¡"), _OPENING_WORDS)
    is_one_question = sum(map(question.count, QUESTION_MARKS)) <= 1
    return is_one_question and language.script != "Han" and language.question_words.occur_in(opening)


def only_confirms(turn: str, language: Language) -> bool:
    """As "Sí, gracias" does."""
    rest = language.assents.taken_from(language.yes_or_no.taken_from(_without_courtesies(turn, language)))
    return not runs(rest) and not turn.endswith(QUESTION_MARKS)


def only_assents(statement: str, language: Language) -> bool:
    rest = _without_courtesies(statement, language)
    return bool(runs(rest)) and not runs(language.assents.taken_from(rest))


def asserts_nothing(statement: str, language: Language) -> bool:
    """Whether it is no more than courtesies, a bare refusal or a plain question."""
    rest = _without_courtesies(statement, language)
    if not runs(rest):
        return True
    if any(map(str.isnumeric, rest)):
        return False
    return refuses(statement, language) or _is_a_plain_question(statement, language)


def refuses(statement: str, language: Language) -> bool:
    """Whether it declines to answer, and says no more."""
    folded = _without_courtesies(statement, language)
    rest = language.refusals.taken_from(folded)
    return rest != folded and not language.terms(rest) and not language.yes_or_no.occur_in(rest)


def _without_courtesies(text: str, language: Language) -> str:
    return language.courtesies.taken_from(language.fold(text).replace(", ", " "))


def _is_a_plain_question(statement: str, language: Language) -> bool:
    """One clause that asks for a detail or offers help. "Did you know that it is free?" does neither."""
    if size(statement) > _LONGEST_PLAIN_QUESTION or _CLAUSE_MARK.search(statement) or "¿" in statement[1:]:
        return False
    is_marked = statement.endswith(QUESTION_MARKS) or language.question_endings.close(language.fold(statement))
    offers = language.offers.occur_in(language.fold(statement))
    return is_marked and (offers or asks_for_more_than_a_yes(statement, language))
