"""One worker: threads for each of its queues, and timers for what must go on while Redis is down."""

import gc
import os
import socket
import threading
import time
from collections.abc import Callable, Sequence
from functools import partial

from upheld.inference.pairs import Scorer
from upheld.queue import leases, workers
from upheld.queue.batches import Equipment
from upheld.queue.pools import Pool, Priority, Queue
from upheld.queue.runner import Runner
from upheld.queue.runtime import Runtime
from upheld.queue.scorers import Interruptible
from upheld.server import metrics
from upheld.server.logs import log, surviving
from upheld.service.projects.caches import ErasureWatch
from upheld_worker.threads import QueueThreads

# One inference thread a queue, since the model spreads itself over the cores. The others wait on the network.
_THREADS = {Pool.INFERENCE: 1, Pool.PROVIDERS: 16, Pool.DELIVERY: 32}
_REPORT_THREADS = 2
"""For the delivery pool's bulk work, which computes and does not wait."""
# A CPU gains little from a batch but the cost of its transactions, and every job in it waits for the last.
_TASKS_AT_ONCE = {Queue.CPU: 8, Queue.GPU: 64}
_GPU_PAIRS_AT_ONCE = 512
# A pause has an end, so that work creeps on when another project's never lets up.
_LONGEST_PAUSE_SECONDS = {Priority.LONG: 0.1, Priority.BULK: 1}
_POLL_SECONDS = 1


class Worker:
    """Making one loads the model, if its pool needs it."""

    def __init__(self, runtime: Runtime, queue: Queue) -> None:
        self.name = runtime.name = f"{queue}-{os.getpid()}@{socket.gethostname()}"
        self.stopping = threading.Event()
        self.threads: dict[Priority, QueueThreads] = {}
        self._runtime, self._queue = runtime, queue
        self._stopped = threading.Event()
        self._erasures = ErasureWatch()
        self._runner = Runner(runtime, queue.pool, batch=_TASKS_AT_ONCE.get(queue, 1))
        model = self._warm_model() if queue.pool is Pool.INFERENCE else None
        for priority in queue.pool.priorities:
            equipment = self._equipment(priority, model)
            size = _REPORT_THREADS if (queue, priority) == (Queue.DELIVERY, Priority.BULK) else _THREADS[queue.pool]
            self.threads[priority] = QueueThreads(runtime, self._runner, equipment, size, self.stopping)

    def start(self) -> None:
        # What is loaded by now stays, and a collection that walked it would pause a job for 100 ms.
        gc.freeze()
        _repeat(min(self._runtime.settings.lease_seconds / 5, _POLL_SECONDS), self.keep_leases, until=self._stopped)
        _repeat(workers.REPORT_SECONDS, self._report, until=self.stopping)
        _repeat(_POLL_SECONDS, self._poll, until=self.stopping)
        if self._queue is Queue.DELIVERY:
            for deadline in self._runtime.wiring.deadlines:
                _repeat(deadline.every, partial(deadline.run, self._runtime), until=self.stopping)
        log.info("worker_started", worker=self.name)

    def stop(self) -> None:
        """Take nothing more, and wait for the work in hand to be committed."""
        self.stopping.set()
        for threads in self.threads.values():
            threads.wait_until_idle()
        self._stopped.set()
        with surviving("leaving_failed"), self._runtime.transaction() as db:
            workers.leave(db, self.name)
        log.info("worker_stopped", worker=self.name)

    def keep_leases(self) -> None:
        if stuck := self._runner.stuck():
            log.critical("step_timed_out", job_ids=[task.job_id for task in stuck], step=stuck[0].step)
            os._exit(1)
        self._runner.renew_leases()

    def _report(self) -> None:
        """Say that this worker is alive, and learn of erasures."""
        with self._runtime.transaction() as db:
            workers.report(db, self.name, self._queue, metrics.own())
            self._erasures.catch_up(db)
        if heartbeat := self._runtime.settings.heartbeat_file:
            heartbeat.touch()

    def _poll(self) -> None:
        """Find the tasks that have no message: Redis lost it, a lease ran out or a delay has passed."""
        # What fell due just now is left for the worker that its message went to.
        for priority in leases.overdue(self._runtime, self._queue.pool, _POLL_SECONDS / 2):
            self.threads[priority].catch_up()

    def _equipment(self, priority: Priority, model: Scorer | None) -> Equipment:
        if model is None or priority is Priority.LIVE:
            return Equipment(priority=priority, model=model)
        # No more threads than the model has cores, or live work would queue behind the spare ones.
        pairs, threads = (_GPU_PAIRS_AT_ONCE, 1) if self._queue is Queue.GPU else (1, self._runtime.settings.cores)
        return Equipment(
            priority=priority,
            model=Interruptible(model, pairs_at_once=pairs, threads=threads),
            give_way=partial(_wait_for, list(self.threads.values()), _LONGEST_PAUSE_SECONDS[priority]),
        )

    def _warm_model(self) -> Scorer:
        from upheld.inference.loading import load_scorer
        from upheld.verification.verifier import Verifier

        # Each project's own cache is put in front of it.
        settings = self._runtime.settings.model_copy(update={"cache": False})
        if settings.device == "auto":
            settings = settings.model_copy(update={"device": "cuda" if self._queue is Queue.GPU else "cpu"})
        scorer = load_scorer(settings)
        # A false claim reaches the large model too.
        Verifier(scorer=scorer).verify("Parcels take 9 days.", ["A parcel arrives in two days."])
        return scorer


def _wait_for(more_urgent: Sequence[QueueThreads], seconds: float) -> None:
    until = time.monotonic() + seconds
    for threads in reversed(more_urgent):
        threads.wait_until_idle(until - time.monotonic())


def _repeat(seconds: float, action: Callable[[], None], *, until: threading.Event) -> None:
    def loop() -> None:
        while not until.is_set():
            with surviving("timer_failed"):
                action()
            until.wait(seconds)

    threading.Thread(target=loop, daemon=True).start()
