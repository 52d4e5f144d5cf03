"""What one process of the service shares between its threads."""

import socket
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any
from uuid import UUID

from sqlalchemy.orm import Session, sessionmaker

from upheld.errors import InputError
from upheld.queue import workers
from upheld.queue.broker import Broker, Message
from upheld.queue.pools import Pool, Queue
from upheld.server.logs import surviving
from upheld.server.settings import ServerSettings
from upheld.store import database, schema

if TYPE_CHECKING:
    from upheld.queue.wiring import Wiring

_RECOUNT_SECONDS = 2


@dataclass
class AfterCommit:
    """What a transaction leaves for when it has committed. Any of it may be lost, so no result may depend on it."""

    changed_jobs: set[UUID] = field(default_factory=set)
    messages: list[Message] = field(default_factory=list)
    events: list[dict[str, Any]] = field(default_factory=list)
    calls: list[Callable[[], object]] = field(default_factory=list)


def after_commit(db: Session) -> AfterCommit:
    left: AfterCommit = db.info["after_commit"]
    return left


class Runtime:
    """Settings, Postgres, Redis and what is wired to run. Making one connects to nothing."""

    def __init__(self, settings: ServerSettings, wiring: "Wiring") -> None:
        self.settings, self.wiring = settings, wiring
        self.name = f"api@{socket.gethostname()}"
        """What Flower calls this process. A worker sets its own."""
        self.engine = database.connect(settings.secret("database_url"))
        self.broker = Broker(settings.secret("redis_url"))
        self._sessions = sessionmaker(self.engine, expire_on_commit=False)
        self._statements = sessionmaker(self.engine.execution_options(isolation_level="AUTOCOMMIT"))
        self._workers: Counter[Queue] = Counter()
        self._counted_until = 0.0

    def check(self) -> None:
        """Raise, with the reason, unless this process has what it needs to start."""
        self.settings.secret("signing_key")
        with database.reporting_failure(self.settings.secret("database_url")), self.engine.connect() as connection:
            if not schema.is_current(connection):
                raise InputError("The database lacks tables that this version needs. Run `upheld migrate`.")

    @contextmanager
    def transaction(self) -> Iterator[Session]:
        """Commit if the block ends well, then do what it left in `after_commit`. Nothing raises after the commit."""
        left = AfterCommit()
        with self._sessions(info={"after_commit": left}) as db, db.begin():
            yield db
        self.broker.announce(left.changed_jobs)
        self.broker.send(left.messages)
        self.broker.publish(left.events)
        for call in left.calls:
            with surviving("after_commit_failed"):
                call()

    def statement(self) -> Session:
        """A session for one statement, which commits by itself. That spares two of three trips to Postgres."""
        return self._statements()

    def workers_alive(self, db: Session) -> Counter[Queue]:
        """As counted in the last few seconds."""
        if time.monotonic() >= self._counted_until:
            self._workers, self._counted_until = workers.alive(db), time.monotonic() + _RECOUNT_SECONDS
        return self._workers

    def queue_for(self, db: Session, pool: Pool) -> Queue:
        """Inference goes to a GPU only while a worker with one is alive."""
        if pool is not Pool.INFERENCE:
            return Queue(pool.value)
        return Queue.GPU if self.workers_alive(db)[Queue.GPU] else Queue.CPU
