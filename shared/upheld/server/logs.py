"""JSON logs that carry ids and never customers' text or keys."""

import logging
import os
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import structlog
from structlog.typing import EventDict, WrappedLogger

from upheld.store.database import UNREACHABLE

log = structlog.get_logger()
_STANDARD_ERROR = 2


class _LineWriter:
    """Drops a line that it cannot write. A full disk must not fail a request, or end a thread that was logging why."""

    def write(self, line: str) -> None:
        # Not through a buffer, which would keep what failed and fail again as the process exits.
        with suppress(OSError):
            os.write(_STANDARD_ERROR, line.encode())

    def log(self, event: str) -> None:
        self.write(event + "\n")

    debug = info = warning = error = exception = critical = log


def configure() -> None:
    """Send our logs and our libraries' warnings to standard error, one JSON object a line."""
    processors: list[structlog.typing.Processor] = [
        structlog.contextvars.merge_contextvars,
        structlog.processors.add_log_level,
        structlog.processors.TimeStamper(fmt="iso"),
        _describe_exception,
    ]
    renderer = structlog.processors.JSONRenderer(default=str)
    structlog.configure([*processors, renderer], logger_factory=_LineWriter, cache_logger_on_first_use=True)
    handler = logging.StreamHandler(_LineWriter())
    handler.setFormatter(structlog.stdlib.ProcessorFormatter(renderer, foreign_pre_chain=processors))
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    logging.captureWarnings(True)


@contextmanager
def surviving(event: str) -> Iterator[None]:
    """Log a failure of the block as this event, and go on. For work that will be tried again."""
    try:
        yield
    except UNREACHABLE as error:
        log.warning("postgres_unreachable", error=type(error).__name__)
    except Exception:
        log.exception(event)


def _describe_exception(logger: WrappedLogger, method: str, event: EventDict) -> EventDict:
    # An exception's message can quote the input, so only its type and its place are logged.
    if info := event.pop("exc_info", None):
        error = info[1] if isinstance(info, tuple) else sys.exception()
        if error is not None:
            frames = traceback.extract_tb(error.__traceback__)[-8:]
            event["error"] = type(error).__name__
            event["frames"] = [f"{frame.filename}:{frame.lineno} {frame.name}" for frame in frames]
    return event
