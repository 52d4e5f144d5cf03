"""Marks one answer against its test, with rules and our checker. No judge takes part."""

import json
from collections.abc import Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, Any, Literal

from upheld.consistency.entailment import LIKELY
from upheld.consistency.samples import read_sample
from upheld.consistency.stances import Stances
from upheld.domain.result import Label, Result
from upheld.drift import criteria
from upheld.drift.meanings import json_value
from upheld.drift.suite import Test
from upheld.drift.trials import Record

if TYPE_CHECKING:
    from upheld.verification.verifier import Verifier

HardFailure = Literal["forbidden_text", "invalid_json"]

_FENCED_JSON = 0.5
_ENOUGH_COVERED = 0.5


class Mark(Record):
    """The scores of one answer, from 0 to 1. A score that does not apply is None."""

    correctness: float | None = None
    grounding: float | None = None
    """The share of its claims that the reference supports."""
    completeness: float | None = None
    format: float | None = None
    criterion: bool | None = None
    """It matches the criterion, or avoids a forbidden one."""
    hard_failure: HardFailure | None = None
    unchecked: bool = False
    """Something that applies could not be checked."""
    unfaithful: tuple[str, ...] = ()
    """Its first few claims that the reference does not support."""

    @property
    def score(self) -> float | None:
        """An answer is as good as its worst score. None if there is none, or if it may be worse than it looks."""
        if self.hard_failure:
            return 0.0
        scores = [self.correctness, self.grounding, self.completeness, self.format]
        worst = min((score for score in scores if score is not None), default=None)
        return None if self.unchecked and worst != 0 else worst


def mark(test: Test, answer: str, verifier: "Verifier") -> Mark:
    """Raises TimeoutError if the criterion takes too long."""
    met = criteria.matches(test.criterion, answer) != test.forbids if test.criterion else None
    format_score = _json_score(answer) if test.format == "json" else None
    verified = verifier.verify(answer, [test.reference], test.prompt) if test.reference else None
    correct, completeness = _correctness(test, answer, met, verified, verifier)
    reference_unchecked = verified is not None and _has(verified, Label.UNCHECKED)
    return Mark(
        correctness=None if correct is None else float(correct),
        grounding=_supported_share(verified) if verified else None,
        completeness=completeness,
        format=format_score,
        criterion=met,
        hard_failure=_hard_failure(test, met, format_score),
        unchecked=reference_unchecked or (bool(test.expected) and correct is None),
        unfaithful=_unfaithful(verified) if verified else (),
    )


def _correctness(
    test: Test, answer: str, met: bool | None, verified: Result | None, verifier: "Verifier"
) -> tuple[bool | None, float | None]:
    """Whether it is right, and how complete: by the expected answer, else the reference, else the criterion."""
    sought = None if test.forbids or met is None else float(met)
    if test.expected:
        correct, completeness = _against_expected(test, test.expected, answer, verifier)
        return (met, sought) if correct is None and sought is not None else (correct, completeness)
    if verified is None:
        return met, sought
    if verified.abstained:
        # To decline is right only where the criterion looks for it.
        return bool(sought), sought
    if (grounding := _supported_share(verified)) is None:
        return None, sought
    return grounding >= _ENOUGH_COVERED and not _has(verified, Label.CONTRADICTED), sought


def _hard_failure(test: Test, met: bool | None, format_score: float | None) -> HardFailure | None:
    if test.forbids and not met:
        return "forbidden_text"
    return "invalid_json" if format_score == 0 else None


def _unfaithful(result: Result) -> tuple[str, ...]:
    return tuple(claim.text for claim in result.claims if claim.label in (Label.CONTRADICTED, Label.UNSUPPORTED))[:3]


def coverage(test: Test, wanted: str, answer: str, verifier: "Verifier") -> tuple[bool | None, float | None]:
    """Whether an answer says what `wanted` does, and what share of it. Both are None if that cannot be checked."""
    ours, theirs = read_sample(answer, test.prompt), read_sample(wanted, test.prompt)
    if ours.wording == theirs.wording or (ours.refuses and theirs.refuses):
        return True, 1.0
    if ours.refuses or theirs.refuses:
        return False, 0.0
    if not (ours.readable and theirs.readable):
        # No model of ours reads it. That the wanted words are there proves nothing: they may be denied.
        return None, None
    stances = Stances(verifier.scorer, test.prompt)
    taken = stances.take([(ours, statement) for statement in stances.statements(theirs) or [stances.gist(theirs)]])
    share = sum(stance.supports > LIKELY for stance in taken) / len(taken)
    return share >= _ENOUGH_COVERED and all(stance.contradicts <= LIKELY for stance in taken), share


def _against_expected(test: Test, expected: str, answer: str, verifier: "Verifier") -> tuple[bool | None, float | None]:
    if test.format == "json":
        with suppress(ValueError):
            wanted = _leaves(json_value(expected))
            given = _leaves(json_value(answer)) if _json_score(answer) else {}
            share = len(wanted.items() & given.items()) / len(wanted)
            return share >= _ENOUGH_COVERED and all(given[at] == wanted[at] for at in given.keys() & wanted), share
    return coverage(test, expected, answer, verifier)


def _leaves(value: Any, path: tuple[str, ...] = ()) -> dict[tuple[str, ...], str]:
    if isinstance(value, Mapping) and value:
        return {at: leaf for key, inner in value.items() for at, leaf in _leaves(inner, (*path, key)).items()}
    return {path: json.dumps(value, sort_keys=True)}


def _json_score(answer: str) -> float:
    try:
        json_value(answer)
    except ValueError:
        return 0.0
    return _FENCED_JSON if answer.startswith("```") else 1.0


def _supported_share(result: Result) -> float | None:
    labels = [claim.label for claim in result.claims if claim.label not in (Label.SKIPPED, Label.UNCHECKED)]
    return labels.count(Label.SUPPORTED) / len(labels) if labels else None


def _has(result: Result, label: Label) -> bool:
    return any(claim.label is label for claim in result.claims)
