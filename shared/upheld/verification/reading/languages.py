"""Decides the language of each passage of a source."""

import re
from collections.abc import Iterable
from dataclasses import replace

from upheld.verification.languages import ENGLISH, Language, detect
from upheld.verification.passages import Passage

_JSON = re.compile(r"[\s\[]*+\{\s*+[\"']")
_FEWEST_WORDS = 3
"""A shorter string in data is more likely a code or a name than a phrase: "de", "Enviado", "San José"."""


class Labeller:
    """Gives passages their language, and keeps them. Give it those of one source in order."""

    def __init__(self, source: str) -> None:
        self.passages: list[Passage] = []
        self._whole = language_of_document(source)

    @property
    def expected(self) -> Language:
        """That of the whole source, unless the last two passages were in another. One may be only a quotation."""
        latest = [passage.language for passage in self.passages[-2:]]
        return latest[0] if len(latest) == 2 and latest[0] == latest[1] else self._whole

    def add_prose(self, sentences: Iterable[Passage]) -> None:
        for sentence in sentences:
            language = detect(sentence.text, self.expected)
            if self.passages and (title := self.passages[-1]).text == sentence.heading and title.language != language:
                self.passages[-1] = _in(detect(title.text, language), title)
            self.passages.append(_in(language, sentence))


def language_of_document(source: str, expected: Language | None = None) -> Language:
    """The language that it opens in. JSON counts as English."""
    return ENGLISH if _JSON.match(source) else detect(source, expected)


def language_of_value(text: str, around: Language) -> Language:
    """The language of a field's value, or of one sentence of it. `around` is that of its table, or English in JSON."""
    is_latin = text.isascii() or max(text) < "ɐ"
    return around if is_latin and text.count(" ") < _FEWEST_WORDS - 1 else detect(text, around)


def language_of_keys(source: str, start: int, around: Language) -> Language:
    """JSON is written for programs, so its keys and its numbers are English in any document. A table's are not."""
    return ENGLISH if source[start] in "{[" else around


def _in(language: Language, passage: Passage) -> Passage:
    return passage if passage.language is language else replace(passage, language=language)
