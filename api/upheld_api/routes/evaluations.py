"""Evaluating datasets, and holding them to a baseline."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from tempfile import SpooledTemporaryFile
from typing import IO, Annotated, Any
from uuid import UUID

import anyio
from fastapi import Query, Request, Response
from starlette.datastructures import UploadFile

from upheld.errors import InputError
from upheld.evaluation.comparison import Comparison
from upheld.evaluation.metrics import CaseResult
from upheld.server.views import Page, Paging
from upheld.service.evaluations import baselines, cases, reports
from upheld.service.evaluations import service as evaluations
from upheld.service.evaluations.options import EvaluationOptions
from upheld.service.evaluations.views import (
    BaselineView,
    CaseFilter,
    ComparisonQuery,
    EvaluationFilter,
    EvaluationView,
    ListedEvaluation,
    PinForm,
)
from upheld.service.jobs.views import JobView
from upheld_api.downloads import JsonFile
from upheld_api.preconditions import Expected
from upheld_api.routing import Admin, Member, Service, Submitter, Viewer, api_router, body_limit
from upheld_api.waiting import FINISHED_IN_TIME, IdempotencyKey, Wait, accepted

router = api_router("evaluations")
_IN_MEMORY = 1 << 20
# Checking a large dataset takes seconds of the interpreter, which live requests share.
_READERS = anyio.CapacityLimiter(2)


def _body_with(name: str, schema: dict[str, Any]) -> dict[str, Any]:
    options = EvaluationOptions.model_json_schema()["properties"]
    return {"schema": {"type": "object", "required": [name], "properties": {name: schema, **options}}}


# The route reads its body itself, since FastAPI would hold all of it in memory.
_BODY = {
    "application/json": _body_with("cases", {"type": "array", "minItems": 1, "items": {"type": "object"}}),
    "multipart/form-data": _body_with("file", {"type": "string", "format": "binary"}),
}


@router.post(
    "/evaluations",
    status_code=202,
    responses=FINISHED_IN_TIME,
    openapi_extra={"requestBody": {"required": True, "content": _BODY}},
)
@body_limit("max_evaluation_bytes")
async def submit_evaluation(
    caller: Submitter,
    runtime: Service,
    request: Request,
    response: Response,
    wait: Wait = 0,
    idempotency_key: IdempotencyKey = None,
) -> JobView:
    """Queue a dataset for evaluation, behind live traffic: `{"cases": [...]}`, or a file that the CLI would read."""
    async with _dataset(request) as (stream, name, fields):
        fields += request.query_params.multi_items()
        job = await anyio.to_thread.run_sync(
            evaluations.submit, runtime, caller, stream, name, fields, idempotency_key, limiter=_READERS
        )
    return await accepted(request, response, caller, job, wait)


@asynccontextmanager
async def _dataset(request: Request) -> AsyncIterator[tuple[IO[bytes], str | None, list[tuple[str, str]]]]:
    """The file with its name and the form's other fields, or else the body with no name."""
    if request.headers.get("content-type", "").lower().startswith("multipart/form-data"):
        async with request.form(max_files=1, max_fields=50) as form:
            if not isinstance(file := form.get("file"), UploadFile):
                raise InputError("file: send the dataset as a file in this field, as with curl -F file=@cases.jsonl.")
            fields = [(name, value) for name, value in form.multi_items() if isinstance(value, str)]
            yield file.file, (file.filename or "file")[-200:], fields
        return
    with SpooledTemporaryFile(_IN_MEMORY) as spool:
        body = UploadFile(spool)  # type: ignore[arg-type]
        async for chunk in request.stream():
            await body.write(chunk)
        yield spool, None, []


@router.get("/evaluations")
def list_evaluations(
    wanted: Annotated[EvaluationFilter, Query()], caller: Viewer, runtime: Service
) -> Page[ListedEvaluation]:
    """The project's evaluations, newest first, with their means."""
    with runtime.transaction() as db:
        return reports.page(db, caller.project_id, wanted)


@router.get("/evaluations/{job_id}")
def get_evaluation(job_id: UUID, caller: Member, runtime: Service) -> EvaluationView:
    """An evaluation with its progress and, once it is done, all of its report but the cases."""
    with runtime.transaction() as db:
        return reports.show(db, reports.find(db, caller, job_id))


@router.get("/evaluations/{job_id}/cases")
def list_evaluation_cases(
    job_id: UUID, wanted: Annotated[CaseFilter, Query()], caller: Member, runtime: Service
) -> Page[CaseResult]:
    """The cases judged so far: errors first, then from the lowest score."""
    with runtime.transaction() as db:
        return cases.page(db, reports.find(db, caller, job_id).id, wanted)


@router.get("/evaluations/{job_id}/report", response_class=JsonFile, status_code=200)
def download_report(job_id: UUID, caller: Member, runtime: Service) -> JsonFile:
    """The whole report, byte for byte as `upheld evaluate --output` writes it."""
    with runtime.transaction() as db:
        report = reports.load(runtime, db, reports.find(db, caller, job_id).id)
    return JsonFile(report.chunks(), headers={"content-disposition": f'attachment; filename="{job_id}.json"'})


@router.get("/evaluations/{job_id}/comparison")
def compare_evaluations(
    job_id: UUID, wanted: Annotated[ComparisonQuery, Query()], caller: Viewer, runtime: Service
) -> Comparison:
    """What changed since another evaluation of the same questions, as `upheld compare` gives it."""
    return baselines.comparison(runtime, caller, job_id, wanted)


@router.put("/evaluations/{job_id}/baseline")
def pin_evaluation(job_id: UUID, form: PinForm, expected: Expected, caller: Admin, runtime: Service) -> BaselineView:
    """Hold later evaluations of this name to this one. A regression fires `evaluation.regressed`."""
    with runtime.transaction() as db:
        return baselines.pin(runtime, db, caller, job_id, form, expected)


@router.get("/evaluation-baselines")
def list_evaluation_baselines(
    paging: Annotated[Paging, Query()], caller: Viewer, runtime: Service
) -> Page[BaselineView]:
    """The project's baselines, by name."""
    with runtime.transaction() as db:
        return baselines.page(db, caller.project_id, paging)


@router.delete("/evaluation-baselines/{baseline_id}", status_code=204)
def unpin_evaluation(baseline_id: UUID, caller: Admin, runtime: Service) -> None:
    """Stop comparing with this baseline. Its evaluation stays."""
    with runtime.transaction() as db:
        baselines.unpin(db, caller.project_id, baseline_id)
