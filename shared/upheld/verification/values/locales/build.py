"""Makes a language's notation from its words."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from fractions import Fraction

from upheld.verification.values.english import ENGLISH
from upheld.verification.values.locales.clocks import Clocks
from upheld.verification.values.locales.dates import Dates
from upheld.verification.values.locales.digits import POINTS_IN_A_NUMBER, in_local_digits
from upheld.verification.values.locales.folding import fold, unfolded_span
from upheld.verification.values.locales.lexicon import WORD_END, Lexicon, lexicon_of
from upheld.verification.values.locales.numerals import Numerals
from upheld.verification.values.locales.revision import Revision
from upheld.verification.values.locales.shares import shares
from upheld.verification.values.notation import Figure, Notation, Recogniser, Values, any_of, recognise
from upheld.verification.values.value import Value

_OPENING_LETTERS = 4


def build_notation(code: str) -> Notation:
    """It reads English months and units too, since dates and records are written out in English for the model."""
    lexicon = lexicon_of(code)
    words = lexicon.words
    return replace(
        ENGLISH,
        language=code,
        ordinal_ending=any_of([*words("ordinal_endings"), "st", "nd", "rd", "th"]),
        before_noon=r"(?-i:AM)\b" if "am" in words("not_units") else ENGLISH.before_noon,
        units=lexicon.units,
        scales=lexicon.scales,
        working=[*words("working"), *ENGLISH.working],
        unit_qualifiers=[*words("before_a_unit"), *(f"{word} " for word in words("of"))],
        and_a_half=any_of(words("and_a_half")),
        hedge=f"{lexicon.word_start}{any_of(words('hedges'))}|(?<!\\S)~",
        last_digits=rf"{any_of(words('last_digits'))}:?|\*\*|••",
        range_link=rf"\.? ?(?:[-–—~]|{any_of(words('to'))}) ?",
        sum_link=rf" ?(?:{any_of(words('and'))} ?)?",
        figures=(),
        phrases=(),
        opening_words=(),
        noun_of=lambda *_: "",
        word_end=WORD_END,
        compounds=True,
        not_a_unit=any_of(words("only_like_units")),
        not_a_version=POINTS_IN_A_NUMBER,
        currencies_before=words("currencies_before"),
        local=_Local(lexicon),
    )


class _Local:
    def __init__(self, lexicon: Lexicon) -> None:
        self._code = lexicon.code
        self._numerals = Numerals(lexicon)
        self._digits = in_local_digits(lexicon)
        self._amounts = lexicon.table("amounts", str)
        self._whole_amounts = [Recogniser(any_of(self._amounts) + WORD_END, self._read_whole_amount)]
        self.revise = Revision(lexicon).revise
        self.opening = lexicon.word_start + any_of({word[:_OPENING_LETTERS] for word in _opening_words(lexicon)})
        self.phrases: Sequence[Recogniser[Values]] = [
            Recogniser(lexicon.pattern("idioms"), lambda _: ()),
            *Dates(lexicon).recognisers(),
            *shares(lexicon),
            *Clocks(lexicon).recognisers(),
        ]

    def fold(self, text: str) -> tuple[str, Callable[[Value], Value]]:
        folded, places = fold(text)

        def put_back(value: Value) -> Value:
            start, end = unfolded_span(text, places, value.start, value.end)
            others = tuple(replace(other, start=start, end=end, language=self._code) for other in value.others)
            return replace(value, start=start, end=end, language=self._code, others=others)

        return folded, put_back

    def read_number(self, text: str, start: int) -> tuple[Figure, int] | None:
        digits = recognise(self._digits, text, start)
        found = [digits, recognise(self._whole_amounts, text, start)]
        if not digits or digits[0].other is None:
            found.append(self._numerals.read(text, start))
        return max(filter(None, found), key=lambda read: read[1], default=None)

    def _read_whole_amount(self, match: re.Match[str]) -> Figure:
        """A word such as "يومين" or "Viertelstunde", whose meaning in the data is "2 day" or "0.25 h"."""
        written, _, unit = self._amounts[match[0].lower()].partition(" ")
        number = float(Fraction(written))
        return Figure(number, unit, is_fraction=not unit and number < 1)


def _opening_words(lexicon: Lexicon) -> list[str]:
    tables = [word for name in ("amounts", "eras", "minutes_before") for word in lexicon.table(name, str)]
    lists = [word for name in ("idioms", "currencies_before", "half_more_than") for word in lexicon.words(name)]
    return [*lexicon.cardinals, *lexicon.ordinals, *lexicon.scales, *lexicon.day_periods, *tables, *lists]
