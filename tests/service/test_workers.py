"""Workers as processes, and the threads inside them."""

import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor, wait
from unittest.mock import Mock
from uuid import UUID

from redis import Redis

from tests.service.stack import ALLOWED, BLOCKED, PATIENCE, eventually
from tests.service.test_machinery import steps_of, submit
from upheld.inference import meanings
from upheld.inference.later import Later
from upheld.queue.pools import Priority, Queue
from upheld.queue.steps import Done
from upheld_worker.process import Worker


def worker_with(rig, monkeypatch, score):
    monkeypatch.setattr(Worker, "_warm_model", lambda _: Mock(fingerprint="stand-in", score=score))
    return Worker(rig.runtime, Queue.CPU)


def run_task(worker, priority, job):
    worker.threads[priority].run_task(UUID(job["id"]))


def test_inference_goes_to_the_gpu_queue_only_while_a_worker_serves_it_and_a_worker_stops_gracefully(
    rig, messages, tmp_path
):
    def goes_to_cpu():
        rig.project.submit()
        return messages.pop().queue == "cpu.live"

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


def test_a_backlog_stays_in_redis_and_live_messages_pass_it(stack, project):
    cases = [{**BLOCKED, "answer": f"Repairs take {days} days, or {days + 1}."} for days in range(1000)]
    jobs = project.ok("POST", "/v1/verifications/batch", {"cases": cases})["jobs"]
    project.finished(jobs[0])
    project.finished(project.submit())

    with Redis.from_url(stack.state.redis_url) as redis:
        depth = redis.llen("cpu.bulk")
        [unfinished] = stack.sql("SELECT count(*) FROM tasks WHERE project_id = %s", project.id)
        assert depth + 8 >= unfinished > 0
        stack.sql("UPDATE jobs SET deadline = now() WHERE project_id = %s RETURNING id", project.id)
        eventually(lambda: not redis.llen("cpu.bulk") and not redis.llen("cpu.live"))


def test_a_short_answer_is_done_while_the_same_worker_is_in_the_middle_of_a_long_one(rig, monkeypatch):
    in_the_middle, go_on = threading.Event(), threading.Event()

    def score(pairs):
        if any("week" in pair.hypothesis for pair in pairs):
            in_the_middle.set()
            assert go_on.wait(PATIENCE)
        return rig.scorer.score(pairs)

    worker = worker_with(rig, monkeypatch, score)
    long = rig.project.submit(answer="Repairs take a week." + " " * 3000)
    with ThreadPoolExecutor() as background:
        background.submit(run_task, worker, Priority.LONG, long)
        try:
            assert in_the_middle.wait(PATIENCE)
            short = rig.project.submit()
            run_task(worker, Priority.LIVE, short)
            assert [rig.project.job(job)["status"] for job in (long, short)] == ["running", "done"]
        finally:
            go_on.set()
    assert rig.project.job(long)["status"] == "done"


def test_a_long_answer_that_is_cancelled_is_scored_no_further(make_rig, monkeypatch):
    rig, scored = make_rig(threads=1), []

    def score(pairs):
        scored.extend(pairs)
        rig.project.ok("POST", f"/v1/jobs/{long['id']}/cancel")
        worker.keep_leases()
        return rig.scorer.score(pairs)

    worker = worker_with(rig, monkeypatch, score)
    long = rig.project.submit(answer=" ".join(f"Repairs take {days} days." for days in range(100)))
    run_task(worker, Priority.LONG, long)

    assert len(scored) == 1


def test_a_message_runs_what_stands_before_its_task_and_nothing_once_its_task_has_ended(rig, monkeypatch):
    worker = worker_with(rig, monkeypatch, rig.scorer.score)
    jobs = [rig.project.submit(ALLOWED) for _ in range(17)]

    run_task(worker, Priority.LIVE, jobs[10])
    run_task(worker, Priority.LIVE, jobs[0])

    assert [rig.project.job(job)["status"] for job in jobs] == ["done"] * 16 + ["queued"]


def test_tasks_without_a_message_fill_every_free_thread(rig):
    together = threading.Barrier(4, timeout=PATIENCE)
    jobs = submit(rig, steps_of(lambda batch: [Done({"place": together.wait()}, {})]), 4)

    Worker(rig.runtime, Queue.PROVIDERS).threads[Priority.LIVE].catch_up()

    assert sorted(rig.project.finished(job)["result"]["place"] for job in jobs) == [0, 1, 2, 3]


def test_bulk_inference_waits_for_live_work_and_gives_the_same_result(make_rig, monkeypatch):
    rig, in_background = make_rig(cache=False), []
    monkeypatch.setattr("upheld_worker.process._LONGEST_PAUSE_SECONDS", dict.fromkeys(Priority, PATIENCE))
    [bulk] = rig.project.ok("POST", "/v1/verifications/batch", {"cases": [BLOCKED]})["jobs"]
    live = rig.project.submit(BLOCKED)

    with ThreadPoolExecutor() as background:

        def score(pairs):
            if not in_background:
                in_background.append(background.submit(run_task, worker, Priority.BULK, bulk))
                eventually(lambda: rig.project.job(bulk)["status"] != "queued")
                in_background.append(wait(in_background[:1], timeout=0.5).done)
            return rig.scorer.score(pairs)

        worker = worker_with(rig, monkeypatch, score)
        run_task(worker, Priority.LIVE, live)

    assert in_background[1] == set()
    assert rig.project.job(bulk)["result"] == rig.project.job(live)["result"] is not None


def test_while_a_model_is_fetched_its_job_waits_in_the_queue_and_others_are_done(rig, monkeypatch):
    fetched, model = threading.Event(), meanings.load_meanings()
    slow = Later(lambda: fetched.wait(PATIENCE) and model)
    monkeypatch.setattr(meanings, "_later", lambda: slow)
    foreign = rig.project.submit({**ALLOWED, "answer": "Die Reparatur dauert 6 bis 8 Werktage."})

    assert rig.verify()["decision"] == "blocked"
    assert rig.project.job(foreign)["finished_at"] is None

    fetched.set()

    def ended():
        rig.skip_ahead()
        rig.work()
        return rig.project.job(foreign)["decision"]

    assert eventually(ended) == "allowed"
