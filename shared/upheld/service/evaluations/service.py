"""Accepts a dataset for evaluation."""

from collections.abc import Iterable
from typing import IO
from uuid import uuid4

from upheld.queue.runtime import Runtime
from upheld.queue.tables import Job
from upheld.service.connections import service as connections
from upheld.service.evaluations import uploads
from upheld.service.evaluations.options import LLM, EvaluationOptions, read_options
from upheld.service.evaluations.steps import EVALUATION
from upheld.service.jobs import service as intake
from upheld.service.jobs.views import JobOptions
from upheld.service.keys.service import Caller
from upheld.store.columns import Json

_REQUEST_FORMAT = 1


class _Body(EvaluationOptions):
    cases: str
    """Their digest, which stands for them when a request is repeated and in the ledger."""


def submit(
    runtime: Runtime,
    caller: Caller,
    stream: IO[bytes],
    file_name: str | None,
    fields: Iterable[tuple[str, str]],
    idempotency_key: str | None,
) -> Job:
    """Check every row, and queue the evaluation. With no `file_name` it is a body, and may hold options too."""
    settings = runtime.settings
    with uploads.read_upload(settings, stream, file_name or "body") as upload:
        options = read_options(fields, {} if file_name else upload.members, max_depth=settings.max_json_depth)
        body, dataset_id = _Body(**dict(options), cases=upload.digest.hexdigest()), uuid4()
        with runtime.transaction() as db:

            def prepare(_: _Body) -> Json:
                if options.judge.startswith(LLM):
                    connections.require(runtime, db, caller.project_id, [options.judge.removeprefix(LLM)])
                    settings.check_limit("max_calls", upload.calls, "The judge would make at least {} calls")
                stored = {"dataset_id": str(dataset_id), "total": upload.total, "chunks": len(upload.chunks)}
                asked = options.model_dump(mode="json", exclude=set(JobOptions.model_fields))
                return {"format": _REQUEST_FORMAT, **asked, **stored}

            [job], new = intake.submit(
                runtime, db, caller, EVALUATION, [body], prepare, bulk=True, idempotency_key=idempotency_key
            )
            if new:
                upload.store(db, dataset_id, job.id)
    return job
