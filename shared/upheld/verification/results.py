"""From the verdicts on an answer's claims to its result. It needs no model, so any worker can do it."""

from collections.abc import Sequence

from upheld.domain.policy import Policy, gated
from upheld.domain.result import Claim, Decision, Label, Result


def result_of(case_id: str | None, claims: Sequence[Claim], checker: str, policy: Policy) -> Result:
    ungated = Result(
        id=case_id,
        decision=Decision.BLOCKED,
        risk=max((claim.risk for claim in claims), default=0.0),
        abstained=all(claim.label is Label.SKIPPED for claim in claims),
        checker=checker,
        claims=tuple(claims),
    )
    return gated(ungated, policy)
