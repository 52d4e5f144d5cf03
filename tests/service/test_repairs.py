import json

import pytest
from structlog.testing import capture_logs

from tests.providers.server import Fail
from tests.service.stack import ALLOWED, BLOCKED, SOURCE
from upheld import Repair
from upheld.queue.endings import enforce_deadlines
from upheld.queue.pools import Pool

STILL_FALSE = "Repairs are finished in 2 to 4 working days."
PATIENT = {"connection": "local", "max_runtime_seconds": 3600}


@pytest.fixture
def rig(make_rig, llm, tmp_path, receiver):
    rig = make_rig(connections=llm.write_connections(tmp_path))
    rig.project.ok("PUT", "/v1/policy", {"repair": PATIENT})
    rig.project.ok("POST", "/v1/webhooks", {"url": receiver.url, "events": ["answer.blocked", "repair.finished"]})
    return rig


def repair_of(rig, job):
    return rig.project.ok("GET", f"/v1/jobs/{job['id']}/repair")


def blocked_alone(rig):
    """A blocked job whose first attempt has not run."""
    job = rig.project.submit()
    rig.run_batch(Pool.INFERENCE)
    return rig.project.job(job)


def test_each_attempt_is_a_job_with_a_ledger_entry_and_one_webhook_tells_the_end(rig, llm, receiver):
    rig.project.ok("PUT", "/v1/sources/repairs", {"text": SOURCE})
    llm.queue(STILL_FALSE, SOURCE)
    submitter = rig.project.with_key("submit")
    job = submitter.submit({"answer": BLOCKED["answer"], "source_ids": ["repairs"]}, trace_id="t1")
    rig.project.ok("PUT", "/v1/sources/repairs", {"text": STILL_FALSE})
    rig.work()
    rig.deliver()

    shown = submitter.ok("GET", f"/v1/jobs/{job['id']}/repair", wait=1)
    repair = Repair.model_validate(shown)
    assert (repair.stop, repair.answer) == ("repaired", SOURCE)
    assert [(attempt.answer, attempt.input_tokens) for attempt in repair.attempts] == [(STILL_FALSE, 10), (SOURCE, 10)]
    assert SOURCE in llm.requests[0].text
    first, second = (rig.project.job({"id": attempt.job_id}) for attempt in repair.attempts)
    assert (first["kind"], first["parent_id"], first["decision"]) == ("repair", job["id"], "blocked")
    assert (second["parent_id"], second["decision"], second["trace_id"]) == (first["id"], "allowed", "t1")
    assert rig.project.ok("GET", f"/v1/jobs/{second['id']}/case")["answer"] == SOURCE
    assert repair_of(rig, second) == shown
    assert rig.project.job(job)["decision"] == "blocked"
    assert rig.project.ok("GET", "/v1/ledger/verify").items() >= {"ok": True, "entries": 3}.items()
    events = sorted(receiver.events(), key=lambda event: event["type"])
    assert [event["type"] for event in events] == ["answer.blocked", "repair.finished"]
    assert events[1]["data"].items() >= {"original_job_id": job["id"], "answer": SOURCE, "attempts": 2}.items()


def test_a_repair_is_shown_the_collections_evidence_and_goes_when_that_is_erased(rig, llm):
    rig.project.ok("PUT", "/v1/collections/docs", {"documents": [{"name": "repairs.md", "text": SOURCE}]})
    llm.queue(SOURCE)
    job = rig.verify({"answer": BLOCKED["answer"], "collection": "docs"})

    assert (repair_of(rig, job)["stop"], SOURCE in llm.requests[0].text) == ("repaired", True)
    rig.project.ok("DELETE", "/v1/collections/docs", erase=True)
    assert rig.sql("SELECT kind FROM jobs") == [("verification",)]


def test_the_decision_and_its_webhook_come_before_the_model_is_asked(rig, llm, receiver):
    job = blocked_alone(rig)
    rig.deliver()

    assert (job["status"], job["decision"], llm.requests) == ("done", "blocked", [])
    assert [event["type"] for event in receiver.events()] == ["answer.blocked"]
    assert rig.project.ok("GET", f"/v1/jobs/{job['id']}/repair", wait=0.05)["stop"] is None


def test_a_rewrite_is_verified_ahead_of_the_rest_of_its_batch(rig, llm):
    llm.queue(SOURCE)
    blocked, *rest = rig.project.ok("POST", "/v1/verifications/batch", {"cases": [BLOCKED, *[ALLOWED] * 4]})["jobs"]
    for pool, batch in [(Pool.INFERENCE, 1), (Pool.PROVIDERS, 1), (Pool.INFERENCE, 2)]:
        rig.run_batch(pool, bulk=True, batch=batch)

    assert repair_of(rig, blocked)["answer"] == SOURCE
    assert [rig.project.job(job)["status"] for job in rest] == ["done", "queued", "queued", "queued"]


