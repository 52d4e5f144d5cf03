"""The threads that a worker gives to one queue."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from uuid import UUID

from upheld.queue import leases
from upheld.queue.batches import Equipment
from upheld.queue.runner import Runner
from upheld.queue.runtime import Runtime
from upheld.server.logs import surviving


class QueueThreads:
    """At most `size` threads run tasks at once: Celery's for its messages, and our own for tasks that have none."""

    def __init__(
        self, runtime: Runtime, runner: Runner, equipment: Equipment, size: int, stopping: threading.Event
    ) -> None:
        self._runtime, self._runner, self._equipment = runtime, runner, equipment
        self.size, self._stopping = size, stopping
        self._changed = threading.Condition()
        self._busy = 0
        self._waiting_messages = 0

    def run_task(self, task_id: UUID) -> None:
        """Handle a message: run its task, and first those that stand before it in the fair order."""
        with self._changed:
            self._waiting_messages += 1
            self._changed.wait_for(lambda: self._busy < self.size)
            self._waiting_messages -= 1
            self._busy += 1
        with self._then_free_the_slot():
            while not self._stopping.is_set():
                ran = self._runner.run_next(self._equipment, asked_for=task_id)
                if not ran or task_id in ran or not leases.is_waiting(self._runtime, task_id):
                    break

    def catch_up(self) -> None:
        """If a slot is free, run whatever is due in a new thread, until nothing is or a message needs the slot."""
        with self._changed:
            if self._busy < self.size and self._may_catch_up():
                threading.Thread(target=self._run_due_tasks, daemon=True).start()
                self._busy += 1

    def wait_until_idle(self, timeout: float | None = None) -> None:
        with self._changed:
            self._changed.wait_for(lambda: not self._busy, timeout)

    def _run_due_tasks(self) -> None:
        with self._then_free_the_slot():
            while self._may_catch_up() and self._runner.run_next(self._equipment, on_start=self.catch_up):
                pass

    def _may_catch_up(self) -> bool:
        return not self._waiting_messages and not self._stopping.is_set()

    @contextmanager
    def _then_free_the_slot(self) -> Iterator[None]:
        try:
            with surviving("batch_failed"):
                yield
        finally:
            with self._changed:
                self._busy -= 1
                self._changed.notify_all()
