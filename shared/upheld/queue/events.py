"""Celery's task events, from which Flower knows each task's state.

We send them ourselves, from what Postgres has committed. Celery's own would describe the message, which has
"succeeded" even if its task ran in another worker's batch, or failed its job. A job's first task has the job's id and
stands for the job, so it succeeds only when the job is done. The job's later tasks are its children.
"""

import os
from typing import Any, Literal, NamedTuple
from uuid import UUID

from celery.events import Event

from upheld.queue.runtime import Runtime

State = Literal["sent", "received", "started", "retried", "succeeded", "failed", "revoked"]


class Subject(NamedTuple):
    """The task that an event is about."""

    id: UUID
    step: str
    job_id: UUID | None


def task_name(step: str) -> str:
    return f"upheld.{step}"


def event(runtime: Runtime, task: Subject, state: State, /, **details: Any) -> dict[str, Any]:
    """Each event names its task in full, since Flower may have missed those before it. Give it codes, and no text."""
    job_id = task.job_id and str(task.job_id)
    fields = {
        "uuid": str(task.id),
        "name": task_name(task.step),
        "args": repr([job_id]),
        "root_id": job_id,
        "parent_id": None if task.id == task.job_id else job_id,
        "hostname": runtime.name,
        "pid": os.getpid(),
    }
    return dict(Event(f"task-{state}", fields, **details))
