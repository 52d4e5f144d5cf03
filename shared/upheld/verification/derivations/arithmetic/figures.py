"""A number as a text writes it: with its sign, its scale word and its precision."""

import math
import re
from dataclasses import dataclass

from upheld.verification.english.arithmetic import SCALES
from upheld.verification.values import ENGLISH, Notation, Value, find_values
from upheld.verification.values.units import MONEY

_DIGITS = re.compile(r"\d(?:[\d,]|\ (?=\d{3}\b))*(?:\.(?P<decimals>\d+))?|\.(?P<only_decimals>\d+)")
_LOCAL_DIGITS = re.compile(r"\d+(?:[.,'’，٫٬]\d+|\s\d{3}(?!\d))*")
_LOCAL_DECIMALS = re.compile(r"[.,٫](\d\d?)\Z")
_NO_CENTS = re.compile(r"\A[.,][-–—]+")
_LETTERS = re.compile(r" ?([A-Za-z]+)")
_MINUS = re.compile(r"(?:^|[^\w\s%)]|[^\d\s%)] )[-−][$€£¥₹]?\Z")
_YEAR = re.compile(r"(?:19|20)\d\d")
_NOT_QUANTITIES = frozenset({"date", "clock", "quarter", "literal", "temperature"})


@dataclass(frozen=True, slots=True)
class Figure:
    """A value that arithmetic can be done with."""

    value: Value
    number: float
    """Money in whole units of its currency, and anything else in the unit that it is written in: 15 for "15%"."""
    written: str
    step: float
    """The worth of its last digit: 100,000 for "$16.8 million"."""
    scale: float
    """The worth of its scale word, or 1."""

    @property
    def kind(self) -> str:
        """Its dimension, with all currencies as "money"."""
        return "money" if self.value.dimension in MONEY else self.value.dimension

    @property
    def unit(self) -> float:
        """The worth of 1 in the dimension's base unit."""
        return float(self.value.amount) / self.value.figure if self.value.figure and self.kind != "money" else 1.0

    def spell(self, number: float) -> str:
        """Another number in the same spelling, with up to two decimals more where it needs them."""
        if self.value.language != "en":
            return self._spell_locally(number)
        digits = _DIGITS.search(self.written)
        if not digits:
            return plain(number)
        shown = abs(number) / self.scale
        decimals = len(digits["decimals"] or "")
        if not math.isclose(shown, round(shown, decimals), abs_tol=1e-9):
            decimals = max(decimals, 2)
        before, after = self.written[: digits.start()].replace("-", "").replace("−", ""), self.written[digits.end() :]
        if self.kind == "money" and self.value.figure != self.value.amount:  # It was written in cents.
            shown, decimals = 100 * shown, 0
        return f"{'-' if number < 0 else ''}{before}{shown:,.{decimals}f}{after}"

    def _spell_locally(self, number: float) -> str:
        """With its own decimal mark, and with no mark between thousands, which every region reads alike."""
        runs = list(_LOCAL_DIGITS.finditer(self.written))
        if len(runs) != 1 or (self.kind == "money" and self.value.figure != self.value.amount):
            return plain(number)
        digits, shown = runs[0], abs(number) / self.scale
        decimals = max(0, -round(math.log10(self.step / self.scale)))
        mark = digits[0][-decimals - 1] if 0 < decimals < len(digits[0]) else "," if "." in digits[0] else "."
        if not math.isclose(shown, round(shown, decimals), abs_tol=1e-9):
            decimals = max(decimals, 2)
        before, after = self.written[: digits.start()].lstrip("-−"), _NO_CENTS.sub("", self.written[digits.end() :])
        return f"{'-' if number < 0 else ''}{before}{f'{shown:.{decimals}f}'.replace('.', mark)}{after}"


def read_figure(text: str, value: Value) -> Figure | None:
    """The value at its place in `text`. None for a date, a year, an identifier and the like."""
    if value.dimension in _NOT_QUANTITIES or isinstance(value.amount, str) or value.figure is None:
        return None
    if value.noun.startswith("#"):  # An ordinal, or the last digits of a card.
        return None
    written = text[value.start : value.end]
    number = value.amount if value.dimension in MONEY else value.figure
    if (not value.dimension and _YEAR.fullmatch(written.lstrip("-"))) or not abs(number) < 1e15:
        return None
    if number > 0 and _MINUS.search(text[max(0, value.start - 4) : value.start]):
        number, written = -number, f"-{written}"
    if value.language != "en":
        return Figure(value, number, written, *_step_and_scale(written, number))
    return Figure(value, number, written, *_english_step_and_scale(written, number, value, value.figure))


def _english_step_and_scale(written: str, number: float, value: Value, figure: float) -> tuple[float, float]:
    """From the decimals and the scale word. `figure` is the value in its written unit, such as cents."""
    digits = _DIGITS.search(written)
    if not digits:
        return 1.0 if number % 1 == 0 else 0.01, 1.0
    after = _LETTERS.match(written, digits.end())
    scale = SCALES.get(after[1].casefold(), 1.0) if after else 1.0
    mantissa = float(digits[0].replace(",", "").replace(" ", ""))
    if not math.isclose(mantissa * scale, abs(figure)):  # The "m" of metres, or a decimal comma.
        scale = 1.0
    step = 10.0 ** -len(digits["decimals"] or digits["only_decimals"] or "") * scale
    if value.dimension in MONEY and figure:
        step *= abs(float(value.amount) / figure)
    return step if _is_multiple(number, step) else 0.01, scale


def _step_and_scale(written: str, number: float) -> tuple[float, float]:
    """In any notation: the digits of "2,5 Mio." are 25, so the last is worth 100,000."""
    runs = _LOCAL_DIGITS.findall(written)
    digits = int(re.sub(r"\D", "", runs[0])) if len(runs) == 1 else 0
    power = math.log10(abs(number) / digits) if digits and number else 0.5
    if not math.isclose(power, round(power), abs_tol=1e-9):
        return 1.0 if number % 1 == 0 else 0.01, 1.0
    step, decimals = 10.0 ** round(power), _LOCAL_DECIMALS.search(runs[0])
    return step, max(1.0, step * 10 ** len(decimals[1]) if decimals else step)


def figures_in(text: str, notation: Notation = ENGLISH) -> list[Figure]:
    return [figure for value in find_values(text, notation) if (figure := read_figure(text, value))]


def plain(number: float) -> str:
    """A number with no unit, to at most four decimals."""
    return f"{number:,.4f}".rstrip("0").rstrip(".")


def rounds_to(result: float, number: float, step: float) -> bool:
    """Whether a result may be written as this number, whose last digit is worth `step`."""
    return abs(result - number) <= step * (0.5 + 1e-6)


def _is_multiple(number: float, step: float) -> bool:
    return math.isclose(number / step, round(number / step), abs_tol=1e-6)
