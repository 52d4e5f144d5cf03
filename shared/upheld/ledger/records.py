"""What an entry says about a job: offsets, labels, codes, scores and keyed digests, and never text."""

import hmac
import secrets
from typing import Any
from uuid import UUID

import orjson

from upheld.domain.case import Case
from upheld.domain.conversation import message_id
from upheld.domain.result import Result


def new_digest_key() -> bytes:
    """A key for one job's digests. Without it, they cannot confirm a guess at the text."""
    return secrets.token_bytes(32)


def digest(key: bytes, value: Any) -> str:
    """HMAC-SHA-256, in hex, of a text as UTF-8 or of any other value as compact JSON with sorted keys."""
    data = value.encode() if isinstance(value, str) else orjson.dumps(value, option=orjson.OPT_SORT_KEYS)
    return hmac.digest(key, data, "sha256").hex()


def job_record(job_id: UUID, kind: str, status: str, policy_version: int | None) -> dict[str, Any]:
    """What every entry says, whatever the job."""
    return {"job_id": str(job_id), "kind": kind, "status": status, "policy_version": policy_version}


def verification_record(case: Case, result: Result, key: bytes) -> dict[str, Any]:
    """The verdicts on an answer. Evidence names a source by its position, from 1, since an id can be personal."""
    places = {message_id(number): {"message": number} for number in range(len(case.conversation))}
    places |= {source.id: {"source": position} for position, source in enumerate(case.sources, 1)}
    titles = [digest(key, source.title) if source.title else None for source in case.sources]
    return {
        "decision": result.decision.value,
        "risk": float(result.risk),
        "enforced": result.enforced,
        "checker": result.checker,
        "answer": digest(key, case.answer),
        "context": digest(key, case.model_dump(include={"question", "history", "messages"})),
        "sources": [digest(key, source.text) for source in case.sources],
        **({"titles": titles} if any(titles) else {}),
        "claims": [
            {
                "start": claim.start,
                "end": claim.end,
                "label": claim.label.value,
                "confidence": float(claim.confidence),
                "risk": float(claim.risk),
                "tier": claim.tier.value,
                "reason": claim.reason and claim.reason.value,
                "evidence": [
                    {**places[passage.source_id], "start": passage.start, "end": passage.end}
                    for passage in claim.evidence
                ],
            }
            for claim in result.claims
        ],
    }
