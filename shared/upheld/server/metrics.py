"""Prometheus metrics. Workers report theirs through Postgres, so the API is the only thing to scrape.

No metric names a project, since anyone who can reach the API can read them.
"""

from prometheus_client import CollectorRegistry, Counter, Histogram, disable_created_metrics, generate_latest

disable_created_metrics()  # type: ignore[no-untyped-call]
REGISTRY = CollectorRegistry()
_SECONDS = (0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 15, 60, 300, 1800)

JOBS = Counter("upheld_jobs", "Jobs that ended.", ["kind", "status"], registry=REGISTRY)
DECISIONS = Counter("upheld_decisions", "Decisions on answers.", ["decision"], registry=REGISTRY)
JOB_SECONDS = Histogram(
    "upheld_job_seconds", "From accepting a job to its end.", ["kind", "priority"], buckets=_SECONDS, registry=REGISTRY
)
BATCH_SIZE = Histogram(
    "upheld_batch_size", "Tasks that ran together.", ["step"], buckets=(1, 2, 4, 8, 16, 32, 64), registry=REGISTRY
)
DELIVERIES = Counter("upheld_deliveries", "Attempts to deliver a webhook.", ["outcome"], registry=REGISTRY)
BROKEN_LEDGERS = Counter("upheld_broken_ledgers", "Times that a ledger was found broken.", registry=REGISTRY)
REQUEST_SECONDS = Histogram(
    "upheld_request_seconds", "HTTP requests.", ["method", "route", "status"], buckets=_SECONDS, registry=REGISTRY
)


def priority(bulk: bool) -> str:
    return "bulk" if bulk else "live"


def own() -> str:
    """The counters of this process."""
    return generate_latest(REGISTRY).decode()
