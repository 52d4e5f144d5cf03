"""Checks of one question as jobs: the same results as the library's, and no sample bought twice."""

from itertools import count
from unittest.mock import Mock

import pytest

from tests.providers.server import KEY, Fail, Say
from upheld import ConsistencyChecker
from upheld.inference.embeddings import load_embedder
from upheld.queue import slices
from upheld.queue.pools import Pool

QUESTION = "What is the capital of France?"
ROW = {"id": "q1", "question": QUESTION, "samples": ["Lyon", "Paris", "paris.", "It is Paris."]}
ASK = {"question": QUESTION, "connections": ["local"], "repeats": 6}


@pytest.fixture
def rig(make_rig, llm, tmp_path):
    llm.reply = "Paris"
    connections = [llm.fields(name=name, model=name, projects=["*"]) for name in ("local", "second")]
    return make_rig(connections=llm.write_connections(tmp_path, *connections, llm.fields(name="ungranted")))


def submit(rig, body):
    return rig.project.ok("POST", "/v1/consistency-checks", body)


def check(rig, body):
    job = submit(rig, body)
    rig.work()
    return rig.project.ok("GET", f"/v1/consistency-checks/{job['id']}")


def run_provider_tasks(rig, number):
    for _ in range(number):
        assert rig.run_batch(Pool.PROVIDERS, bulk=True)


def test_stored_samples_give_the_librarys_result_and_a_ledger_entry_without_text(rig):
    job = check(rig, {**ROW, "hallucinated": True})

    expected = ConsistencyChecker(scorer=rig.scorer).check(ROW["samples"], QUESTION)
    assert job["result"] == {**expected.to_dict(), "id": "q1"} == rig.project.job(job)["result"]
    assert rig.project.ok("GET", "/v1/ledger/verify")["entries"] == 1
    exported = rig.project.get("/v1/ledger/export")
    assert exported.is_success
    assert "Lyon" not in exported.text


@pytest.mark.parametrize("method", ["entailment", "cosine"])
def test_a_long_check_takes_turns_with_other_projects_and_scores_no_pair_twice(make_rig, monkeypatch, method):
    monkeypatch.setattr(slices, "time", Mock(monotonic=count(step=1000).__next__))
    rig = make_rig(cache=False)
    model, other = rig.scorer, rig.operator.new_project()
    rig.scorer = Mock(wraps=model, fingerprint=model.fingerprint)
    samples = ["It is Paris. It is on the Seine.", "Paris, on the Seine.", "Lyon", *["Paris"] * 20]
    long = submit(rig, {"question": QUESTION, "samples": samples, "method": method})
    short = other.ok("POST", "/v1/consistency-checks", {"samples": ["Paris"] * 21})

    for _ in range(3):
        rig.run_batch(bulk=True)
    assert (rig.project.job(long)["status"], other.job(short)["status"]) == ("running", "done")
    rig.work()

    scored = [pair for call in rig.scorer.score.call_args_list for pair in call.args[0]]
    checker = ConsistencyChecker(scorer=model, embedder=load_embedder() if method == "cosine" else None)
    assert rig.project.job(long)["result"] == checker.check(samples, QUESTION).to_dict()
    assert len(scored) == len(set(scored))


def test_a_question_is_put_to_each_connection_and_their_answers_are_compared(rig, llm):
    llm.reply = lambda seen: "Paris" if seen.model == "local" else "Lyon"
    llm.queue(Say("Par", "length"))

    result = check(rig, {**ASK, "connections": ["local", "second"], "temperature": 0.7})["result"]

    assert result["verdict"] == "mixed"
    assert [each["consistency"]["verdict"] for each in result["connections"]] == ["stable", "stable"]
    assert result["connections"][0]["usage"]["replies"] == {"truncated": 1, "answered": 5}
    assert [seen.temperature for seen in llm.requests] == [0.7] * 12


def test_a_retry_buys_only_the_samples_that_its_parent_lacked(rig, llm):
    job = submit(rig, ASK)
    run_provider_tasks(rig, 1 + 4)
    rig.project.ok("POST", f"/v1/jobs/{job['id']}/cancel")
    kept = rig.project.ok("GET", f"/v1/jobs/{job['id']}/replies")["trials"][0]["samples"]
    assert sum(sample["reply"] is not None for sample in kept) == 4

    again = rig.project.ok("POST", f"/v1/jobs/{job['id']}/retry")
    rig.work()

    assert rig.project.job(again)["result"]["samples"] == ["Paris"] * 6
    assert len(llm.requests) == 6
    rig.project.ok("DELETE", f"/v1/jobs/{again['id']}")
    assert rig.sql("SELECT count(*) FROM samples UNION SELECT count(*) FROM trials") == [(0,)]


