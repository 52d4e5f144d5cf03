"""Tries every kind of derivation on a claim."""

from collections.abc import Callable, Iterable

from upheld.verification.derivations.arithmetic.counts import counts
from upheld.verification.derivations.arithmetic.explain import calculations
from upheld.verification.derivations.arithmetic.extremes import extremes
from upheld.verification.derivations.arithmetic.limits import limits
from upheld.verification.derivations.calendar.steps import by_the_calendar
from upheld.verification.findings import Finding, Scene

_KINDS: tuple[Callable[[Scene], Iterable[Finding]], ...] = (by_the_calendar, calculations, counts, extremes, limits)


def derive(scene: Scene) -> list[Finding]:
    return [finding for kind in _KINDS for finding in kind(scene)]
