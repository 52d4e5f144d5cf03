"""Evaluations as jobs: the same report as the library's, in shards, with baselines."""

import gzip
import io
import json
from itertools import count
from pathlib import Path
from unittest.mock import Mock

import pytest

from tests.cli.conftest import upheld  # noqa: F401
from tests.service.stack import ALLOWED, BLOCKED, SOURCE
from upheld.evaluation import Gates, compare, evaluate
from upheld.queue import leases
from upheld.queue.pools import Pool, Priority
from upheld.service.evaluations import steps as running
from upheld.service.jobs import erasure
from upheld.settings import Settings

FILES = sorted((Path(__file__).parents[1] / "datasets/files").iterdir())
TABLES = ("evaluation_chunks", "evaluation_cases", "evaluations")


def rows(count, bad=()):
    return [{"id": n, "tags": [f"t{n % 2}"], **(BLOCKED if n in bad else ALLOWED)} for n in range(count)]


def submit(api, cases, **options):
    return api.ok("POST", "/v1/evaluations", {"cases": cases, "judge": "lexical", **options})


def run(rig, cases, **options):
    job = submit(rig.project, cases, **options)
    rig.work()
    return rig.project.job(job)


def upload(api, name, content, **fields):
    return api.request("POST", "/v1/evaluations", files={"file": (name, content)}, data={"judge": "lexical", **fields})


def written(data, **options):
    file = io.BytesIO()
    evaluate(data, **{"judge": "lexical", "settings": Settings(cache=False), **options}).write(file)
    return file.getvalue()


def downloaded(api, job):
    return api.get(f"/v1/evaluations/{job['id']}/report").content


def test_shards_join_into_the_report_that_the_library_writes(rig):
    cases = [*rows(1100, bad={3, 700}), ALLOWED, {"ranked_ids": ["a", "b"], "relevant_ids": {"b": 2}}]
    gates = {"min_score": 0.9, "fail_under": {"recall@2": 1}, "must_pass": ["700", "#1101"]}
    job = run(rig, cases, k=1, **gates)

    expected = written(cases, k=1, gates=Gates(**gates))
    assert job["progress"] == {"done": 3, "total": 3}
    assert downloaded(rig.project, job) == expected
    assert job["result"] == json.loads(expected)
    assert job["result"]["outcome"] == "failed"


def test_the_checker_is_the_default_and_a_real_stack_answers_in_one_call(project):
    cases = [{**ALLOWED, "expected_claims": [SOURCE]}, BLOCKED]
    reply = project.post("/v1/evaluations", {"cases": cases}, params={"wait": 120})

    assert reply.status_code == 200
    result = reply.json()["result"]
    assert [case["passed"] for case in result["cases"]] == [True, False]
    assert result["metrics"] == evaluate(cases, settings=Settings(cache=False)).metrics


def test_a_file_gives_its_report_as_an_upload_gzipped_or_as_the_body(rig):
    api, jobs = rig.project, []
    for path in FILES:
        content = path.read_bytes()
        replies = [
            upload(api, path.name, content, k="[1, 3]"),
            upload(api, f"{path.name}.gz", gzip.compress(content), k="[3, 1]"),
            api.request("POST", "/v1/evaluations?judge=lexical&k=[1,3]", content=content),
        ]
        jobs += [(path, reply.json()) for reply in replies]
    rig.work()
    for path, job in jobs:
        assert downloaded(api, job) == written(path, k=[1, 3]), path.name


def test_a_large_report_is_left_out_of_the_result_and_can_be_downloaded(rig, monkeypatch):
    monkeypatch.setattr(running, "_MOST_BYTES_IN_RESULT", 1000)
    result = run(rig, rows(5))["result"]
    assert "cases" not in result
    assert result["metrics"]["faithfulness"] == 1
    assert len(rig.project.ok("GET", result["report"])["cases"]) == 5


def test_a_local_judge_needs_no_provider_worker_and_only_its_shards_hold_inference(rig):
    job = submit(rig.project, rows(3))
    for pool in (Pool.DELIVERY, Pool.INFERENCE, Pool.DELIVERY):
        assert rig.run_batch(pool, bulk=True)
    assert rig.project.job(job)["status"] == "done"


