"""Reads a number with what stands around it: a sign, a currency, a scale and a unit."""

import re
from collections.abc import Sequence
from dataclasses import replace

from upheld.verification.values.figures import in_digits
from upheld.verification.values.notation import Figure, Notation, Recogniser, Values, any_of, recognise
from upheld.verification.values.units import BY_SYMBOL, CURRENCY_CODES, CURRENCY_SIGNS, Unit
from upheld.verification.values.value import LAST_DIGITS, ORDINAL, Value

_BARE, _SHARE = Unit("", 1), Unit("share", 1)
_CODES_THAT_ARE_WORDS = r"(?!(?-i:[Tt]ry|[Rr]ub|[Cc]ad)\b)"
_MINUS = r"(?<![\w%)-])[-−]"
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
        currency = _CODES_THAT_ARE_WORDS + any_of([*CURRENCY_SIGNS, *CURRENCY_CODES, *notation.currencies_before])
        self._lead = re.compile(rf"(?P<minus>{_MINUS})?(?:(?P<currency>{currency}) ?(?P<inner>[-−(])?)?", re.I)
        self._tail = re.compile(_tail(notation), re.I)

    def read(self, text: str, start: int) -> Value | None:
        """The amount that starts here, if one does."""
        lead = self._lead.match(text, start)
        assert lead, "every part of it is optional"
        found = self._figure(text, lead)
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
        value = Value(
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
        if figure.other is None:
            return value
        other = number * figure.other / figure.number
        return replace(value, others=(replace(value, amount=(other - unit.zero) * unit.size, figure=other),))

    def _figure(self, text: str, lead: re.Match[str]) -> tuple[Figure, int] | None:
        local = self._notation.local
        if lead["currency"] and text[lead.end() - 1 : lead.end() + 1].isalpha() and local:  # A word such as "Euro".
            return None
        found = local.read_number(text, lead.end()) if local else None
        return found or recognise(self._recognisers(text, lead), text, lead.end())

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


def _tail(notation: Notation) -> str:
    """A pattern for all that may follow a number."""
    space, link = (" ?", "[ -]?") if notation.compounds else (" ", "[ -]")
    half, end = space + notation.and_a_half, notation.word_end
    scale = rf"(?P<half>{half}|½)?(?:{space}(?P<scale>{any_of(notation.scales)}){end})?"
    qualifier = rf"(?:{any_of(notation.unit_qualifiers)}{link})?(?:(?P<working>{any_of(notation.working)}){link})?"
    is_a_unit = f"{_NOT_A_UNIT}{_CODES_THAT_ARE_WORDS}(?!{notation.not_a_unit})"
    unit = rf"{is_a_unit}(?P<unit>{any_of(notation.units)}){end}(?!(?<=[$€£]) ?\d)"
    return rf"(?P<number>{scale})(?:[ -]?{qualifier}{unit}(?P<half_more>{half})?)?"


def _is_a_loss_in_accounts(text: str, start: int, end: int) -> bool:
    """Whether brackets make an amount negative, as in a table's cell. After a word they only set it aside."""
    if text[start - 1 : start] != "(" or _YEAR.fullmatch(text, start, end):
        return False
    opens_a_cell = _CELL_BEFORE.search(text, max(0, start - 3), start + 2) and not text.endswith(":(", 0, start)
    is_a_cell = opens_a_cell and _CELL_AFTER.match(text, end)
    is_in_a_row = not text[start:end].isdecimal() and _FIGURE_AFTER.match(text, end)
    return bool(is_a_cell or is_in_a_row)
