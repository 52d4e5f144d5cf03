"""What the API accepts and shows for the overview."""

from datetime import datetime
from enum import StrEnum

from upheld.queue.pools import Queue
from upheld.server.views import Form, View
from upheld.service.jobs.views import Label
from upheld.service.verifications.steps import VERIFICATION


class Window(StrEnum):
    HOUR = "hour"
    DAY = "day"
    WEEK = "week"
    MONTH = "month"
    QUARTER = "quarter"


class OverviewFilter(Form):
    window: Window = Window.DAY
    kind: Label = VERIFICATION.name
    model: Label | None = None
    prompt: Label | None = None


class Latency(View):
    """Seconds from acceptance to the result, read from a histogram whose bins each span a factor of 1.41."""

    p50: float
    p95: float
    p99: float


class Totals(View):
    jobs: int
    """Jobs that ended. Some kinds end without a decision, so the rest need not add up to this."""
    allowed: int
    flagged: int
    blocked: int
    failed: int
    cancelled: int
    latency: Latency | None
    """Of the live jobs that are done. Null if there are none."""


class Period(Totals):
    start: datetime


class LabelTotals(Totals):
    label: str | None
    """Null for jobs without this label."""


class Backlog(View):
    queued: int
    running: int
    oldest_seconds: float | None


class Overview(View):
    totals: Totals
    period_seconds: int
    periods: list[Period]
    """Oldest first, empty ones too. The last is still running. Days are UTC days."""
    models: list[LabelTotals]
    """The 50 busiest, busiest first, as for `prompts`."""
    prompts: list[LabelTotals]
    live: Backlog
    """The project's unfinished jobs whatever the filter, as for `bulk`."""
    bulk: Backlog
    workers: dict[Queue, int]
    flower_url: str | None
