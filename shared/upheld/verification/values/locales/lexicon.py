"""All the words that one language writes values with: CLDR's, and those of its own file in `data/`.

In such a file, a list of words is one string: `|` parts the words, and `día{,s}` stands for `día|días`.
"""

import re
import tomllib
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from importlib.resources import files
from typing import Any, TypeVar

from babel import Locale

from upheld.verification.values.english import ENGLISH
from upheld.verification.values.locales import cldr
from upheld.verification.values.locales.folding import UNSPACED, folded_word
from upheld.verification.values.notation import NOTHING, any_of

Meaning = TypeVar("Meaning")

_CHOICE = re.compile(r"\{([^{}]*)\}")
_LETTER = r"[\w\u0900-\u0963]"
"""Python's own class leaves out the vowel signs of Devanagari."""
WORD_END = rf"(?:(?<=[{UNSPACED}'])|(?!{_LETTER}|(?<=\b[lm])'))"
"""The "l" of "l'agence" is no litre."""
_UNITS_THAT_ARE_WORDS = frozenset({"in", "mi", "mis", "mo", "mos", "gal", "cup", "quart", "quarts", "quid"})


class Lexicon:
    """Its words are folded, and in lower case."""

    def __init__(self, code: str) -> None:
        self.code = code
        self._data: dict[str, Any] = tomllib.loads(files(__package__).joinpath(f"data/{code}.toml").read_text("utf-8"))
        locales = [Locale.parse(name) for name in (code, *self._data.get("regions", ()))]
        self.is_unspaced = self.has("no_spaces")
        self.has_decimal_comma = cldr.has_decimal_comma(locales[0])
        self.short_date = cldr.short_date(locales[0])
        self.months = _table(cldr.month_names(locales)) | self.table("months", int)
        self.weekdays = _table(cldr.weekday_names(locales[0], short_too=self.is_unspaced))
        self.day_periods = _table(cldr.day_periods(locales[0])) | self.table("day_periods", str)
        self.scales = _table(cldr.scale_names(locales)) | self.table("scales", float)
        self.cardinals = self._cardinals()
        self.ordinals = _table(cldr.number_words(code, "ordinal", range(1, 32))) | self.table("ordinals", int)
        units = self._units(locales)
        # Where pounds are no everyday weight, they are more often money.
        pounds = [name for name, symbol in units.items() if symbol == "lb" and name not in ("lb", "lbs")]
        self.units = units | dict.fromkeys(pounds, "gbp")
        self.also_units = dict.fromkeys(pounds, "lb") | self.table("also_units", str)
        """The other unit that a name may stand for."""
        clitics = "".join(self.words("clitics"))
        after_a_clitic = rf"(?<=\b[{clitics}])|(?<=\b[{clitics}]{{2}})" if clitics else NOTHING
        self.word_start = rf"(?:(?<!{_LETTER})|(?=[{UNSPACED}])|{after_a_clitic})"

    def has(self, trait: str) -> bool:
        return trait in self._data.get("traits", ())

    def words(self, name: str) -> list[str]:
        """One of the file's lists. It is empty if the language has no such words."""
        return spelled_out(self._data.get(name, ""))

    def pattern(self, name: str) -> str:
        """For any whole word of a list."""
        return any_of(self.words(name)) + WORD_END

    def before(self, name: str) -> re.Pattern[str]:
        """For a word of a list at the end of a text."""
        return re.compile(rf"{self.word_start}{any_of(self.words(name))} ?\Z", re.I)

    def table(self, name: str, meaning: type[Meaning]) -> dict[str, Meaning]:
        """One of the file's tables, whose keys are meanings and whose values are lists of words."""
        lists: Mapping[str, str] = self._data.get(name, {})
        return {word: meaning(key) for key, words in lists.items() for word in spelled_out(words)}  # type: ignore[call-arg]

    def _cardinals(self) -> dict[str, float]:
        """The numbers that are one word. The parser puts the others together."""
        spelled = _table(cldr.number_words(self.code, "cardinal", [*range(100), *range(100, 1000, 100)]))
        single = {word: float(number) for word, number in spelled.items() if " " not in word}
        return single | {word.replace("-", " "): n for word, n in single.items()} | self.table("numbers", float)

    def _units(self, locales: list[Locale]) -> dict[str, str]:
        """English names count too, since records and quotations are full of them."""
        named = _table(cldr.unit_names(locales))
        without_stops = {name.rstrip("."): unit for name, unit in named.items()}
        units = without_stops | dict(ENGLISH.units) | {"℃": "°c", "℉": "°f"}
        unwanted = {*self.words("not_units"), *self.scales, *_UNITS_THAT_ARE_WORDS}
        return {name: unit for name, unit in units.items() if name not in unwanted} | self.table("units", str)


lexicon_of = cache(Lexicon)


def spelled_out(words: str) -> list[str]:
    """The words of a list in a data file."""
    return [folded_word(spelling) for word in words.split("|") if word.strip() for spelling in _choices(word)]


def _choices(word: str) -> Iterator[str]:
    if not (choice := _CHOICE.search(word)):
        yield word
        return
    for option in choice[1].split(","):
        yield from _choices(word[: choice.start()] + option + word[choice.end() :])


def _table(entries: Iterable[tuple[str, Meaning]]) -> dict[str, Meaning]:
    return {folded_word(word): meaning for word, meaning in entries}
