"""Finds the words and phrases of a list in a text."""

import re
from collections.abc import Iterable
from functools import cached_property

import regex

from upheld.verification.languages.scripts import HAS_UNSPACED, runs

_LETTER = r"[\p{L}\p{M}\p{N}]"
_END = 40


class Phrases:
    """They match whole words, in text that its language has folded. One that starts with ^ must open the text."""

    def __init__(self, phrases: Iterable[str] = (), joined: str = "") -> None:
        """`joined` has the words of one letter that are written together with the next, as "and" is in Arabic."""
        self.phrases = tuple(sorted(phrases, key=len, reverse=True))
        self._joined = f"[{joined}]?" if joined else ""

    def occur_in(self, folded: str) -> bool:
        return self._pattern.search(folded) is not None

    def open(self, folded: str) -> bool:
        return self._pattern.match(folded) is not None

    def close(self, folded: str) -> bool:
        """Whether one comes last, but for punctuation."""
        end = folded[-_END:]
        return any(not runs(end[found.end() :]) for found in self._pattern.finditer(end))

    def taken_from(self, folded: str) -> str:
        """The text with a space in place of each."""
        return self._pattern.sub(" ", folded)

    @cached_property
    def _pattern(self) -> regex.Pattern[str]:
        return regex.compile("|".join(map(self._one, self.phrases)) or "(?!)")

    def _one(self, phrase: str) -> str:
        start = r"\A\W*" if phrase.startswith("^") else ""
        text = re.escape(phrase.removeprefix("^"))
        if HAS_UNSPACED.match(phrase[-1]):
            return start + text
        return f"{start}(?<!{_LETTER}){self._joined}{text}(?!{_LETTER})"
