"""Tries every kind of derivation on a claim."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from upheld.verification.derivations.arithmetic.counts import counts
from upheld.verification.derivations.arithmetic.explain import calculations
from upheld.verification.derivations.arithmetic.extremes import extremes
from upheld.verification.derivations.arithmetic.limits import limits
from upheld.verification.derivations.calendar.steps import by_the_calendar
from upheld.verification.findings import Finding, Scene

_KINDS: tuple[Callable[[Scene], Iterable[Finding]], ...] = (by_the_calendar, calculations, counts, extremes, limits)
_IN_ANY_LANGUAGE = (by_the_calendar, calculations, limits)
"""Counts and extremes rest on English grammar."""


def derive(scene: Scene) -> list[Finding]:
    kinds = _KINDS if scene.language.is_english else _IN_ANY_LANGUAGE
    return [
        found if kind is calculations else _no_surer_than_read(found, scene) for kind in kinds for found in kind(scene)
    ]


def _no_surer_than_read(finding: Finding, scene: Scene) -> Finding:
    """A glossary gives only the gist of a sentence. That is enough to explain a value, but not to refute one."""
    is_english = scene.language.is_english and all(entry.passage.language.is_english for entry in finding.entries)
    return finding if is_english or finding.holds is not False else replace(finding, holds=None, values=(), words=())
