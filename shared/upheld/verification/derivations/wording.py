"""Gives the derivations, whose cues are English, the gist of a text in any language."""

from typing import TYPE_CHECKING, NamedTuple

from upheld.verification.english import calendar
from upheld.verification.findings import Scene
from upheld.verification.languages import Language
from upheld.verification.values import Notation, Value, notation_of

if TYPE_CHECKING:
    from upheld.verification.derivations.glossary import Glossary


class Phrase(NamedTuple):
    """English words, with a value at `text[start:end]`."""

    text: str
    start: int
    end: int


def in_english(text: str, code: str) -> str:
    """An English text itself. Of another, the English for those of its words that are cues."""
    glossary = _glossary(code)
    return glossary.cues_in(text) if glossary else text


def around(text: str, value: Value) -> Phrase:
    """A value in its English text, or in the English for the words next to it: "hace 3 días" is "3 días ago"."""
    if not (glossary := _glossary(value.language)):
        return Phrase(text, value.start, value.end)
    before, after = glossary.beside(text[max(0, value.start - 40) : value.start], text[value.end : value.end + 40])
    written = text[value.start : value.end]
    return Phrase(before + written + after, len(before), len(before) + len(written))


def topic_of(text: str, language: Language) -> frozenset[str]:
    """What a text is about: its own stems, and the events that it names in any language."""
    if language.is_english:
        return calendar.topic(text)
    stems = {term[:5] for term in language.terms(text) if not any(map(str.isdigit, term))}
    return calendar.topic(in_english(text, language.code)) | stems


def notation_of_turns(scene: Scene) -> Notation:
    """For the question and the earlier replies. An English claim may answer a question in another language."""
    asked_in = (entry.passage.language for entry in scene.index.users_words[-1:] if scene.language.is_english)
    return notation_of(next(asked_in, scene.language).code)


def _glossary(code: str) -> "Glossary | None":
    if notation_of(code).language == "en":
        return None
    # Imported here, so that English traffic never loads the locale data.
    from upheld.verification.derivations.glossary import glossary_of

    return glossary_of(code)
