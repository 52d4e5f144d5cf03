"""Redis, which carries Celery's messages and events, wakes waiting requests and counts requests.

Postgres has the record of every task, so nothing is lost while Redis is down.
"""

import os
import ssl
import threading
import time
from collections.abc import Callable, Collection, Sequence
from typing import Any, NamedTuple, TypeVar
from urllib.parse import parse_qsl, quote, urlencode, urlsplit
from uuid import UUID

from cachetools import LRUCache, cached
from celery import Celery
from celery.events import get_exchange
from pyrate_limiter import GCRA, Duration, InMemoryStateStore, Rate, RedisStateStore
from redis import Redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from upheld.errors import InputError
from upheld.server.logs import log

T = TypeVar("T")
CHANGES_CHANNEL = "upheld:jobs"
_TIMEOUTS = {"socket_timeout": 1, "socket_connect_timeout": 1}
_PAUSE_SECONDS = 3


class Message(NamedTuple):
    """Asks a worker to run a task. It carries ids only, because Flower shows a task's arguments."""

    task_id: UUID
    name: str
    queue: str
    job_id: UUID | None


def celery_app(redis_url: str) -> Celery:
    """A Celery app with no result backend, whose sends fail within a second or two when Redis hangs."""
    # Celery puts these above its settings, and any that is set is meant for another app on this machine.
    for name in [name for name in os.environ if name.startswith("CELERY_")]:
        del os.environ[name]
    app = Celery("upheld", broker=_url_for_celery(redis_url), set_as_current=False)
    if redis_url.startswith("rediss:") and "ssl_" not in urlsplit(redis_url).query:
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


def _url_for_celery(url: str) -> str:
    """The same server and database. Of the options that redis-py reads from a query, Kombu knows only those of TLS."""
    parts = urlsplit(url)
    options = dict(parse_qsl(parts.query))
    user = parts.username or quote(options.get("username", ""), safe="")
    password = parts.password or quote(options.get("password", ""), safe="")
    server = f"{user}:{password}@{parts.netloc.rpartition('@')[2]}"
    tls = urlencode({name: value for name, value in options.items() if name.startswith("ssl_")})
    return parts._replace(netloc=server, path=options.get("db", parts.path), query=tls).geturl()


class Broker:
    """No call raises. After a failure, calls are skipped for a moment so that requests stay quick."""

    def __init__(self, url: str) -> None:
        try:
            if not url.startswith(("redis://", "rediss://")):
                raise ValueError  # Kombu and redis-py have no other scheme in common.
            self.redis: Redis = Redis.from_url(url, retry=Retry(NoBackoff(), 1), **_TIMEOUTS)
            # This reaches no server, and refuses an option that redis-py does not know.
            self.redis.connection_pool.make_connection()
        except (ValueError, TypeError):
            example = "redis://:PASSWORD@HOST:PORT/0"
            raise InputError(f"UPHELD_REDIS_URL looks like {example}, with only redis-py's options.") from None
        self._celery = celery_app(url)
        self._paused_until = 0.0

    def send(self, messages: Sequence[Message]) -> None:
        """Put tasks into their queues."""

        def send_all() -> None:
            with self._celery.producer_or_acquire() as producer:
                for task_id, name, queue, job_id in messages:
                    arguments = [job_id and str(job_id)]
                    self._celery.send_task(name, arguments, task_id=str(task_id), queue=queue, producer=producer)

        if messages:
            self._attempt(send_all)

    def publish(self, events: Sequence[dict[str, Any]]) -> None:
        """Send Celery events to whoever monitors, in one message."""

        def publish_all() -> None:
            with self._celery.producer_or_acquire() as producer:
                exchange = get_exchange(producer.connection)
                producer.publish(list(events), "task.multi", exchange=exchange, declare=[exchange], serializer="json")

        if events:
            self._attempt(publish_all)

    def announce(self, job_ids: Collection[UUID]) -> None:
        """Tell whoever waits for these jobs to read them again."""
        if job_ids:
            self._attempt(lambda: self.redis.publish(CHANGES_CHANNEL, " ".join(map(str, job_ids))))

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
        except Exception as error:  # Celery, Kombu and redis-py share no base class.
            self._paused_until = time.monotonic() + _PAUSE_SECONDS
            log.warning("redis_unreachable", error=type(error).__name__)
            return None


@cached(LRUCache(10_000), lock=threading.Lock())
def _own_count(name: str) -> InMemoryStateStore:
    return InMemoryStateStore()
