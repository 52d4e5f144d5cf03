"""Repairs blocked answers. Each attempt is a job: a model writes its answer, which is then verified like any other.

An attempt's parent is the attempt before it, not the blocked job. So ending one locks no ancestor, and cannot
deadlock with an erasure, which locks a family from the top down.
"""

from collections.abc import Collection
from datetime import UTC, datetime, timedelta
from uuid import UUID

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from upheld.domain.result import Decision, Result
from upheld.errors import InputError
from upheld.queue.endings import PAST_DEADLINE
from upheld.queue.pools import Pool
from upheld.queue.runtime import Runtime
from upheld.queue.steps import Failed, Kind, Next, Status, Step, StepOutcome, Work
from upheld.queue.tables import Job
from upheld.repair.limits import advance
from upheld.repair.prompt import rewrite_prompt
from upheld.repair.record import OUT_OF_TIME, Attempt, Repair, Stop
from upheld.service.collections import pins as collections
from upheld.service.connections import service as connections
from upheld.service.jobs import service as intake
from upheld.service.jobs.savepoints import optional
from upheld.service.policies import service as policies
from upheld.service.policies.views import ProjectRepair
from upheld.service.repairs.tables import RepairRun
from upheld.service.verifications import service as verifications
from upheld.service.verifications.steps import VERIFICATION, load_case
from upheld.service.webhooks import events
from upheld.store.columns import Json

RECORD_FORMAT = 1
_STOPS = {
    PAST_DEADLINE.code: Stop.MAX_RUNTIME,
    "connection_stopped": Stop.CANNOT_CONTINUE,
    "invalid_input": Stop.CANNOT_CONTINUE,
}


def start_or_continue(runtime: Runtime, db: Session, jobs: Collection[Job]) -> None:
    for job in jobs:
        if job.kind == REPAIR.name:
            with optional(db, job, "repair"):
                _continue(runtime, db, job)
        elif job.decision == Decision.BLOCKED and job.kind == VERIFICATION.name and (rules := _rules(runtime, job)):
            with optional(db, job, "repair"):
                run = RepairRun(job_id=job.id, started_at=datetime.now(UTC), record=_record(Repair()))
                _queue_attempt(runtime, db, run, job, rules)
                db.add(run)


def _continue(runtime: Runtime, db: Session, job: Job) -> None:
    run, rules = db.get_one(RepairRun, original_id(job)), _rules(runtime, job)
    if run.attempt_id != job.id or rules is None:
        return  # A manual retry of an attempt, which stands alone.
    now, code = datetime.now(UTC), job.error["code"] if job.error else ""
    forced = Stop.CANCELLED if job.status == Status.CANCELLED else _STOPS.get(code)
    error = job.error["message"] if job.error else "The attempt was cancelled."
    attempt = Attempt(
        answer=job.request["case"]["answer"] or None,
        result=Result.from_dict(job.result) if job.result else None,
        error=None if job.result else OUT_OF_TIME if forced is Stop.MAX_RUNTIME else error,
        seconds=round((now - job.created_at).total_seconds(), 3),
        job_id=str(job.id),
        **job.request.get("tokens", {}),
    )
    original = db.scalars(select(Job.request["case"]["answer"].as_string()).where(Job.id == run.job_id)).one()
    repair = advance(read_record(run), attempt, original, rules, (now - run.started_at).total_seconds(), forced)
    run.record = _record(repair)
    if repair.stop is None:
        _queue_attempt(runtime, db, run, job, rules)
    else:
        data = {"original_job_id": run.job_id, "stop": repair.stop, "answer": repair.answer}
        events.fire(runtime, db, [(job, events.Event.REPAIR_FINISHED, {**data, "attempts": len(repair.attempts)})])


def _queue_attempt(runtime: Runtime, db: Session, run: RepairRun, parent: Job, rules: ProjectRepair) -> None:
    request = {
        "format": verifications.REQUEST_FORMAT,
        "case": {**parent.request["case"], "answer": ""},
        # The blocked job keeps these versions, and outlives no attempt.
        "pins": parent.request["pins"],
        **({"collection": parent.request["collection"]} if "collection" in parent.request else {}),
        "original_id": str(run.job_id),
    }
    attempt = intake.submit_child(runtime, db, parent, REPAIR, request)
    attempt.deadline = run.started_at + timedelta(seconds=rules.max_runtime_seconds)
    run.attempt_id = attempt.id


def _rewrite(work: Work) -> StepOutcome:
    if (rules := policies.of(work).repair) is None:
        raise InputError("The project's policy no longer asks for repairs.")
    case = load_case(work)
    with work.runtime.transaction() as db:
        run = db.get_one(RepairRun, original_id(work.job))
        blocked = select(Job.request["case"]["answer"].as_string(), Job.result).where(Job.id == run.job_id)
        answer, result = db.execute(blocked).one()
    first, attempts = Result.from_dict(result or {}), read_record(run).attempts
    results = [first, *(attempt.result for attempt in attempts if attempt.result)]
    original, _ = collections.with_evidence(work, case.model_copy(update={"answer": answer}), results[-1].claims)
    prompt = rewrite_prompt(original, first, attempts, policies.of(work).gate)
    reply = connections.ask(work, rules.connection, prompt)
    if isinstance(reply, Next):
        return reply
    error = reply.error
    if reply.answered and len(reply.text) > work.runtime.settings.max_answer_characters:
        error = "The reply is longer than an answer may be (UPHELD_MAX_ANSWER_CHARACTERS)."
    request = {
        **work.job.request,
        "case": {**work.job.request["case"], "answer": "" if error else reply.text},
        "tokens": {"input_tokens": reply.input_tokens, "output_tokens": reply.output_tokens},
    }

    def save(db: Session) -> None:
        db.execute(update(Job).where(Job.id == work.job.id).values(request=request))

    if error:
        return Failed("connection_stopped" if reply.stops else "no_reply", error, save=save)
    # Behind the rest of its batch, a rewrite that was paid for would run out of time unverified.
    return Next(VERIFICATION.first, ahead=True, save=save)


def _rules(runtime: Runtime, job: Job) -> ProjectRepair | None:
    return policies.pinned(runtime, job.project_id, job.policy_version).repair


def original_id(job: Job) -> UUID:
    return UUID(job.request["original_id"]) if job.kind == REPAIR.name else job.id


def _record(repair: Repair) -> Json:
    return {"format": RECORD_FORMAT, **repair.model_dump(mode="json")}


def read_record(run: RepairRun) -> Repair:
    return Repair.model_validate(run.record)


# Longer than any `max_runtime_seconds`, which is what should end a slow call.
REWRITE = Step("repair", Pool.PROVIDERS, lambda batch: [_rewrite(batch[0])], timeout=2 * 3600)
REPAIR = Kind("repair", REWRITE, alerts=False)
