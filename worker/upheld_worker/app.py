"""The Celery app, which has one task: wake a lane."""

import os
import signal
import sys
from uuid import UUID

from celery import Celery, signals

from upheld.queue.broker import WORK_TASK, celery_app
from upheld.queue.pools import Priority, Queue
from upheld.queue.runtime import Runtime
from upheld.server import logs
from upheld.server.settings import ServerSettings
from upheld_worker.process import Worker


def run_worker(pool: str) -> None:
    """Work until SIGINT or SIGTERM, then finish what is in hand."""
    runtime, queue = Runtime(ServerSettings.load()), Queue(pool)
    runtime.check()
    worker = Worker(runtime, queue)
    logs.configure()
    app = _consumer(runtime.settings)

    def work(job_id: str | None, lane: str, passes: int) -> None:
        """The job's id is there for Flower to show."""
        worker.wake(UUID(job_id) if job_id else None, Priority(lane), passes)

    app.task(work, name=WORK_TASK)
    # A receiver on this signal is how Celery is told to leave logging alone.
    signals.setup_logging.connect(lambda **_: None, weak=False)
    signals.worker_shutting_down.connect(lambda **_: worker.stopping.set(), weak=False)
    consumer = app.Worker(
        hostname=worker.name,
        queues=[queue.value],
        pool_cls="threads",
        # A thread more than the crews can hold, so that a wake-up for one lane never waits behind another.
        concurrency=worker.slots + 1,
        without_gossip=True,
        without_mingle=True,
        redirect_stdouts=False,
        quiet=True,
    )
    # Work may begin before Celery has set its own handler.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    try:
        worker.start()
        consumer.start()
    finally:
        worker.stop()


def run_flower(host: str, port: int) -> None:
    """Serve Flower, read-only, behind the user `upheld` and UPHELD_FLOWER_PASSWORD."""
    settings = ServerSettings.load()
    # In the environment, where other users of the machine cannot read it as they can a command line.
    os.environ["FLOWER_BASIC_AUTH"] = f"upheld:{settings.secret('flower_password')}"
    options = [f"--address={host}", f"--port={port}", "--read-only", "--max-tasks=10000", "--purge-offline-workers=300"]
    app = _consumer(settings)
    app.set_current()
    app.start(["flower", *options])


def _consumer(settings: ServerSettings) -> Celery:
    app = celery_app(settings.secret("redis_url"))
    app.conf.update(
        broker_transport_options={"socket_timeout": 5, "socket_connect_timeout": 2, "socket_keepalive": True},
        worker_prefetch_multiplier=0,
        worker_send_task_events=True,
        worker_cancel_long_running_tasks_on_connection_loss=False,
    )
    return app
