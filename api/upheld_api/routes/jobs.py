"""Jobs of every kind."""

from typing import Annotated
from uuid import UUID

from fastapi import Query, Request

from upheld.queue import endings
from upheld.server.views import Page
from upheld.service.jobs import erasure, history
from upheld.service.jobs import service as intake
from upheld.service.jobs.views import JobCount, JobFilter, JobListing, JobView, ListedJob
from upheld_api.routing import Admin, Member, Service, Submitter, Viewer, api_router
from upheld_api.waiting import Wait, wait_for

router = api_router("jobs")


@router.get("/jobs")
def list_jobs(wanted: Annotated[JobListing, Query()], caller: Viewer, runtime: Service) -> Page[ListedJob]:
    """The project's jobs, newest first, without their results."""
    with runtime.transaction() as db:
        return history.page(db, caller.project_id, wanted)


@router.get("/jobs/count")
def count_jobs(wanted: Annotated[JobFilter, Query()], caller: Viewer, runtime: Service) -> JobCount:
    """How many jobs the list has with these filters, up to 10,000."""
    with runtime.transaction() as db:
        return history.count(db, caller.project_id, wanted)


@router.get("/jobs/{job_id}")
async def get_job(job_id: UUID, caller: Member, request: Request, wait: Wait = 0) -> JobView:
    """A job, with its result if it is done."""
    return await wait_for(request, caller, job_id, wait)


@router.post("/jobs/{job_id}/cancel")
def cancel_job(job_id: UUID, caller: Submitter, runtime: Service) -> JobView:
    """End a job that has not ended."""
    with runtime.transaction() as db:
        job = history.find(db, caller, job_id, lock=True)
        endings.cancel(runtime, db, job)
        return JobView.model_validate(job)


@router.post("/jobs/{job_id}/retry", status_code=202)
def retry_job(job_id: UUID, caller: Submitter, runtime: Service) -> JobView:
    """Run a failed or cancelled job again, as a new job whose `parent_id` is this one."""
    with runtime.transaction() as db:
        return JobView.model_validate(intake.retry(runtime, db, caller, history.find(db, caller, job_id, lock=True)))


@router.delete("/jobs/{job_id}", status_code=204)
def erase_job(job_id: UUID, caller: Admin, runtime: Service) -> None:
    """Erase every copy of a job's text, with its parent and children. The ledger keeps their entries."""
    with runtime.transaction() as db:
        erasure.erase(runtime, db, history.find(db, caller, job_id))
