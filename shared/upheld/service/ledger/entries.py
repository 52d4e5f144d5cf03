"""What a job's ledger entry says of it, and whether the job as it is served still agrees.

The app's role cannot change an entry, but it can change a job.
"""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from upheld.domain.case import Case
from upheld.domain.conversation import message_id
from upheld.ledger import records
from upheld.queue.steps import Status
from upheld.queue.tables import Job
from upheld.service.jobs.erasure import ERASED
from upheld.service.verifications.steps import used_pins
from upheld.store.columns import Json

Comparison = tuple[str, Any, Any]
"""What is compared, its value in the job, and its value in the entry."""

_COPIED_FROM_RESULTS = ("decision", "risk", "enforced", "checker", "outcome", "total", "failed", "errored", "metrics")
_COPIED_FROM_CLAIMS = ("start", "end", "label", "confidence", "risk", "tier", "reason")
_CONTEXT = {"question", "history", "messages"}


def facts_of(job: Job) -> Json:
    """What the entry of any job that has ended holds, whatever its kind."""
    facts = records.job_record(job.id, job.kind, str(job.status), job.policy_version)
    facts |= {"parent_id": job.parent_id and str(job.parent_id), "request": job.digest}
    return facts | ({"error": job.error["code"]} if job.error else {})


def disagreement(job: Job, entry: Json) -> str | None:
    """The first thing in which a job differs from its entry, if any."""
    try:
        return next((name for name, served, entered in _compare(job, entry) if served != entered), None)
    except (LookupError, TypeError, ValueError, AttributeError):
        return "shape"


def _compare(job: Job, entry: Json) -> Iterator[Comparison]:
    facts = {"error": None, **facts_of(job), "ledger": str(job.project_id), "decision": job.decision, "risk": job.risk}
    yield from ((name, value, entry.get(name)) for name, value in facts.items())
    yield "ending", job.finished_at is not None, True
    yield "result", job.result is not None, entry["status"] == Status.DONE
    if job.result is None:
        return
    if "result" in entry:
        yield from _compare_digested(job, job.result, entry)
        return
    yield from ((name, job.result[name], entry[name]) for name in _COPIED_FROM_RESULTS if name in entry)
    if "claims" in entry:
        yield "stream", job.result.get("stream"), entry.get("stream")
        yield from _compare_case(job, entry)
        yield from _compare_claims(job, job.result, entry)


def _compare_digested(job: Job, result: Json, entry: Json) -> Iterator[Comparison]:
    shifts = (result.get("comparison") or {}).get("shifts", [])
    if not any(meaning["example"] == ERASED for shift in shifts for meaning in shift["meanings"]):
        yield "result", records.digest(job.digest_key, result), entry["result"]
        return
    # The erasure of a suite's baseline has taken its quotes out of this result, so only the counts are as they were.
    verdicts = Counter(outcome["final"]["verdict"] for outcome in result["evaluation"]["outcomes"])
    yield "verdicts", verdicts, Counter(entry["verdicts"])
    yield "findings", Counter(shift["finding"] for shift in shifts), Counter(entry["findings"])


def _compare_case(job: Job, entry: Json) -> Iterator[Comparison]:
    case, key = job.request["case"], job.digest_key
    yield "answer", records.digest(key, case["answer"]), entry["answer"]
    pinned = [(pin["uuid"], pin["version"]) for pin in used_pins(job.request)]
    yield "sources", pinned, [(each["uuid"], each["version"]) for each in entry["source_versions"]]
    sent = [records.digest(key, source["text"]) for source in case["sources"]]
    yield "sources", sent, entry["sources"][: len(entry["sources"]) - len(pinned)]
    if records.digest(key, {name: case[name] for name in _CONTEXT & case.keys()}) != entry["context"]:
        # A job that waited through an upgrade was entered as the later version read it.
        yield "conversation", records.digest(key, Case.parse(case).model_dump(include=_CONTEXT)), entry["context"]


def _compare_claims(job: Job, result: Json, entry: Json) -> Iterator[Comparison]:
    case = job.request["case"]
    source_ids = [source["id"] for source in [*case["sources"], *used_pins(job.request)]]

    def source_id(place: Json) -> str:
        return source_ids[place["source"] - 1] if "source" in place else message_id(place["message"])

    yield "claims", len(result["claims"]), len(entry["claims"])
    for served, entered in zip(result["claims"], entry["claims"], strict=True):
        yield from ((f"claims' {name}", served[name], entered[name]) for name in _COPIED_FROM_CLAIMS)
        yield "claims' text", served["text"], case["answer"][entered["start"] : entered["end"]]
        evidence = [(each["source_id"], each["start"], each["end"]) for each in served["evidence"]]
        yield "evidence", evidence, [(source_id(each), each["start"], each["end"]) for each in entered["evidence"]]