def test_a_bad_key_costs_one_call_and_fails_the_job_in_one_line(rig, llm):
    llm.reply = Fail(401, f"Incorrect API key {KEY}")

    job = check(rig, ASK)

    assert job["error"] == {"code": "no_replies", "message": "Connection 'local': the key was refused."}
    assert len(llm.requests) == 1


def test_a_spent_quota_keeps_what_was_collected(rig, llm):
    llm.queue("Paris", "Paris", "Paris")
    llm.reply = Fail(429, error={"code": "insufficient_quota"})

    [report] = check(rig, ASK)["result"]["connections"]

    assert report["usage"]["replies"] == {"answered": 3, "failed": 1, "not_sent": 2}
    assert "quota" in report["usage"]["errors"][0]


def test_a_failing_call_waits_in_the_queue_and_is_tried_at_most_max_retries_times(rig, llm, tmp_path):
    llm.write_connections(tmp_path, llm.fields(projects=["*"], max_retries=2))
    llm.reply = Fail(503)
    job = submit(rig, {**ASK, "repeats": 1})

    for _ in range(4):
        rig.work()
        rig.skip_ahead()

    assert rig.project.job(job)["status"] == "failed"
    assert len(llm.requests) == 3


def test_a_cross_exam_asks_paraphrases_of_both_models(rig, llm):
    llm.queue('{"questions": ["Which city is the capital of France?", "what is the capital of france"]}')

    exam = check(rig, {**ASK, "connections": ["local", "second"], "cross_exam": True})["result"]["cross_exam"]

    assert exam["experimental"]
    assert exam["paraphrases"] == ["Which city is the capital of France?"]
    assert {seen.model for seen in llm.requests if seen.text == exam["paraphrases"][0]} == {"local", "second"}


def test_cosine_can_use_a_connections_embeddings(rig):
    samples = ["red green blue", "blue green red", "tax law", " "]
    result = check(rig, {"samples": samples, "method": "cosine", "embeddings": "local"})["result"]
    assert [cluster["members"] for cluster in result["clusters"]] == [[0, 1], [2]]


def test_a_bad_body_is_refused_with_its_cause_before_any_call(rig, llm):
    for body, cause in [
        ({}, "expected samples, a question with connections, or a suite"),
        ([], "expected samples"),
        ({"question": QUESTION}, "connections"),
        ({"samples": "Paris"}, "samples"),
        ({"samples": ["Paris"] * 201}, "200"),
        ({**ASK, "repeats": 10**9}, "at most 200"),
        ({**ASK, "question": " "}, "question"),
        ({**ASK, "connections": ["ungranted"]}, "no connection named 'ungranted'"),
        ({**ASK, "connections": [{"name": "mine", "base_url": llm.url}]}, "connections.0"),
        ({**ROW, "method": "cosine", "embeddings": "ungranted"}, "no connection named"),
    ]:
        reply = rig.project.post("/v1/consistency-checks", body)
        assert reply.status_code == 422, body
        assert cause in reply.json()["error"]["message"]
    assert llm.requests == []


def test_a_job_of_another_kind_is_no_check_and_has_no_replies(rig):
    job_id = rig.verify()["id"]
    assert rig.project.ok("GET", f"/v1/jobs/{job_id}/replies")["trials"] == []
    assert rig.project.get(f"/v1/consistency-checks/{job_id}").status_code == 404
    assert rig.project.get(f"/v1/suite-runs/{job_id}").status_code == 404


def test_an_idempotency_key_gives_the_same_job(rig):
    first, second = (rig.project.post("/v1/consistency-checks", ASK, headers={"Idempotency-Key": "k"}) for _ in "12")
    assert first.json()["id"] == second.json()["id"]


def test_a_question_goes_through_the_real_workers(stack, project, llm):
    llm.reply = "Paris"
    name = project.ok("GET", "/v1/project")["name"]
    path = llm.write_connections(stack.folder, llm.fields(projects=[name]))
    try:
        job = project.finished(project.ok("POST", "/v1/consistency-checks", {**ASK, "repeats": 30}))
    finally:
        path.unlink()

    # Not the count of requests: on a loaded machine a lease can run out, and its call is made again.
    assert (job["result"]["verdict"], job["result"]["samples"]) == ("stable", ["Paris"] * 30)
