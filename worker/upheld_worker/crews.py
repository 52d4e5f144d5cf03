"""A bounded number of threads that drain one lane."""

import threading
from collections.abc import Callable

from upheld.server.logs import surviving

RunOnce = Callable[[Callable[[], object]], bool]
"""Claims some work, calls its argument if there was any, does the work and says whether there was any."""


class Crew:
    """A wake-up carries no work. It is dropped when every slot is busy, since those threads will look again."""

    def __init__(self, run_once: RunOnce, slots: int, stopping: threading.Event) -> None:
        self._run_once, self._slots, self._stopping = run_once, slots, stopping
        self._changed = threading.Condition()
        self._busy = 0
        self._wakes = 0

    def drain(self) -> bool:
        """Work in this thread until nothing waits. False if no slot is free."""
        with self._changed:
            self._wakes += 1
            if self._busy == self._slots or self._stopping.is_set():
                return False
            self._busy += 1
        while True:
            wakes, found = self._wakes, False
            with surviving("batch_failed"):
                found = self._run_once(self.drain_in_background)
            with self._changed:
                # A wake-up during a look that found nothing may be for work that the look just missed.
                if self._stopping.is_set() or (not found and wakes == self._wakes):
                    self._busy -= 1
                    self._changed.notify_all()
                    return True

    def drain_in_background(self) -> None:
        if self._busy < self._slots:
            threading.Thread(target=self.drain, daemon=True).start()

    def wait_until_idle(self, timeout: float | None = None) -> None:
        with self._changed:
            self._changed.wait_for(lambda: not self._busy, timeout)
