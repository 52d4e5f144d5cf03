"""A project's collections of stored sources."""

from typing import Annotated

from fastapi import Query, Request
from fastapi.concurrency import run_in_threadpool

from upheld.server.views import Page, Paging, Version
from upheld.service.collections import service as collections
from upheld.service.collections.views import (
    CollectionChange,
    CollectionForm,
    CollectionName,
    CollectionSummary,
    DocumentForm,
    DocumentView,
)
from upheld_api.preconditions import Expected
from upheld_api.routing import Admin, Service, Viewer, api_router, body_limit
from upheld_api.uploads import form_of_files, uploaded

router = api_router("collections")


@router.put("/collections/{collection}")
@body_limit("max_batch_bytes")
def save_collection(
    collection: CollectionName, form: CollectionForm, expected: Expected, caller: Admin, runtime: Service
) -> CollectionChange:
    """Make a collection hold these documents and no others. It gets a new version if any differ."""
    with runtime.transaction() as db:
        return collections.save(
            runtime, db, caller.project_id, collection, form.documents, expected=expected, only_these=True
        )


@router.post("/collections/{collection}/files", openapi_extra=form_of_files(many=True))
@body_limit("max_batch_bytes")
async def upload_to_collection(
    collection: CollectionName, expected: Expected, caller: Admin, runtime: Service, request: Request
) -> CollectionChange:
    """Add files to a collection, in place of any of the same names. A collection that is missing is made."""
    files = await uploaded(request, many=True)
    documents = [DocumentForm(name=file.name, text=file.text) for file in files]

    def save() -> CollectionChange:
        with runtime.transaction() as db:
            return collections.save(
                runtime, db, caller.project_id, collection, documents, expected=expected, only_these=False
            )

    change = await run_in_threadpool(save)
    return change.model_copy(update={"notes": [file.note for file in files if file.note]})


@router.get("/collections")
def list_collections(paging: Annotated[Paging, Query()], caller: Viewer, runtime: Service) -> Page[CollectionSummary]:
    """By name."""
    with runtime.transaction() as db:
        return collections.page(db, caller.project_id, paging)


@router.get("/collections/{collection}")
def get_collection(collection: CollectionName, caller: Viewer, runtime: Service) -> CollectionSummary:
    """Its latest version and its size."""
    with runtime.transaction() as db:
        return collections.get(db, caller.project_id, collection)


@router.get("/collections/{collection}/documents")
def list_collection_documents(
    collection: CollectionName, caller: Viewer, runtime: Service, version: Version | None = None
) -> Page[DocumentView]:
    """The documents of the latest version or an earlier one, by name and on one page."""
    with runtime.transaction() as db:
        return collections.documents(db, caller.project_id, collection, version)


@router.delete("/collections/{collection}", status_code=204)
def delete_collection(collection: CollectionName, caller: Admin, runtime: Service, erase: bool = False) -> None:
    """Delete a collection with its sources. The versions that jobs pinned stay, unless `erase` is set."""
    if erase:
        return collections.erase(runtime, caller.project_id, collection)
    with runtime.transaction() as db:
        return collections.remove(db, caller.project_id, collection)
