"""The answers with a wrong verdict, as a dataset for `upheld evaluate`."""

from collections.abc import Iterator
from typing import Any
from uuid import UUID

import orjson
from sqlalchemy import exists, select
from sqlalchemy.orm import undefer

from upheld.domain.result import Result
from upheld.queue.runtime import Runtime
from upheld.queue.tables import Job
from upheld.server.views import Paging, paginate
from upheld.service.reviews import service as marks
from upheld.service.reviews.sampling import AnswerFilter, verdicts_of
from upheld.service.reviews.tables import Review
from upheld.service.verifications import service as verifications

_JOBS_PER_TRANSACTION = 20
_NOT_OF_A_CASE: Any = {"id": True, "turns": True, "collection": True, "sources": {"__all__": {"version", "stored_as"}}}


def export_lines(runtime: Runtime, project_id: UUID, wanted: AnswerFilter) -> Iterator[bytes]:
    """Oldest first. An answer whose source has been erased is left out, since it can no longer be checked."""
    disputed = exists().where(Review.project_id == project_id, Review.job_id == Job.id, ~Review.right)
    query = select(Job).where(*wanted.conditions(project_id), disputed)
    query, cursor = query.options(undefer(Job.request), undefer(Job.result)), None
    while True:
        with runtime.transaction() as db:
            paging = Paging(cursor=cursor, limit=_JOBS_PER_TRANSACTION)
            found = paginate(db, query, [Job.created_at, Job.id], paging, lambda job: job, descending=False)
            reviews = marks.standing(db, found.items)
            cases = [verifications.show_case(db, job) for job in found.items]
        for job, case in zip(found.items, cases, strict=True):
            labels = _labels(verdicts_of(job), reviews[job.id])
            if labels["tags"] and all(source.text is not None for source in case.sources):
                fields = case.model_dump(exclude=_NOT_OF_A_CASE)
                yield orjson.dumps({"id": job.id, **fields, **labels}, option=orjson.OPT_APPEND_NEWLINE)
        if not (cursor := found.next_cursor):
            return


def _labels(result: Result, reviews: dict[int, Review]) -> dict[str, Any]:
    """A claim that nobody reviewed keeps its verdict."""
    spans = [
        {"start": claim.start, "end": claim.end}
        for index, claim in enumerate(result.claims)
        if not (reviews[index].faithful if index in reviews else claim.label.passes)
    ]
    tags = {"false_alarm" if review.faithful else "miss" for review in reviews.values() if not review.right}
    return {"hallucinated": bool(spans), "spans": spans, "tags": sorted(tags)}
