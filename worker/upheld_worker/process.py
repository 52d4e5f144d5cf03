"""One worker: a crew for each lane, and the timers that keep its leases, find overlooked work and do chores."""

import gc
import os
import socket
import threading
from collections.abc import Callable
from functools import partial
from uuid import UUID

from upheld.inference.pairs import Scorer
from upheld.queue import tasks, workers
from upheld.queue.chores import CHORES
from upheld.queue.pools import Pool, Priority, Queue
from upheld.queue.runner import Runner
from upheld.queue.runtime import Runtime
from upheld.server import metrics
from upheld.server.logs import log, surviving
from upheld.service.projects import caches
from upheld.service.webhooks.steps import Courier
from upheld_worker.crews import Crew, RunOnce
from upheld_worker.giving_way import GivingWay

# One inference thread a lane, since the model spreads itself over the cores. The others wait on the network.
_SLOTS = {Pool.INFERENCE: 1, Pool.PROVIDERS: 16, Pool.DELIVERY: 32}
# A CPU gains little from a batch but the cost of its transactions, and every job in it waits for the last.
_UNITS_AT_ONCE = {Queue.CPU: 8, Queue.GPU: 64}
_GPU_PAIRS_AT_ONCE = 512
_LONGEST_PAUSE_SECONDS = {Priority.LONG: 0.1, Priority.BULK: 1}
_SWEEP_SECONDS = 1
_MOST_PASSES = 3


class Worker:
    """Making one loads the model, if its pool needs it."""

    def __init__(self, runtime: Runtime, queue: Queue) -> None:
        self.name = f"{queue}-{os.getpid()}@{socket.gethostname()}"
        self.stopping = threading.Event()
        self._runtime, self._queue = runtime, queue
        self._stopped = threading.Event()
        self._erasures, self._peers = caches.ErasureWatch(), 0
        self._crews: dict[Priority, Crew] = {}
        self._giving_way: dict[Priority, GivingWay] = {}
        self._runner = Runner(runtime, queue.pool, batch=_UNITS_AT_ONCE.get(queue, 1))
        match queue.pool:
            case Pool.INFERENCE:
                self._staff_inference(self._warm_model())
            case Pool.PROVIDERS:
                for lane in (Priority.LIVE, Priority.BULK):
                    self._staff(lane, partial(self._runner.run_batch, lane=lane))
            case Pool.DELIVERY:
                self._staff(Priority.LIVE, Courier(runtime).deliver_next)

    @property
    def slots(self) -> int:
        """How many threads its crews may hold."""
        return len(self._crews) * _SLOTS[self._queue.pool]

    def wake(self, job_id: UUID | None, lane: Priority, passes: int) -> None:
        """Do whatever waits, in its turn. With no slot free, pass the message on, since a peer may be idle."""
        if not self._crews[lane].drain() and passes < min(self._peers, _MOST_PASSES):
            self._runtime.broker.wake(self._queue, job_id, lane, passes=passes + 1)

    def start(self) -> None:
        # What is loaded by now stays, and a collection that walked it would pause a job for 100 ms.
        gc.freeze()
        self._every(self._runtime.settings.lease_seconds / 5, self._keep_leases, until=self._stopped)
        self._every(workers.REPORT_SECONDS, self.report, until=self.stopping)
        self._every(_SWEEP_SECONDS, self._sweep, until=self.stopping)
        if self._queue.pool is Pool.DELIVERY:
            for chore, seconds in CHORES.items():
                self._every(seconds, partial(chore, self._runtime), until=self.stopping)
        log.info("worker_started", worker=self.name)

    def stop(self) -> None:
        """Claim nothing more, and wait for the work in hand to be committed."""
        self.stopping.set()
        for crew in self._crews.values():
            crew.wait_until_idle()
        self._stopped.set()
        with surviving("leaving_failed"), self._runtime.transaction() as db:
            workers.leave(db, self.name)
        log.info("worker_stopped", worker=self.name)

    def report(self) -> None:
        """Say that this worker is alive, and learn of its peers and of erasures."""
        with self._runtime.transaction() as db:
            workers.report(db, self.name, self._queue, metrics.own())
            self._peers = workers.alive(db)[self._queue] - 1
            self._erasures.catch_up(db)
        if heartbeat := self._runtime.settings.heartbeat_file:
            heartbeat.touch()

    def _staff(self, lane: Priority, run_once: RunOnce) -> None:
        self._crews[lane] = Crew(run_once, _SLOTS[self._queue.pool], self.stopping)

    def _staff_inference(self, model: Scorer) -> None:
        self._staff(Priority.LIVE, partial(self._runner.run_batch, scorer=model))
        # No more threads than the model has cores, or live work would queue behind the spare ones.
        pairs, threads = (_GPU_PAIRS_AT_ONCE, 1) if self._queue is Queue.GPU else (1, self._runtime.settings.cores)
        for lane, pause in _LONGEST_PAUSE_SECONDS.items():
            scorer = GivingWay(model, [*self._crews.values()], pause=pause, pairs_at_once=pairs, threads=threads)
            self._giving_way[lane] = scorer
            self._staff(lane, partial(self._runner.run_batch, lane=lane, scorer=scorer))

    def _warm_model(self) -> Scorer:
        from upheld.inference.loading import load_scorer
        from upheld.verification.verifier import Verifier

        # The runner puts each project's own cache in front of it.
        settings = self._runtime.settings.model_copy(update={"cache": False})
        if settings.device == "auto":
            settings = settings.model_copy(update={"device": "cuda" if self._queue is Queue.GPU else "cpu"})
        scorer = load_scorer(settings)
        # A false claim reaches the large model too.
        Verifier(scorer=scorer).verify("Parcels take 9 days.", ["A parcel arrives in two days."])
        return scorer

    def _sweep(self) -> None:
        """Take up what no message announced: Redis lost it, a lease ran out or a retry fell due."""
        if self._queue.pool is Pool.DELIVERY:
            self._crews[Priority.LIVE].drain_in_background()
        else:
            # What fell due just now is left for the worker that its message went to.
            for lane in tasks.overdue(self._runtime, self._queue.pool, _SWEEP_SECONDS / 2):
                self._crews[lane].drain_in_background()

    def _keep_leases(self) -> None:
        advancing = [lane for lane, scorer in self._giving_way.items() if scorer.advancing]
        if stuck := self._runner.stuck(spared=advancing):
            log.critical("step_timed_out", job_ids=[task.job_id for task in stuck], step=stuck[0].step)
            os._exit(1)
        self._runner.renew_leases()

    @staticmethod
    def _every(seconds: float, action: Callable[[], None], *, until: threading.Event) -> None:
        def repeat() -> None:
            while not until.is_set():
                with surviving("timer_failed"):
                    action()
                until.wait(seconds)

        threading.Thread(target=repeat, daemon=True).start()
