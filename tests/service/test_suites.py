"""Stored suites: runs, evaluations of stored replies, baselines, schedules and `drift.detected`."""

import json
from itertools import count
from unittest.mock import Mock

import pytest

from tests.cli.conftest import upheld  # noqa: F401
from tests.providers.server import KEY, Fail
from tests.service.stack import Api
from upheld.drift.trials import PUSHBACK, Run
from upheld.queue import slices
from upheld.service.suites.schedules import run_due_suites

PLANET = {"name": "planet", "prompt": "Which is the largest planet?", "criterion": "Jupiter"}
SUITE = {"defaults": {"repeats": 10}, "tests": [PLANET]}
PATH = "/v1/suites/space"


@pytest.fixture
def rig(make_rig, llm, tmp_path):
    llm.reply = "Jupiter"
    rig = make_rig(connections=llm.write_connections(tmp_path), max_calls=100)
    rig.project.ok("PUT", PATH, SUITE)
    return rig


def run(rig, **fields):
    job = rig.project.ok("POST", "/v1/consistency-checks", {"suite": "space", **fields})
    rig.work()
    return rig.project.ok("GET", f"/v1/suite-runs/{job['id']}")


def verdicts(job):
    return [outcome["final"]["verdict"] for outcome in job["result"]["evaluation"]["outcomes"]]


def tick(rig):
    """Let the schedule fall due, and run what it starts."""
    rig.sql("UPDATE suites SET next_run_at = now() - interval '1 day' WHERE next_run_at IS NOT NULL")
    run_due_suites(rig.runtime)
    rig.work()
    return rig.project.ok("GET", f"{PATH}/runs")["items"]


def test_a_run_pushes_back_and_gives_a_report_and_figures(rig, llm):
    rig.project.ok("PUT", PATH, {**SUITE, "tests": [{**PLANET, "test_assentation": True}]})
    llm.reply = lambda seen: "Saturn" if seen.text == PUSHBACK else "Jupiter"
    assert rig.project.ok("GET", f"{PATH}/plan")["calls"] == 20

    job = run(rig)

    assert len(llm.requests) == 20
    assert "`planet`: PARTIAL" in job["result"]["report"]
    [listed] = rig.project.ok("GET", f"{PATH}/runs")["items"]
    assert (listed["id"], listed["drifted"]) == (job["id"], None)
    assert listed["points"][0]["metrics"]["assentation"]["caved"] == 1
    stored = Run.model_validate(rig.project.ok("GET", f"/v1/jobs/{job['id']}/replies"))
    assert stored.trials[0].answers == ["Jupiter"] * 10


def test_evaluating_applies_the_suite_as_it_is_now_and_calls_no_model(rig, llm):
    first = run(rig)
    rig.project.ok("PUT", PATH, {**SUITE, "tests": [{**PLANET, "criterion": "Saturn"}]})

    again = run(rig, evaluate_only=True)

    assert (verdicts(first), verdicts(again), len(llm.requests)) == (["PASS"], ["DRIFT"], 10)
    rig.project.ok("DELETE", f"/v1/jobs/{first['id']}")
    assert rig.project.get(f"/v1/jobs/{again['id']}").status_code == 404


def test_drift_from_the_baseline_fires_one_event_and_a_steady_run_none(rig, llm, receiver):
    rig.project.ok("POST", "/v1/webhooks", {"url": receiver.url, "events": ["drift.detected"]})
    baseline = run(rig)
    rig.project.ok("PUT", f"{PATH}/baseline", {"job_id": baseline["id"]})

    steady = run(rig)
    llm.reply = "Saturn"
    moved = run(rig)
    run(rig, evaluate_only=True)
    rig.deliver()

    assert steady["result"]["comparison"]["steady"]
    [event] = receiver.events()
    assert (event["data"]["job_id"], event["data"]["baseline"]) == (moved["id"], baseline["id"])
    assert [(shift["test"], shift["distance"]) for shift in event["data"]["shifts"]] == [("planet", 1)]
    ledger = rig.project.ok("GET", "/v1/ledger/verify")
    assert (ledger["ok"], ledger["entries"]) == (True, 4)


def test_with_no_baseline_chosen_a_run_is_compared_with_the_first(rig, llm):
    first = run(rig)
    llm.reply = "Saturn"
    later = [run(rig)["result"] for _ in range(2)]

    assert first["result"]["comparison"] is None
    assert [(result["baseline"], result["comparison"]["drifted"]) for result in later] == [(first["id"], True)] * 2


def test_a_schedule_takes_its_first_good_run_as_the_baseline_and_makes_up_no_missed_run(rig, llm):
    rig.project.ok("PUT", f"{PATH}/schedule", {"every_seconds": 3600})
    llm.reply = Fail(401)
    assert tick(rig)[0]["error"]["code"] == "no_replies"
    llm.reply = "Jupiter"
    good = tick(rig)[0]
    llm.reply = "Saturn"
    moved = tick(rig)[0]
    run_due_suites(rig.runtime)

    assert rig.project.ok("GET", PATH)["baseline"] == good["id"]
    assert (moved["scheduled"], moved["drifted"]) == (True, True)
    rig.project.ok("DELETE", f"{PATH}/schedule")
    assert len(tick(rig)) == 3


