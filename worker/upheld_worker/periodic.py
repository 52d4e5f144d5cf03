"""Periodic work, as Celery tasks that a beat in each delivery worker sends."""

import threading
from collections.abc import Callable
from datetime import UTC, datetime

from celery import Celery
from celery.beat import EmbeddedService, Scheduler

from upheld.queue.pools import PERIODIC_QUEUE
from upheld.queue.runtime import Runtime
from upheld.queue.wiring import Periodic
from upheld.server.logs import log

_LONG_AGO = datetime(2000, 1, 1, tzinfo=UTC)
_SHOWN_FROM_SECONDS = 60
"""Flower keeps a limited number of tasks, and more frequent ones would crowd the jobs out."""


def start_beat(app: Celery, runtime: Runtime) -> None:
    """Register each periodic task, and send it now and on its schedule. No file keeps the schedule."""
    for periodic in runtime.wiring.periodic:
        name = periodic.task_name
        app.task(_task(runtime, periodic), name=name, lazy=False, send_events=periodic.every >= _SHOWN_FROM_SECONDS)
        app.conf.beat_schedule[name] = {
            "task": name,
            "schedule": periodic.every,
            "last_run_at": _LONG_AGO,
            "options": {"queue": PERIODIC_QUEUE},
        }
    EmbeddedService(app, thread=True, scheduler_cls=Scheduler).start()


def _task(runtime: Runtime, periodic: Periodic) -> Callable[[], None]:
    running = threading.Lock()

    def run() -> None:
        # A slow one must not take the threads of the others by overlapping itself.
        if not running.acquire(blocking=False):
            return
        try:
            periodic.run(runtime)
        except Exception as error:
            log.exception("periodic_task_failed", task=periodic.task_name)
            # Celery logs and publishes an error's message, which can quote a user's text.
            raise RuntimeError(type(error).__name__) from None
        finally:
            running.release()

    return run
