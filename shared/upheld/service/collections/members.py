"""Which versions of which sources a collection has. Any change to them is a new version of the collection."""

from collections.abc import Collection, Sequence
from uuid import UUID

from sqlalchemy import ColumnElement, and_, exists, func, or_, select, update
from sqlalchemy.orm import InstrumentedAttribute, Session

from upheld.server.settings import ServerSettings
from upheld.service.collections.tables import CollectionPin, Member, StoredCollection
from upheld.service.sources.tables import SourceVersion, StoredSource

HOLDS = and_(Member.source_id == SourceVersion.source_id, Member.source_version == SourceVersion.version)


def in_version(version: int | InstrumentedAttribute[int]) -> ColumnElement[bool]:
    return and_(Member.added_in <= version, or_(Member.removed_in.is_(None), Member.removed_in > version))


_pinned = exists().where(CollectionPin.collection_id == Member.collection_id, in_version(CollectionPin.version))
IS_PINNED = exists().where(HOLDS, _pinned.correlate(Member))
"""Of a source's version: some job pinned a version of a collection that has it."""


def advance(
    db: Session, collection: StoredCollection, added: Sequence[tuple[str, UUID, int]], removed: Collection[str]
) -> None:
    """Make a locked collection's next version. Each that is `added` is a name, a source and its version."""
    collection.version, collection.updated_at = collection.version + 1, db.scalars(select(func.now())).one()
    present = (Member.collection_id == collection.id, Member.removed_in.is_(None))
    replaced = Member.name.in_([*removed, *(name for name, _, _ in added)])
    db.execute(update(Member).where(*present, replaced).values(removed_in=collection.version))
    db.add_all(
        Member(
            collection_id=collection.id,
            name=name,
            added_in=collection.version,
            source_id=source_id,
            source_version=version,
        )
        for name, source_id, version in added
    )
    db.flush()
    sizes = select(func.count(), func.coalesce(func.sum(SourceVersion.characters), 0)).join_from(
        Member, SourceVersion, HOLDS
    )
    collection.documents, collection.characters = db.execute(sizes.where(*present)).one()


def check_size(settings: ServerSettings, collection: StoredCollection) -> None:
    settings.check_limit("max_collection_documents", collection.documents, "The collection would have {} documents")
    settings.check_limit("max_collection_characters", collection.characters, "The collection would have {} characters")


class Membership:
    """Lets a collection follow a change to one of its sources. Make it before the source is locked."""

    def __init__(self, db: Session, project_id: UUID, source_name: str) -> None:
        self._db = db
        named = select(StoredCollection).filter_by(project_id=project_id, name=source_name.partition(":")[0])
        self.collection = db.scalar(named.with_for_update()) if ":" in source_name else None

    def follow(self, source: StoredSource, *, is_gone: bool = False) -> None:
        present = select(Member).filter_by(source_id=source.id, removed_in=None)
        if self.collection is None or (member := self._db.scalar(present)) is None:
            return
        if is_gone:
            advance(self._db, self.collection, [], [member.name])
        elif member.source_version != source.version:
            advance(self._db, self.collection, [(member.name, source.id, source.version)], [])
