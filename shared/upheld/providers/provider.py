"""Calls one connection: within its limits, with retries, and never from a cache."""

import logging
import math
import random
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, InvalidStateError, ThreadPoolExecutor, as_completed, wait
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from threading import Condition, Event, Lock
from typing import Any, TypeVar

from cachetools import LRUCache, cached

from upheld.errors import ModelError
from upheld.providers.adapting import Adaptations
from upheld.providers.connections import Connection, Endpoint
from upheld.providers.detached import detached
from upheld.providers.failures import CallError, Kind, unreachable
from upheld.providers.limits import PROCESS_LIMITER, Budget, Limiter
from upheld.providers.messages import Prompt, Reply, Status
from upheld.providers.protocols import Client, open_client
from upheld.providers.replies import UNPRINTABLE, replies_of
from upheld.providers.slots import Slots

T = TypeVar("T")
R = TypeVar("R")

# Gemini's limits, which are the lowest.
_ANSWERS_PER_REQUEST = 8
_TEXTS_PER_REQUEST = 100

_FIRST_BACKOFF_SECONDS = 0.5
_LONGEST_BACKOFF_SECONDS = 30
_FAILURES_IN_AN_OUTAGE = 3
_OUTAGE_SECONDS = 30
_NOTICEABLE_SECONDS = 5
_SECONDS_FOR_A_SLOT = 2

_log = logging.getLogger(__name__)


class ProviderError(ModelError):
    """A connection gave no embeddings."""


@dataclass(frozen=True, slots=True)
class Wait:
    """Not yet: call again after `seconds`, passing `retries`."""

    seconds: float
    retries: int


@cached(LRUCache(64), condition=Condition())
def _shared(endpoint: Endpoint) -> tuple[Client, Adaptations]:
    return open_client(endpoint), Adaptations(endpoint.api)


@cached(LRUCache(1024), lock=Lock())
def _slots(name: str, endpoint: Endpoint, concurrency: int) -> Slots:
    """One for a connection, whatever in this process calls it."""
    return Slots(concurrency)


