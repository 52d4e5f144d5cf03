"""The words of another language that call for a derivation, and the English for each.

A file in `glossaries/` has three tables, whose keys are English and whose values are lists as in a lexicon's file:
`words` count anywhere in a text, and those that end in `*` are beginnings of words. Those of `before` and `after`
count next to a value, for which `{}` stands in the key.
"""

import re
import tomllib
from collections import defaultdict
from functools import cache
from importlib.resources import files

from upheld.verification.english.calendar import WEEKDAYS
from upheld.verification.values.locales.folding import fold
from upheld.verification.values.locales.lexicon import WORD_END, lexicon_of, spelled_out
from upheld.verification.values.notation import any_of

_CURRENCY_SIGN = "$"


class Glossary:
    def __init__(self, code: str) -> None:
        data = tomllib.loads(files(__package__).joinpath(f"glossaries/{code}.toml").read_text("utf-8"))
        lexicon = lexicon_of(code)
        self._words: dict[str, list[str]] = defaultdict(list)
        for english, listed in data["words"].items():
            for word in spelled_out(listed):
                self._words[word].append(english)
        whole = any_of(word for word in self._words if not word.endswith("*"))
        beginnings = any_of(word[:-1] for word in self._words if word.endswith("*"))
        article = any_of(spelled_out(data.get("joined_articles", "")))
        self._word = re.compile(rf"{lexicon.word_start}{article}??(?:({whole}){WORD_END}|({beginnings}))")

        weekdays = {name: WEEKDAYS[day] for name, day in lexicon.weekdays.items()}
        self._before = {name: f"{day}, {{}}" for name, day in weekdays.items()} | _templates(data.get("before", {}))
        self._after = {name: f"{{}} ({day})" for name, day in weekdays.items()} | _templates(data.get("after", {}))
        filler = any_of(spelled_out(data.get("fillers", "")))
        self._ends = re.compile(rf"{lexicon.word_start}({any_of(self._before)})[,،:]? ?(?:{filler} ?){{0,2}}\(?\Z")
        self._begins = re.compile(rf" ?[(（]?({any_of(self._after)}){WORD_END}")

    def cues_in(self, text: str) -> str:
        """The English for each cue, in order. Prose uses none of them as freely as English does "after" or "both"."""
        found = (whole or f"{beginning}*" for whole, beginning in self._word.findall(_folded(text)))
        return " ".join([*(english for word in found for english in self._words[word]), _CURRENCY_SIGN])

    def beside(self, before: str, after: str) -> tuple[str, str]:
        """The English that stands before and after a value, given the text on each side of it."""
        template = "{}"
        if found := self._ends.search(_folded(before)):
            template = self._before[found[1]]
        if found := self._begins.match(_folded(after)):
            template = self._after[found[1]].replace("{}", template)
        first, _, last = template.partition("{}")
        return first, last


glossary_of = cache(Glossary)


def _templates(table: dict[str, str]) -> dict[str, str]:
    return {word: template for template, listed in table.items() for word in spelled_out(listed)}


def _folded(text: str) -> str:
    return fold(text)[0].lower()
