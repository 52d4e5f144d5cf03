"""Optional work that commits with a job's ending, and must never cost the job that ending."""

from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy.orm import Session

from upheld.queue.tables import Job
from upheld.server.logs import log
from upheld.store.database import UNREACHABLE


@contextmanager
def optional(db: Session, job: Job, name: str) -> Iterator[None]:
    """If the block fails, undo it alone and log that."""
    savepoint, job_id = db.begin_nested(), job.id
    try:
        with savepoint:
            yield
    except UNREACHABLE:
        raise
    except Exception:
        log.exception("optional_work_failed", job_id=job_id, work=name)
