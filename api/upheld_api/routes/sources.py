"""A project's stored sources."""

from typing import Annotated

from fastapi import Query, Request
from fastapi.concurrency import run_in_threadpool

from upheld.server.views import Page, Paging, Version
from upheld.service.sources import erasure as source_erasure
from upheld.service.sources import service as sources
from upheld.service.sources.views import (
    DocumentText,
    SourceForm,
    SourceId,
    SourceSummary,
    SourceText,
    SourceView,
    UploadedSource,
    VersionView,
)
from upheld_api.preconditions import Expected
from upheld_api.routing import Admin, Service, Viewer, api_router, body_limit
from upheld_api.uploads import form_of_files, uploaded

router = api_router("sources")


@router.post("/sources", status_code=201)
def create_source(form: SourceForm, caller: Admin, runtime: Service) -> SourceSummary:
    """Store a source under an id that is not yet taken."""
    with runtime.transaction() as db:
        return sources.save(runtime, db, caller.project_id, form.id, form, only_new=True)


@router.put("/sources/{source_id}")
def save_source(
    source_id: SourceId, form: SourceText, expected: Expected, caller: Admin, runtime: Service
) -> SourceSummary:
    """Store a source, or its next version if the text differs."""
    with runtime.transaction() as db:
        expected.require(f"The source {source_id!r}", sources.lock_version(db, caller.project_id, source_id))
        return sources.save(runtime, db, caller.project_id, source_id, form, only_new=False)


@router.put("/sources/{source_id}/file", openapi_extra=form_of_files(many=False))
@body_limit("max_batch_bytes")
async def upload_source(
    source_id: SourceId, expected: Expected, caller: Admin, runtime: Service, request: Request
) -> UploadedSource:
    """Store the text of a PDF, Word, HTML or text file as a source, or as its next version."""
    [file] = await uploaded(request, many=False)
    saved = await run_in_threadpool(save_source, source_id, SourceText(text=file.text), expected, caller, runtime)
    return UploadedSource(**dict(saved), note=file.note)


@router.post("/documents", openapi_extra=form_of_files(many=False))
@body_limit("max_batch_bytes")
async def read_document(caller: Admin, request: Request) -> DocumentText:
    """The text of a PDF, Word, HTML or text file, to send as a source. Nothing is stored."""
    [file] = await uploaded(request, many=False)
    return file


@router.get("/sources")
def list_sources(paging: Annotated[Paging, Query()], caller: Viewer, runtime: Service) -> Page[SourceSummary]:
    """The latest version of each source, by id, without its text."""
    with runtime.transaction() as db:
        return sources.page(db, caller.project_id, paging)


@router.get("/sources/{source_id}")
def get_source(source_id: SourceId, caller: Viewer, runtime: Service, version: Version | None = None) -> SourceView:
    """The latest version of a source, or an earlier one."""
    with runtime.transaction() as db:
        return sources.get(db, caller.project_id, source_id, version)


@router.get("/sources/{source_id}/versions")
def list_source_versions(
    source_id: SourceId, paging: Annotated[Paging, Query()], caller: Viewer, runtime: Service
) -> Page[VersionView]:
    """A source's versions, newest first."""
    with runtime.transaction() as db:
        return sources.versions(db, caller.project_id, source_id, paging)


@router.delete("/sources/{source_id}", status_code=204)
def delete_source(source_id: SourceId, caller: Admin, runtime: Service, erase: bool = False) -> None:
    """Delete a source. The versions that jobs pinned stay, unless `erase` is set."""
    if erase:
        return source_erasure.erase(runtime, caller.project_id, source_id)
    with runtime.transaction() as db:
        return sources.remove(db, caller.project_id, source_id)
