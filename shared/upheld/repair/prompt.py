"""What the model is told: the answer, the claims that failed and their evidence."""

from collections.abc import Iterator, Sequence
from typing import Any

from upheld.domain.case import Case
from upheld.domain.policy import Policy, gate
from upheld.domain.result import Claim, Decision, Result
from upheld.judging.material import Excerpt, source_excerpts, turn_excerpt
from upheld.providers import Prompt, as_data
from upheld.repair.record import Attempt

_SYSTEM = (
    "You correct answers that failed a check against their evidence. For each failed claim, say what its evidence says "
    "instead, or leave the claim out if the evidence does not settle it. Never say that something was done unless a "
    "tool's result shows that it worked. The assistant's earlier replies are not evidence. Add no other fact. Keep the "
    "rest of the answer as it is, with its language, tone, layout and citation markers. Do not write a rejected claim "
    "again. Reply with the corrected answer alone, as its reader should see it."
)
_TURNS = 6
_PASSAGES = 5
_CHARACTERS = 2000


def rewrite_prompt(case: Case, result: Result, attempts: Sequence[Attempt], policy: Policy) -> Prompt:
    """Ask for the latest answer that was verified to be corrected. `case` and `result` are the original's."""
    verified = [(case.answer, result), *((tried.answer, tried.result) for tried in attempts if tried.result)]
    answer, latest = verified[-1]
    turns = [*map(turn_excerpt, case.turns)]
    evidence = source_excerpts(case) + turns
    rejected = (claim.text for _, earlier in verified[:-1] for claim in _failed(earlier, policy))
    fields = {
        "conversation": [{**turn.about, "text": turn.text[:_CHARACTERS]} for turn in turns[-_TURNS:]],
        "question": case.asked and case.asked[:_CHARACTERS],
        "answer": answer,
        "failed_claims": [_describe(claim, evidence) for claim in _failed(latest, policy)],
        "rejected_claims": list(dict.fromkeys(rejected)),
    }
    return Prompt(system=_SYSTEM, text=as_data(**{name: value for name, value in fields.items() if value}))


def _failed(result: Result, policy: Policy) -> list[Claim]:
    return [claim for claim in result.claims if gate(claim, policy) is not Decision.ALLOWED]


def _describe(claim: Claim, evidence: Sequence[Excerpt]) -> dict[str, Any]:
    verdict = {"claim": claim.text, "verdict": claim.label, "reason": claim.reason}
    working = {"working": claim.derivation} if claim.derivation else {}
    return {**verdict, **working, "evidence": [*_passages(claim, evidence)]}


def _passages(claim: Claim, evidence: Sequence[Excerpt]) -> Iterator[dict[str, Any]]:
    for passage in claim.evidence[:_PASSAGES]:
        for whole in evidence:
            if whole.source_id == passage.source_id and whole.start <= passage.start <= whole.end:
                text = whole.text[passage.start - whole.start : passage.end - whole.start]
                yield {"source": passage.source_id, **whole.about, "text": text[:_CHARACTERS]}
