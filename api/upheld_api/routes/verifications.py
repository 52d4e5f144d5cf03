"""Submitting answers."""

from uuid import UUID

from fastapi import Depends, Request, Response
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel, Field

from upheld.server.views import View
from upheld.service.jobs import history
from upheld.service.jobs.views import JobView
from upheld.service.keys.views import Scope
from upheld.service.verifications import service as verifications
from upheld.service.verifications.views import CaseView, VerificationBody
from upheld_api.routing import Member, Service, Submitter, api_router, body_limit
from upheld_api.waiting import FINISHED_IN_TIME, IdempotencyKey, Wait, accepted

router = api_router("verifications")


class Batch(BaseModel):
    cases: list[VerificationBody] = Field(min_length=1, fail_fast=True)


class BatchJobs(View):
    jobs: list[JobView]
    """In the order of the cases."""


# FastAPI runs a route's dependencies before it validates the body, which takes seconds for one far past these limits.
async def _count_evidence(_: Submitter, runtime: Service, request: Request) -> None:
    verifications.count_evidence(runtime.settings, await request.json())


async def _count_cases(_: Submitter, runtime: Service, request: Request) -> None:
    match await request.json():
        case {"cases": list(cases)}:
            runtime.settings.check_limit("max_batch_cases", len(cases), "The batch has {} cases")
            for position, fields in enumerate(cases):
                verifications.count_evidence(runtime.settings, fields, f"cases.{position}: ")


@router.post("/verifications", status_code=202, responses=FINISHED_IN_TIME, dependencies=[Depends(_count_evidence)])
async def submit_verification(
    body: VerificationBody,
    caller: Submitter,
    runtime: Service,
    request: Request,
    response: Response,
    wait: Wait = 0,
    idempotency_key: IdempotencyKey = None,
) -> JobView:
    """Queue an answer for verification."""
    [job] = await run_in_threadpool(
        verifications.submit, runtime, caller, [body], bulk=False, idempotency_key=idempotency_key
    )
    return await accepted(request, response, caller, job, wait)


@router.post("/verifications/batch", status_code=202, dependencies=[Depends(_count_cases)])
@body_limit("max_batch_bytes")
def submit_verifications(
    batch: Batch, caller: Submitter, runtime: Service, idempotency_key: IdempotencyKey = None
) -> BatchJobs:
    """Queue many answers, each as its own job, behind live traffic. All are accepted, or none."""
    jobs = verifications.submit(runtime, caller, batch.cases, bulk=True, idempotency_key=idempotency_key)
    return BatchJobs.model_validate({"jobs": jobs})


@router.get("/jobs/{job_id}/case")
def get_case(job_id: UUID, caller: Member, runtime: Service) -> CaseView:
    """The answer, the sources and the conversation that a job's offsets point into."""
    with runtime.transaction() as db:
        job = history.find(db, caller, job_id)
        if job.request.get("pins"):
            # Or a key that may only submit could read any stored source, by naming it in a job.
            caller.require(Scope.READ)
        return verifications.show_case(db, job)
