"""Which workers are alive."""

from collections import Counter
from datetime import timedelta

from sqlalchemy import delete, func, select
from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.orm import Session

from upheld.queue.pools import Queue
from upheld.queue.tables import Worker

REPORT_SECONDS = 2
_IS_ALIVE = Worker.seen_at > func.now() - timedelta(seconds=5 * REPORT_SECONDS)


def report(db: Session, name: str, queue: Queue, metrics: str) -> None:
    """Say that a worker is ready for work. It counts as alive for a few seconds more."""
    values = {"queue": queue, "seen_at": func.now(), "metrics": metrics}
    db.execute(insert(Worker).values(name=name, **values).on_conflict_do_update(index_elements=["name"], set_=values))


def leave(db: Session, name: str) -> None:
    """Forget a worker that stops, and with it those that died without a word."""
    db.execute(delete(Worker).where((Worker.name == name) | ~_IS_ALIVE))


def alive(db: Session) -> Counter[Queue]:
    """How many workers serve each queue."""
    return Counter(map(Queue, db.scalars(select(Worker.queue).where(_IS_ALIVE))))


def reported_metrics(db: Session) -> dict[str, str]:
    """What each live worker last reported, by its name."""
    return dict(db.execute(select(Worker.name, Worker.metrics).where(_IS_ALIVE)).all())
