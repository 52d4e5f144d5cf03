"""Recognises numbers in digits, with the separators of any region."""

import re

from upheld.verification.values.locales.lexicon import Lexicon
from upheld.verification.values.notation import Figure, Recogniser

POINTS_IN_A_NUMBER = r"[1-9]\d{0,2}\.\d{3}\.\d{3}(?:\.000)*(?!\.?\d)|[1-9]\d{0,2}(?:\.\d{3}){3,5}(?:,\d| ?[€$£])"
"""Four groups of three are otherwise an IP address."""
_NO_CENTS = r"(?:[.,][-–—]{1,2}(?!\d))?"
_SHORT_SCALE = r"(?: ?(?P<short>(?-i:[kKM]))(?= ?[€$£]| de ))?"
_SHORT_SCALES = {"": 1, "k": 1e3, "m": 1e6}


def in_local_digits(lexicon: Lexicon) -> list[Recogniser[Figure]]:
    """As in "1.234,50", "1'234.50", "12 500" and "900,-". What English writes the same way is left to it."""
    marks = ",." if lexicon.is_unspaced else ",.' "
    groups = rf"(?P<whole>[1-9]\d{{0,2}}(?P<mark>[{marks}])\d{{3}}(?:(?P=mark)\d{{3}}){{0,6}})"
    grouped = rf"{groups}(?:(?!(?P=mark))[.,](?P<decimals>\d{{1,12}}))?(?!\d)"
    decimal_comma = r"(?<!\d,)(?P<whole>\d{1,15}),(?P<decimals>\d{1,12})(?!,?\d)"
    with_an_ending = r"(?P<whole>\d{1,15})(?:\.(?P<decimals>\d{1,12}))?(?=[.,][-–—](?!\d)| ?[km](?: ?[€$£]| de ))"

    def read_grouped(match: re.Match[str]) -> Figure:
        figure = _read(match)
        if match["mark"] not in ",." or match["decimals"] or match["whole"].count(match["mark"]) > 1:
            return figure
        # Nobody ends three decimals with a 0, so "1,500" was copied from English, or written in Mexico.
        is_own_decimal_mark = (match["mark"] == ",") == lexicon.has_decimal_comma
        if is_own_decimal_mark and not (lexicon.has_decimal_comma and match["whole"].endswith("0")):
            return Figure(figure.number / 1000, other=figure.number)
        # A round "1.500" must not pass for 1,50. Scales do print "2,500 kg" for two and a half.
        is_round = match["whole"].endswith("000" if is_own_decimal_mark else "0")
        may_be_decimals = not is_round and (match["mark"] == "." or not lexicon.is_unspaced)
        return figure._replace(other=figure.number / 1000) if may_be_decimals else figure

    ending = _NO_CENTS + _SHORT_SCALE
    comma = [] if lexicon.is_unspaced else [Recogniser(decimal_comma + ending, _read)]
    return [Recogniser(grouped + ending, read_grouped), *comma, Recogniser(with_an_ending + ending, _read)]


def _read(match: re.Match[str]) -> Figure:
    whole = re.sub(r"\D", "", match["whole"])
    return Figure(float(f"{whole}.{match['decimals'] or 0}") * _SHORT_SCALES[(match["short"] or "").lower()])