def test_retention_spares_a_baseline_and_the_job_that_it_retried_until_it_is_unpinned(rig):
    api, first = rig.project, submit(rig.project, rows(3))
    api.ok("POST", f"/v1/jobs/{first['id']}/cancel")
    retried = api.ok("POST", f"/v1/jobs/{first['id']}/retry")
    run(rig, rows(3))
    pinned = api.ok("PUT", f"/v1/evaluations/{retried['id']}/baseline", {})
    api.ok("PATCH", "/v1/project", {"retention_days": 1})
    rig.sql("UPDATE jobs SET created_at = now() - interval '2 days'")

    erasure.enforce_retention(rig.runtime)
    assert {job["id"] for job in api.ok("GET", "/v1/jobs")["items"]} == {first["id"], retried["id"]}

    api.ok("DELETE", f"/v1/evaluation-baselines/{pinned['id']}")
    erasure.enforce_retention(rig.runtime)
    assert api.ok("GET", "/v1/jobs")["items"] == []


def test_a_dead_worker_costs_only_its_shard(rig):
    job = submit(rig.project, rows(1200, bad={600}))
    rig.run_batch(Pool.DELIVERY, bulk=True)
    assert not rig.run_batch(bulk=False)
    rig.run_batch(bulk=True)
    assert leases.take(rig.runtime, Pool.INFERENCE, Priority.BULK, batch=1)
    rig.work()
    assert rig.project.job(job)["progress"] == {"done": 2, "total": 3}
    assert rig.project.get(f"/v1/evaluations/{job['id']}/report").status_code == 409
    kept = rig.sql("SELECT xmin::text FROM evaluation_cases WHERE position IN (1, 1200)")

    rig.skip_ahead()
    rig.work()
    assert downloaded(rig.project, job) == written(rows(1200, bad={600}))
    assert rig.sql("SELECT xmin::text FROM evaluation_cases WHERE position IN (1, 1200)") == kept
    assert rig.project.ok("GET", "/v1/ledger/verify")["entries"] == 1


def test_a_slow_shard_goes_on_in_later_slices_and_gives_the_same_report(rig, monkeypatch, messages):
    whole = run(rig, rows(4, bad={2}), judge="checker")
    monkeypatch.setattr("upheld.queue.slices.time", Mock(monotonic=count(step=1000).__next__))
    monkeypatch.setattr("upheld.queue.slices._PAIRS_AT_ONCE", 1)
    messages.clear()

    sliced = run(rig, rows(4, bad={2}), judge="checker")

    assert downloaded(rig.project, sliced) == downloaded(rig.project, whole)
    assert [message.name for message in messages].count("upheld.score_cases") > 1


def test_shards_that_met_different_judges_make_no_report(rig, monkeypatch):
    job = submit(rig.project, rows(501))
    rig.run_batch(Pool.DELIVERY, bulk=True)
    rig.run_batch(bulk=True)
    monkeypatch.setattr("upheld.evaluation.judges.LexicalJudge.fingerprint", "lexical:next")
    rig.work()
    assert rig.project.job(job)["error"]["code"] == "judge_changed"

    again = rig.project.ok("POST", f"/v1/jobs/{job['id']}/retry")
    rig.work()
    assert rig.project.job(again)["result"]["total"] == 501


def test_an_idempotency_key_gives_one_job_for_one_dataset(rig):
    def post(cases, **options):
        return rig.project.post("/v1/evaluations", {"cases": cases, **options}, headers={"Idempotency-Key": "k"})

    assert post(rows(2)).json()["id"] == post(rows(2)).json()["id"]
    assert post(rows(2, bad={1})).status_code == post(rows(2), k=3).status_code == 409
    assert rig.sql("SELECT count(*) FROM evaluation_chunks") == [(1,)]


BAD_BODIES = [
    ({"cases": []}, "empty"),
    ({"cases": [ALLOWED, {"sources": []}]}, "row 2: no answer"),
    ({"cases": [*rows(1), *rows(1)]}, "duplicate id"),
    ({"cases": [{**ALLOWED, "answer": "a\0b"}]}, "Case 1: a text contains the NUL"),
    ({"cases": [{**ALLOWED, "answer": "\ud800"}]}, "answer"),
    ({"cases": [ALLOWED], "metadata": {"a": "\0"}}, "NUL"),
    ({"cases": [ALLOWED], "judge": "json:dumps"}, "the service has the judges"),
    ({"cases": [ALLOWED], "judge": "llm:nobody"}, "connection"),
    ({"cases": [ALLOWED], "min-score": 0.9}, "Did you mean min_score"),
    ({"cases": [ALLOWED], "gates": {"min_score": 0.9}}, "min_score"),
    ({"cases": [ALLOWED], "fail_under": {"faithfullness": 0.9}}, "Did you mean faithfulness"),
    ({"cases": [ALLOWED], "k": list(range(1, 30))}, "at most 20"),
    ({"cases": [ALLOWED], "k": 0}, "k.0"),
]