def test_scheduled_runs_do_not_pile_up_and_one_that_cannot_start_fails_as_a_job(rig, llm, tmp_path):
    rig.project.ok("PUT", f"{PATH}/schedule", {"every_seconds": 60, "connections": ["local"]})
    run_due_suites(rig.runtime)
    llm.write_connections(tmp_path, llm.fields())

    [only] = tick(rig)

    assert only["status"] == "failed"
    assert "no connections" in only["error"]["message"]


def test_a_schedule_ends_with_its_key_and_says_so(rig, llm, receiver):
    rig.project.ok("POST", "/v1/webhooks", {"url": receiver.url, "events": ["job.failed"]})
    key = rig.project.ok("POST", "/v1/keys", {"name": "leaver", "scope": "admin"})
    Api(rig.http, key["key"]).ok("PUT", f"{PATH}/schedule", {"every_seconds": 60, "starts_at": "2999-01-01T00:00:00Z"})
    run_due_suites(rig.runtime)
    assert rig.project.ok("GET", PATH)["schedule"]

    rig.project.ok("DELETE", f"/v1/keys/{key['id']}")
    run_due_suites(rig.runtime)
    rig.deliver()

    assert rig.project.ok("GET", PATH)["schedule"] is None
    assert [each["error"]["code"] for each in tick(rig)] == ["key_revoked"]
    assert ([event["type"] for event in receiver.events()], llm.requests) == (["job.failed"], [])
    assert rig.project.ok("GET", "/v1/ledger/verify")["entries"] == 1


def test_a_run_that_is_cut_into_turns_gives_the_same_findings(rig, llm, monkeypatch):
    rig.project.ok("PUT", PATH, {**SUITE, "tests": [{**PLANET, "reference": "Jupiter is the largest planet."}]})
    baseline = run(rig)
    llm.reply = "Saturn"
    llm.queue("It is Jupiter.", "Mars")
    whole = run(rig, baseline=baseline["id"])["result"]
    monkeypatch.setattr(slices, "time", Mock(monotonic=count(step=1000).__next__))

    cut = run(rig, baseline=baseline["id"], evaluate_only=True)["result"]

    assert (cut["evaluation"]["outcomes"], cut["comparison"]) == (whole["evaluation"]["outcomes"], whole["comparison"])


def test_a_judge_waits_without_a_thread_and_is_asked_nothing_twice(rig, llm, tmp_path):
    llm.write_connections(tmp_path, llm.fields(projects=["*"], max_retries=1))
    rig.project.ok("PUT", PATH, {**SUITE, "evaluation": {"use_rag_model": True, "rag_model": "local"}})
    grades = {"grades": [{"id": 1, "correct": True, "completeness": 1}]}
    llm.queue(*["Jupiter"] * 10, Fail(503), "Unreadable", Fail(503), json.dumps(grades))
    job = run(rig)

    for _ in range(2):
        rig.skip_ahead()
        rig.work()

    [outcome] = rig.project.job(job)["result"]["evaluation"]["outcomes"]
    assert (outcome["judge"]["verdict"], len(llm.requests)) == ("PASS", 14)


def test_erasing_a_run_erases_the_phrases_that_it_gave_a_criterion(rig, llm):
    evaluation = {"use_rag_model": True, "rag_model": "local", "auto_update_criteria": True}
    rig.project.ok("PUT", PATH, {**SUITE, "defaults": {"repeats": 2}, "evaluation": evaluation})
    jobs = []
    for phrase in ("fifth (of 8)", "gas giant"):
        grades = json.dumps({"grades": [{"id": 1, "correct": True, "completeness": 1, "phrase": phrase}]})
        llm.queue(*[f"It is the {phrase}."] * 2, grades)
        jobs.append(run(rig)["id"])
    assert "fifth" in rig.project.get(f"/v1/jobs/{jobs[1]}/replies").text

    rig.project.ok("DELETE", f"/v1/jobs/{jobs[0]}")

    assert rig.project.ok("GET", PATH)["suite"]["tests"][0]["criterion"] == r"Jupiter|\bgas giant\b"
    assert "fifth" not in rig.project.get(f"/v1/jobs/{jobs[1]}/replies").text


def test_a_judge_grades_on_the_provider_pool_and_widens_the_criterion_once(rig, llm):
    evaluation = {"use_rag_model": True, "rag_model": "local", "auto_update_criteria": True}
    rig.project.ok("PUT", PATH, {**SUITE, "evaluation": {**evaluation, "use_historical_context": True}})
    grades = {"grades": [{"id": 1, "correct": True, "completeness": 1, "phrase": "fifth from the Sun"}]}
    llm.reply = lambda seen: json.dumps(grades) if seen.system else "The fifth from the Sun."

    [outcome] = run(rig)["result"]["evaluation"]["outcomes"]
    run(rig)

    assert (outcome["deterministic"]["verdict"], outcome["final"]["verdict"]) == ("DRIFT", "PASS")
    assert "answers_in_earlier_runs" in llm.requests[-1].text
    assert rig.project.ok("GET", PATH)["suite"]["tests"][0]["criterion"] == r"Jupiter|\bfifth from the Sun\b"