class Provider:
    """A connection in use for one run or job. Cheap to make, and safe to share between threads.

    Making one raises InputError if a variable is missing. After that a failure is a Reply that says why. A bad key,
    a spent quota or an unknown model stops it for good; calls that keep failing stop it for half a minute.
    """

    def __init__(self, connection: Connection, *, limiter: Limiter = PROCESS_LIMITER, budget: Budget | None = None):
        self.connection = connection
        self.stopped: str | None = None
        """Why no more calls are made, in one line."""
        self._endpoint = connection.endpoint()
        self._limiter = limiter
        self._budget = budget
        self._slots = _slots(connection.name, self._endpoint, connection.concurrency)
        self._stopping = Event()
        self._interrupted: Future[None] = Future()
        self._first_attempt = Lock()
        self._first_attempt_ended = Event()
        self._resume_at = 0.0
        self._failures = 0
        self._failed_at = 0.0
        self._announced_until = 0.0

    def load(self) -> None:
        """Import the provider's SDK now, which takes a second. The first call does so otherwise, before its timeout."""
        _shared(self._endpoint)

    def interrupt(self) -> None:
        """Send nothing more, and give up the calls that are waiting or in flight."""
        self._stop("interrupted")
        with suppress(InvalidStateError):
            self._interrupted.set_result(None)

    def chat(self, prompt: Prompt | str, *, timeout: float | None = None) -> Reply:
        """Ask for one answer. `timeout` is in seconds, and covers waits and retries too."""
        return self._ask(Prompt.of(prompt), 1, timeout)[0]

    def attempt(self, prompt: Prompt, retries: int = 0, *, timeout: float | None = None) -> Reply | Wait:
        """Like `chat`, for a worker that can put a job aside: it waits only for its turn, and a few seconds at most.

        The first goes alone, as in `map`.
        """
        is_first = self._first_attempt.acquire(blocking=False)
        if not (is_first or self._first_attempt_ended.wait(_SECONDS_FOR_A_SLOT)):
            return Wait(0, retries)
        try:
            outcome = self._attempt(partial(self._complete, prompt, 1), retries, self._deadline(timeout))
        finally:
            self._first_attempt_ended.set()
        return outcome[0] if isinstance(outcome, list) else outcome

    def sample(self, prompt: Prompt, count: int) -> Iterator[Reply]:
        """Exactly `count` replies, each as it arrives. Several come from one request where the model allows it."""
        while count > 0:
            size = _ANSWERS_PER_REQUEST if _shared(self._endpoint)[1].several else 1
            sizes = [min(size, count - done) for done in range(0, count, size)]
            for replies in self.map(lambda size: self._ask(prompt, size, None), sizes):
                count -= len(replies)
                yield from replies

    def map(self, call: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
        """Run a function that calls this provider over items, concurrently, and yield results as they come.

        The first goes alone, so that a bad key or a refused parameter costs one request. To leave the loop early, as
        Ctrl-C does, interrupts the provider.
        """
        items = list(items)
        yield from map(call, items[:1])
        with ThreadPoolExecutor(self.connection.concurrency) as pool:
            futures = [pool.submit(call, item) for item in items[1:]]
            try:
                yield from (future.result() for future in as_completed(futures))
            finally:
                if not all(future.done() for future in futures):
                    self.interrupt()

    def embed(self, texts: Sequence[str], *, timeout: float | None = None) -> list[list[float]]:
        """One vector for each text, from a connection whose model is an embedding model. Raises ProviderError."""
        deadline = self._deadline(timeout)
        vectors: list[list[float]] = []
        for start in range(0, len(texts), _TEXTS_PER_REQUEST):
            outcome = self._persist(partial(self._embed, texts[start : start + _TEXTS_PER_REQUEST]), deadline)
            if isinstance(outcome, Reply):
                raise ProviderError(outcome.error)
            vectors += outcome
        return vectors

    def _deadline(self, timeout: float | None) -> float:
        self.load()
        return math.inf if timeout is None else time.monotonic() + timeout

    def _ask(self, prompt: Prompt, count: int, timeout: float | None) -> list[Reply]:
        """At least one reply and at most `count`."""
        outcome = self._persist(partial(self._complete, prompt, count), self._deadline(timeout))
        if isinstance(outcome, Reply):
            return [outcome] * (count if _shared(self._endpoint)[1].several else 1)
        return outcome

    def _persist(self, send: Callable[[float], T | None], deadline: float) -> T | Reply:
        retries = 0
        while isinstance(outcome := self._attempt(send, retries, deadline), Wait):
            retries = outcome.retries
            self._announce(outcome.seconds)
            self._stopping.wait(outcome.seconds)
        return outcome

    def _announce(self, seconds: float) -> None:
        """Log a long wait, once for all the threads that share it."""
        if seconds >= _NOTICEABLE_SECONDS and (now := time.monotonic()) >= self._announced_until:
            self._announced_until = now + seconds
            _log.warning(self._line(f"rate-limited or failing, so the next call waits {seconds:.0f} s"))

    def _attempt(self, send: Callable[[float], T | None], retries: int, deadline: float) -> T | Reply | Wait:
        """Send until there is a result, a failure or a reason to wait. `send` gives None once it has adapted."""
        with self._slots.take(deadline, 0 if self.stopped else _SECONDS_FOR_A_SLOT) as has_slot:
            if not has_slot:
                return self._refusal(deadline) or Wait(0, retries)
            while not (hindrance := self._refusal(deadline) or self._admit(retries, deadline)):
                try:
                    result = self._send(send, min(self.connection.timeout_seconds, deadline - time.monotonic()))
                except CallError as error:
                    return self._fail(error, retries, deadline)
                if result is not None:
                    self._failures = 0
                    return result
            return hindrance

    def _send(self, send: Callable[[float], T], seconds: float) -> T:
        # An SDK's timeout is for each read, and some servers send blanks for minutes to keep a request alive.
        sent = detached(partial(send, max(seconds, 0.001)))
        either: list[Future[Any]] = [sent, self._interrupted]
        wait(either, seconds, FIRST_COMPLETED)
        if not sent.done():
            raise CallError(Kind.FATAL, "interrupted") if self._interrupted.done() else unreachable(timed_out=True)
        try:
            return sent.result()
        except (ValueError, TypeError, AttributeError, LookupError, RecursionError):
            # The SDKs do not check what a server sends, so a proxy's page or a stray null surfaces as these.
            raise CallError(Kind.PASSING, "the reply does not follow the protocol") from None

    def _refusal(self, deadline: float) -> Reply | None:
        now = time.monotonic()
        if self.stopped:
            return Reply(status=Status.NOT_SENT, error=self.stopped, stops=True)
        if self._failures >= _FAILURES_IN_AN_OUTAGE and now < self._failed_at + _OUTAGE_SECONDS:
            return Reply(status=Status.NOT_SENT, error=self._line(f"{_FAILURES_IN_AN_OUTAGE} calls in a row failed"))
        return self._out_of_time() if now >= deadline else None

    def _admit(self, retries: int, deadline: float) -> Reply | Wait | None:
        """Count a request against the budget and the rate limit, or say what stands in its way."""
        if self._budget and not self._budget.take(1):
            return Reply(status=Status.NOT_SENT, error=f"The budget of {self._budget.calls:,} calls is spent.")
        now = time.monotonic()
        seconds = max(0.0, self._resume_at - now)
        if not seconds and self.connection.rpm_limit:
            seconds = self._limiter.acquire(self.connection.name, self.connection.rpm_limit)
        if not seconds:
            return None
        if self._budget:
            self._budget.refund(1)
        return self._out_of_time() if now + seconds >= deadline else Wait(seconds, retries)

    def _out_of_time(self) -> Reply:
        return Reply(status=Status.NOT_SENT, error=self._line("no call could be made in the time allowed"))

    def _stop(self, reason: str) -> None:
        self.stopped = self.stopped or self._line(reason)
        self._stopping.set()

    def _fail(self, error: CallError, retries: int, deadline: float) -> Reply | Wait:
        now = time.monotonic()
        reason = f"{error.reason} ({self._redact(error.detail)})" if error.detail else error.reason
        if error.kind is Kind.FATAL:
            self._stop(reason)
        elif error.kind is Kind.PASSING:
            backoff = min(_LONGEST_BACKOFF_SECONDS, _FIRST_BACKOFF_SECONDS * 2**retries) * random.uniform(0.5, 1)
            if error.retry_after:
                # The provider's word holds for every thread. The jitter keeps them from all returning at once.
                self._resume_at = max(self._resume_at, now + error.retry_after)
                backoff = error.retry_after * random.uniform(1, 1.1)
            if retries < self.connection.max_retries and now + backoff < deadline:
                return Wait(backoff, retries + 1)
            self._failures += 1
            self._failed_at = now
        status = Status.FILTERED if error.kind is Kind.FILTERED else Status.FAILED
        return Reply(status=status, error=self._line(reason), stops=error.kind is Kind.FATAL)

    def _complete(self, prompt: Prompt, count: int, timeout: float) -> list[Reply] | None:
        client, adaptations = _shared(self._endpoint)
        if prompt.max_tokens is None:
            prompt = prompt.model_copy(update={"max_tokens": self.connection.max_tokens})
        request = adaptations.request(prompt, count)
        if self._budget:
            request = request._replace(count=1 + self._budget.take(request.count - 1))
        started, replies = time.monotonic(), []
        try:
            response = client.complete(request, timeout)
            replies = replies_of(request, response, self._endpoint.model, time.monotonic() - started)
        except CallError as error:
            if error.kind is Kind.REJECTED:
                if adaptations.learn(request, error.detail):
                    return None
                adaptations.forget(prompt)
            raise
        finally:
            if self._budget:
                self._budget.refund(request.count - max(1, len(replies)))
        if len(replies) == 1 < request.count:
            adaptations.several = False
        return replies

    def _embed(self, texts: Sequence[str], timeout: float) -> list[list[float]]:
        vectors = _shared(self._endpoint)[0].embed(texts, timeout)
        whole = all(vector and len(vector) == len(vectors[0]) and math.isfinite(sum(vector)) for vector in vectors)
        if len(vectors) != len(texts) or not whole:
            raise CallError(Kind.REJECTED, "the reply does not hold one vector for each text")
        return vectors

    def _redact(self, detail: str) -> str:
        for secret in filter(None, [self._endpoint.key, self._endpoint.base_url]):
            detail = detail.replace(secret, "***")
        return UNPRINTABLE.sub(" ", detail[:200]).strip(" .")

    def _line(self, reason: str) -> str:
        return f"Connection {self.connection.name!r}: {reason}."
