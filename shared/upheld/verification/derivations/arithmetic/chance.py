"""Keeps a wrong value from matching a calculation by chance.

Among enough numbers, some sum or difference gives any value. So a set of calculations is tried only while its results
are sparse around the claimed value: few enough that a number picked there at random would seldom hit one.
"""

import math
from collections.abc import Iterable

from upheld.verification.derivations.arithmetic.working import CHANGE, FALL, QUOTIENT, RISE, SHARE, Step

MOST_CHANCE = 0.045
"""For the densest sets that are tried. Most are far sparser: `make bench-derivations` measures the whole."""
_REACH = 3
"""The neighbourhood runs from a third of the value to three times it."""
_WIDTH = math.log(_REACH**2)
_DIVISIONS = (QUOTIENT, SHARE, CHANGE, RISE, FALL)
_GRAINS = (1, 5, 10, 50, 100, 500, 1000, 10_000, 100_000)
"""Round operands give round results, and invented values are round too, so those are compared among themselves."""


class Neighbourhood:
    """The results that were tried around one number, counted in steps of its last digit."""

    def __init__(self, number: float, step: float) -> None:
        self._step = step
        self._sign = -1 if number < 0 else 1
        self._place = round(abs(number) / step)
        self._grains = [grain for grain in _GRAINS if self._place % grain == 0]
        self._taken: set[int] = set()
        self._may_be_cut = step < 1 and self._place >= 100

    def results(self, steps: Iterable[Step]) -> dict[int, Step]:
        """The first calculation that lands on each place nearby. A half goes either way, and a quotient may be cut."""
        low, high, scale = self._place / _REACH - 0.5, self._place * _REACH + 0.5, self._sign / self._step
        found: dict[int, Step] = {}
        for step in steps:
            if low <= (place := step.number * scale) <= high:
                found.setdefault(int(place + 0.500001), step)
                if abs(place % 1 - 0.5) < 1e-6 or (self._may_be_cut and step.operation in _DIVISIONS):
                    found.setdefault(int(place), step)
        return found

    def match(self, results: dict[int, Step], *, directed: bool) -> Step | None:
        """The calculation that gives the number, unless these results and those tried before are too dense.

        A `directed` set is one whose operation and operands the claim chose. It may explain even a small whole number.
        """
        others = (self._taken | results.keys()) - {self._place}
        covered = max(grain * sum(place % grain == 0 for place in others) for grain in self._grains)
        chance = (covered + (not directed)) / (_WIDTH * max(self._place, 1))
        if chance > MOST_CHANCE and not (directed and len(results) <= 2):
            return None
        self._taken = others
        return results.get(self._place)
