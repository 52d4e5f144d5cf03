"""Recognises what must match letter for letter: addresses, flags, versions, telephone numbers and codes."""

import re

from upheld.verification.values.notation import Notation, Recogniser, Values, any_of
from upheld.verification.values.units import CURRENCY_CODES
from upheld.verification.values.value import Value

_PATH = r"""[^\s<>"`)\]]"""
_URL = rf"https?://{_PATH}{{1,400}}"
_URL_WITHOUT_SCHEME = rf"(?:[a-z][\w-]{{1,40}}\.){{1,4}}[a-z]{{2,12}}/{_PATH}{{0,400}}"
_EMAIL = r"[\w.+-]{1,64}@[\w-]{1,64}\.[\w.-]{1,64}"
_FLAG = r"(?<!-)--[a-z][\w-]{1,60}"
_VERSION = r"v?\d{1,4}(?:\.\d{1,4}){2,4}(?![\d,]\d)"
_TELEPHONE = r"\+?\d{1,4}(?:-\d{3,4}){2,4}|(?:\+?1 )?\(\d{3}\) ?\d{3}-\d{4}"
_SERIAL = r"(?:#\d{3,40}|0\d{4,40}|\d{10,40})(?!\w|[.,]\d)"

_NOT_A_CODE = rf"(?!{any_of(CURRENCY_CODES)}\d+(?![a-z\d])|(?-i:[A-Z]?[a-z]{{3,}}-))"
"""Money, as in "USD50", or a word, as in "mid-2020"."""
_LETTER_PARTS = r"[a-z]{1,16}(?:_[a-z]{1,16}|(?-i:-[A-Z]{1,8})){0,5}"
_CODE_FROM_A_LETTER = rf"#?{_NOT_A_CODE}{_LETTER_PARTS}[-_]?\d[\w-]{{0,40}}(?:\.\d{{1,4}})?"
_CODE_FROM_A_DIGIT = r"#?\d(?=[\d_-]{0,40}[a-z])[\w-]{4,48}"
_SIGN_OF_A_CODE = re.compile(r"[A-Za-z]\d|_|\d[A-Z]{4}|-[A-Z]+-\d|^#")
_SIZE_POWER_OR_QUARTER = re.compile(r"\d+(?:x\d+)+[a-z]*|\d+e\d{1,2}|\d[QH]\d+|\d{4}-[QH]\d", re.I)
_ADDED_WORDS = re.compile(r"(?:-[a-z]{3,})+$")


def addresses(notation: Notation) -> list[Recogniser[Values]]:
    version = f"(?!{notation.not_a_version}){_VERSION}"
    return [Recogniser(f"{_URL}|{_EMAIL}|{_URL_WITHOUT_SCHEME}|{_FLAG}|{version}", _read_address)]


def codes_from_a_letter() -> list[Recogniser[Values]]:
    """As in "BW-41000", "#W2378156" and "gift_card_5634230". "Q3" is a quarter of the year."""
    return [Recogniser(r"(?-i:Q)([1-4])\b(?![-.]\d)", _read_quarter), Recogniser(_CODE_FROM_A_LETTER, _read_code)]


def codes_from_a_digit(notation: Notation) -> list[Recogniser[Values]]:
    """As in "555-123-4567", "#4471" and "1N99U6", but not "10am", "1990s" or "1h30m"."""
    unit = any_of(notation.units)
    measures = re.compile(rf"(?:\d+(?:{unit}|{any_of(notation.scales)}|[smd])-?)+\d*", re.I)

    def read_mixed(match: re.Match[str]) -> Values | None:
        is_code = _SIGN_OF_A_CODE.search(match[0]) and not _SIZE_POWER_OR_QUARTER.fullmatch(match[0])
        # Measures that are run together are written in lower case, or with long units: "5ft10", "100MBPS".
        is_measure = measures.fullmatch(match[0]) and not re.search(r"[A-Z]\d", match[0])
        return _read_code(match) if is_code and not is_measure else None

    return [
        Recogniser(rf"{_TELEPHONE}|{_SERIAL}(?! ?{unit}{notation.word_end})", _read_digits),
        Recogniser(_CODE_FROM_A_DIGIT, read_mixed),
    ]


def names_with_digits(notation: Notation) -> list[Recogniser[Values]]:
    """Words such as "COVID-19", which hold no value."""
    return [Recogniser(rf"{any_of(notation.names_with_digits)}\b", lambda _: ())]


def _read_address(match: re.Match[str]) -> Values:
    written = match[0].rstrip(".,;:!?'*")
    return _literal(match, written, re.sub(r"^https?://(?:www\.)?|^v(?=\d)|/$", "", written.casefold()))


def _read_code(match: re.Match[str]) -> Values:
    written = match[0].rstrip("-_")
    if not written.islower():  # "B12-rich" holds the code B12.
        written = _ADDED_WORDS.sub("", written)
    return _literal(match, written, re.sub(r"^#|^v(?=\d)|(?<=[a-z])[-_](?=\d)", "", written.casefold()))


def _read_digits(match: re.Match[str]) -> Values:
    return _literal(match, match[0], re.sub(r"\D", "", match[0]))


def _read_quarter(match: re.Match[str]) -> Values:
    return [Value(*match.span(), "quarter", f"q{match[1]}")]


def _literal(match: re.Match[str], written: str, key: str) -> Values:
    return [Value(match.start(), match.start() + len(written), "literal", key)]
