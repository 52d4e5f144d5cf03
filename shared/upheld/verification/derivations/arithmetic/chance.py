"""Keeps a wrong value from matching a calculation by chance.

Among enough numbers, some sum or difference gives any value. So a set of calculations is tried only while its results
are sparse around the claimed value: few enough that a number picked there at random would seldom hit one.
"""

import math
from bisect import bisect
from collections.abc import Collection, Iterable

from upheld.verification.derivations.arithmetic.working import DIVISIONS, Step

_WIDE, _NARROW = 3, 1.25
"""The neighbourhood runs from a third of the value to three times it. Results cluster, so its middle counts apart."""
_GRAINS = (1, 5, 10, 50, 100, 500, 1000, 10_000, 100_000)
"""Round operands give round results, and invented values are round too, so those are compared among themselves."""
_SIZES = (40, 100)
"""Past each, a number is large enough for one more directed result to be tried beside it."""


class Neighbourhood:
    """The results that were tried around one number, counted in steps of its last digit."""

    def __init__(self, number: float, step: float, most_chance: float) -> None:
        self._scale = (-1 if number < 0 else 1) / step
        self._place = round(abs(number) / step)
        self._most_chance = most_chance
        self._grains = [grain for grain in _GRAINS if self._place % grain == 0]
        self._may_be_cut = step < 1 and self._place >= 100
        self._most_directed = 1 + bisect(_SIZES, self._place)
        self._taken: set[int] = set()
        self._directed: set[int] = set()

    def results(self, steps: Iterable[Step]) -> dict[int, Step]:
        """The first calculation that lands on each place nearby. A half goes either way, and a quotient may be cut."""
        low, high = self._place / _WIDE - 0.5, self._place * _WIDE + 0.5
        found: dict[int, Step] = {}
        for step in steps:
            if low <= (place := step.number * self._scale) <= high:
                found.setdefault(int(place + 0.500001), step)
                if abs(place % 1 - 0.5) < 1e-6 or (self._may_be_cut and step.operation in DIVISIONS):
                    found.setdefault(int(place), step)
        return found

    def match(self, results: dict[int, Step], *, directed: bool) -> Step | None:
        """The calculation that gives the number, unless these results and those tried before are too dense.

        A `directed` set is one whose operation and operands the claim chose. A few of its results are tried however
        small the number is, or "the difference is 3" could never be explained. If one only just misses, the value is
        likely a slip, and other calculations get half the allowance.
        """
        others = (self._taken | results.keys()) - {self._place}
        if directed and len(chosen := (self._directed | results.keys()) - {self._place}) <= self._most_directed:
            self._directed = chosen
        elif self._chance(others) > self._most_chance / (2 if self._in_the_middle(self._directed) else 1):
            return None
        self._taken = others
        return results.get(self._place)

    def _chance(self, others: Collection[int]) -> float:
        place = max(self._place, 1)
        # The match itself is one more result. One neighbour in the middle is no cluster, and is left out.
        wide = (self._covered(others) + 1) / (2 * math.log(_WIDE) * place)
        return max(wide, self._covered(self._in_the_middle(others)[1:]) / (2 * math.log(_NARROW) * place))

    def _in_the_middle(self, places: Collection[int]) -> list[int]:
        return sorted(place for place in places if self._place / _NARROW <= place <= self._place * _NARROW)

    def _covered(self, places: Collection[int]) -> int:
        return max(grain * sum(place % grain == 0 for place in places) for grain in self._grains)
