"""The connections that the operator granted a project. A job names one, and never sees its address or its key."""

import random
import threading
from collections.abc import Iterable
from uuid import UUID

from cachetools import LRUCache, cached
from sqlalchemy.orm import Session

from upheld.errors import InputError
from upheld.providers import Connection, Connections, Prompt, Provider, RedisLimiter, Reply, load_connections
from upheld.queue.runtime import Runtime
from upheld.queue.slices import TimeSlice
from upheld.queue.steps import Next, Work
from upheld.server.errors import ConflictError
from upheld.server.logs import log
from upheld.service.projects import service as projects
from upheld.store.columns import Json


def granted(runtime: Runtime, db: Session, project_id: UUID) -> Connections:
    """A project's connections. The file is read each time, so a change to it needs no restart."""
    return granted_to(runtime, projects.get(db, project_id).name)


def granted_to(runtime: Runtime, project_name: str) -> Connections:
    try:
        connections = load_connections(runtime.settings.connections)
    except InputError as error:
        # The reason names a path and may quote another project's connection.
        log.error("connections_unreadable", reason=str(error))
        raise ConflictError("The service cannot read its connections. Its log tells the operator why.") from None
    return connections.granted(project_name)


def require(runtime: Runtime, db: Session, project_id: UUID, names: Iterable[str]) -> None:
    """Raise an InputError unless the project may use each of these connections."""
    connections = granted(runtime, db, project_id)
    for name in names:
        _find(connections, name)


def provider(work: Work, name: str) -> Provider:
    """A granted connection, within the rate limit that all workers share. An InputError if it is not granted.

    The tasks of a job share one in each process, so a bad key or a spent quota stops them all.
    """
    with work.runtime.transaction() as db:
        connection = _find(granted(work.runtime, db, work.job.project_id), name)
    return _provider(work.runtime, work.job.id, connection)


def ask(work: Work, name: str, prompt: Prompt) -> Reply | Next:
    """One reply, or the outcome that brings this task back to this step once it has waited without a thread.

    It keeps its count of retries under `retries` in the task's input.
    """
    outcome = provider(work, name).attempt(prompt, work.task.input.get("retries", 0), timeout=work.seconds_left)
    if isinstance(outcome, Reply):
        return outcome
    # The jitter keeps the tasks that wait for one limit from all returning at once.
    delay = outcome.seconds * random.uniform(1, 1.2)
    return Next(work.step, {**work.task.input, "retries": outcome.retries}, delay)


class SlicedChat:
    """A granted connection, for a step that runs in time slices. A slice makes one call, and waits for none."""

    def __init__(self, time_slice: TimeSlice, name: str) -> None:
        self._slice, self._name = time_slice, name
        self.provider = provider(time_slice.work, name)
        self._calls = 0

    def chat(self, prompt: Prompt | str, *, timeout: float | None = None) -> Reply:
        # Numbered, since a prompt that got an empty reply is asked again.
        self._calls += 1
        call = f"{self._name} {self.provider.connection.model} {self._calls}"
        [reply] = self._slice.recall(call, [Prompt.of(prompt)], self._ask, 1)
        return Reply.model_validate(reply)

    def _ask(self, prompts: list[Prompt]) -> list[Json]:
        reply = ask(self._slice.work, self._name, *prompts)
        if isinstance(reply, Next):
            self._slice.end(reply)
        self._slice.end_at_next_call()
        return [reply.model_dump(mode="json")]


@cached(LRUCache(1024), condition=threading.Condition())
def _provider(runtime: Runtime, job_id: UUID, connection: Connection) -> Provider:
    return Provider(connection, limiter=RedisLimiter(runtime.broker.redis))


def _find(connections: Connections, name: str) -> Connection:
    if not connections:
        raise InputError("This project has no connections. The operator grants one under `projects` in its settings.")
    return connections.get(name)
