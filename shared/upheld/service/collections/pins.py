"""A job pins one version of a collection, and then the documents that its evidence is in, like any stored source."""

import threading
from collections.abc import Iterable
from typing import TYPE_CHECKING, TypedDict
from uuid import UUID

from cachetools import TTLCache
from sqlalchemy import select
from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.orm import Session

from upheld import text_caches
from upheld.domain.case import Case, Source
from upheld.domain.result import Claim
from upheld.domain.source import document_named
from upheld.errors import InputError
from upheld.queue.steps import Work
from upheld.queue.tables import Job
from upheld.service.collections import members
from upheld.service.collections.tables import CollectionPin, Member, StoredCollection
from upheld.service.sources import service as sources
from upheld.service.sources.service import Pinned
from upheld.service.sources.tables import SourceVersion, StoredSource

if TYPE_CHECKING:
    from upheld.verification.knowledge.base import KnowledgeBase

_INDEXED_CHARACTERS = 60_000_000
_INDEXED_SECONDS = 3600


class PinnedCollection(TypedDict):
    """A version of a collection, as a job's request records it."""

    name: str
    uuid: str
    version: int


def pin(db: Session, project_id: UUID, name: str) -> PinnedCollection:
    """The latest version, which stays until the transaction ends."""
    query = select(StoredCollection).filter_by(project_id=project_id, name=name, deleted_at=None)
    collection = db.scalar(query.with_for_update(read=True))
    if collection is None or not collection.documents:
        raise InputError(f"collection: this project has no collection {name!r}, or it is empty.")
    return PinnedCollection(name=name, uuid=str(collection.id), version=collection.version)


def keep(db: Session, job: Job) -> None:
    """Keep the documents of the job's version for as long as the job, even if they leave the collection."""
    if pinned := job.request.get("collection"):
        db.execute(insert(CollectionPin).values(job_id=job.id, collection_id=pinned["uuid"], version=pinned["version"]))


_indexed: "TTLCache[tuple[str, int], KnowledgeBase]" = TTLCache(
    _INDEXED_CHARACTERS, _INDEXED_SECONDS, getsizeof=lambda knowledge: min(knowledge.characters, _INDEXED_CHARACTERS)
)
_indexing = threading.Lock()


def _forget() -> None:
    with _indexing:
        _indexed.clear()


text_caches.register(_forget)


def knowledge_for(work: Work) -> "KnowledgeBase | None":
    """The index of the job's collection, if it names one. A worker builds it once for all the jobs of a version."""
    from upheld.verification.knowledge.base import KnowledgeBase  # Here, so that the API does not load the checker.

    if not (pinned := work.job.request.get("collection")):
        return None
    key = pinned["uuid"], pinned["version"]
    texts = select(Member.name, SourceVersion.text, SourceVersion.title).join_from(Member, SourceVersion, members.HOLDS)
    with _indexing:
        if (knowledge := _indexed.get(key)) is None:
            with work.runtime.transaction() as db:
                rows = db.execute(texts.where(Member.collection_id == key[0], members.in_version(key[1]))).all()
            if not rows:
                raise InputError(sources.ERASED)
            knowledge = KnowledgeBase([Source(id=name, text=text, title=title) for name, text, title in rows])
            _indexed[key] = knowledge
    return knowledge


def with_evidence(work: Work, case: Case, claims: Iterable[Claim]) -> tuple[Case, list[Pinned]]:
    """The case with the collection's documents that these claims have their evidence in, which are now pinned.

    From then on, the erasure of one reaches the job. It needs no index, so any pool can do it.
    """
    if not (pinned := work.job.request.get("collection")):
        return case, []
    own = case.texts()
    named = dict.fromkeys(each.source_id for claim in claims for each in claim.evidence if each.source_id not in own)
    with work.runtime.transaction() as db:
        first_id = _first_of_family(db, work.job)
        pins = _pin_documents(db, pinned, {name: document_named(name, own) for name in named})
        if first_id:
            sources.keep(db, first_id, pins)
        documents = tuple(filter(None, sources.read(db, pins)))
    return case.model_copy(update={"sources": (*case.sources, *documents)}), pins


def _pin_documents(db: Session, pinned: PinnedCollection, documents: dict[str, str]) -> list[Pinned]:
    """`documents` has the name of each in the collection, by its name in evidence."""
    about = (StoredSource.id, StoredSource.name.label("stored_as"), SourceVersion.version, SourceVersion.characters)
    query = select(Member.name, *about).join_from(Member, StoredSource).join(SourceVersion, members.HOLDS)
    query = query.where(Member.collection_id == pinned["uuid"], members.in_version(pinned["version"]))
    query = query.where(Member.name.in_(documents.values())).order_by(StoredSource.id)
    rows = {row.name: row for row in db.execute(query.with_for_update(read=True, key_share=True, of=StoredSource))}
    if not rows.keys() >= set(documents.values()):
        raise InputError(sources.ERASED)
    return [
        Pinned(id=name, uuid=str(row.id), version=row.version, characters=row.characters, stored_as=row.stored_as)
        for name, row in zip(documents, map(rows.__getitem__, documents.values()), strict=True)
    ]


def _first_of_family(db: Session, job: Job) -> UUID | None:
    """The job that holds the pins of its retries and repairs, kept from erasure for now. None if it is erased."""
    first: Job | None = job
    while first and first.parent_id:
        first = db.get(Job, first.parent_id)
    if first is None:
        return None
    return db.scalar(select(Job.id).filter_by(id=first.id).with_for_update(read=True, key_share=True))
