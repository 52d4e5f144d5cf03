"""Work that the delivery workers do on a timer."""

from collections.abc import Callable

from upheld.queue.runtime import Runtime

Chore = Callable[[Runtime], None]
CHORES: dict[Chore, float] = {}


def chore(*, every: float) -> Callable[[Chore], Chore]:
    """Run a function `every` so many seconds, in a thread of its own.

    Each delivery worker runs it, so it must be safe beside itself: take rows with `FOR UPDATE SKIP LOCKED`.
    """

    def register(function: Chore) -> Chore:
        CHORES[function] = every
        return function

    return register
