"""Reads prose line by line, keeping track of the title and the lead-in that a line stands under."""

import re
from itertools import pairwise

from upheld.verification.english.words import words
from upheld.verification.languages.abbreviations import opens_with_an_ordinal
from upheld.verification.languages.length import word_count
from upheld.verification.languages.scripts import PAUSES, STOPS
from upheld.verification.markup import BULLET, HEADING, plain
from upheld.verification.passages import Passage
from upheld.verification.reading.wrapping import as_typed
from upheld.verification.sentences import sentences

_RUN_ON = re.compile(r"(?<=[a-z]{3}[.!?])(?=[A-Z][a-z]* )")
_FENCE = re.compile(r"(?:`{3,}|~{3,})[\w+-]{0,20}\s*")
_TITLE_WORDS = 8
_LONGEST_TITLE = 120
_LONGEST_LEAD_IN = 160


class Prose:
    """Give it the lines of a text in order."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._title = ""
        self._lead_in = ""

    @property
    def heading(self) -> str:
        """What a table or a record that came next would be about."""
        return self._lead_in or self._title

    def read_line(self, start: int, end: int, author: str = "", *, is_first: bool = False) -> list[Passage]:
        """The sentences of a line."""
        if _FENCE.fullmatch(self._text, start, end):
            return []
        bullet = BULLET.match(self._text, start, end)
        if bullet and not opens_with_an_ordinal(self._text[start:end]):
            return self._sentences(bullet.end(), end, f"{self._title} {self._lead_in}".strip(), author)
        line = self._sentences(start, end, self._title, author)
        if not line:
            return []
        first = line[0].text
        if HEADING.match(self._text, start) or (len(line) == 1 and not author and self._is_title(first)):
            self._title = first[:_LONGEST_TITLE]
            line = self._sentences(start, end, "", author)
        elif is_first and not author and word_count(first) <= _TITLE_WORDS // 2:
            self._title = first[:_LONGEST_TITLE]
            line[1:] = self._sentences(line[0].end, end, self._title, author)
        last = line[-1].text
        self._lead_in = last[-_LONGEST_LEAD_IN:] if last.endswith(":") and last != self._title else ""
        return line

    def _is_title(self, line: str) -> bool:
        stands_alone = not line.endswith(STOPS + PAUSES) and ": " not in line
        is_lead_in = bool(self._title) and line.endswith(":")
        return word_count(line) <= _TITLE_WORDS and stands_alone and not is_lead_in

    def _sentences(self, start: int, end: int, heading: str, author: str) -> list[Passage]:
        text = self._text
        # Scraped pages lose the space between sentences.
        cuts = [start, *(cut.start() for cut in _RUN_ON.finditer(text, start, end)), end]
        spans = [span for low, high in pairwise(cuts) for span in sentences(text, low, high)]
        passages = [Passage(low, high, plain(as_typed(text[low:high])), heading, author=author) for low, high in spans]
        return [passage for passage in passages if words(passage.text)]
