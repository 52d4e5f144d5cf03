"""Explains the values of a claim that the evidence does not state."""

from collections.abc import Iterator
from functools import partial

from upheld.verification.derivations.arithmetic.figures import Figure
from upheld.verification.derivations.arithmetic.operands import Operands
from upheld.verification.derivations.arithmetic.replies import carried_over
from upheld.verification.derivations.arithmetic.restated import repeated, rescaled
from upheld.verification.derivations.arithmetic.search import Budget, search
from upheld.verification.derivations.arithmetic.written import written_out
from upheld.verification.findings import Finding, Scene
from upheld.verification.grounding import Place, place_of

_MOST_VALUES = 24
_MOST_SEARCHES = 8
_CODE_DIGITS = 6
"""A bare number of so many digits and no separator is a code, and no result."""


def calculations(scene: Scene) -> Iterator[Finding]:
    """The working behind each value that follows from grounded ones, and the true result where one is miscalculated."""
    if (
        not scene.values
        or len(scene.values) > _MOST_VALUES
        or not (scene.unstated or "=" in scene.statement or "＝" in scene.statement)
    ):
        return
    operands = Operands(scene)
    for figure in _open(operands):
        if found := rescaled(figure, scene):
            operands.explained.update(found.values if found.holds else ())
            yield found
    equations = list(written_out(operands))
    yield from equations
    wrong = {value for found in equations if found.holds is False for value in found.values}
    yield from _searched([figure for figure in _open(operands) if figure.value not in wrong], operands)


def _open(operands: Operands) -> list[Figure]:
    unstated = operands.scene.unstated
    return [f for f in operands.figures if f.value in unstated and f.value not in operands.explained]


def _explain(figure: Figure, operands: Operands, budget: Budget) -> Finding | None:
    prove = partial(carried_over, scene=operands.scene, calculate=calculations)
    # One record's price does not become another's by having been said before, or by a far-fetched sum.
    is_a_siblings = place_of(figure.value, operands.scene.selection) is Place.SIBLING
    found = None if is_a_siblings else repeated(figure, operands.scene)
    is_code = not figure.kind and figure.written.isdecimal() and len(figure.written) >= _CODE_DIGITS
    if not found and not is_code and figure.number not in operands.used:
        found = search(figure, operands, budget, prove, only_directed=is_a_siblings)
    if (found and found.holds) or not figure.kind:
        return found
    return prove(figure) or found


def _searched(figures: list[Figure], operands: Operands) -> Iterator[Finding]:
    """A value that could not be explained is tried again once another was, since that may be its operand."""
    budget = Budget()
    waiting = list(figures)
    failed: list[Figure] = []
    doubts: dict[Figure, Finding | None] = {}
    for _ in range(_MOST_SEARCHES):
        waiting = [f for f in waiting if f.value not in operands.explained]
        if not waiting:
            break
        figure = waiting.pop(0)
        found = _explain(figure, operands, budget)
        if found and found.holds:
            operands.explained.update(found.values)
            waiting, failed = [*waiting, *failed], []
            yield found
        else:
            failed.append(figure)
            doubts[figure] = found
    yield from (found for figure, found in doubts.items() if found and figure.value not in operands.explained)
