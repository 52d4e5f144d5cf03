"""A project at a glance: what ended lately, and what waits now."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime, timedelta
from itertools import accumulate
from typing import Any
from uuid import UUID

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from upheld.queue import workers
from upheld.queue.pools import Queue
from upheld.queue.runtime import Runtime
from upheld.queue.steps import Status
from upheld.queue.tables import Job
from upheld.service.overview.tables import Traffic
from upheld.service.overview.traffic import COUNTED, DAY, HOUR, LATENCY_EDGES, MINUTE, SIZE, period_start
from upheld.service.overview.views import (
    Backlog,
    LabelTotals,
    Latency,
    Overview,
    OverviewFilter,
    Period,
    Totals,
    Window,
)

_LABELS_SHOWN = 50


_PERIODS = {
    Window.HOUR: (60, MINUTE),
    Window.DAY: (24, HOUR),
    Window.WEEK: (7 * 24, HOUR),
    Window.MONTH: (30, DAY),
    Window.QUARTER: (90, DAY),
}


def show(runtime: Runtime, db: Session, project_id: UUID, wanted: OverviewFilter) -> Overview:
    number, seconds = _PERIODS[wanted.window]
    latest = period_start(datetime.now(UTC), seconds)
    starts = [latest - timedelta(seconds=seconds * back) for back in reversed(range(number))]
    rows = db.execute(
        select(Traffic.start, Traffic.model, Traffic.prompt, Traffic.counts)
        .filter_by(project_id=project_id, seconds=seconds, **wanted.model_dump(exclude={"window"}, exclude_none=True))
        .where(Traffic.start.between(starts[0], latest))
    ).all()
    periods = _sums((start, counts) for start, _, _, counts in rows)
    alive = workers.alive(db)
    return Overview(
        totals=Totals(**_fields(_sum(periods.values()))),
        period_seconds=seconds,
        periods=[Period(start=start, **_fields(periods.get(start, [0] * SIZE))) for start in starts],
        models=_busiest(_sums((model, counts) for _, model, _, counts in rows)),
        prompts=_busiest(_sums((prompt, counts) for _, _, prompt, counts in rows)),
        live=_backlog(db, project_id, bulk=False),
        bulk=_backlog(db, project_id, bulk=True),
        workers={queue: alive[queue] for queue in Queue},
        flower_url=runtime.settings.flower_url,
    )


def _sum(rows: Iterable[Sequence[int]]) -> list[int]:
    return list(map(sum, zip([0] * SIZE, *rows, strict=True)))


def _sums(rows: Iterable[tuple[Any, Sequence[int]]]) -> dict[Any, list[int]]:
    groups = defaultdict(list)
    for key, counts in rows:
        groups[key].append(counts)
    return {key: _sum(group) for key, group in groups.items()}


def _busiest(sums: dict[str, list[int]]) -> list[LabelTotals]:
    labels = sorted(sums, key=lambda label: (-sums[label][0], label))[:_LABELS_SHOWN]
    return [LabelTotals(label=label or None, **_fields(sums[label])) for label in labels]


def _fields(counts: Sequence[int]) -> dict[str, Any]:
    below = [0, *accumulate(counts[len(COUNTED) :])]
    latency = None
    if below[-1]:
        latency = Latency(p50=_quantile(below, 0.5), p95=_quantile(below, 0.95), p99=_quantile(below, 0.99))
    return dict(zip(COUNTED, counts, strict=False), latency=latency)


def _quantile(below: Sequence[int], share: float) -> float:
    """`below` has the number of jobs below each edge of the histogram."""
    edges, rank = (0, *LATENCY_EDGES, LATENCY_EDGES[-1]), share * below[-1]
    upper = bisect_left(below, rank)
    within = (rank - below[upper - 1]) / (below[upper] - below[upper - 1])
    return round(edges[upper - 1] + within * (edges[upper] - edges[upper - 1]), 4)


def _backlog(db: Session, project_id: UUID, *, bulk: bool) -> Backlog:
    query = select(func.count(), func.count().filter(Job.status == Status.RUNNING), func.min(Job.created_at))
    unfinished, running, oldest = db.execute(
        query.where(Job.project_id == project_id, Job.bulk == bulk, Job.finished_at.is_(None))
    ).one()
    age = (datetime.now(UTC) - oldest).total_seconds() if unfinished else None
    return Backlog(queued=unfinished - running, running=running, oldest_seconds=age)
