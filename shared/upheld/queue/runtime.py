"""What one process of the service shares between its threads."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from uuid import UUID

from sqlalchemy.orm import Session, sessionmaker

from upheld.discovery import import_all
from upheld.errors import InputError
from upheld.queue import workers
from upheld.queue.broker import Broker
from upheld.queue.pools import Pool, Priority, Queue
from upheld.server.settings import ServerSettings
from upheld.store import database, schema

_ROUTING_SECONDS = 2


class Runtime:
    """Settings, Postgres and Redis. Making one connects to nothing."""

    def __init__(self, settings: ServerSettings) -> None:
        import_all("upheld.service")
        self.settings = settings
        self.engine = database.connect(settings.secret("database_url"))
        self.broker = Broker(settings.secret("redis_url"))
        self._sessions = sessionmaker(self.engine, expire_on_commit=False)
        self._statements = sessionmaker(self.engine.execution_options(isolation_level="AUTOCOMMIT"))
        self._inference_queue = Queue.CPU
        self._routed_until = 0.0

    def check(self) -> None:
        """Raise, with the reason, unless this process has what it needs to start."""
        self.settings.secret("signing_key")
        with database.reporting_failure(self.settings.secret("database_url")), self.engine.connect() as connection:
            if not schema.is_current(connection):
                raise InputError("The database lacks tables that this version needs. Run `upheld migrate`.")

    @contextmanager
    def transaction(self) -> Iterator[Session]:
        """Commit if the block ends well, then make the calls that were left with `after_commit`."""
        calls: list[Callable[[], object]] = []
        with self._sessions(info={"after_commit": calls}) as db, db.begin():
            yield db
        for call in calls:
            call()

    def statement(self) -> Session:
        """A session for one statement, which commits by itself. That spares two of three trips to Postgres."""
        return self._statements()

    def wake(
        self, db: Session, pool: Pool, job_id: UUID | None, lane: Priority = Priority.LIVE, task_id: UUID | None = None
    ) -> None:
        """Wake a worker of a pool once this transaction has committed."""
        queue = self._route(db) if pool is Pool.INFERENCE else Queue(pool.value)
        after_commit(db, lambda: self.broker.wake(queue, job_id, lane, task_id=task_id))

    def _route(self, db: Session) -> Queue:
        if time.monotonic() >= self._routed_until:
            self._inference_queue = Queue.GPU if workers.alive(db)[Queue.GPU] else Queue.CPU
            self._routed_until = time.monotonic() + _ROUTING_SECONDS
        return self._inference_queue


def after_commit(db: Session, call: Callable[[], object]) -> None:
    """Leave a call for when the transaction has committed. It may be lost, so nothing must depend on it."""
    db.info["after_commit"].append(call)
