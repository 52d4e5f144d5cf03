"""Gathers the metrics of the API, the workers and the queues into one scrape."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime

from prometheus_client import generate_latest
from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.parser import text_string_to_metric_families
from sqlalchemy import func, select
from sqlalchemy.orm import Session

from upheld.queue import workers
from upheld.queue.pools import Pool, Queue
from upheld.queue.runtime import Runtime
from upheld.queue.tables import Job, Task
from upheld.server.metrics import (
    own,
    priority,
)
from upheld.service.webhooks.tables import Delivery, Webhook
from upheld.store.database import UNREACHABLE


def scrape(runtime: Runtime) -> bytes:
    """The state of the queues, and the counters of this process and of each live worker, told apart by `process`."""
    try:
        with runtime.transaction() as db:
            gauges, reports, reachable = list(_gauges(db)), workers.reported_metrics(db), True
    except UNREACHABLE:
        gauges, reports, reachable = [], {}, False
    gauges.append(GaugeMetricFamily("upheld_postgres_up", "Whether the API can reach Postgres.", reachable))
    gauges.append(GaugeMetricFamily("upheld_redis_up", "Whether the API can reach Redis.", runtime.broker.is_up()))
    families: dict[str, Metric] = {}
    for process, report in {"api": own(), **reports}.items():
        for family in text_string_to_metric_families(report):
            merged = families.setdefault(family.name, Metric(family.name, family.documentation, family.type))
            for sample in family.samples:
                merged.add_sample(sample.name, {**sample.labels, "process": process}, sample.value)
    return generate_latest(_Snapshot([*gauges, *families.values()]))


@dataclass(frozen=True)
class _Snapshot:
    families: list[Metric]

    def collect(self) -> list[Metric]:
        return self.families


def _gauges(db: Session) -> Iterator[Metric]:
    backlog = GaugeMetricFamily("upheld_backlog", "Tasks that wait or run.", labels=["pool", "priority"])
    oldest = GaugeMetricFamily("upheld_oldest_job_seconds", "Age of the oldest unfinished job.", labels=["priority"])
    for bulk in (False, True):
        for pool in Pool:
            tasks = db.scalar(select(func.count()).where(Task.pool == pool, Task.bulk == bulk))
            backlog.add_metric([pool, priority(bulk)], tasks or 0)
        since = db.scalar(select(func.min(Job.created_at)).where(Job.finished_at.is_(None), Job.bulk == bulk))
        oldest.add_metric([priority(bulk)], (datetime.now(UTC) - since).total_seconds() if since else 0)
    alive, counts = GaugeMetricFamily("upheld_workers", "Workers that are alive.", labels=["pool"]), workers.alive(db)
    for queue in Queue:
        alive.add_metric([queue], counts[queue])
    pending = db.scalar(select(func.count(Delivery.id)).join(Webhook).where(Delivery.due.is_not(None), Webhook.enabled))
    yield from (backlog, oldest, alive)
    yield GaugeMetricFamily("upheld_pending_deliveries", "Webhooks not yet delivered or given up.", pending or 0)
