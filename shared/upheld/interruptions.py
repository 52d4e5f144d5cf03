"""Lets a worker pause or stop long work at points that the work chooses. Elsewhere a checkpoint does nothing."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_AT_CHECKPOINT: ContextVar[Callable[[], None]] = ContextVar("at_checkpoint", default=lambda: None)


def checkpoint() -> None:
    """Call this between pieces of long work, with no lock held. It may wait, and it may raise to end the work."""
    _AT_CHECKPOINT.get()()


@contextmanager
def at_checkpoints(call: Callable[[], None]) -> Iterator[None]:
    """Make this call at each checkpoint that the block reaches."""
    token = _AT_CHECKPOINT.set(call)
    try:
        yield
    finally:
        _AT_CHECKPOINT.reset(token)
