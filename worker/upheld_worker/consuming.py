"""Lets one Celery worker read several queues, each only as fast as its own threads come free.

Celery has one prefetch limit for all of a worker's queues. Bulk messages would fill it, and live ones wait behind
them. Without a limit, the worker would empty Redis, and Flower would show no backlog. A limit belongs to a channel,
so each queue gets its own.
"""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from celery import Celery, bootsteps
from celery.worker.control import inspect_command


def limit_each_queue(app: Celery, limits: Mapping[str, int]) -> list[str]:
    """Hold at most so many messages of each queue. Gives the queues to start the worker with."""
    first, *others = limits

    class OtherQueues(bootsteps.StartStopStep):  # type: ignore[misc]
        requires = ("celery.worker.consumer:Tasks",)

        def __init__(self, worker: Any, **options: Any) -> None:
            super().__init__(worker, **options)
            worker.initial_prefetch_count = limits[first]
            self._consumers: list[Any] = []

        def start(self, worker: Any) -> None:
            self._consumers = [_consume(worker, name, limits[name]) for name in others]

        def stop(self, worker: Any) -> None:
            for consumer in self._consumers:
                with suppress(*worker.connection_errors, *worker.channel_errors):
                    consumer.cancel()

        shutdown = stop

    def active_queues(state: Any) -> list[dict[str, Any]]:
        """What Flower lists on the worker's page."""
        return [app.amqp.queues[name].as_dict(recurse=True) for name in limits]

    app.steps["consumer"].add(OtherQueues)
    inspect_command()(active_queues)
    return [first]


def _consume(worker: Any, name: str, limit: int) -> Any:
    amqp = worker.app.amqp
    consumer = amqp.TaskConsumer(worker.connection.channel(), [amqp.queues[name]])
    consumer.on_message = worker.create_task_handler()
    consumer.qos(prefetch_count=limit)
    consumer.consume()
    return consumer
