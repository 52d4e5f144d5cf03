"""Finds thresholds whose share of wrongly stopped answers is, with confidence, within its budget."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from upheld.domain.policy import Policy, blocks_up_to, decide
from upheld.domain.result import Claim, Decision, Label
from upheld.thresholds.bounds import upper_bounds
from upheld.thresholds.budgets import Budgets, Fit, Rates, Threshold
from upheld.thresholds.margin import with_margin

# Verdicts carry four decimals, so these are all the thresholds that differ. Strictest first.
_THRESHOLDS = np.arange(10_000, 0, -1) / 10_000


@dataclass(frozen=True, slots=True, kw_only=True)
class Labelled:
    """The verdicts on an answer, and the truth about it."""

    claims: Sequence[Claim]
    faithful: bool
    weight: float = 1.0
    """How many answers it stands for: one over its chance of being labelled."""
    ceiling: float = 1.0
    """No answer that it stands for has a claim with a higher risk."""


def block_score(claims: Sequence[Claim], policy: Policy) -> float:
    """The highest `block_at` that blocks this answer."""
    return max((blocks_up_to(claim, policy) for claim in claims), default=-math.inf)


def flag_score(claims: Sequence[Claim], policy: Policy) -> float:
    """The highest `flag_at` that catches this answer."""
    if decide(claims, policy) is Decision.BLOCKED or any(claim.label is Label.UNCHECKED for claim in claims):
        return math.inf
    return max((claim.risk for claim in claims), default=-math.inf)


@dataclass(frozen=True, slots=True)
class _Setting:
    name: Literal["block_at", "flag_at"]
    verb: str
    stops: tuple[Decision, ...]
    score: Callable[[Sequence[Claim], Policy], float]


_BLOCK = _Setting("block_at", "blocks", (Decision.BLOCKED,), block_score)
_FLAG = _Setting("flag_at", "catches", (Decision.FLAGGED, Decision.BLOCKED), flag_score)


def fit(answers: Sequence[Labelled], policy: Policy, budgets: Budgets, *, unlabelled: Sequence[str] = ()) -> Fit:
    """Fit `block_at` for the labels in `policy.block_on`, then `flag_at` beside it.

    `unlabelled` names the parts of the traffic that no answer stands for. Nothing is fitted while there are any.
    """
    gate, thresholds = policy, []
    for setting, budget in ((_BLOCK, budgets.false_blocks), (_FLAG, budgets.false_alarms)):
        if budget is None:
            continue
        value = bound = after = None
        if not unlabelled and (found := _choose(answers, gate, setting, budget, budgets.confidence)):
            value, bound = found
            gate = gate.model_copy(update={setting.name: value})
            after = _rates(answers, gate, setting)
        before = _rates(answers, policy, setting)
        status: Literal["fitted", "too_few_labels", "out_of_reach"]
        if after:
            status = "fitted"
            message = (
                f"{setting.name}={value} {setting.verb} {_percent(after.faithful)} of faithful answers "
                f"(at most {_percent(bound)}, with {budgets.confidence * 100:g}% confidence) and "
                f"{_percent(after.unfaithful)} of unfaithful ones. "
                f"Before: {_percent(before.faithful)} and {_percent(before.unfaithful)}."
            )
        else:
            status, message = _why_not(answers, gate, setting, budget, budgets.confidence, unlabelled)
        thresholds.append(
            Threshold(
                setting=setting.name,
                budget=budget,
                status=status,
                value=value,
                before=before,
                after=after,
                bound=bound,
                message=message,
            )
        )
    faithful = sum(answer.faithful for answer in answers)
    return Fit(
        gate=gate,
        confidence=budgets.confidence,
        faithful=faithful,
        unfaithful=len(answers) - faithful,
        thresholds=thresholds,
    )


def _choose(
    answers: Sequence[Labelled], policy: Policy, setting: _Setting, budget: float, confidence: float
) -> tuple[float, float] | None:
    """The threshold and its bound. The margin only ever raises it, so the bound of the lowest one still holds."""
    if (promised := _lowest(answers, policy, setting, budget, confidence)) is None:
        return None
    lowest, bound = promised
    even_odds, _ = _lowest(answers, policy, setting, budget, 0.5) or promised
    unfaithful = [answer for answer in answers if not answer.faithful]
    scores = np.array([setting.score(answer.claims, policy) for answer in unfaithful])
    return max(lowest, with_margin(even_odds, scores, np.array([answer.weight for answer in unfaithful]))), bound


def _lowest(
    answers: Sequence[Labelled], policy: Policy, setting: _Setting, budget: float, confidence: float
) -> tuple[float, float] | None:
    """The lowest threshold within budget, and its bound. We stop at the first that fails, which costs no confidence."""
    faithful = [answer for answer in answers if answer.faithful]
    heaviest = np.zeros_like(_THRESHOLDS)
    for ceiling in {answer.ceiling for answer in answers}:
        weight = max(answer.weight for answer in answers if answer.ceiling == ceiling)
        heaviest = np.maximum(heaviest, weight * (ceiling >= _THRESHOLDS))
    scores = np.array([setting.score(answer.claims, policy) for answer in faithful])
    bounds = upper_bounds(scores, np.array([answer.weight for answer in faithful]), _THRESHOLDS, heaviest, confidence)
    kept = int(np.cumprod(bounds <= budget).sum())
    return (float(_THRESHOLDS[kept - 1]), float(bounds[kept - 1])) if kept else None


def _why_not(
    answers: Sequence[Labelled],
    policy: Policy,
    setting: _Setting,
    budget: float,
    confidence: float,
    unlabelled: Sequence[str],
) -> tuple[Literal["too_few_labels", "out_of_reach"], str]:
    faithful = sum(answer.faithful for answer in answers)
    needed = math.ceil(math.log1p(-confidence) / math.log1p(-budget))
    least = _rates(answers, policy.model_copy(update={setting.name: 1.0}), setting).faithful or 0
    if not unlabelled and least > budget:
        return "out_of_reach", (
            f"No {setting.name} keeps to {budget * 100:g}%: even at 1 the gate {setting.verb} {_percent(least)} of "
            "faithful answers. Raise the budget, or block on fewer labels."
        )
    if unlabelled:
        advice = f"These groups of answers have no label yet: {', '.join(unlabelled)}."
    elif faithful < needed:
        advice = f"It takes at least {needed:,} faithful answers, and there are {faithful:,}."
    else:
        advice = f"The {faithful:,} faithful answers leave the bound above the budget. Label more."
    promise = f"{budget * 100:g}% with {confidence * 100:g}% confidence"
    return "too_few_labels", f"Too few labels to fit {setting.name} to {promise}. {advice}"


def _rates(answers: Sequence[Labelled], policy: Policy, setting: _Setting) -> Rates:
    def stopped(*, faithful: bool) -> float | None:
        group = [answer for answer in answers if answer.faithful == faithful]
        weight = sum(answer.weight for answer in group if decide(answer.claims, policy) in setting.stops)
        return weight / sum(answer.weight for answer in group) if group else None

    return Rates(faithful=stopped(faithful=True), unfaithful=stopped(faithful=False))


def _percent(share: float | None) -> str:
    return "an unknown share" if share is None else f"{share:.2%}"
