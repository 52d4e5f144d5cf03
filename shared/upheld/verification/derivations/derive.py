"""Tries every kind of derivation on a claim."""

from collections.abc import Callable, Iterable

from upheld.verification.findings import Finding, Scene

_KINDS: tuple[Callable[[Scene], Iterable[Finding]], ...] = ()


def derive(scene: Scene) -> list[Finding]:
    return [finding for kind in _KINDS for finding in kind(scene)]
