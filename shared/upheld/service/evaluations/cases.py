"""The result of each case, stored as its shard ends."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any
from uuid import UUID

import orjson
from sqlalchemy import select
from sqlalchemy.orm import Session

from upheld.evaluation.metrics import CaseResult
from upheld.evaluation.report import Cases, named
from upheld.queue.runtime import Runtime
from upheld.server.errors import NotFoundError
from upheld.server.views import Page, paginate
from upheld.service.evaluations.tables import CaseRow
from upheld.service.evaluations.views import CaseFilter, CaseStatus

_ROWS_PER_READ = 500


_BY_PASSED = {False: CaseStatus.FAILED, None: CaseStatus.UNMEASURED, True: CaseStatus.PASSED}
# Scores reach from 0 to 1, so steps of 2 keep the statuses apart.
_STANDING = {status: 2.0 * place for place, status in enumerate(CaseStatus)}


@dataclass(frozen=True, slots=True)
class StoredCases(Cases):
    """An evaluation's results, read a few at a time in short transactions."""

    runtime: Runtime
    job_id: UUID
    total: int

    def lines(self) -> Iterator[bytes]:
        query = select(CaseRow.result).where(CaseRow.job_id == self.job_id).order_by(CaseRow.position)
        for first in range(1, self.total + 1, _ROWS_PER_READ):
            last = min(first + _ROWS_PER_READ - 1, self.total)
            with self.runtime.transaction() as db:
                lines = db.scalars(query.where(CaseRow.position.between(first, last))).all()
            if len(lines) <= last - first:
                raise NotFoundError(f"The evaluation {self.job_id} was erased while it was being read.")
            yield from lines


def rows_of(job_id: UUID, results: Iterable[tuple[int, CaseResult]]) -> Iterator[dict[str, Any]]:
    """The table's row for each position and result."""
    for position, case in results:
        status = CaseStatus.ERRORED if case["error"] else _BY_PASSED[case["passed"]]
        yield {
            "job_id": job_id,
            "position": position,
            "status": status.value,
            "standing": _STANDING[status] + (case["metrics"]["score"] or 0),
            "tags": case["tags"],
            "result": orjson.dumps(named(case, position), option=orjson.OPT_APPEND_NEWLINE),
        }


def page(db: Session, job_id: UUID, wanted: CaseFilter) -> Page[CaseResult]:
    """Errors first, then from the lowest score."""
    query = select(CaseRow).where(CaseRow.job_id == job_id)
    if wanted.status:
        query = query.where(CaseRow.status == wanted.status)
    if wanted.tag:
        query = query.where(CaseRow.tags.bool_op("@>")([wanted.tag]))
    order = [CaseRow.standing, CaseRow.position]
    return paginate(db, query, order, wanted, lambda row: orjson.loads(row.result), descending=False)
