"""Groups failed claims a little after their jobs end, behind live traffic."""

import zlib
from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING
from uuid import UUID, uuid4

from sqlalchemy import delete, exists, func, insert, select, tuple_, update
from sqlalchemy.dialects.postgresql import distinct_on
from sqlalchemy.orm import Session, undefer

from upheld.domain.case import Source
from upheld.domain.result import Label, Result
from upheld.errors import ModelError
from upheld.queue import tasks
from upheld.queue.pools import Pool
from upheld.queue.runtime import Runtime
from upheld.queue.steps import Next, Part, Step, StepOutcome, Work
from upheld.queue.tables import Job, Task
from upheld.queue.tasks import NewTask
from upheld.server.logs import log
from upheld.service.failures.tables import FailedClaim, UngroupedJob
from upheld.service.jobs.savepoints import optional
from upheld.service.verifications import service as verifications
from upheld.service.verifications.steps import VERIFICATION

if TYPE_CHECKING:
    from upheld.audit.failures import Failure
    from upheld.inference.embeddings import Embedder, Vectors

_JOBS_PER_STEP = 50
_MOST_COMPARED = 2_000
"""A claim is compared with this many groups of its kind, the newest."""
_SECONDS_WITHOUT_A_MODEL = 600


def note_failed(runtime: Runtime, db: Session, jobs: Collection[Job]) -> None:
    if rows := [{"job_id": job.id, "project_id": job.project_id} for job in jobs if _has_a_failed_claim(job)]:
        db.execute(insert(UngroupedJob), rows)


def queue_grouping(runtime: Runtime) -> None:
    """One task for each project that has work, so that no two workers start the same group."""
    has_a_task = exists().where(Task.project_id == UngroupedJob.project_id, Task.step == GROUP.name)
    with runtime.transaction() as db:
        db.execute(select(func.pg_advisory_xact_lock(func.hashtextextended(GROUP.name, 0))))
        for project_id in db.scalars(select(UngroupedJob.project_id).distinct().where(~has_a_task)).all():
            tasks.add(runtime, db, GROUP, [NewTask(job_id=None)], project_id, bulk=True)


def pass_on_leads(db: Session, job_ids: Collection[UUID]) -> None:
    """Where a claim that is being erased leads its group, the newest of the others takes over."""
    erased = FailedClaim.job_id.in_(job_ids)
    led = select(FailedClaim.group_id).where(erased, FailedClaim.leads)
    heirs = select(FailedClaim.job_id, FailedClaim.claim).where(FailedClaim.group_id.in_(led), ~erased)
    heirs = heirs.ext(distinct_on(FailedClaim.group_id)).order_by(FailedClaim.group_id, FailedClaim.created_at.desc())
    db.execute(update(FailedClaim).where(tuple_(FailedClaim.job_id, FailedClaim.claim).in_(heirs)).values(leads=True))


def _has_a_failed_claim(job: Job) -> bool:
    claims = job.result["claims"] if job.kind == VERIFICATION.name and job.decision and job.result else ()
    return any(claim["label"] in (Label.CONTRADICTED, Label.UNSUPPORTED) for claim in claims)


def _group(batch: Sequence[Work]) -> list[StepOutcome]:
    """Each job is done in a transaction of its own, which takes it off the list, so a second run repeats nothing."""
    from upheld.inference.embeddings import load_embedder  # Here, so that only inference workers load ONNX Runtime.

    [work] = batch
    try:
        embedder = load_embedder()
    except ModelError as error:
        log.warning("failed_claims_not_grouped", reason=str(error))
        return [Next(GROUP, delay=_SECONDS_WITHOUT_A_MODEL)]
    waiting = select(Job).join(UngroupedJob).where(UngroupedJob.project_id == work.task.project_id).limit(1)
    waiting = waiting.options(undefer(Job.request), undefer(Job.result))
    for _ in range(_JOBS_PER_STEP):
        with work.runtime.transaction() as db:
            job = db.scalar(waiting.with_for_update(of=Job, skip_locked=True, key_share=True))
            if job is None:
                return [Part()]
            db.execute(delete(UngroupedJob).filter_by(job_id=job.id))
            with optional(db, job, "grouping"):
                _group_claims(db, job, embedder)
    return [Next(GROUP)]


def _group_claims(db: Session, job: Job, embedder: "Embedder") -> None:
    from upheld.audit.failures import failures_in

    shown = verifications.show_case(db, job)
    texts = tuple(Source(id=each.id, text=each.text, title=each.title) for each in shown.sources if each.text)
    case = shown.without_sources().model_copy(update={"sources": texts})
    for failure in failures_in(case, Result.from_dict(job.result or {}).claims):
        [vector] = embedder.embed([failure.wording])
        row = FailedClaim(
            job_id=job.id,
            claim=failure.position,
            project_id=job.project_id,
            created_at=job.created_at,
            label=failure.label,
            wording=failure.wording,
            kind=zlib.crc32(failure.kind.encode()),
            passage=failure.passage,
            vector=vector.astype("<f2").tobytes(),
        )
        found = _group_of(db, row, failure, vector)
        row.group_id, row.leads = found or uuid4(), found is None
        db.add(row)
        db.flush()


def _group_of(db: Session, row: FailedClaim, failure: "Failure", vector: "Vectors") -> UUID | None:
    import numpy as np

    from upheld.audit.groups import nearest

    query = select(FailedClaim.group_id, FailedClaim.passage, FailedClaim.vector).where(FailedClaim.leads)
    query = query.filter_by(project_id=row.project_id, kind=row.kind)
    leaders = db.execute(query.order_by(FailedClaim.created_at.desc()).limit(_MOST_COMPARED)).all()
    vectors = [np.frombuffer(leader.vector, "<f2").astype(np.float32) for leader in leaders]
    place = nearest(failure, vector, vectors, [leader.passage for leader in leaders])
    return None if place is None else leaders[place].group_id


GROUP = Step("group_failed_claims", Pool.INFERENCE, _group)