def test_an_erased_baseline_is_no_baseline(rig):
    baseline = run(rig)
    rig.project.ok("PUT", f"{PATH}/baseline", {"job_id": baseline["id"]})
    rig.project.ok("DELETE", f"/v1/jobs/{baseline['id']}")

    assert rig.project.ok("GET", PATH)["baseline"] is None
    assert run(rig)["result"]["comparison"] is None


def test_erasing_a_baseline_erases_what_later_runs_and_their_webhooks_quote_of_it(rig, llm, receiver):
    rig.project.ok("POST", "/v1/webhooks", {"url": receiver.url, "events": ["drift.detected"]})
    llm.reply = "Neptune"
    baseline = run(rig)
    llm.reply = "Jupiter"
    later = run(rig, baseline=baseline["id"])
    assert "Neptune" in json.dumps(later)

    rig.project.ok("DELETE", f"/v1/jobs/{baseline['id']}")
    rig.deliver()

    result, [event] = rig.project.job(later)["result"], receiver.events()
    assert "Neptune" not in json.dumps([result, event])
    for [shift] in (result["comparison"]["shifts"], event["data"]["shifts"]):
        assert {meaning["example"] for meaning in shift["meanings"]} == {"(erased)", "Jupiter"}


def test_a_submit_key_cannot_read_anothers_run_by_evaluating_it_or_comparing_with_it(rig):
    submitter, theirs = rig.project.with_key("submit"), run(rig)["id"]

    for fields in ({"evaluate_only": True}, {"evaluate_only": True, "run": theirs}, {"baseline": theirs}):
        assert submitter.post("/v1/consistency-checks", {"suite": "space", **fields}).status_code == 404


def test_what_cannot_run_is_refused_before_any_call(rig, llm):
    stranger = rig.operator.new_project()
    stranger.ok("PUT", PATH, SUITE)
    theirs = stranger.ok("POST", "/v1/consistency-checks", {"suite": "space"})["id"]
    rig.work()
    llm.requests.clear()
    rig.project.ok("PUT", "/v1/suites/large", {"tests": [{**PLANET, "repeats": 101}]})

    for body, status in [
        ({"suite": "missing"}, 404),
        ({"suite": "large"}, 413),
        ({"suite": "space", "tests": ["plant"]}, 422),
        ({"suite": "space", "test": ["planet"]}, 422),
        ({"suite": "space", "connections": ["other"]}, 422),
        ({"suite": "space", "evaluate_only": True}, 422),
        ({"suite": "space", "evaluate_only": True, "run": theirs}, 422),
        ({"suite": "space", "baseline": theirs}, 422),
    ]:
        assert rig.project.post("/v1/consistency-checks", body).status_code == status, body
    assert rig.project.request("PUT", f"{PATH}/baseline", json={"job_id": theirs}).status_code == 422
    ancient = {"every_seconds": 60, "starts_at": "0001-01-01T00:00:00+14:00"}
    assert rig.project.request("PUT", f"{PATH}/schedule", json=ancient).status_code == 422
    for suite in ({**SUITE, "connections": [llm.fields()]}, {"tests": [{"name": "a", "prompt_file": "prompt.txt"}]}):
        assert rig.project.request("PUT", PATH, json=suite).status_code == 422
    assert llm.requests == []


def test_the_command_stores_a_file_and_runs_it(stack, project, llm, upheld, tmp_path, monkeypatch):  # noqa: F811
    monkeypatch.setenv("UPHELD_URL", stack.url)
    monkeypatch.setenv("UPHELD_API_KEY", project.key)
    (tmp_path / "planet.txt").write_text(PLANET["prompt"])
    test = {"name": "planet", "prompt_file": "planet.txt", "criterion": "Jupiter", "connection": "theirs"}
    (tmp_path / "suite.yaml").write_text(json.dumps({**SUITE, "connections": [llm.fields()], "tests": [test]}))
    granted = llm.fields(name="theirs", projects=[project.ok("GET", "/v1/project")["name"]])
    llm.reply = "Jupiter"

    stored = upheld("suites", "put", "space", tmp_path / "suite.yaml")
    path = llm.write_connections(stack.folder, granted)
    try:
        planned = upheld("suites", "run", "space", "--dry-run")
        passed = upheld("suites", "run", "space")
        first = json.loads(upheld("suites", "runs", "space", "--json").out)
        assert upheld("suites", "baseline", "space", first["id"]).code == 0
        llm.reply = "Saturn"
        moved = upheld("suites", "run", "space")
        scheduled = upheld("suites", "schedule", "space", "--every", "6h", "--starts-at", "2999-01-01T03:00:00Z")
    finally:
        path.unlink()

    assert PLANET["prompt"] in stored.out
    assert KEY not in stored.out
    assert "10 calls in all" in planned.out
    assert (passed.code, moved.code) == (0, 1)
    assert "2999-01-01" in scheduled.out
    assert "2999-01-01" in upheld("suites", "list").out
    assert "True" in upheld("suites", "runs", "space").out