def test_a_bad_request_names_its_fault_and_leaves_nothing(rig):
    for body, fault in BAD_BODIES:
        reply = rig.project.request("POST", "/v1/evaluations", content=json.dumps(body))
        assert (reply.status_code, fault in reply.text) == (422, True), reply.text
    assert "cases.csv:3:" in upload(rig.project, "cases.csv", "sources,answer\na,b\na,b,c\n").text
    assert "file:" in rig.project.request("POST", "/v1/evaluations", files={"data": ("a.csv", "a")}).text
    assert rig.sql("SELECT count(*) FROM jobs") == [(0,)]


def test_each_limit_is_refused_by_name_even_through_gzip(make_rig):
    limits = {"max_evaluation_bytes": 50_000, "max_evaluation_cases": 3, "max_evaluation_tags": 2, "max_sources": 2}
    api = make_rig(max_evaluation_lines=100, **limits).project
    replies = [
        ("BYTES", upload(api, "a.jsonl", b" " * 60_000)),
        ("BYTES", upload(api, "a.jsonl.gz", gzip.compress(b"\n" * 20_000_000))),
        ("LINES", upload(api, "a.jsonl.gz", gzip.compress(b"\r" * 40_000))),
        ("CASES", api.post("/v1/evaluations", {"cases": rows(4)})),
        ("TAGS", api.post("/v1/evaluations", {"cases": [{**ALLOWED, "tags": ["a", "b", "c"]}]})),
        ("SOURCES", api.post("/v1/evaluations", {"cases": [{**ALLOWED, "sources": ["a", "b", "c"]}]})),
    ]
    for setting, reply in replies:
        assert (reply.status_code, f"_{setting})" in reply.text) == (413, True), reply.text
    assert submit(api, rows(3))["status"] == "queued"


def test_cases_come_worst_first_a_page_at_a_time(rig):
    cases = rows(9, bad={4, 7})
    cases[2]["answer"] = f"{SOURCE} {BLOCKED['answer']}"
    cases[8]["answer"] = "Yes."
    path = f"/v1/evaluations/{run(rig, cases)['id']}/cases"

    ids, query = [], {"limit": 2}
    while query.get("cursor", True):
        page = rig.project.ok("GET", path, **query)
        ids += [case["id"] for case in page["items"]]
        query["cursor"] = page["next_cursor"]
    assert ids == list("847201356")
    [worst] = rig.project.ok("GET", path, status="failed", tag="t1")["items"]
    assert worst["failed_claims"][0]["text"] == BLOCKED["answer"]


def test_two_evaluations_compare_as_their_files_do(rig):
    before, after, other = run(rig, rows(20, bad={1})), run(rig, rows(20, bad={2, 3})), run(rig, rows(3))
    path = f"/v1/evaluations/{after['id']}/comparison"

    reports = [evaluate(rows(20, bad=bad), judge="lexical") for bad in ({2, 3}, {1})]
    expected = compare(*reports, max_regression=0.01).model_dump_json()
    assert rig.project.ok("GET", path, baseline=before["id"], max_regression=0.01) == json.loads(expected)
    assert "cannot be compared" in rig.project.get(path, baseline=other["id"]).text
    assert rig.project.get(path).status_code == 404

    stranger = rig.operator.new_project()
    own = submit(stranger, rows(20))
    rig.work()
    assert stranger.get(f"/v1/evaluations/{own['id']}/comparison", baseline=before["id"]).status_code == 404
    for part in ("", "/cases", "/report", "/comparison"):
        assert stranger.get(f"/v1/evaluations/{after['id']}{part}").status_code == 404
    assert stranger.request("PUT", f"/v1/evaluations/{after['id']}/baseline", json={}).status_code == 404


