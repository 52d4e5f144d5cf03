"""Stored sources. An edit is a new version, and a job pins the versions that it used."""

import hashlib
from collections.abc import Sequence
from typing import NotRequired, TypedDict
from uuid import UUID

from sqlalchemy import ColumnElement, delete, exists, func, select, tuple_
from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.orm import Session, undefer

from upheld.domain.case import Source
from upheld.errors import InputError
from upheld.queue.runtime import Runtime
from upheld.server.errors import ConflictError, NotFoundError
from upheld.server.views import Page, Paging, paginate
from upheld.service.collections.members import IS_PINNED, Membership, check_size
from upheld.service.sources.tables import Pin, SourceVersion, StoredSource
from upheld.service.sources.views import SourceSummary, SourceText, SourceView, VersionView

ERASED = "A source that this job named was erased before the job ended."


class Pinned(TypedDict):
    """A version of a source, as a job's request records it."""

    id: str
    uuid: str
    version: int
    characters: int
    stored_as: NotRequired[str]
    """For a document of a collection, whose `id` is its path there, the id of its stored source."""


def save(
    runtime: Runtime, db: Session, project_id: UUID, name: str, form: SourceText, *, only_new: bool
) -> SourceSummary:
    """Store a source or its next version. The same text and title again are not a new version."""
    membership = Membership(db, project_id, name)
    source, latest = store(runtime, db, project_id, name, form, only_new=only_new)
    membership.follow(source)
    if membership.collection:
        check_size(runtime.settings, membership.collection)
    return _summary(name, latest)


def store(
    runtime: Runtime, db: Session, project_id: UUID, name: str, form: SourceText, *, only_new: bool
) -> tuple[StoredSource, SourceVersion]:
    """As `save`, for a caller that sees to the source's collection."""
    text, title = form.text, form.title
    runtime.settings.check_limit("max_source_characters", len(text), "The source has {} characters")
    db.execute(insert(StoredSource).values(project_id=project_id, name=name, version=0).on_conflict_do_nothing())
    source = find(db, project_id, name, lock=True)
    latest = None if source.deleted_at else db.get(SourceVersion, (source.id, source.version))
    if latest and only_new:
        raise ConflictError("A source has this id already. Choose another id, or edit that source.")
    digest = content_hash(text)
    if latest is None or (latest.content_hash, latest.title) != (digest, title):
        source.version, source.deleted_at = source.version + 1, None
        latest = SourceVersion(
            source_id=source.id,
            version=source.version,
            text=text,
            title=title,
            characters=len(text),
            content_hash=digest,
        )
        db.add(latest)
        db.flush()
    return source, latest


def content_hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def lock_version(db: Session, project_id: UUID, name: str) -> int | None:
    """The latest version, which stays so until the transaction ends. None unless there is such a source."""
    # A row to lock, so that two who both mean to create the source take turns.
    db.execute(insert(StoredSource).values(project_id=project_id, name=name, version=0).on_conflict_do_nothing())
    source = find(db, project_id, name, lock=True)
    return source.version if source.version and not source.deleted_at else None


def get(db: Session, project_id: UUID, name: str, version: int | None) -> SourceView:
    """The latest version, or an earlier one. A deleted source has only those that jobs pinned."""
    source = find(db, project_id, name)
    if version is None and source.deleted_at:
        raise NotFoundError(f"The source {name!r} was deleted.")
    if (row := db.get(SourceVersion, (source.id, version or source.version))) is None:
        raise NotFoundError(f"The source {name!r} has no version {version}.")
    return SourceView(text=row.text, **_summary(name, row).model_dump())


def page(db: Session, project_id: UUID, paging: Paging) -> Page[SourceSummary]:
    query = select(StoredSource).where(StoredSource.project_id == project_id, StoredSource.deleted_at.is_(None))
    found = paginate(db, query, [StoredSource.name], paging, lambda source: source.name, descending=False)
    latest = _latest(db, project_id, found.items)
    items = [_summary(name, latest[name]) for name in found.items if name in latest]
    return Page(items=items, next_cursor=found.next_cursor)


