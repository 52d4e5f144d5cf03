"""Consistency checks: of samples, of a question, or of a stored suite."""

from typing import Annotated, Any
from uuid import UUID

from fastapi import Body, Request, Response
from fastapi.concurrency import run_in_threadpool
from pydantic import Discriminator, Tag

from upheld.drift.trials import Run
from upheld.service.consistency import service as consistency
from upheld.service.consistency.views import ConsistencyJob, QuestionBody, SamplesBody
from upheld.service.jobs.history import find
from upheld.service.jobs.views import JobView
from upheld.service.suites import history, runs
from upheld.service.suites.views import SuiteBody, SuiteRunJob
from upheld_api.routing import Member, Service, Submitter, api_router, takes_a_form
from upheld_api.waiting import FINISHED_IN_TIME, IdempotencyKey, Wait, accepted

router = api_router("consistency")


def _form(body: Any) -> str | None:
    """Told by its keys, so that an error speaks of the one form that was meant."""
    return next((key for key in ("suite", "samples", "question") if isinstance(body, dict) and key in body), None)


CheckBody = Annotated[
    Annotated[SamplesBody, Tag("samples")]
    | Annotated[QuestionBody, Tag("question")]
    | Annotated[SuiteBody, Tag("suite")],
    Discriminator(
        _form,
        custom_error_type="form",
        custom_error_message="expected samples, a question with connections, or a suite",
    ),
    Body(),
]


@router.post("/consistency-checks", status_code=202, responses=FINISHED_IN_TIME)
@takes_a_form
async def submit_consistency_check(
    body: CheckBody,
    caller: Submitter,
    runtime: Service,
    request: Request,
    response: Response,
    wait: Wait = 0,
    idempotency_key: IdempotencyKey = None,
) -> JobView:
    """Queue a check of `samples`, of a `question` on `connections`, or of a stored `suite`."""
    if isinstance(body, SuiteBody):
        job = await run_in_threadpool(runs.submit, runtime, caller, body, idempotency_key)
    else:
        job = await run_in_threadpool(consistency.submit, runtime, caller, body, idempotency_key)
    return await accepted(request, response, caller, job, wait)


@router.get("/consistency-checks/{job_id}")
def get_consistency_check(job_id: UUID, caller: Member, runtime: Service) -> ConsistencyJob:
    """A job of the kind `consistency` or `question`."""
    with runtime.transaction() as db:
        return consistency.show(find(db, caller, job_id))


@router.get("/suite-runs/{job_id}")
def get_suite_run(job_id: UUID, caller: Member, runtime: Service) -> SuiteRunJob:
    """A job of the kind `suite_run`."""
    with runtime.transaction() as db:
        return history.show(find(db, caller, job_id))


@router.get("/jobs/{job_id}/replies")
def get_replies(job_id: UUID, caller: Member, runtime: Service) -> Run:
    """Every reply that a question or a run has had so far. `upheld drift compare` reads this form."""
    with runtime.transaction() as db:
        return history.replies(db, find(db, caller, job_id).id)
