"""Stores a folder as a collection. Each document is the stored source `COLLECTION:PATH`."""

from collections import Counter
from collections.abc import Sequence
from uuid import UUID

from sqlalchemy import delete, func, select, update
from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.orm import Session

from upheld.errors import InputError, as_input_error
from upheld.queue.runtime import Runtime
from upheld.server.errors import ConflictError, NotFoundError
from upheld.server.preconditions import Precondition
from upheld.server.views import Page, Paging, paginate
from upheld.service.collections import members
from upheld.service.collections.tables import Member, StoredCollection
from upheld.service.collections.views import CollectionChange, CollectionSummary, DocumentForm, DocumentView
from upheld.service.sources import erasure
from upheld.service.sources import service as sources
from upheld.service.sources.tables import SourceVersion, StoredSource
from upheld.service.sources.views import SourceForm


def save(
    runtime: Runtime,
    db: Session,
    project_id: UUID,
    name: str,
    documents: Sequence[DocumentForm],
    *,
    expected: Precondition,
    only_these: bool,
) -> CollectionChange:
    """Store the documents that differ, as one new version. With `only_these`, the others leave the collection."""
    runtime.settings.check_limit("max_collection_documents", len(documents), "There are {} documents")
    _require_distinct(name, documents)
    new = insert(StoredCollection).values(project_id=project_id, name=name, version=0, documents=0, characters=0)
    db.execute(new.on_conflict_do_nothing())
    collection = _find(db, project_id, name, lock=True, even_deleted=True)
    exists = collection.version > 0 and collection.deleted_at is None
    expected.require(f"The collection {name!r}", collection.version if exists else None)
    had = {each.name: each for each in _documents(db, collection.id, collection.version)}
    changed = [document for document in documents if _differs(document, had.get(document.name))]
    ids = {source_name(name, document.name) for document in documents}
    renamed = {each.name for each in had.values() if each.source_id in ids} - {each.name for each in documents}
    gone = [each for each in had.values() if only_these and each.source_id not in ids]
    if changed or gone:
        added = [_store(runtime, db, collection, document) for document in changed]
        members.advance(db, collection, added, renamed | {each.name for each in gone})
        _delete_sources(db, project_id, gone)
        collection.deleted_at = None
        members.check_size(runtime.settings, collection)
    return CollectionChange(
        **dict(CollectionSummary.model_validate(collection)), stored=len(changed), removed=len(gone)
    )


def source_name(collection: str, document: str) -> str:
    """A source's id has no slash."""
    return f"{collection}:{document.replace('/', ':')}"


def page(db: Session, project_id: UUID, paging: Paging) -> Page[CollectionSummary]:
    query = select(StoredCollection).filter_by(project_id=project_id, deleted_at=None)
    return paginate(db, query, [StoredCollection.name], paging, CollectionSummary.model_validate, descending=False)


def get(db: Session, project_id: UUID, name: str) -> CollectionSummary:
    return CollectionSummary.model_validate(_find(db, project_id, name))


def documents(db: Session, project_id: UUID, name: str, version: int | None) -> Page[DocumentView]:
    """Those of the latest version or an earlier one, by name and on one page."""
    collection = _find(db, project_id, name, even_deleted=version is not None)
    if version and version > collection.version:
        raise NotFoundError(f"The collection {name!r} has no version {version}.")
    return Page(items=_documents(db, collection.id, version or collection.version))


def remove(db: Session, project_id: UUID, name: str) -> None:
    """Delete a collection and its sources, keeping the versions that jobs pinned."""
    collection = _find(db, project_id, name, lock=True, even_deleted=True)
    if had := _documents(db, collection.id, collection.version):
        members.advance(db, collection, [], [each.name for each in had])
        _delete_sources(db, project_id, had)
    collection.deleted_at = collection.deleted_at or db.scalar(select(func.now()))


def erase(runtime: Runtime, project_id: UUID, name: str) -> None:
    """Erase every source that it ever had."""
    with runtime.transaction() as db:
        collection = _find(db, project_id, name, lock=True, even_deleted=True)
        ever = select(Member.source_id).filter_by(collection_id=collection.id)
        locked = select(StoredSource).where(StoredSource.id.in_(ever)).order_by(StoredSource.id).with_for_update()
        erased = erasure.erase_texts(db, project_id, db.scalars(locked).all())
        db.execute(delete(StoredCollection).filter_by(id=collection.id))
    for each in erased:
        erasure.clear_jobs(runtime, each)


def _find(
    db: Session, project_id: UUID, name: str, *, lock: bool = False, even_deleted: bool = False
) -> StoredCollection:
    query = select(StoredCollection).filter_by(project_id=project_id, name=name)
    collection = db.scalar(query.with_for_update() if lock else query)
    if collection is None or (collection.deleted_at and not even_deleted):
        raise NotFoundError(f"There is no collection {name!r}.")
    return collection


def _documents(db: Session, collection_id: UUID, version: int) -> list[DocumentView]:
    about = (SourceVersion.version, SourceVersion.content_hash, SourceVersion.characters)
    query = select(Member.name, StoredSource.name.label("source_id"), *about).join_from(Member, StoredSource)
    query = query.join(SourceVersion, members.HOLDS).where(Member.collection_id == collection_id)
    rows = db.execute(query.where(members.in_version(version)).order_by(Member.name))
    return [DocumentView.model_validate(row) for row in rows]


def _require_distinct(name: str, documents: Sequence[DocumentForm]) -> None:
    for source_id, uses in Counter(source_name(name, document.name) for document in documents).most_common(1):
        if uses > 1:
            raise InputError(f"documents: more than one would be stored as {source_id!r}. Rename one.")


def _differs(document: DocumentForm, had: DocumentView | None) -> bool:
    if document.text is not None:
        return had is None or had.content_hash != sources.content_hash(document.text)
    if had is None or had.content_hash != document.content_hash:
        raise ConflictError(f"The collection has no document {document.name!r} with that content_hash. Send its text.")
    return False


def _store(
    runtime: Runtime, db: Session, collection: StoredCollection, document: DocumentForm
) -> tuple[str, UUID, int]:
    with as_input_error(document.name):
        form = SourceForm(id=source_name(collection.name, document.name), text=document.text or "")
    try:
        source, _ = sources.store(runtime, db, collection.project_id, form.id, form, only_new=False)
    except InputError as error:
        error.args = (f"{document.name}: {error}",)
        raise
    return document.name, source.id, source.version


def _delete_sources(db: Session, project_id: UUID, gone: Sequence[DocumentView]) -> None:
    """Their text goes with the next sweep for versions that no job has pinned."""
    named = (StoredSource.project_id == project_id, StoredSource.name.in_([each.source_id for each in gone]))
    db.execute(update(StoredSource).where(*named).values(deleted_at=func.now()))
