"""Recognises shares as Chinese and Japanese write them: "百分之二十", "3分の1", "3割" and "八折"."""

import re
from dataclasses import replace

from upheld.verification.values.locales.lexicon import Lexicon
from upheld.verification.values.notation import Recogniser, Values, any_of
from upheld.verification.values.value import Value


def shares(lexicon: Lexicon) -> list[Recogniser[Values]]:
    if not lexicon.is_unspaced:
        return []
    numbers = {word: n for word, n in lexicon.cardinals.items() if n in range(1, 101)} | {"百": 100}
    number = rf"\d{{1,3}}(?:\.\d\d?)?|{any_of(numbers)}"
    digit = any_of(word for word, n in numbers.items() if n < 10)

    def count(written: str) -> float:
        return numbers.get(written) or float(written)

    def read_fraction(match: re.Match[str]) -> Values | None:
        whole, part = count(match[1]), count(match[2])
        if not whole:
            return None
        return [_percent(match, part) if whole == 100 else Value(*match.span(), "share", part / whole, part / whole)]

    def read_tenths(match: re.Match[str]) -> Values:
        return [replace(_percent(match, 10 * count(match[1])), doubtful=not match[1][0].isdecimal())]

    def read_price(match: re.Match[str]) -> Values:
        """What is paid is named, where other languages name what is taken off."""
        paid = 10 * count(match[1]) + (count(match[2]) if match[2] else 0)
        return [replace(_percent(match, 100 - paid), others=(_percent(match, paid),))]

    return [
        Recogniser(rf"({number}) ?{lexicon.pattern('parts_of')} ?({number})", read_fraction),
        Recogniser(rf"(\d(?:\.\d)?|{digit}) ?{lexicon.pattern('tenths')}", read_tenths),
        Recogniser(rf"(\d(?:\.\d)?|{digit})(\d|{digit})? ?{lexicon.pattern('tenths_paid')}", read_price),
    ]


def _percent(match: re.Match[str], percent: float) -> Value:
    return Value(*match.span(), "share", percent * 0.01, percent, unit="%")
