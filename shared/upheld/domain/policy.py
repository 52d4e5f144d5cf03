"""The gate: from verdicts on claims to a decision on the answer."""

import math
from collections.abc import Iterable
from dataclasses import replace
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from upheld.domain.result import Claim, Decision, Label, Reason, Result, Tier

DEFAULT_BLOCK_AT = 0.85
"""The risk from which the default gate blocks."""


class Policy(BaseModel):
    """What blocks an answer and what flags it. No policy lets an unchecked claim pass."""

    model_config = ConfigDict(frozen=True, extra="forbid", use_attribute_docstrings=True)

    block_on: tuple[Literal["contradicted", "unsupported", "unchecked"], ...] = ("contradicted", "unsupported")
    """Labels that block, from `block_at` up."""
    block_at: float = Field(default=DEFAULT_BLOCK_AT, ge=0, le=1)
    """The least risk that blocks, or the least confidence if `block_by` says so."""
    block_by: Literal["risk", "confidence"] = "risk"
    """What `block_at` is a threshold of: the chance that a claim is unfaithful, or that its label is right."""
    flag_on: tuple[Literal["contradicted", "unsupported"], ...] = ("contradicted", "unsupported")
    """Labels that flag."""
    flag_at: float | None = Field(default=None, gt=0, le=1)
    """If set, a checked claim flags when its risk is at least this, in place of `flag_on`."""
    halt_on_flagged: bool = False
    """A stream halts before a flagged claim too. Otherwise it shows one, unless it is unchecked."""
    fallback: str | None = Field(default=None, min_length=1, max_length=2_000)
    """Text to send in place of a blocked answer, or of the rest of a stream that halts."""


class Escalation(BaseModel):
    """Which claims go to a judge, and within what limits."""

    model_config = ConfigDict(frozen=True, extra="forbid", use_attribute_docstrings=True)

    gap: float = Field(default=0.7, gt=0, le=1)
    """A claim is doubtful when the chance that its label is right exceeds the chance that it is wrong by less."""
    max_claims: int = Field(default=5, ge=1, le=100)
    """The budget: how many claims of one answer the judge hears, from the first."""
    timeout_seconds: float = Field(default=10, gt=0, le=600)
    """How long an answer, or a claim of a stream, waits for the judge."""
    confidence: float = Field(default=0.9, gt=0.5, le=1)
    """The confidence that a ruling is given: how often you find this judge right."""


def blocks_up_to(claim: Claim, policy: Policy) -> float:
    """The highest `block_at` that blocks this claim. Minus infinity if none does."""
    if claim.label not in policy.block_on:
        return -math.inf
    if policy.block_by == "confidence":
        return claim.confidence
    # With nothing to check against, a claim's risk tells of the request and not of the claim.
    if claim.reason is Reason.NO_SOURCES:
        return -math.inf
    # Nothing is known of an unchecked claim, so a policy that names the label blocks it at any threshold.
    return 1.0 if claim.label is Label.UNCHECKED else claim.risk


def gate(claim: Claim, policy: Policy) -> Decision:
    """What this claim alone would do to an answer."""
    if blocks_up_to(claim, policy) >= policy.block_at:
        return Decision.BLOCKED
    caught = claim.label in policy.flag_on if policy.flag_at is None else claim.risk >= policy.flag_at
    return Decision.FLAGGED if caught or claim.label is Label.UNCHECKED else Decision.ALLOWED


def decide(claims: Iterable[Claim], policy: Policy) -> Decision:
    """Choose what happens to an answer: the worst that any of its claims would do."""
    return max((gate(claim, policy) for claim in claims), key=list(Decision).index, default=Decision.ALLOWED)


def gated(result: Result, policy: Policy) -> Result:
    """The same verdicts, with the decision and the fallback text of this policy."""
    decision = decide(result.claims, policy)
    return replace(result, decision=decision, fallback=policy.fallback if decision is Decision.BLOCKED else None)


def halts(claim: Claim, policy: Policy) -> bool:
    """Whether a stream stops before this claim."""
    decision = gate(claim, policy)
    if decision is Decision.FLAGGED:
        return policy.halt_on_flagged or claim.label is Label.UNCHECKED
    return decision is Decision.BLOCKED


def is_doubtful(claim: Claim, rules: Escalation) -> bool:
    """Whether a judge should hear this claim: the model was unsure of it, or could not read it."""
    if claim.reason in (Reason.UNREADABLE_LANGUAGE, Reason.MODEL_UNAVAILABLE, Reason.TOO_LONG):
        return True
    # A judge rules on evidence, so it could only raise an alarm over a greeting.
    return claim.tier is Tier.NLI and claim.label is not Label.SKIPPED and 2 * claim.confidence - 1 < rules.gap
