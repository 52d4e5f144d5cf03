"""The real stack, as `upheld up` runs it."""

import json
import os
import shlex
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import httpx2
import psycopg
import pytest
import redis
from prometheus_client.parser import text_string_to_metric_families
from standardwebhooks import Webhook

from tests.service.stack import ALLOWED, BLOCKED, PATIENCE, SOURCE, eventually


def test_a_false_answer_is_blocked_recorded_and_announced(project, receiver, verifier):
    webhook = project.ok("POST", "/v1/webhooks", {"url": receiver.url, "events": ["answer.blocked"]})

    reply = project.post(f"/v1/verifications?wait={PATIENCE}", BLOCKED)

    job = reply.json()
    assert (reply.status_code, job["kind"], job["status"], job["error"]) == (200, "verification", "done", None)
    assert job["result"] == verifier.verify(**BLOCKED).to_dict()
    assert job["result"]["decision"] == "blocked"
    assert job["result"]["claims"][0]["evidence"] == [{"source_id": "repairs", "start": 0, "end": len(SOURCE)}]
    [request] = eventually(lambda: receiver.received)
    event = Webhook(webhook["secret"]).verify(request.body, request.headers)
    assert (event["type"], event["data"]["job_id"], event["data"]["enforced"]) == ("answer.blocked", job["id"], True)
    assert project.ok("GET", "/v1/ledger/verify").items() >= {"ok": True, "entries": 1}.items()


def test_the_demo_prints_verdicts_and_a_curl_line_that_works(stack):
    printed = (stack.folder / "up.log").read_text()
    _, url, _, key, _, _, _, body = shlex.split(next(line for line in printed.splitlines() if line.startswith("curl")))

    reply = stack.http.post(url, content=body, headers=dict([key.split(": ")]))

    assert "BLOCKED" in printed
    assert reply.json()["result"]["decision"] == "blocked"


def test_postgres_and_redis_ask_for_a_password(stack):
    with pytest.raises(psycopg.OperationalError, match="password"):
        psycopg.connect(stack.state.database_url.replace(stack.state.app_password, "wrong"))
    with pytest.raises(redis.AuthenticationError):
        redis.Redis(host="127.0.0.1", port=httpx2.URL(stack.state.redis_url).port, retry=None).ping()
    assert (stack.folder / "stack.json").stat().st_mode & 0o077 == 0


def test_the_same_idempotency_key_from_many_clients_at_once_makes_one_job(project):
    def submit(_):
        return project.post("/v1/verifications", BLOCKED, headers={"Idempotency-Key": "order-7"}).json()["id"]

    with ThreadPoolExecutor(6) as clients:
        assert len(set(clients.map(submit, range(12)))) == 1


def test_a_slow_receiver_delays_no_other(project, make_receiver):
    slow, quick = make_receiver(), make_receiver()
    slow.answering.clear()
    slow_id, quick_id = (project.ok("POST", "/v1/webhooks", {"url": each.url})["id"] for each in (slow, quick))
    for _ in range(40):
        project.ok("POST", f"/v1/webhooks/{slow_id}/test")
    eventually(lambda: slow.received)

    project.ok("POST", f"/v1/webhooks/{quick_id}/test")

    eventually(lambda: quick.received)
    assert len(slow.received) < 16
    project.ok("DELETE", f"/v1/webhooks/{slow_id}")


def test_metrics_gather_the_counters_of_the_workers(stack, project):
    project.finished(project.submit())

    def samples():
        families = text_string_to_metric_families(stack.http.get("/metrics").text)
        found = {sample.name: sample for family in families for sample in family.samples}
        return "upheld_decisions_total" in found and found["upheld_redis_up"].value == 1 and found

    found = eventually(samples)
    assert found["upheld_decisions_total"].labels["process"].startswith("cpu-")
    assert found["upheld_postgres_up"].value == 1
    assert found.keys() >= {
        "upheld_backlog",
        "upheld_oldest_job_seconds",
        "upheld_job_seconds_count",
        "upheld_batch_size_count",
        "upheld_pending_deliveries",
    }


def test_logs_are_json_with_ids_and_without_text_or_keys(stack, project):
    private = {**BLOCKED, "answer": "Zebulon owes 12 euros.", "metadata": {"name": "Zebulon"}}
    job = project.post("/v1/verifications", private, headers={"X-Request-Id": "request-7"}).json()
    project.post("/v1/verifications", {**private, "answer": ["Zebulon"]})
    project.get("/v1/sources/Zebulon")
    project.finished(job)

    eventually(lambda: job["id"] in stack.log("worker-cpu"))
    lines = [json.loads(line) for line in stack.log("api").split("\n")[:-1]]
    assert any(line.get("request_id") == "request-7" and line.get("job_id") == job["id"] for line in lines)
    logs = "".join(map(stack.log, stack.pids()))
    assert "Zebulon" not in logs
    assert project.key not in logs


def test_jobs_are_accepted_and_done_while_redis_hangs(stack, project):
    pid = stack.pids()["redis"]
    os.kill(pid, signal.SIGSTOP)
    try:
        assert project.finished(project.submit(ALLOWED))["status"] == "done"
    finally:
        os.kill(pid, signal.SIGCONT)
    eventually(lambda: "upheld_redis_up 1" in stack.http.get("/metrics").text)


def test_the_api_answers_503_while_postgres_is_down_and_everything_recovers(stack, project):
    stack.process.send_signal(signal.SIGSTOP)
    try:
        os.kill(stack.pids()["postgres"], signal.SIGINT)
        eventually(lambda: stack.http.get("/ready").status_code == 503)
        refused = project.post("/v1/verifications", BLOCKED)
        assert (refused.status_code, refused.headers["retry-after"]) == (503, "2")
        assert stack.http.get("/health").is_success
        assert "upheld_postgres_up 0" in stack.http.get("/metrics").text
    finally:
        stack.process.send_signal(signal.SIGCONT)

    eventually(lambda: stack.http.get("/ready").is_success)
    assert project.finished(project.submit())["decision"] == "blocked"


@pytest.mark.parametrize(("taken", "message"), [("port", "Cannot listen on"), ("folder", "Another `upheld up`")])
def test_a_port_or_folder_in_use_gets_one_message(stack, tmp_path, taken, message):
    folder, port = (tmp_path, httpx2.URL(stack.url).port) if taken == "port" else (stack.folder, 0)
    command = [sys.executable, "-m", "upheld", "up", "--data-dir", folder, "--port", str(port)]

    done = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE)

    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert message in done.stderr
