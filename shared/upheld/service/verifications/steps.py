"""The steps of a verification: check the claims, ask the judge about doubtful ones, and decide."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby

from sqlalchemy.orm import Session

from upheld.domain.case import Case
from upheld.domain.policy import gate
from upheld.domain.result import Claim, Decision
from upheld.errors import InputError
from upheld.guard.unfinished import unfinished
from upheld.ledger import records
from upheld.queue.pools import Pool
from upheld.queue.steps import Done, Kind, Step, StepOutcome, Work
from upheld.queue.tables import Job
from upheld.service.collections import pins as collections
from upheld.service.policies import service as policies
from upheld.service.sources import service as sources
from upheld.service.sources.service import Pinned
from upheld.service.verifications import judging
from upheld.service.verifications.sizes import is_heavy
from upheld.service.webhooks.events import Event
from upheld.store.columns import Json

DROPPED = {"stream": "dropped"}
"""Marks the request, result, ledger entry and webhooks of an answer whose end never came."""
EVENTS = {Decision.BLOCKED: Event.ANSWER_BLOCKED, Decision.FLAGGED: Event.ANSWER_FLAGGED}


def load_case(work: Work) -> Case:
    """The job's case, with the text of the versions that it pinned."""
    case, stored = work.job.request["case"], []
    if pins := work.job.request["pins"]:
        with work.runtime.transaction() as db:
            stored = sources.read(db, pins)
    if None in stored:
        raise InputError(sources.ERASED)
    return Case.parse({**case, "sources": [*case["sources"], *stored]})


def used_pins(request: Json) -> list[Pinned]:
    """The stored sources that a job named, and then the documents of its collection that it has evidence in."""
    return [*request["pins"], *request.get("cited", ())]


def conclude(work: Work, case: Case, claims: Sequence[Claim], checker: str, *, dropped: bool = False) -> Done:
    """End a job with these verdicts, gated by its project's policy. Any pool can do it.

    The answer of a `dropped` stream, or of a retry of one, may have gone on, so it ends in an unchecked claim.
    """
    from upheld.verification.results import result_of  # Here, so that the API does not load the checker.

    policy, marks = policies.of(work), {}
    if dropped or DROPPED.items() <= work.job.request.items():
        claims, marks = [*claims, unfinished(case.answer, claims)], DROPPED
    result = replace(result_of(case.id, claims, checker, policy.gate), enforced=not policy.shadow)
    fields = result.to_dict()
    case, cited = collections.with_evidence(work, case, claims)
    first_stored = len(work.job.request["case"]["sources"]) + 1
    record = records.verification_record(case, result, work.job.digest_key) | {
        "source_versions": [
            {"source": position, "uuid": pin["uuid"], "version": pin["version"]}
            for position, pin in enumerate([*work.job.request["pins"], *cited], first_stored)
        ],
    }
    if pinned := work.job.request.get("collection"):
        record["collection"] = {"uuid": pinned["uuid"], "version": pinned["version"]}
    events: dict[str, Json] = {}
    if result.decision in EVENTS and work.runtime.wiring.kind(work.job.kind).alerts:
        shown = zip(result.claims, fields["claims"], strict=True)
        caught = [entry for claim, entry in shown if gate(claim, policy.gate) is not Decision.ALLOWED]
        events[EVENTS[result.decision]] = {"case_id": case.id, "claims": caught}
    return Done(
        fields | marks,
        record | marks,
        result.decision,
        result.risk,
        events,
        save=partial(_note_cited, work, cited) if cited else None,
    )


def _note_cited(work: Work, cited: Sequence[Pinned], db: Session) -> None:
    job = db.get_one(Job, work.job.id)
    job.request = {**job.request, "cited": cited}


def _verify(batch: Sequence[Work]) -> list[StepOutcome]:
    from upheld.verification.verifier import Verifier  # Here, so that only inference workers load ONNX Runtime.

    verifier, cases = Verifier(scorer=batch[0].scorer), [load_case(work) for work in batch]
    runs = groupby(zip(batch, cases, strict=True), lambda pair: collections.knowledge_for(pair[0]))
    results = [
        result
        for knowledge, run in runs
        for result in verifier.verify_many([case for _, case in run], knowledge=knowledge)
    ]
    return [
        judging.refer(work, result.claims, JUDGE, {"checker": result.checker})
        or conclude(work, case, result.claims, result.checker)
        for work, case, result in zip(batch, cases, results, strict=True)
    ]


def _judge(batch: Sequence[Work]) -> list[Done]:
    [work] = batch
    case = load_case(work)
    return [conclude(work, case, judging.review(work, case), work.task.input["checker"])]


JUDGE = Step("judge", Pool.PROVIDERS, _judge)
VERIFY = Step("verify", Pool.INFERENCE, _verify, batched=True, heavy=is_heavy)
VERIFICATION = Kind("verification", VERIFY)
