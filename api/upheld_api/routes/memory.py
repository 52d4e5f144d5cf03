"""A project's remembered claims."""

from typing import Annotated
from uuid import UUID

from fastapi import Query

from upheld.server.views import Page
from upheld.service.jobs import history
from upheld.service.memory import service as memory
from upheld.service.memory.views import MemoryFilter, RememberedClaim
from upheld_api.routing import Admin, Service, Viewer, api_router

router = api_router("memory")


@router.get("/memory")
def list_memory(wanted: Annotated[MemoryFilter, Query()], caller: Viewer, runtime: Service) -> Page[RememberedClaim]:
    """Remembered claims, newest first. Stale ones are left out unless they are asked for."""
    with runtime.transaction() as db:
        return memory.page(db, caller.project_id, wanted)


@router.get("/jobs/{job_id}/memory")
def list_job_memory(job_id: UUID, caller: Viewer, runtime: Service) -> Page[RememberedClaim]:
    """What was remembered of a job's answer, stale or not, in order and on one page."""
    with runtime.transaction() as db:
        return memory.of_job(db, history.find(db, caller, job_id))


@router.delete("/memory/{memory_id}", status_code=204)
def forget_claim(memory_id: UUID, caller: Admin, runtime: Service) -> None:
    """Remove one remembered claim. Its job stays as it is."""
    with runtime.transaction() as db:
        memory.forget(db, caller.project_id, memory_id)