def test_a_pinned_baseline_fires_a_webhook_unless_a_run_is_known_to_hold(rig, receiver):
    api = rig.project
    api.ok("POST", "/v1/webhooks", {"url": receiver.url, "events": ["evaluation.regressed", "evaluation.not_compared"]})
    baseline = run(rig, rows(20), name="faq")
    pinned = api.ok("PUT", f"/v1/evaluations/{baseline['id']}/baseline", {"max_regression": 0.06})

    held, fell, unlike = (run(rig, cases, name="faq") for cases in (rows(20, {1}), rows(20, {1, 2}), rows(5)))
    assert "baseline" not in run(rig, rows(20, bad={1, 2}), name="another")["result"]
    assert api.ok("GET", f"/v1/evaluations/{fell['id']}/comparison")["outcome"] == "failed"
    api.ok("DELETE", f"/v1/jobs/{baseline['id']}")
    orphan = run(rig, rows(20), name="faq")
    api.ok("DELETE", f"/v1/evaluation-baselines/{pinned['id']}")
    run(rig, rows(20, bad={1, 2}), name="faq")
    rig.deliver()

    assert held["result"]["baseline"]["outcome"] == "passed"
    assert fell["result"]["baseline"]["broken"] == 2
    assert {event["data"]["job_id"]: event["type"] for event in receiver.events()} == {
        fell["id"]: "evaluation.regressed",
        unlike["id"]: "evaluation.not_compared",
        orphan["id"]: "evaluation.not_compared",
    }
    listed = api.ok("GET", "/v1/evaluations", name="faq")["items"]
    assert [item["headline"]["metrics"]["score"] for item in listed] == [0.9, 1, 1, 0.9, 0.95]
    assert api.ok("GET", f"/v1/evaluations/{fell['id']}")["overview"]["tags"]["t1"]["metrics"]["score"] == 0.9


@pytest.mark.parametrize("finished", [True, False])
def test_erasure_leaves_no_text_and_the_ledger_never_had_any(rig, finished):
    job = submit(rig.project, [{**BLOCKED, "id": "zebulon", "tags": "zebulon", "must_pass": True}], name="zebulon")
    rig.run_batch(bulk=True)
    rig.run_batch(bulk=True)
    if finished:
        rig.work()
    rig.project.ok("DELETE", f"/v1/jobs/{job['id']}")
    rig.work()

    assert [rig.sql(f"SELECT count(*) FROM {table}") for table in TABLES] == [[(0,)]] * 3
    assert "zebulon" not in rig.project.get("/v1/ledger/export").text
    assert rig.project.ok("GET", "/v1/ledger/verify")["ok"]


def test_an_llm_judges_through_a_granted_connection(make_rig, llm, tmp_path):
    rig = make_rig(connections=llm.write_connections(tmp_path), max_calls=3)
    name = rig.project.ok("GET", "/v1/connections")["items"][0]["name"]
    label = json.dumps({"verdicts": [{"claim": 1, "label": "supported", "quotes": [SOURCE]}]})
    llm.reply = lambda seen: "No idea." if "2 to 3" in str(seen) else label

    result = run(rig, rows(3, bad={1}), judge=f"llm:{name}")["result"]
    assert [case["passed"] for case in result["cases"]] == [True, None, True]
    assert (result["outcome"], result["errored"]) == ("unmeasured", 1)
    assert rig.project.post("/v1/evaluations", {"cases": rows(4), "judge": f"llm:{name}"}).status_code == 413


def test_the_commands_submit_pin_and_gate(upheld, stack, project, monkeypatch, tmp_path):  # noqa: F811
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("UPHELD_URL", stack.state.url)
    monkeypatch.setenv("UPHELD_API_KEY", project.key)

    def command(*arguments, code=0, stdin=""):
        done = upheld("evaluations", *arguments, stdin=stdin)
        assert done.code == code, done.err
        return done.out.strip()

    old, new = (
        command("submit", "-", "--judge", "lexical", "--min-score", 0.9, stdin=json.dumps(cases))
        for cases in (rows(4), rows(4, bad={2}))
    )
    pinned = json.loads(command("pin", old))
    assert command("report", new, "--output", "report.json", code=1).startswith("FAILED")
    assert Path("report.json").read_bytes() == written(rows(4, bad={2}), gates=Gates(min_score=0.9))
    assert BLOCKED["answer"] in command("compare", new, code=1)
    assert command("compare", old, "--baseline", new, "--max-regression", 0, "--metric", "score").startswith("PASSED")
    assert json.loads(command("cases", new, "--limit", 1))["id"] == "2"
    assert new in command("list")
    assert old in command("baselines")
    command("unpin", pinned["id"])
    command("compare", new, code=2)
