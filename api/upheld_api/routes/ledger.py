"""A project's ledger."""

from typing import Annotated
from uuid import UUID

from fastapi import Query

from upheld.ledger.chain import Audit
from upheld.ledger.checkpoints import Checkpoint
from upheld.server.views import Page, Paging
from upheld.service.ledger import service as ledger
from upheld.service.ledger.views import EntryView
from upheld_api.downloads import JsonLines
from upheld_api.routing import Service, Viewer, api_router

router = api_router("ledger")


@router.get("/ledger")
def list_entries(paging: Annotated[Paging, Query()], caller: Viewer, runtime: Service) -> Page[EntryView]:
    """The project's entries, newest first."""
    with runtime.transaction() as db:
        return ledger.page(db, caller.project_id, paging)


@router.get("/jobs/{job_id}/entry")
def get_entry(job_id: UUID, caller: Viewer, runtime: Service) -> EntryView:
    """The entry of a job that has ended. It is still there once the job is erased."""
    with runtime.transaction() as db:
        return ledger.entry_of(db, caller.project_id, job_id)


@router.get("/ledger/verify")
def verify_ledger(caller: Viewer, runtime: Service) -> Audit:
    """Check the whole chain, and name the first entry that was changed, removed or cut off."""
    return ledger.verify(runtime, caller.project_id)


@router.get("/ledger/checkpoint")
def get_checkpoint(caller: Viewer, runtime: Service) -> Checkpoint:
    """A signed statement of the ledger as it is now, to keep somewhere else."""
    return ledger.checkpoint(runtime, caller.project_id)


@router.get("/ledger/export", response_class=JsonLines, status_code=200)
def export_ledger(caller: Viewer, runtime: Service) -> JsonLines:
    """The newest checkpoint, then every entry, as JSON Lines."""
    return JsonLines.of(ledger.export_lines(runtime, caller.project_id))
