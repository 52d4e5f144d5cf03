"""Looks for the calculation behind a value."""

from itertools import islice
from typing import NamedTuple

from upheld.verification.derivations.arithmetic.candidates import tiers
from upheld.verification.derivations.arithmetic.chance import Neighbourhood
from upheld.verification.derivations.arithmetic.families import layout
from upheld.verification.derivations.arithmetic.figures import Figure
from upheld.verification.derivations.arithmetic.goal import goal_of
from upheld.verification.derivations.arithmetic.operands import Operands
from upheld.verification.derivations.arithmetic.working import Step, finding
from upheld.verification.findings import Finding

_NEAR_MISS = 0.35
"""How far off a value may be, as a share of it, for a calculation to look like the one that was meant."""
_SMALL = 12
"""Bare numbers up to this are mostly counts and labels, which are near any small result."""
_ROUGH = 0.05
"""The same for a value that is called approximate to be taken as its rounded result."""


class Budget:
    """The calculations that may still be tried for one claim."""

    def __init__(self) -> None:
        self.left = 2500


class _Reading(NamedTuple):
    """One way to take a value: "$16.8 million" is 16,800 beside a table in thousands."""

    scale: float
    neighbourhood: Neighbourhood


def search(figure: Figure, operands: Operands, budget: Budget) -> Finding | None:
    """The calculation that gives the value or, failing that, the one that was plainly meant, with its true result."""
    readings = [_Reading(s, Neighbourhood(figure.number / s, _step(figure) / s)) for s in _scales(figure, operands)]
    meant: list[Step] = []
    for tier in tiers(goal_of(figure, operands.scene), operands):
        steps = list(islice(tier.steps, budget.left))
        budget.left -= len(steps)
        for reading in readings if steps else ():
            results = reading.neighbourhood.results(steps)
            if results and (step := reading.neighbourhood.match(results, directed=tier.directed)):
                return operands.accept(step, figure)
            if tier.directed and reading.scale == 1 and not meant and (figure.kind or figure.number > _SMALL):
                meant = [step for step in results.values() if _is_near(step, figure)]
        if not budget.left:
            break
    return _correction(meant, figure)


def _correction(meant: list[Step], figure: Figure) -> Finding | None:
    """The true result, if one calculation comes much nearer to the value than any other."""
    by_miss = {abs(step.number - figure.number): step for step in meant}
    misses = sorted(by_miss)
    if not misses or (len(misses) > 1 and misses[1] < 3 * misses[0]):
        return None
    return finding(by_miss[misses[0]], figure, figure.spell(by_miss[misses[0]].number), holds=None)


def _scales(figure: Figure, operands: Operands) -> list[float]:
    noted = layout(operands.scene.index).scales
    if figure.scale > 1:
        return [1, *sorted(scale for scale in noted if scale > 1)]
    return [1, 0.01] if figure.kind == "money" and 0.01 in noted else [1]


def _step(figure: Figure) -> float:
    """The precision that a value claims. "About $1,200" claims less than its digits show."""
    step = figure.step
    while figure.value.loose and round(figure.number / step) % 10 == 0 and 5 * step <= _ROUGH * abs(figure.number):
        step *= 10
    return step


def _is_near(step: Step, figure: Figure) -> bool:
    return _step(figure) / 2 < abs(step.number - figure.number) <= _NEAR_MISS * abs(figure.number)
