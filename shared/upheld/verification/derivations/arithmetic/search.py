"""Looks for the calculation behind a value."""

import math
from collections.abc import Callable
from itertools import islice

from upheld.verification.derivations.arithmetic.candidates import Tier, tiers
from upheld.verification.derivations.arithmetic.chance import Neighbourhood
from upheld.verification.derivations.arithmetic.families import layout
from upheld.verification.derivations.arithmetic.figures import Figure
from upheld.verification.derivations.arithmetic.goal import Goal, goal_of
from upheld.verification.derivations.arithmetic.operands import Operands
from upheld.verification.derivations.arithmetic.working import AVERAGE, DIFFERENCE, PRODUCT, SUM, Step, finding, leaves
from upheld.verification.findings import Finding

Prove = Callable[[Figure], Finding | None]

_MOST_CHANCE = 0.035
"""For the densest sets that are tried. Most are far sparser: `make bench-derivations` measures the whole."""
_COARSE = 10
"""A value of one digit is near too many results to be taken as rounded."""
_MOST_UNPROVEN = 2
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


def search(figure: Figure, operands: Operands, budget: Budget, prove: Prove, *, only_directed: bool) -> Finding | None:
    """The calculation that gives the value or, failing that, the one that was plainly meant, with its true result."""
    goal = goal_of(figure, operands.scene)
    most_chance = _MOST_CHANCE if goal.cues else _MOST_CHANCE / 2
    readings = {
        scale: Neighbourhood(figure.number / scale, _step(figure) / scale, most_chance)
        for scale in _scales(figure, operands)
    }
    meant: list[Step] = []
    for tier in tiers(goal, operands):
        if only_directed and not tier.directed:
            continue
        steps = list(islice(tier.steps, budget.left))
        budget.left -= len(steps)
        for scale, neighbourhood in readings.items() if steps else ():
            results = neighbourhood.results(steps)
            step = neighbourhood.match(results, directed=tier.directed) if results else None
            if step and _is_sound(step, goal, scale, tier) and _is_proven(step, prove):
                return operands.accept(step, figure)
            if tier.directed and scale == 1 and (figure.kind or figure.number > _SMALL):
                meant += [step for step in results.values() if _is_near(step, figure) and not _mixes_scales(step)]
        if not budget.left:
            break
    return _correction(meant, figure)


def _is_sound(step: Step, goal: Goal, scale: float, tier: Tier) -> bool:
    figure = goal.figure
    if goal.is_an_average and step.operation is SUM:
        return False
    # Nobody drops the cents of a sum without saying so, so such a match is more likely chance.
    is_exact = math.isclose(step.number * scale, figure.number, abs_tol=0.006)
    if abs(figure.number) < _COARSE * figure.step and not is_exact and not goal.is_percentage:
        return tier.directed and step.operation is AVERAGE
    may_be_rounded = figure.value.loose or figure.step != 1 or step.operation not in (SUM, DIFFERENCE, PRODUCT)
    return (is_exact or may_be_rounded or tier.directed) and not _mixes_scales(step)


def _mixes_scales(step: Step) -> bool:
    """Whether "$4 million" meets a cell that only says 4."""
    used = list(leaves(step))
    return any(o.scale > 1 for o in used) and any(o.scale == 1 and o.entry and o.kind != "share" for o in used)


def _is_proven(step: Step, prove: Prove) -> bool:
    unproven = [operand.unproven for operand in leaves(step) if operand.unproven]
    return len(unproven) <= _MOST_UNPROVEN and all(map(prove, unproven))


def _correction(meant: list[Step], figure: Figure) -> Finding | None:
    """The true result, if one calculation comes much nearer to the value than any other."""
    by_miss = {abs(step.number - figure.number): step for step in meant}
    misses = sorted(by_miss)
    if not misses or (len(misses) > 1 and misses[1] < 3 * misses[0]):
        return None
    return finding(by_miss[misses[0]], figure, figure.spell(by_miss[misses[0]].number), holds=None)


def _scales(figure: Figure, operands: Operands) -> list[float]:
    """The ways to take a value: "$16.8 million" is also 16,800, beside a table in thousands."""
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
