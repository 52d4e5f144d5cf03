"""Accepts consistency checks, and shows their results."""

from upheld.queue.runtime import Runtime
from upheld.queue.tables import Job
from upheld.server.errors import NotFoundError
from upheld.service.connections import service as connections
from upheld.service.consistency.steps import CONSISTENCY, QUESTION
from upheld.service.consistency.views import ConsistencyJob, QuestionBody, SamplesBody
from upheld.service.jobs import service as intake
from upheld.service.jobs.views import JobOptions, JobView
from upheld.service.keys.service import Caller
from upheld.store.columns import Json

REQUEST_FORMAT = 1
_LIVE_SAMPLES, _LIVE_CHARACTERS = 20, 4_000
"""A check past either waits behind live verifications, which it would otherwise hold up for seconds."""


def submit(runtime: Runtime, caller: Caller, body: SamplesBody | QuestionBody, idempotency_key: str | None) -> Job:
    """Queue a check of one question."""

    def prepare(body: SamplesBody | QuestionBody) -> Json:
        named = [body.embeddings] if body.embeddings else []
        if isinstance(body, QuestionBody):
            runtime.settings.check_limit("max_calls", body.calls, "The question takes {} calls")
            named += body.connections
        if named:
            connections.require(runtime, db, caller.project_id, named)
        return {"format": REQUEST_FORMAT, **body.model_dump(mode="json", exclude=set(JobOptions.model_fields))}

    kind = QUESTION if isinstance(body, QuestionBody) else CONSISTENCY
    with runtime.transaction() as db:
        [job], _ = intake.submit(
            runtime, db, caller, kind, [body], prepare, bulk=not _is_small(body), idempotency_key=idempotency_key
        )
    return job


def show(job: Job) -> ConsistencyJob:
    if job.kind not in (CONSISTENCY.name, QUESTION.name):
        raise NotFoundError(f"The job {job.id} is of the kind {job.kind}, and not a check of one question.")
    sent = {name: job.request.get(name) for name in ("question", "samples")}
    return ConsistencyJob.model_validate({**dict(JobView.model_validate(job)), **sent})


def _is_small(body: SamplesBody | QuestionBody) -> bool:
    # Cosine may first have to fetch its model.
    if isinstance(body, QuestionBody) or body.method == "cosine":
        return False
    return len(body.samples) <= _LIVE_SAMPLES and sum(map(len, [*body.samples, body.answer or ""])) <= _LIVE_CHARACTERS
