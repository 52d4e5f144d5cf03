"""Reads a number with what stands around it: a sign, a currency, a scale and a unit."""

import re
from collections.abc import Sequence

from upheld.verification.values.figures import in_digits
from upheld.verification.values.notation import Figure, Notation, Recogniser, Values, any_of, recognise
from upheld.verification.values.units import BY_SYMBOL, CURRENCY_CODES, CURRENCY_SIGNS, Unit
from upheld.verification.values.value import LAST_DIGITS, ORDINAL, Value

_BARE, _SHARE = Unit("", 1), Unit("share", 1)
_CODES_THAT_ARE_WORDS = r"(?!(?-i:[Tt]ry|[Rr]ub|[Cc]ad)\b)"
_CURRENCY = _CODES_THAT_ARE_WORDS + any_of([*CURRENCY_SIGNS, *CURRENCY_CODES])
_MINUS = r"(?<![\w%)-])[-−]"
_LEAD = re.compile(rf"(?P<minus>{_MINUS})?(?:(?P<currency>{_CURRENCY}) ?(?P<inner>[-−(])?)?", re.I)
_NOT_A_UNIT = r"(?!(?-i:[A-Z] [A-Z]|(?<=\d)G\b))"
"""An initial before a name, or the G of "5G"."""
_CELL_BEFORE = re.compile(r"(?:^|[:|=] ?|[\d)] (?=\(\d[\d,.]))\(")
"""A single digit after a figure is a footnote."""
_CELL_AFTER = re.compile(r"\)%?(?:\.?$| ?[|;,]| \(?[$€£]?\d)")
_FIGURE_AFTER = re.compile(r"\) \(?[$€£]?\d")
_YEAR = re.compile(r"(?:19|20)\d\d")
_LOOK_BACK = 16


def measures_in_two_units() -> list[Recogniser[Values]]:
    """As in 5'10" and "1h30"."""

    def read_height(match: re.Match[str]) -> Values:
        return [Value(*match.span(), "length", (12 * int(match[1]) + int(match[2])) * BY_SYMBOL["inch"].size)]

    def read_duration(match: re.Match[str]) -> Values:
        return [Value(*match.span(), "duration", 3600 * int(match[1]) + 60 * int(match[2]))]

    return [
        Recogniser(r"""(\d)' ?(1[01]|\d)\"""", read_height),
        Recogniser(r"(\d{1,2})h(?: (?=\d\d?m\b))?([0-5]\d|\d(?=m))(?:m(?:ins?)?)?\b", read_duration),
    ]


class Amounts:
    """Reads the numbers, money and measures of one language."""

    def __init__(self, notation: Notation) -> None:
        self._notation = notation
        self._digits = in_digits(notation, after_currency=False)
        self._digits_after_currency = in_digits(notation, after_currency=True)
        self._hedge = re.compile(rf"(?:{notation.hedge}) ?\Z", re.I)
        self._last_digits = re.compile(rf"(?:{notation.last_digits}) ?\Z", re.I)
        scale = rf"(?P<half> {notation.and_a_half}|½)?(?: (?P<scale>{any_of(notation.scales)})\b)?"
        qualifier = rf"(?:{any_of(notation.unit_qualifiers)}[ -])?(?:(?P<working>{any_of(notation.working)})[ -])?"
        unit = rf"{_NOT_A_UNIT}{_CODES_THAT_ARE_WORDS}(?P<unit>{any_of(notation.units)})(?!\w)(?!(?<=[$€£]) ?\d)"
        self._tail = re.compile(
            rf"(?P<number>{scale})(?:[ -]?{qualifier}{unit}(?P<half_more> {notation.and_a_half})?)?", re.I
        )

    def read(self, text: str, start: int) -> Value | None:
        """The amount that starts here, if one does."""
        lead = _LEAD.match(text, start)
        assert lead, "every part of it is optional"
        found = recognise(self._recognisers(text, lead), text, lead.end())
        if not found:
            return None
        figure, end = found
        closes = lead["inner"] == "(" and text.startswith(")", end)
        tail = self._tail.match(text, end + closes)
        assert tail, "every part of it is optional"
        symbol, end = self._symbol(lead, figure, tail)
        number = figure.number + (0.5 if tail["half"] or tail["half_more"] else 0)
        number *= self._notation.scales.get((tail["scale"] or "").casefold(), 1)
        if lead["minus"] or lead["inner"] or _is_a_loss_in_accounts(text, start, end):
            number = -number
        unit = BY_SYMBOL.get(symbol, _SHARE if figure.is_fraction else _BARE)
        return Value(
            start,
            end,
            unit.dimension,
            (number - unit.zero) * unit.size,
            number,
            loose=self._hedge.search(text, max(0, start - _LOOK_BACK), start) is not None,
            noun="" if unit.dimension else self._noun(text, start, end, figure),
            unit=symbol,
            working=bool(tail["working"]),
        )

    def _recognisers(self, text: str, lead: re.Match[str]) -> Sequence[Recogniser[Figure]]:
        if text[lead.end() : lead.end() + 1].isalpha():
            return [] if lead["minus"] else self._notation.figures
        return self._digits_after_currency if lead["currency"] else self._digits

    def _symbol(self, lead: re.Match[str], figure: Figure, tail: re.Match[str]) -> tuple[str, int]:
        """The symbol of the amount's unit, and where the amount ends."""
        before = self._notation.units.get((lead["currency"] or "").casefold(), figure.unit)
        after = self._notation.units.get((tail["unit"] or "").casefold(), "")
        names_the_currency = before and after in CURRENCY_CODES and BY_SYMBOL[before] == BY_SYMBOL[after]
        return (after, tail.end()) if not before or names_the_currency else (before, tail.end("number"))

    def _noun(self, text: str, start: int, end: int, figure: Figure) -> str:
        if figure.is_ordinal:
            return ORDINAL
        if end - start == 4 and self._last_digits.search(text, max(0, start - _LOOK_BACK), start):
            return LAST_DIGITS
        return self._notation.noun_of(text, start, end)


def _is_a_loss_in_accounts(text: str, start: int, end: int) -> bool:
    """Whether brackets make an amount negative, as in a table's cell. After a word they only set it aside."""
    if text[start - 1 : start] != "(" or _YEAR.fullmatch(text, start, end):
        return False
    opens_a_cell = _CELL_BEFORE.search(text, max(0, start - 3), start + 2) and not text.endswith(":(", 0, start)
    is_a_cell = opens_a_cell and _CELL_AFTER.match(text, end)
    is_in_a_row = not text[start:end].isdecimal() and _FIGURE_AFTER.match(text, end)
    return bool(is_a_cell or is_in_a_row)
