"""Keeps the supported claims of allowed answers. No check reads them, so they are never evidence."""

from collections.abc import Collection, Sequence
from uuid import UUID

from sqlalchemy import and_, delete, exists, func, select
from sqlalchemy.orm import Session, aliased

from upheld.domain.case import Case
from upheld.domain.result import Decision, Label, Result
from upheld.queue.runtime import Runtime
from upheld.queue.tables import Job
from upheld.server.errors import NotFoundError
from upheld.server.views import Page
from upheld.service.jobs import search
from upheld.service.jobs.savepoints import optional
from upheld.service.memory.tables import Memory, MemoryEvidence
from upheld.service.memory.views import Freshness, MemoryFilter, RememberedClaim, RememberedEvidence
from upheld.service.policies import service as policies
from upheld.service.sources.tables import SourceVersion, StoredSource
from upheld.service.verifications.steps import used_pins

_QUESTION_CHARACTERS = 500

_used, _then, _now = aliased(SourceVersion), aliased(SourceVersion), aliased(SourceVersion)
# Worked out on each read, so that an edit needs no sweep and cannot race with a job that is ending.
_IS_STALE = and_(
    MemoryEvidence.source_id.is_not(None),
    ~exists()
    .where(StoredSource.id == MemoryEvidence.source_id, StoredSource.deleted_at.is_(None))
    .where(_then.source_id == StoredSource.id, _then.version == MemoryEvidence.version)
    .where(_now.source_id == StoredSource.id, _now.version == StoredSource.version)
    .where(_now.content_hash == _then.content_hash, _now.title.is_not_distinct_from(_then.title)),
)
_PASSAGES = (
    select(
        MemoryEvidence.memory_id,
        MemoryEvidence.source_name.label("source_id"),
        MemoryEvidence.version,
        MemoryEvidence.start,
        MemoryEvidence.end,
        func.coalesce(
            MemoryEvidence.text,
            func.substr(_used.text, MemoryEvidence.start + 1, MemoryEvidence.end - MemoryEvidence.start),
        ).label("text"),
        _IS_STALE.label("stale"),
    )
    .outerjoin(_used, and_(_used.source_id == MemoryEvidence.source_id, _used.version == MemoryEvidence.version))
    .order_by(MemoryEvidence.position)
)


def page(db: Session, project_id: UUID, wanted: MemoryFilter) -> Page[RememberedClaim]:
    """Newest first."""
    query = select(Memory).where(Memory.project_id == project_id)
    asked = func.websearch_to_tsquery("search_words", func.search_letters(wanted.search))
    words = [Memory.words.bool_op("@@")(asked)] if wanted.search else []
    if wanted.source_id:
        query = query.where(Memory.evidence.any(MemoryEvidence.source_name == wanted.source_id))
    if wanted.stale != "include":
        stale = Memory.evidence.any(_IS_STALE)
        query = query.where(stale if wanted.stale == "only" else ~stale)
    found = search.newest(db, Memory, query, words, wanted, lambda memory: memory.id)
    memories = select(Memory).where(Memory.id.in_(found.items)).order_by(Memory.created_at.desc(), Memory.id.desc())
    return Page(items=_show(db, db.scalars(memories).all()), next_cursor=found.next_cursor)


def of_job(db: Session, job: Job) -> Page[RememberedClaim]:
    """All of them, stale or not, in the order of the answer."""
    return Page(items=_show(db, db.scalars(select(Memory).filter_by(job_id=job.id).order_by(Memory.start)).all()))


def forget(db: Session, project_id: UUID, memory_id: UUID) -> None:
    if not db.scalar(delete(Memory).filter_by(project_id=project_id, id=memory_id).returning(Memory.id)):
        raise NotFoundError(f"There is no remembered claim {memory_id}.")


def remember_allowed(runtime: Runtime, db: Session, jobs: Collection[Job]) -> None:
    for job in jobs:
        if job.decision == Decision.ALLOWED and policies.pinned(runtime, job.project_id, job.policy_version).memory:
            with optional(db, job, "memory"):
                db.add_all(_memories(job))


def _memories(job: Job) -> list[Memory]:
    case, pins = Case.parse(job.request["case"]), {pin["id"]: pin for pin in used_pins(job.request)}
    sent, question = case.texts(), case.asked
    memories = []
    for claim in Result.from_dict(job.result or {}).claims:
        if claim.label is not Label.SUPPORTED or not claim.evidence:
            continue
        evidence = []
        for position, passage in enumerate(claim.evidence):
            row = MemoryEvidence(position=position, source_name=passage.source_id, start=passage.start, end=passage.end)
            if pin := pins.get(passage.source_id):
                row.source_id, row.version = UUID(pin["uuid"]), pin["version"]
            else:
                row.text = sent[passage.source_id][passage.start : passage.end]
            evidence.append(row)
        memories.append(
            Memory(
                project_id=job.project_id,
                job_id=job.id,
                question=question and question[:_QUESTION_CHARACTERS],
                text=claim.text,
                start=claim.start,
                end=claim.end,
                confidence=claim.confidence,
                evidence=evidence,
            )
        )
    return memories


def _show(db: Session, memories: Sequence[Memory]) -> list[RememberedClaim]:
    evidence: dict[UUID, list[RememberedEvidence]] = {}
    for row in db.execute(_PASSAGES.where(MemoryEvidence.memory_id.in_([memory.id for memory in memories]))):
        evidence.setdefault(row.memory_id, []).append(RememberedEvidence.model_validate(row))
    columns = RememberedClaim.model_fields.keys() - {"freshness", "evidence"}
    return [
        RememberedClaim(**{name: getattr(memory, name) for name in columns}, freshness=_freshness(kept), evidence=kept)
        for memory in memories
        # One without evidence was erased between the two reads.
        if (kept := evidence.get(memory.id))
    ]


def _freshness(evidence: Sequence[RememberedEvidence]) -> Freshness:
    if any(passage.stale for passage in evidence):
        return Freshness.STALE
    return Freshness.CURRENT if all(passage.version for passage in evidence) else Freshness.UNTRACKED