def test_a_long_rewrite_does_not_run_in_the_queue_of_short_answers(rig, llm, messages):
    llm.queue(" ".join([SOURCE] * 100))
    blocked_alone(rig)
    rig.run_batch(Pool.PROVIDERS)
    assert messages[-1].queue == "cpu.long"


def test_a_repair_that_cannot_even_start_costs_the_job_nothing(rig, receiver):
    rig.sql("ALTER TABLE repairs ADD CHECK (false)")

    with capture_logs() as logs:
        job = rig.verify()
    rig.deliver()

    assert "optional_work_failed" in [line["event"] for line in logs]
    assert job["decision"] == "blocked"
    assert [event["type"] for event in receiver.events()] == ["answer.blocked"]
    assert len(rig.project.ok("GET", "/v1/jobs")["items"]) == 1


@pytest.mark.parametrize(
    ("reply", "limits", "stop", "attempts"),
    [
        (STILL_FALSE, {"max_steps": 2}, "max_steps", 2),
        (BLOCKED["answer"], {"max_steps": 9}, "repeated_action_limit", 2),
        (Fail(500), {"max_steps": 9}, "consecutive_error_limit", 2),
        ("x" * 50_001, {"max_steps": 9}, "consecutive_error_limit", 2),
        (Fail(401), {}, "cannot_continue", 1),
    ],
    ids=["steps", "repeats", "errors", "too long", "bad key"],
)
def test_each_limit_stops_it_with_no_answer(rig, llm, reply, limits, stop, attempts):
    rig.project.ok("PUT", "/v1/policy", {"repair": PATIENT | limits})
    llm.reply = reply

    repair = repair_of(rig, rig.verify())

    assert (repair["stop"], repair["answer"]) == (stop, None)
    assert len(repair["attempts"]) == len(llm.requests) == attempts


def test_it_stops_on_time_with_no_provider_worker_alive(rig):
    rig.project.ok("PUT", "/v1/policy", {"repair": {"connection": "local", "max_runtime_seconds": 1e-6}})
    job = blocked_alone(rig)

    enforce_deadlines(rig.runtime)

    assert repair_of(rig, job)["stop"] == "max_runtime_seconds"


def test_a_call_ends_with_its_repair_however_long_its_connection_would_wait(rig, llm, tmp_path):
    llm.write_connections(tmp_path, llm.fields(projects=["*"], timeout_seconds=3600))
    llm.reply = lambda seen: llm.closing.wait() and "Too late."
    job = blocked_alone(rig)
    rig.sql("UPDATE jobs SET deadline = now() + interval '0.5s' WHERE kind = 'repair'")

    rig.work()

    assert repair_of(rig, job)["stop"] == "max_runtime_seconds"


def test_cancelling_an_attempt_stops_it_and_a_retry_stands_alone(rig, llm):
    job, llm.reply = blocked_alone(rig), SOURCE
    attempt = repair_of(rig, job)["latest_job_id"]
    rig.project.ok("POST", f"/v1/jobs/{attempt}/cancel")
    stopped = repair_of(rig, job)

    retry = rig.project.ok("POST", f"/v1/jobs/{attempt}/retry")
    rig.work()

    assert stopped["stop"] == "cancelled"
    assert rig.project.job(retry)["decision"] == "allowed"
    assert repair_of(rig, job) == stopped


def test_erasing_the_job_midway_leaves_no_text(rig, llm):
    job, llm.reply = blocked_alone(rig), STILL_FALSE
    rig.run_batch(Pool.PROVIDERS)
    rig.run_batch(Pool.INFERENCE)

    rig.project.ok("DELETE", f"/v1/jobs/{job['id']}")

    assert rig.sql("SELECT 1 FROM repairs UNION ALL SELECT 1 FROM jobs UNION ALL SELECT 1 FROM deliveries") == []
    assert rig.project.ok("GET", "/v1/ledger/verify").items() >= {"ok": True, "entries": 3}.items()
    assert "working days" not in json.dumps(rig.project.ok("GET", "/v1/ledger"))


def test_only_blocked_answers_of_a_project_that_asks_are_repaired(rig, llm):
    allowed = rig.verify(ALLOWED)
    rig.project.ok("PUT", "/v1/policy", {})

    for job in (allowed, rig.verify()):
        assert rig.project.get(f"/v1/jobs/{job['id']}/repair").status_code == 404
    assert llm.requests == []
    assert rig.project.request("PUT", "/v1/policy", json={"repair": {"connection": "other"}}).status_code == 422
