"""Workers as processes, and the crews inside them."""

import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor, wait
from unittest.mock import Mock

from tests.service.stack import BLOCKED, PATIENCE, eventually
from upheld.inference.pairs import Pair
from upheld.queue import workers
from upheld.queue.pools import Priority, Queue
from upheld_worker.crews import Crew
from upheld_worker.giving_way import GivingWay
from upheld_worker.process import Worker


def test_inference_goes_to_the_gpu_queue_only_while_a_worker_serves_it_and_a_worker_stops_gracefully(
    rig, wakes, tmp_path
):
    def goes_to_cpu():
        rig.sql("DELETE FROM jobs WHERE status = 'queued'")  # Or a long line would wake nobody.
        rig.project.submit()
        return wakes.pop() == (Queue.CPU, Priority.LIVE)

    assert rig.http.get("/ready").status_code == 503
    assert goes_to_cpu()
    command = [sys.executable, "-m", "upheld", "worker", "--pool", "gpu"]
    with subprocess.Popen(command, cwd=tmp_path, env=rig.environment(UPHELD_DEVICE="cpu")) as worker:
        try:
            eventually(lambda: rig.http.get("/ready").is_success or worker.poll() is not None)
            eventually(lambda: not goes_to_cpu())
            assert rig.project.finished(rig.project.submit())["decision"] == "blocked"
            cases = [{**BLOCKED, "answer": f"Repairs take {days} days."} for days in range(200)]
            first = rig.project.ok("POST", "/v1/verifications/batch", {"cases": cases})["jobs"][0]
            eventually(lambda: rig.project.job(first)["status"] != "queued")
        finally:
            worker.send_signal(signal.SIGTERM)

    assert worker.returncode == 0
    assert rig.project.ok("GET", "/v1/jobs", status="running")["items"] == []
    eventually(lambda: rig.http.get("/ready").status_code == 503)
    eventually(goes_to_cpu)


def test_a_short_answer_is_done_while_the_same_worker_is_in_the_middle_of_a_long_one(rig, monkeypatch):
    in_the_middle, go_on = threading.Event(), threading.Event()

    def score(pairs):
        if any("week" in pair.hypothesis for pair in pairs):
            in_the_middle.set()
            assert go_on.wait(PATIENCE)
        return rig.scorer.score(pairs)

    monkeypatch.setattr(Worker, "_warm_model", lambda _: Mock(fingerprint="slow", score=score))
    worker = Worker(rig.runtime, Queue.CPU)
    long = rig.project.submit(answer="Repairs take a week." + " " * 3000)
    with ThreadPoolExecutor() as background:
        background.submit(worker.wake, None, Priority.LONG, 0)
        try:
            assert in_the_middle.wait(PATIENCE)
            short = rig.project.submit()
            worker.wake(None, Priority.LIVE, 0)
            assert [rig.project.job(job)["status"] for job in (long, short)] == ["running", "done"]
        finally:
            go_on.set()
    assert rig.project.job(long)["status"] == "done"


def test_a_wake_up_that_finds_the_crew_busy_is_not_lost():
    looks = []

    def run_once(on_claim):
        looks.append(True)
        if len(looks) == 1:
            crew.drain()
        return False

    crew = Crew(run_once, 1, threading.Event())
    crew.drain()
    assert len(looks) == 2


def test_a_busy_worker_passes_a_wake_up_on_once_for_each_peer(rig, wakes):
    with rig.runtime.transaction() as db:
        workers.report(db, "peer", Queue.PROVIDERS, "")
    worker = Worker(rig.runtime, Queue.PROVIDERS)
    worker.report()
    worker.stopping.set()

    worker.wake(None, Priority.LIVE, passes=0)
    worker.wake(None, Priority.LIVE, passes=1)

    assert wakes == [(Queue.PROVIDERS, Priority.LIVE)]


def test_one_wake_up_fills_every_slot_while_work_waits():
    together, work = threading.Barrier(4, timeout=PATIENCE), iter(range(4))

    def run_once(on_claim):
        if found := next(work, None) is not None:
            on_claim()
            together.wait()
        return found

    Crew(run_once, 4, threading.Event()).drain()
    assert not together.broken


def test_bulk_inference_waits_for_live_work_and_scores_the_same(verifier):
    pairs = [Pair("We open at 9.", f"We open at {hour}.") for hour in range(7, 12)]
    expected = verifier.scorer.score(pairs)

    with ThreadPoolExecutor() as background:
        scoring = []

        def live_work(on_claim):
            scoring.append(background.submit(bulk.score, pairs))
            scoring.append(wait(scoring[:1], timeout=0.2).done)
            return False

        live = Crew(live_work, 1, threading.Event())
        bulk = GivingWay(verifier.scorer, [live], pause=PATIENCE, pairs_at_once=2, threads=2)
        live.drain()

    assert (scoring[0].result(), scoring[1]) == (expected, set())
    assert bulk.advancing
