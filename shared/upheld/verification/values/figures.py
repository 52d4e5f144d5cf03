"""Recognises numbers that are written in digits."""

import re

from upheld.verification.values.notation import Figure, Notation, Recogniser, any_of
from upheld.verification.values.units import BY_SYMBOL, MONEY

_SCIENTIFIC = r"\d{1,3}(?:\.\d{1,12})?e[-+]?\d{1,2}(?![\w-])"
_TIMES_TEN = r"(\d{1,3}(?:\.\d{1,12})?) ?[x×*] ?10\^([-−]?\d{1,2})\b"
_FRACTION = r"(?:(\d{1,2}) )?([1-7])/([2348])\b(?!/)"
_FRACTION_SIGNS = {"½": 0.5, "¼": 0.25, "¾": 0.75}
_DECIMAL_COMMA = r"(?:\d{1,3}(?:[. ]\d{3}){1,6}|(?<!,)\d{1,9}),\d\d?(?!\d|,\d)"
_DECIMALS = r"(?:\.\d{1,12})?"
_GROUPS_OF_THREE = r"(?: \d{3}){1,4}(?![\d,]\d|\d)"
_PLAIN = rf"(?:\d{{1,3}}(?:,\d\d){{0,3}}(?:,\d{{3}}){{1,6}}(?!\d)|\d{{1,24}}|(?=\.\d)){_DECIMALS}"
_PENCE = r"(?!(?:144|240|360|480|576|720)p)(\d{1,3}(?:\.\d{1,2})?)(?-i:p)\b"
_SHORT_SCALES = {"k": 1e3, "m": 1e6, "mm": 1e6, "mn": 1e6, "b": 1e9, "bn": 1e9, "tn": 1e12}


def in_digits(notation: Notation, *, after_currency: bool) -> list[Recogniser[Figure]]:
    """After a currency sign, some spellings are sure that are otherwise not: "€9,99", "€12 500" and "$5m"."""
    unit_follows = "" if after_currency else rf"(?= ?{any_of(notation.units)}(?!\w))"
    short_scale = r"k| ?[mbt]n|mm?|b" if after_currency else r"k| ?[mbt]n|(?-i:M)"
    plain = rf"(?P<digits>{_PLAIN})(?:(?P<ordinal>{notation.ordinal_ending})\b|(?P<short>{short_scale})\b)?"
    return [
        Recogniser(_SCIENTIFIC, lambda match: Figure(float(match[0]))),
        Recogniser(_TIMES_TEN, lambda match: Figure(float(f"{match[1]}e{match[2].replace('−', '-')}"))),
        Recogniser(_FRACTION, lambda match: Figure(int(match[1] or 0) + int(match[2]) / int(match[3]))),
        Recogniser(any_of(_FRACTION_SIGNS), lambda match: Figure(_FRACTION_SIGNS[match[0]], is_fraction=True)),
        Recogniser(_DECIMAL_COMMA + unit_follows, _read_decimal_comma),
        Recogniser(_spaced_thousands(notation, after_currency), lambda match: Figure(float(match[0].replace(" ", "")))),
        Recogniser(_PENCE, lambda match: Figure(float(match[1]), unit="pence")),
        Recogniser(plain, _read_plain),
    ]


def _spaced_thousands(notation: Notation, after_currency: bool) -> str:
    """A space groups thousands only where it cannot be parting two numbers, as it does in "Revenue 840 910"."""
    currency = any_of(name for name, symbol in notation.units.items() if BY_SYMBOL[symbol].dimension in MONEY)
    with_a_round_group = rf"(?=\d{{1,3}}(?: \d{{3}}){{0,3}} 0\d\d\b)\d{{1,3}}{_GROUPS_OF_THREE}{_DECIMALS}"
    before_a_currency = rf"\d{{1,3}}{_GROUPS_OF_THREE}{_DECIMALS}(?= ?{currency}(?!\w| ?\d))"
    # With one digit, "2 500 mg tablets" would be misread.
    short = rf"\d\d?{_GROUPS_OF_THREE}{_DECIMALS}" if after_currency else rf"\d\d{_GROUPS_OF_THREE}(?= (?-i:[a-z]))"
    return f"{with_a_round_group}|{before_a_currency}|{short}"


def _read_decimal_comma(match: re.Match[str]) -> Figure:
    return Figure(float(re.sub(r"[. ]", "", match[0]).replace(",", ".")))


def _read_plain(match: re.Match[str]) -> Figure:
    scale = _SHORT_SCALES.get((match["short"] or "").strip().casefold(), 1)
    return Figure(float(match["digits"].replace(",", "")) * scale, is_ordinal=bool(match["ordinal"]))
