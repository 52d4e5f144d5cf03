"""Loads a model when it is first asked for, so that those who never need it pay nothing for it."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Generic, TypeVar

from upheld.errors import ModelError, ModelNotReady, ModelUnavailable

T = TypeVar("T")

_SECONDS_BETWEEN_TRIES = 300
"""With no network, each try would cost a claim ten seconds."""

_WAITS = ContextVar("waits_for_models", default=True)
_log = logging.getLogger(__name__)


@contextmanager
def without_waiting() -> Iterator[None]:
    """In this block a model loads in the background, and asking for it raises ModelNotReady until that has ended."""
    token = _WAITS.set(False)
    try:
        yield
    finally:
        _WAITS.reset(token)


class Later(Generic[T]):
    """A model that may first have to be downloaded. Safe to share between threads."""

    def __init__(self, load: Callable[[], T]) -> None:
        self._load = load
        self._loading = threading.Lock()
        self._model: T | None = None
        self._failure = ""
        self._next_try = 0.0

    def get(self) -> T:
        """The model, however long that takes. Raises ModelUnavailable if it could not be had just now."""
        if self._is_due() and not _WAITS.get():
            if self._loading.acquire(blocking=False):
                threading.Thread(target=self._try_in_background, daemon=True).start()
            raise ModelNotReady
        if self._is_due():
            with self._loading:
                self._try()
        if self._model is None:
            raise ModelUnavailable(self._failure)
        return self._model

    def _is_due(self) -> bool:
        return self._model is None and time.monotonic() >= self._next_try

    def _try_in_background(self) -> None:
        try:
            self._try()
        finally:
            self._loading.release()

    def _try(self) -> None:
        try:
            if self._is_due():
                self._model = self._load()
        except ModelError as error:
            self._failure = str(error)
            self._next_try = time.monotonic() + _SECONDS_BETWEEN_TRIES
            _log.warning("Other languages than English cannot be checked. %s", error)
