"""Reads numbers that are put together from words: "zweihundertfünfzig", "أربعة عشر", "九十" and "1億2000万"."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from upheld.verification.values.locales.lexicon import WORD_END, Lexicon
from upheld.verification.values.notation import Figure, any_of

_DIGITS = r"\d{1,3}(?:,\d{3}){1,3}(?!\d)|\d{1,9}(?:\.\d{1,6})?(?![\d,]\d)"
_MOST_TERMS = 16
_SHORTEST_JOINED_UNIT = 4
"""Letters. A shorter one at the end of a number word is more likely the end of another word."""


class _Term(NamedTuple):
    number: float
    is_scale: bool
    is_linked: bool
    """A word for "and" stands before it."""
    in_digits: bool
    end: int


class Numerals:
    """The number words of one language."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._cardinals, self._scales = lexicon.cardinals, lexicon.scales
        self._units_come_first = lexicon.has("units_before_tens")
        self._drops_last_scale = lexicon.has("drops_last_scale")
        # The link of "一百零五" is a numeral too, and that of Arabic is the first letter of one.
        link = rf"(?:(?P<link>{any_of(lexicon.words('and'))})[ -]?){'?' if lexicon.is_unspaced else '??'}"
        cardinals = [word for word in self._cardinals if len(word) == 1 or not lexicon.is_unspaced]
        joinable = [*cardinals, *self._scales, *lexicon.units, *lexicon.words("and_a_half")]
        # So that "centotto" is not cut after "cento".
        goes_on = f"(?={WORD_END}|{any_of({word[:2] for word in joinable})})"
        word = rf"(?P<word>{any_of([*cardinals, *self._scales])}){goes_on}"
        self._term = re.compile(rf"[ -]?{link}(?:{word}|(?<!-)(?P<digits>{_DIGITS}))", re.I)
        joined = [unit for unit in lexicon.units if len(unit) >= _SHORTEST_JOINED_UNIT]
        self._ending = re.compile(rf"{any_of([*joined, *lexicon.words('and_a_half')])}?{WORD_END}", re.I)
        self._half_more = re.compile(rf"{lexicon.pattern('half_more_than')} ", re.I)

    def read(self, text: str, start: int) -> tuple[Figure, int] | None:
        """The longest number that starts here. Digits alone are left to the other recognisers."""
        half = self._half_more.match(text, start)
        terms = self._well_formed(text, half.end() if half else start)
        while terms and not self._ending.match(text, terms[-1].end):
            terms.pop()
        if not terms or (len(terms) == 1 and terms[0].in_digits and not half):
            return None
        if half:
            terms[0] = terms[0]._replace(number=terms[0].number + 0.5)
        return self._figure(terms), terms[-1].end

    def _figure(self, terms: list[_Term]) -> Figure:
        *others, last = terms
        if self._drops_last_scale and others and others[-1].is_scale and not last.is_linked and 0 < last.number < 10:
            implied = last._replace(number=last.number * others[-1].number / 10)  # "两千五" is 2,500.
            return Figure(_total([*others, implied]))
        return Figure(_total(terms))

    def _well_formed(self, text: str, start: int) -> list[_Term]:
        terms: list[_Term] = []
        for term in self._terms(text, start):
            scales = [n for n, earlier in enumerate(terms) if earlier.is_scale]
            if term.is_scale and scales and terms[scales[-1]].number == term.number:
                return terms[: scales[-1] + 1]  # As in "entre mil y dos mil".
            if not (self._may_follow(terms[-1], term) if terms else not term.is_linked):
                break
            terms.append(term)
        # In "3 millions 12 jours", the digits belong to what follows.
        if len(terms) > 1 and terms[-1].in_digits and text[terms[-2].end - 1] < "\u3000":
            terms.pop()
        return terms

    def _terms(self, text: str, position: int) -> Iterator[_Term]:
        for _ in range(_MOST_TERMS):
            if not (match := self._term.match(text, position)):
                return
            position, word = match.end(), (match["word"] or "").lower()
            number = self._scales.get(word) or self._cardinals.get(word, 0) if word else _number(match["digits"])
            yield _Term(number, word in self._scales, bool(match["link"]), not word, position)

    def _may_follow(self, last: _Term, term: _Term) -> bool:
        if term.is_scale:
            return term.number < last.number if term.is_linked else last.number < term.number or last.is_scale
        if last.is_scale:
            return term.number < last.number and not (term.in_digits and term.is_linked)
        if last.in_digits or term.in_digits or not last.number or term.number < 1:
            return False
        if self._units_come_first and last.number < 10:
            return term.number in range(20, 100, 10) if term.is_linked else term.number == 10
        place = next((place for place in (1000, 100, 10) if last.number % place == 0), 0)
        return term.number < place and last.number >= 20


def _number(digits: str) -> float:
    return float(digits.replace(",", ""))


def _total(terms: Sequence[_Term]) -> float:
    """A scale multiplies all that stands before it and is smaller."""
    parts: list[float] = []
    for term in terms:
        count = 0.0
        while term.is_scale and parts and parts[-1] < term.number:
            count += parts.pop()
        parts.append((count or 1) * term.number)
    return round(sum(parts), 6)
