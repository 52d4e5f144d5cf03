"""Finds the values of a text: looks for where one could start, and tries the recognisers that start that way."""

import re
from functools import cache

from upheld.verification.values import identifiers, times
from upheld.verification.values.amounts import Amounts, measures_in_two_units
from upheld.verification.values.english import ENGLISH
from upheld.verification.values.joins import join
from upheld.verification.values.notation import Notation, any_of, recognise
from upheld.verification.values.units import CURRENCY_CODES, CURRENCY_SIGNS
from upheld.verification.values.value import Value

_LOOK_ALIKES = str.maketrans("İıſ\u212aµ\u00a0\u2009\u202f", "Iiskμ   ")
"""Letters that a pattern takes for others but a dictionary does not, and the spaces of typeset numbers."""
_DIGIT = r"\d"
_SIGN = r"[#(+.−-](?=[\d.])|[#−-](?=[^\s\d])|[½¼¾]"
_CODE = r"[a-z][a-z_.+-]{0,63}+(?:[\d@/]|://)"
"""A word that runs on into a digit, or into the marks of an address."""


def find_values(text: str, notation: Notation = ENGLISH) -> list[Value]:
    """The values of a sentence, in order."""
    text = text if text.isascii() else text.translate(_LOOK_ALIKES)
    if not (local := notation.local):
        return _joined(text, notation)
    folded, put_back = local.fold(text)
    revised = (local.revise(folded, value) for value in _joined(folded, notation))
    return [put_back(value) for value in revised if value]


def _joined(text: str, notation: Notation) -> list[Value]:
    values = _scanner(notation).scan(text)
    return join(text, values, notation) if len(values) > 1 else values


class _Scanner:
    def __init__(self, notation: Notation) -> None:
        self._amounts = Amounts(notation)
        words = any_of({word.casefold() for word in (*notation.opening_words, *notation.months, *CURRENCY_CODES)})
        word = rf"{words}\b|{any_of(CURRENCY_SIGNS)}(?![a-z])"
        common = rf"(?<![\w.])(?:(?P<digit>{_DIGIT})|(?P<code>{_CODE})|(?P<word>{word})|(?P<sign>{_SIGN}))"
        own = f"|(?P<own>{notation.local.opening})" if notation.local else ""
        self._opening = re.compile(rf"{common}|(?<=\dT)(?=\d\d:){own}", re.I)
        names, addresses = identifiers.names_with_digits(notation), identifiers.addresses(notation)
        from_a_letter, from_a_digit = identifiers.codes_from_a_letter(), identifiers.codes_from_a_digit(notation)
        in_words = [*times.dates_from_a_month(notation), *notation.phrases]
        dates, clocks = times.dates_from_a_digit(notation), times.clock_times(notation)
        self._recognisers = {
            "digit": [*addresses, *names, *dates, *from_a_digit, *notation.phrases, *clocks, *measures_in_two_units()],
            "code": [*addresses, *names, *from_a_letter, *in_words],
            "word": in_words,
            "sign": [*addresses, *from_a_letter, *from_a_digit],
            None: clocks,  # After the T of a timestamp.
        }
        if notation.local:
            for opening in ("digit", "word", "own"):
                self._recognisers[opening] = [*notation.local.phrases, *self._recognisers.get(opening, ())]

    def scan(self, text: str) -> list[Value]:
        values: list[Value] = []
        position = 0
        while opening := self._opening.search(text, position):
            start = opening.start()
            if recognised := recognise(self._recognisers[opening.lastgroup], text, start):
                found, position = recognised
                values += found
            elif amount := self._amounts.read(text, start):
                values.append(amount)
                position = amount.end
            else:
                position = start + 1
        return values


_scanner = cache(_Scanner)
