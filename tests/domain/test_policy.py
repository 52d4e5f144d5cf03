import pytest

from upheld import Claim, Label, Policy, Reason, Tier
from upheld.domain.policy import DEFAULT_BLOCK_AT, gate

HIGH, LOW = DEFAULT_BLOCK_AT, DEFAULT_BLOCK_AT - 0.01


def claim(label, risk, confidence=0.4, reason=None):
    verdict = {"label": Label(label), "risk": risk, "confidence": confidence, "reason": reason}
    return Claim(text="It is.", start=0, end=6, tier=Tier.NLI, **verdict)


@pytest.mark.parametrize(
    ("verdict", "decision"),
    [
        (claim("contradicted", HIGH), "blocked"),
        (claim("unsupported", HIGH), "blocked"),
        (claim("contradicted", LOW), "flagged"),
        (claim("unsupported", LOW), "flagged"),
        (claim("unsupported", 1, 1, Reason.NO_SOURCES), "flagged"),
        (claim("unchecked", 0.5, 1), "flagged"),
        (claim("supported", 0.1), "allowed"),
        (claim("skipped", 0), "allowed"),
    ],
)
def test_the_default_gate_blocks_by_risk_and_flags_the_rest(verdict, decision):
    assert gate(verdict, Policy()) == decision


def test_a_policy_that_names_unchecked_claims_blocks_them():
    assert gate(claim("unchecked", 0.5, 1), Policy(block_on=["unchecked"], block_at=1)) == "blocked"


def test_a_gate_by_confidence_takes_no_notice_of_risk():
    policy = Policy(block_at=0.85, block_by="confidence")
    assert gate(claim("contradicted", 0.99, 0.84), policy) == "flagged"
    assert gate(claim("contradicted", 0.85, 0.85), policy) == "blocked"
    assert gate(claim("unsupported", 1, 1, Reason.NO_SOURCES), policy) == "blocked"
