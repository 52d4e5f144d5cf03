"""The Celery app: a named task for each step, a worker that runs them, and Flower."""

import os
import signal
import sys
from collections.abc import Mapping
from uuid import UUID

from celery import Celery, Task, signals

from upheld.queue.broker import celery_app
from upheld.queue.pools import PERIODIC_QUEUE, QUEUE_NAMES, Queue
from upheld.queue.runtime import Runtime
from upheld.queue.wiring import Wiring
from upheld.server import logs
from upheld.server.settings import ServerSettings
from upheld.service.wiring import WIRING
from upheld_worker.consuming import limit_each_queue
from upheld_worker.periodic import start_beat
from upheld_worker.process import Worker
from upheld_worker.threads import QueueThreads


def run_worker(pool: str, wiring: Wiring = WIRING) -> None:
    """Work until SIGINT or SIGTERM, then finish what is in hand."""
    runtime, queue = Runtime(ServerSettings.load(), wiring), Queue(pool)
    runtime.check()
    worker = Worker(runtime, queue)
    logs.configure()
    app = _consumer(runtime.settings)
    threads = {queue.at(priority): each for priority, each in worker.threads.items()}
    _register_steps(app, wiring, threads)
    limits = {name: each.size for name, each in threads.items()}
    if queue is Queue.DELIVERY:
        limits[PERIODIC_QUEUE] = len(wiring.periodic)
        start_beat(app, runtime)

    # A receiver on this signal is how Celery is told to leave logging alone.
    signals.setup_logging.connect(lambda **_: None, weak=False)
    signals.worker_shutting_down.connect(lambda **_: worker.stopping.set(), weak=False)
    consumer = app.Worker(
        hostname=worker.name,
        queues=limit_each_queue(app, limits),
        pool_cls="threads",
        concurrency=sum(limits.values()),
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


def _register_steps(app: Celery, wiring: Wiring, threads: Mapping[str, QueueThreads]) -> None:
    def run(task: Task, job_id: str | None) -> None:
        threads[task.request.delivery_info["routing_key"]].run_task(UUID(task.request.id))

    for step in wiring.steps:
        # `upheld.queue.events` sends their events.
        app.task(run, name=step.task_name, bind=True, lazy=False, send_events=False)


def run_flower(host: str, port: int) -> None:
    """Serve Flower, read-only, behind the user `upheld` and UPHELD_FLOWER_PASSWORD."""
    from flower.views import BaseHandler

    settings = ServerSettings.load()
    # In the environment, where other users of the machine cannot read it as they can a command line.
    os.environ["FLOWER_BASIC_AUTH"] = f"upheld:{settings.secret('flower_password')}"
    # Flower would list only the queues of workers that were up when it started, and hide a backlog that has none.
    BaseHandler.get_active_queue_names = lambda _: QUEUE_NAMES
    options = [f"--address={host}", f"--port={port}", "--read-only", "--max-tasks=10000", "--purge-offline-workers=300"]
    app = _consumer(settings)
    app.set_current()
    app.start(["flower", *options])


def _consumer(settings: ServerSettings) -> Celery:
    app = celery_app(settings.secret("redis_url"))
    app.conf.update(
        broker_transport_options={
            "socket_timeout": 5,
            "socket_connect_timeout": 2,
            "socket_keepalive": True,
            # A lease in Postgres brings back the task of a worker that died, so Redis need keep no copy of it.
            "ack_emulation": False,
        },
        # A message then counts against its queue's limit for as long as its task runs.
        task_acks_late=True,
        worker_enable_prefetch_count_reduction=False,
        worker_send_task_events=True,
        worker_cancel_long_running_tasks_on_connection_loss=False,
        result_expires=None,
    )
    return app
