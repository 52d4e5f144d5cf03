"""Redis, which only wakes workers and waiters and counts requests. Nothing is lost while it is down."""

import os
import ssl
import threading
import time
from collections.abc import Callable, Iterable
from typing import TypeVar
from uuid import UUID

from cachetools import LRUCache, cached
from celery import Celery
from kombu.exceptions import OperationalError
from pyrate_limiter import GCRA, Duration, InMemoryStateStore, Rate, RedisStateStore
from redis import Redis, RedisError
from redis.backoff import NoBackoff
from redis.retry import Retry

from upheld.errors import InputError
from upheld.queue.pools import Priority, Queue
from upheld.server.logs import log

T = TypeVar("T")
CHANGES_CHANNEL = "upheld:jobs"
WORK_TASK = "work"
_TIMEOUTS = {"socket_timeout": 1, "socket_connect_timeout": 1}
_PAUSE_SECONDS = 3


def celery_app(redis_url: str) -> Celery:
    """A Celery app with no result backend, whose sends fail within a second or two when Redis hangs."""
    # Celery puts these above its settings, and any that is set is meant for another app on this machine.
    for name in [name for name in os.environ if name.startswith("CELERY_")]:
        del os.environ[name]
    app = Celery("upheld", broker=redis_url, set_as_current=False)
    if redis_url.startswith("rediss:") and "ssl_" not in redis_url.partition("?")[2]:
        # Kombu would take any certificate.
        app.conf.broker_use_ssl = {"ssl_cert_reqs": ssl.CERT_REQUIRED}
    app.conf.update(
        task_ignore_result=True,
        task_publish_retry=False,
        broker_pool_acquire_timeout=1,
        broker_transport_options={"max_retries": 0, **_TIMEOUTS},
        broker_connection_max_retries=None,
        broker_connection_retry_on_startup=True,
    )
    return app


class Broker:
    """Every call is best effort. After a failure, calls are skipped for a moment so that requests stay quick."""

    def __init__(self, url: str) -> None:
        try:
            if not url.startswith(("redis://", "rediss://")):
                raise ValueError  # Kombu and redis-py have no other scheme in common.
            self.redis: Redis = Redis.from_url(url, retry=Retry(NoBackoff(), 1), **_TIMEOUTS)
        except ValueError:
            raise InputError("UPHELD_REDIS_URL looks like redis://:PASSWORD@HOST:PORT/0.") from None
        self._celery = celery_app(url)
        self._paused_until = 0.0

    def wake(
        self, queue: Queue, job_id: UUID | None, lane: Priority, *, task_id: UUID | None = None, passes: int = 0
    ) -> None:
        """Tell a worker that work waits. The task carries ids only, because Flower shows its arguments."""
        arguments = (job_id and str(job_id), lane.value, passes)
        self._attempt(
            lambda: self._celery.send_task(WORK_TASK, arguments, queue=queue.value, task_id=task_id and str(task_id))
        )

    def announce(self, job_ids: Iterable[UUID]) -> None:
        """Tell whoever waits for these jobs to read them again."""
        if message := " ".join(map(str, job_ids)):
            self._attempt(lambda: self.redis.publish(CHANGES_CHANNEL, message))

    def throttle(self, name: str, per_minute: int) -> float:
        """Count one request. Gives 0 if it is within the rate, else the seconds until it would be.

        While Redis is down, each process keeps to the rate by itself.
        """
        request = (GCRA(), [Rate(per_minute, Duration.MINUTE)], time.time_ns() // 10**6, 1)
        shared = RedisStateStore(self.redis, f"upheld:rate:{name}")
        verdict = self._attempt(lambda: shared.check(*request))  # type: ignore[no-untyped-call]
        if verdict is None:
            verdict = _own_count(name).check(*request)  # type: ignore[no-untyped-call]
        return (verdict.retry_after_ms or 1) / 1000 if verdict.failing_rate else 0

    def is_up(self) -> bool:
        return bool(self._attempt(self.redis.ping))

    def _attempt(self, call: Callable[[], T]) -> T | None:
        if time.monotonic() < self._paused_until:
            return None
        try:
            return call()
        except (RedisError, OperationalError, OSError) as error:
            self._paused_until = time.monotonic() + _PAUSE_SECONDS
            log.warning("redis_unreachable", error=type(error).__name__)
            return None


@cached(LRUCache(10_000), lock=threading.Lock())
def _own_count(name: str) -> InMemoryStateStore:
    return InMemoryStateStore()