def versions(db: Session, project_id: UUID, name: str, paging: Paging) -> Page[VersionView]:
    query = select(SourceVersion).where(SourceVersion.source_id == find(db, project_id, name).id)
    return paginate(db, query, [SourceVersion.version], paging, VersionView.model_validate)


def remove(db: Session, project_id: UUID, name: str) -> None:
    """Delete a source, keeping the versions that jobs pinned."""
    membership = Membership(db, project_id, name)
    source = find(db, project_id, name, lock=True)
    membership.follow(source, is_gone=True)
    source.deleted_at = source.deleted_at or db.scalar(select(func.now()))
    _drop_unpinned(db, SourceVersion.source_id == source.id)


def pin(db: Session, project_id: UUID, names: Sequence[str]) -> list[Pinned]:
    """The latest versions of these sources, which stay until the transaction ends."""
    if not names:
        return []
    wanted = select(StoredSource.id).where(StoredSource.project_id == project_id, StoredSource.name.in_(names))
    db.execute(wanted.order_by(StoredSource.id).with_for_update(read=True))
    latest = _latest(db, project_id, names)
    if missing := [name for name in names if name not in latest]:
        raise InputError(f"source_ids: this project has no source {missing[0]!r}.")
    rows = ((name, latest[name]) for name in names)
    return [
        Pinned(id=name, uuid=str(row.source_id), version=row.version, characters=row.characters) for name, row in rows
    ]


def keep(db: Session, job_id: UUID, pins: Sequence[Pinned]) -> None:
    """Keep these versions for as long as the job, even if their sources are deleted."""
    if pins:
        rows = [{"job_id": job_id, "source_id": UUID(pin["uuid"]), "version": pin["version"]} for pin in pins]
        db.execute(insert(Pin).on_conflict_do_nothing(), rows)


def read(db: Session, pins: Sequence[Pinned]) -> list[Source | None]:
    """The text of pinned versions, in order. None for one that has been erased."""
    if not pins:
        return []
    keys = [(UUID(pin["uuid"]), pin["version"]) for pin in pins]
    query = select(SourceVersion).where(tuple_(SourceVersion.source_id, SourceVersion.version).in_(keys))
    rows = {(row.source_id, row.version): row for row in db.scalars(query.options(undefer(SourceVersion.text)))}
    found = zip(pins, map(rows.get, keys), strict=True)
    return [Source(id=pin["id"], text=row.text, title=row.title) if row else None for pin, row in found]


def drop_released_versions(runtime: Runtime) -> None:
    """Remove the versions of deleted sources once the last job that pinned them is erased."""
    with runtime.transaction() as db:
        deleted = select(StoredSource.id).where(StoredSource.deleted_at.is_not(None))
        _drop_unpinned(db, SourceVersion.source_id.in_(deleted.with_for_update(skip_locked=True)))


def _drop_unpinned(db: Session, which: ColumnElement[bool]) -> None:
    pinned = exists().where(Pin.source_id == SourceVersion.source_id, Pin.version == SourceVersion.version)
    db.execute(delete(SourceVersion).where(which, ~pinned, ~IS_PINNED))


def find(db: Session, project_id: UUID, name: str, *, lock: bool = False) -> StoredSource:
    query = select(StoredSource).where(StoredSource.project_id == project_id, StoredSource.name == name)
    if (source := db.scalar(query.with_for_update() if lock else query)) is None:
        raise NotFoundError(f"There is no source {name!r}. It was erased, or never stored.")
    return source


def _latest(db: Session, project_id: UUID, names: Sequence[str]) -> dict[str, SourceVersion]:
    query = select(StoredSource.name, SourceVersion).join(SourceVersion)
    query = query.where(StoredSource.project_id == project_id, StoredSource.name.in_(names))
    return dict(
        db.execute(query.where(SourceVersion.version == StoredSource.version, StoredSource.deleted_at.is_(None))).all()
    )


def _summary(name: str, version: SourceVersion) -> SourceSummary:
    return SourceSummary(id=name, **VersionView.model_validate(version).model_dump())
