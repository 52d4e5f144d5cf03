"""Tells a full stop from the dot of an abbreviation or an ordinal, in languages other than English.

A sentence's language is not known before its end is, so these go by the words that it has had so far.
"""

import re
from functools import cache

import regex

from upheld.verification.english.value_words import MONTHS
from upheld.verification.languages.catalogue import foreign_languages
from upheld.verification.languages.clues import ONLY_ENGLISH, Clues, is_english_word, votes_of
from upheld.verification.languages.language import Language
from upheld.verification.languages.scripts import runs

_LETTERS = r"[\p{L}\p{M}]"
_LAST_WORD = regex.compile(rf"(?<![\p{{L}}\p{{M}}\d]){_LETTERS}+(?:\.{_LETTERS}+)*\Z")
_SPACED_OUT = regex.compile(rf"(?<!{_LETTERS})({_LETTERS}\.)\s(?={_LETTERS}{{1,2}}\Z)")
"""As in "z. B." and "p. ej."."""
_ORDINAL = re.compile(r"(?:(?P<before>\w+)\s+|(?<![\w.,:/]))\d{1,2}\Z")
_UNIT = re.compile(r"\d\s?[^\W\d]\Z")
_NEARBY = 24
_LONGEST_ABBREVIATION = 6


def may_be_foreign(so_far: str) -> bool:
    """Whether the English rules may not be enough for the dot after these words."""
    last = so_far[-_NEARBY:].rpartition(" ")[2]
    if len(last) > _LONGEST_ABBREVIATION and last.isascii():
        return False
    if not ONLY_ENGLISH.isdisjoint(so_far.lower().split()):
        return False
    clues = Clues(so_far)
    return not clues.words or 4 * len(clues.strange) > len(clues.words)


def ends_sentence(so_far: str, following: str) -> bool | None:
    """Whether a dot between these words and the next ends a sentence. None if no language has a rule for it."""
    end, languages = so_far[-_NEARBY:], _likely_languages(so_far)
    following = "".join(runs(following)[:1])
    if ordinal := _ORDINAL.search(end):
        return False if any(_is_ordinal(ordinal["before"] or "", following, one) for one in languages) else None
    if _UNIT.search(end):
        return not following[:1].islower()
    last = _LAST_WORD.search(_SPACED_OUT.sub(r"\1", end))
    if last is None or following.lower() in ONLY_ENGLISH:
        return None
    if any(_is_abbreviation(one.fold(last[0]), following, one) for one in languages):
        return False
    if not last[0].isupper() and not last[0].islower() and not last[0].istitle():
        return not following[:1].islower()  # A script without capitals has no initials either.
    opens_a_sentence = following.istitle() and len(following) > 1 and bool(votes_of([following.lower()]))
    return True if len(last[0]) == 1 and opens_a_sentence and Clues(so_far).votes else None


def opens_with_an_ordinal(line: str) -> bool:
    """As "9. Oktober: Anreise" does, where the number is no bullet."""
    number, _, rest = line.partition(". ")
    following = "".join(runs(rest[:_NEARBY])[:1]).lower()
    if not number.isdecimal() or not ONLY_ENGLISH.isdisjoint(rest.lower().split()):
        return False
    is_english_too = is_english_word(following) or following.title() in MONTHS
    languages = [language for language in _with_rules() if following in language.after_ordinals]
    return any(not is_english_too or Clues(rest).votes[language] for language in languages)


def opens_a_clause(so_far: str, word: str) -> bool:
    """Whether this word, after a comma, is a conjunction in the language of the words before it."""
    if not ONLY_ENGLISH.isdisjoint(so_far.lower().split()):
        return False
    votes = Clues(so_far).votes
    return any(word in language.conjunctions for language, count in votes.most_common(2) if count > 1)


def _likely_languages(so_far: str) -> list[Language]:
    """ "Es" is an Italian abbreviation, and a word that ends many a Spanish sentence."""
    votes = Clues(so_far).votes
    most = max(votes[language] for language in _with_rules())
    return [language for language in _with_rules() if votes[language] == most]


def _is_ordinal(before: str, following: str, language: Language) -> bool:
    return before.lower() in language.before_ordinals or following.lower() in language.after_ordinals


def _is_abbreviation(word: str, following: str, language: Language) -> bool:
    return word in language.abbreviations or (word in language.before_numbers and following[:1].isdigit())


@cache
def _with_rules() -> list[Language]:
    return [language for language in foreign_languages() if language.abbreviations]
