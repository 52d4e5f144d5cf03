"""Erasing a stored source, with what was written from it: derivations, judges' words and repaired answers."""

from collections.abc import Collection, Sequence
from uuid import UUID

import orjson
from sqlalchemy import delete, select, update
from sqlalchemy.orm import Session

from upheld.queue import endings
from upheld.queue.runtime import Runtime
from upheld.queue.steps import Failed
from upheld.queue.tables import Job
from upheld.service.collections.members import Membership
from upheld.service.jobs import erasure
from upheld.service.projects import caches
from upheld.service.repairs.steps import REPAIR
from upheld.service.repairs.tables import RepairRun
from upheld.service.sources import service as sources
from upheld.service.sources.tables import ErasedSource, Pin, StoredSource
from upheld.service.verifications.steps import EVENTS
from upheld.service.webhooks.tables import Delivery
from upheld.store.columns import Json


def erase(runtime: Runtime, project_id: UUID, name: str) -> None:
    """The text goes first. The jobs that used it may be many, so they follow a few to a transaction."""
    with runtime.transaction() as db:
        membership = Membership(db, project_id, name)
        source = sources.find(db, project_id, name, lock=True)
        membership.follow(source, is_gone=True)
        [erased] = erase_texts(db, project_id, [source])
    clear_jobs(runtime, erased)


def erase_texts(db: Session, project_id: UUID, locked: Sequence[StoredSource]) -> list[ErasedSource]:
    """Delete every version of these sources, and note that their jobs are still to be cleared."""
    erased = [ErasedSource(id=source.id, project_id=project_id) for source in locked]
    db.execute(delete(StoredSource).where(StoredSource.id.in_([source.id for source in locked])))
    db.add_all(erased)
    caches.note_erasure(db, project_id)
    return erased


def finish_source_erasures(runtime: Runtime) -> None:
    """Go on with those that an API process did not live to finish."""
    with runtime.transaction() as db:
        unfinished = db.scalars(select(ErasedSource)).all()
    for erased in unfinished:
        clear_jobs(runtime, erased)


def clear_jobs(runtime: Runtime, erased: ErasedSource) -> None:
    pinning = select(Pin.job_id).filter_by(source_id=erased.id).limit(erasure.JOBS_PER_TRANSACTION)
    while True:
        with runtime.transaction() as db:
            if not (job_ids := db.scalars(pinning).all()):
                db.execute(delete(ErasedSource).filter_by(id=erased.id))
                # Again, for what jobs that were running have cached since.
                caches.note_erasure(db, erased.project_id)
                return
            _clear(runtime, db, erasure.lock_families(db, job_ids))
            db.execute(delete(Pin).where(Pin.source_id == erased.id, Pin.job_id.in_(job_ids)))


def _clear(runtime: Runtime, db: Session, jobs: Sequence[Job]) -> None:
    kept = [job for job in jobs if job.kind != REPAIR.name]
    kept_ids = [job.id for job in kept]
    # A worker may hold the text still. Ending its job drops whatever it makes of it.
    endings.end(runtime, db, {job: Failed("invalid_input", sources.ERASED) for job in kept if not job.finished_at})
    erasure.erase_locked(runtime, db, [job for job in jobs if job.kind == REPAIR.name])
    db.execute(delete(RepairRun).where(RepairRun.job_id.in_(kept_ids)))
    _erase_quotes(db, kept_ids)


def _erase_quotes(db: Session, job_ids: Collection[UUID]) -> None:
    quoting = []
    for job_id, result in db.execute(select(Job.id, Job.result).where(Job.id.in_(job_ids))).all():
        if result and _silence(result["claims"]):
            db.execute(update(Job).where(Job.id == job_id).values(result=result))
            quoting.append(job_id)
    for delivery in db.scalars(
        select(Delivery).where(Delivery.job_id.in_(quoting), Delivery.event.in_(EVENTS.values()))
    ):
        body = orjson.loads(delivery.body)
        _silence(body["data"]["claims"])
        delivery.body = orjson.dumps(body)


def _silence(claims: Sequence[Json]) -> bool:
    """Take out what may quote the source: a derivation, a judge's words, and a provider's. False if there is none."""
    opinions = [claim["opinion"] for claim in claims if claim["opinion"]]
    for opinion in opinions:
        opinion |= {name: erasure.ERASED for name in ("explanation", "error") if opinion[name]}
    derived = [claim for claim in claims if claim.get("derivation")]
    for claim in derived:
        claim["derivation"] = erasure.ERASED
    return bool(opinions or derived)
