"""Each project's ledger in Postgres: appending, signing, verifying and exporting."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from uuid import UUID

import orjson
from pydantic import ValidationError
from sqlalchemy import bindparam, exists, func, or_, select, update
from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.orm import Session, undefer

from upheld.ledger import chain, export
from upheld.ledger.chain import Audit, Head, Link, Problem
from upheld.ledger.checkpoints import Checkpoint, Signer
from upheld.queue.runtime import Runtime
from upheld.queue.steps import Done, Ending, Status
from upheld.queue.tables import Job
from upheld.server import metrics
from upheld.server.errors import ConflictError, NotFoundError
from upheld.server.logs import log
from upheld.server.views import Page, Paging, paginate
from upheld.service.ledger import entries
from upheld.service.ledger.tables import LedgerCheckpoint, LedgerEntry, LedgerHead
from upheld.service.ledger.views import EntryView

_PAGE = 1000
_JOBS_PER_READ = 50
_LOCK_HEADS = (
    select(LedgerHead.project_id, LedgerHead.entries, LedgerHead.hash)
    .where(LedgerHead.project_id.in_(bindparam("projects", expanding=True)))
    # Always in the same order, or two batches with the same projects could wait for each other.
    .order_by(LedgerHead.project_id)
    .with_for_update()
)
_ENTER = insert(LedgerEntry)
_MOVE_HEAD = update(LedgerHead).where(LedgerHead.project_id == bindparam("project"))


def record_endings(runtime: Runtime, db: Session, endings: Mapping[Job, Ending]) -> None:
    """Add an entry for each job. The heads stay locked until the transaction ends."""
    locked = db.execute(_LOCK_HEADS, {"projects": list({job.project_id for job in endings})})
    heads = {project_id: Head(count, hash_) for project_id, count, hash_ in locked}
    rows = []
    for job, ending in endings.items():
        details = ending.record if isinstance(ending, Done) else {}
        link, head = chain.extend(heads[job.project_id], str(job.project_id), details | entries.facts_of(job))
        heads[job.project_id] = head
        rows.append({"project_id": job.project_id, "job_id": job.id, "number": head.entries, **link._asdict()})
    db.connection().execute(_ENTER, rows)
    db.connection().execute(_MOVE_HEAD, [{"project": key, **head._asdict()} for key, head in heads.items()])


def page(db: Session, project_id: UUID, paging: Paging) -> Page[EntryView]:
    query = select(LedgerEntry).where(LedgerEntry.project_id == project_id)
    return paginate(db, query, [LedgerEntry.number], paging, _view)


def entry_of(db: Session, project_id: UUID, job_id: UUID) -> EntryView:
    """The entry of a job that has ended, erased or not."""
    row = db.scalar(select(LedgerEntry).where(LedgerEntry.project_id == project_id, LedgerEntry.job_id == job_id))
    if row is None:
        raise NotFoundError(f"The ledger has no entry for the job {job_id}.")
    return _view(row)


def verify(runtime: Runtime, project_id: UUID) -> Audit:
    """Check every entry against every checkpoint and the recorded head, and then every job against its entry."""
    with runtime.transaction() as db:
        # Checkpoints first: one that is signed meanwhile would lie past the head.
        rows = db.scalars(select(LedgerCheckpoint).where(LedgerCheckpoint.project_id == project_id)).all()
        head, last = _head(db, project_id), _last_number(db, project_id)
    known = [head]
    for row in rows:
        if (checkpoint := _trusted(runtime, row)) is None:
            return export.unsigned(row.entries)
        known.append(checkpoint.head)
    audit = chain.verify(_links(runtime, project_id, 0, last), known)
    if audit.ok and (
        problem := _changed_job(runtime, project_id, last) or _job_without_entry(runtime, project_id, last)
    ):
        return replace(audit, ok=False, problem=problem)
    return audit


def _changed_job(runtime: Runtime, project_id: UUID, last: int) -> Problem | None:
    """An entry whose job has been erased has nothing to disagree with."""
    query = select(LedgerEntry, Job).join(Job, Job.id == LedgerEntry.job_id).where(LedgerEntry.project_id == project_id)
    query = query.order_by(LedgerEntry.number).options(undefer(Job.request), undefer(Job.result))
    for first in range(1, last + 1, _JOBS_PER_READ):
        with runtime.transaction() as db:
            rows = db.execute(query.where(LedgerEntry.number.between(first, first + _JOBS_PER_READ - 1))).all()
        for row, job in rows:
            if differing := entries.disagreement(job, orjson.loads(row.body)):
                message = f"The job {job.id} was changed: it differs from entry {row.number} in its {differing}."
                return Problem(row.number, "changed", message)
    return None


def _job_without_entry(runtime: Runtime, project_id: UUID, last: int) -> Problem | None:
    seems_ended = or_(
        Job.status.not_in([Status.QUEUED, Status.RUNNING]),
        *(column.is_not(None) for column in (Job.finished_at, Job.decision, Job.result)),
    )
    is_entered = exists().where(LedgerEntry.job_id == Job.id, LedgerEntry.project_id == project_id)
    with runtime.transaction() as db:
        job_id = db.scalar(select(Job.id).where(Job.project_id == project_id, seems_ended, ~is_entered).limit(1))
    return Problem(last + 1, "removed", f"The job {job_id} reads as ended, and has no entry.") if job_id else None


def checkpoint(runtime: Runtime, project_id: UUID) -> Checkpoint:
    """Sign the head, if the entries since the last checkpoint are sound."""
    with runtime.transaction() as db:
        row, head = _latest_checkpoint(db, project_id), _head(db, project_id)
    last = row and _trusted(runtime, row)
    if row and not last:
        audit = export.unsigned(row.entries)
    else:
        after = last.head if last else chain.EMPTY
        audit = chain.verify(_links(runtime, project_id, after.entries, head.entries), [head], after=after)
    if audit.problem:
        raise ConflictError(f"The ledger cannot be signed. {audit.problem.message}")
    if last and last.entries == audit.entries:
        return last
    signed = _signer(runtime).sign(str(project_id), head)
    with runtime.transaction() as db:
        values = {"project_id": project_id, "entries": head.entries, "checkpoint": signed.model_dump()}
        db.execute(insert(LedgerCheckpoint).values(values).on_conflict_do_nothing())
    return signed


def export_lines(runtime: Runtime, project_id: UUID) -> Iterator[bytes]:
    """The newest checkpoint and every entry. A broken ledger is exported too, as it is."""
    with suppress(ConflictError):
        checkpoint(runtime, project_id)
    with runtime.transaction() as db:
        row, last = _latest_checkpoint(db, project_id), _last_number(db, project_id)
    if row:
        yield export.checkpoint_line(row.checkpoint)
    for links in _pages(runtime, project_id, 0, last):
        yield b"".join(map(export.entry_line, links))


def sign_heads(runtime: Runtime) -> None:
    """Sign each ledger that has grown."""
    signed = exists().where(
        LedgerCheckpoint.project_id == LedgerHead.project_id, LedgerCheckpoint.entries == LedgerHead.entries
    )
    with runtime.transaction() as db:
        grown = db.scalars(select(LedgerHead.project_id).where(LedgerHead.entries > 0, ~signed)).all()
    for project_id in grown:
        try:
            checkpoint(runtime, project_id)
        except ConflictError as error:
            metrics.BROKEN_LEDGERS.inc()
            log.error("ledger_broken", project_id=project_id, problem=str(error))


def _signer(runtime: Runtime) -> Signer:
    return Signer(runtime.settings.secret("signing_key"))


def _trusted(runtime: Runtime, row: LedgerCheckpoint) -> Checkpoint | None:
    try:
        stored = Checkpoint.model_validate(row.checkpoint)
    except ValidationError:
        return None
    ours = stored.public_key in (_signer(runtime).public_key, *runtime.settings.retired_public_keys)
    return stored if ours and stored.ledger == str(row.project_id) and stored.is_signed() else None


def _head(db: Session, project_id: UUID) -> Head:
    row = db.get_one(LedgerHead, project_id)
    return Head(row.entries, row.hash)


def _last_number(db: Session, project_id: UUID) -> int:
    # Not the head's count: the app's role can change that, and so could hide the entries past it.
    return db.scalar(select(func.max(LedgerEntry.number)).where(LedgerEntry.project_id == project_id)) or 0


def _latest_checkpoint(db: Session, project_id: UUID) -> LedgerCheckpoint | None:
    query = select(LedgerCheckpoint).where(LedgerCheckpoint.project_id == project_id)
    return db.scalar(query.order_by(LedgerCheckpoint.entries.desc()).limit(1))


def _links(runtime: Runtime, project_id: UUID, after: int, through: int) -> Iterator[Link]:
    return (link for links in _pages(runtime, project_id, after, through) for link in links)


def _pages(runtime: Runtime, project_id: UUID, after: int, through: int) -> Iterator[list[Link]]:
    # A transaction a page, so that a slow reader holds no connection.
    query = select(LedgerEntry.number, LedgerEntry.body, LedgerEntry.hash).order_by(LedgerEntry.number).limit(_PAGE)
    query = query.where(LedgerEntry.project_id == project_id, LedgerEntry.number <= through)
    while True:
        with runtime.transaction() as db:
            rows = db.execute(query.where(LedgerEntry.number > after)).all()
        if not rows:
            return
        yield [Link(row.body, row.hash) for row in rows]
        after = rows[-1].number


def _view(row: LedgerEntry) -> EntryView:
    return EntryView(entry=orjson.loads(row.body), hash=row.hash)
