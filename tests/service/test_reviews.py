"""The queue, reviews, and what is made of them."""

import json
import os
import pty
import subprocess
import sys

import pytest

from tests.service.stack import ALLOWED, BLOCKED, PATIENCE, SOURCE
from tests.service.test_commands import run, upheld  # noqa: F401
from upheld.service.reviews import mistakes, replay


def plant(rig, count, decision, *risks, **labels):
    """Jobs whose claims have these risks, and are contradicted from 0.5."""
    jobs = rig.project.ok("POST", "/v1/verifications/batch", {"cases": [{**BLOCKED, **labels}] * count})["jobs"]
    claims = [
        {"text": "Repairs", "start": 0, "end": 7, "tier": "nli", "risk": risk, "confidence": max(risk, 1 - risk)}
        | {"label": "contradicted" if risk >= 0.5 else "supported"}
        for risk in risks
    ]
    risk, ids = max(risks, default=0), [job["id"] for job in jobs]
    result = {"id": None, "decision": decision, "risk": risk, "abstained": False, "checker": "x", "claims": claims}
    rig.sql(
        "UPDATE jobs SET status = 'done', finished_at = now(), decision = %s, risk = %s, result = %s"
        " WHERE id = ANY(%s::uuid[])",
        *(decision, risk, json.dumps(result), ids),
    )
    return ids


def review(api, job_id, claim=0, *, right=True, from_queue=True):
    return api.ok("POST", f"/v1/jobs/{job_id}/reviews", {"claim": claim, "right": right, "from_queue": from_queue})


def queue(api, **query):
    page = api.ok("GET", "/v1/reviews/queue", **query)
    return page["items"] + (queue(api, **query | {"cursor": page["next_cursor"]}) if page["next_cursor"] else [])


def test_the_queue_takes_each_stratum_in_turn_and_asks_of_the_right_claims(rig):
    allowed = plant(rig, 5, "allowed", 0.01, 0.02)
    plant(rig, 1, "allowed", 0.01, 0.3)
    plant(rig, 1, "flagged", 0.01, 0.6, model="small")
    plant(rig, 2, "blocked", 0.9, 0.01, 0.3)
    plant(rig, 1, "allowed")

    items = queue(rig.project, limit=4)

    assert [(item["stratum"], [asked["index"] for asked in item["claims"]]) for item in items[:5]] == [
        ("blocked", [0, 2]),
        ("flagged", [1]),
        ("doubtful", [0, 1]),
        ("allowed", [0, 1]),
        ("blocked", [0, 2]),
    ]
    assert [item["job_id"] for item in items if item["stratum"] == "allowed"] == sorted(allowed)
    assert (len(items), len(queue(rig.project, model="small")), len(queue(rig.project, stratum="blocked"))) == (9, 1, 2)


def test_an_answer_leaves_the_queue_once_all_its_claims_are_reviewed_from_it(rig):
    [job_id] = plant(rig, 1, "allowed", 0.01, 0.02)
    review(rig.project, job_id, 0)
    review(rig.project, job_id, 1, from_queue=False)
    assert [asked["review"]["from_queue"] for asked in queue(rig.project)[0]["claims"]] == [True, False]
    review(rig.project, job_id, 1)
    assert queue(rig.project) == []


def test_a_review_changes_no_verdict_and_goes_with_its_job(rig):
    job = rig.verify(BLOCKED)
    assert queue(rig.project)[0]["claims"][0]["passages"] == [{"source_id": "repairs", "text": SOURCE}]

    assert [review(rig.project, job["id"], right=right)["faithful"] for right in (True, False)] == [False, True]

    assert rig.project.job(job) == job
    assert [item["right"] for item in rig.project.ok("GET", "/v1/reviews", job_id=job["id"])["items"]] == [False, True]
    assert rig.project.post(f"/v1/jobs/{job['id']}/reviews", {"claim": 1, "right": True}).status_code == 422
    unfinished = rig.project.submit()
    assert rig.project.post(f"/v1/jobs/{unfinished['id']}/reviews", {"claim": 0, "right": True}).status_code == 409
    rig.project.ok("DELETE", f"/v1/jobs/{job['id']}")
    assert rig.sql("SELECT * FROM reviews") == []


def test_a_fit_weighs_each_review_by_its_stratum_and_ignores_answers_that_were_sought_out(rig):
    allowed, wrongly, rightly = (
        plant(rig, count, decision, risk)
        for count, decision, risk in [(196, "allowed", 0.01), (5, "blocked", 0.9), (3, "blocked", 0.99)]
    )
    for job_id in wrongly[:2]:
        review(rig.project, job_id, right=False)
    for job_id in rightly[:2]:
        review(rig.project, job_id)
    review(rig.project, rightly[2], right=False, from_queue=False)
    assert "no label yet: allowed" in rig.project.ok("GET", "/v1/reviews/fit")["thresholds"][0]["message"]
    for job_id in allowed[:20]:
        review(rig.project, job_id)

    found = rig.project.ok("GET", "/v1/reviews/fit", false_blocks=0.03)

    [threshold] = found["thresholds"]
    assert threshold["before"] == {"faithful": pytest.approx(4 / 200), "unfaithful": 1}
    assert (found["gate"]["block_at"], threshold["after"]) == (0.9001, {"faithful": 0, "unfaithful": 1})
    assert [(part["answers"], part["labelled"]) for part in found["strata"]] == [(8, 4), (0, 0), (0, 0), (196, 20)]
    assert rig.project.ok("GET", "/v1/policy")["version"] == 1


def test_a_replay_shows_what_would_change(rig, monkeypatch):
    monkeypatch.setattr(replay, "_JOBS_PER_TRANSACTION", 2)
    plant(rig, 1, "allowed", 0.3)
    plant(rig, 1, "blocked", 0.99)
    released = plant(rig, 3, "blocked", 0.9)
    review(rig.project, released[0], right=False)
    form = {"gate": {"block_at": 0.95, "flag_at": 0.2}}

    found = rig.project.ok("POST", "/v1/policy/replay", form)

    assert (found["answers"], found["truncated"]) == (5, False)
    assert found["after"] == {"allowed": 0, "flagged": 4, "blocked": 1}
    summary = [[change[name] for name in ("before", "after", "answers", "faithful")] for change in found["changes"]]
    assert summary == [["blocked", "flagged", 3, 1], ["allowed", "flagged", 1, 0]]
    assert [example["job_id"] for example in found["changes"][0]["examples"]] == released[::-1]
    some = rig.project.ok("POST", "/v1/policy/replay", {**form, "limit": 3})
    assert (some["answers"], some["truncated"]) == (3, True)


def test_the_export_has_the_mistakes_that_still_stand(rig, monkeypatch):
    monkeypatch.setattr(mistakes, "_JOBS_PER_TRANSACTION", 2)
    rig.project.ok("PUT", "/v1/sources/gone", {"text": SOURCE})
    jobs = [rig.verify(case) for case in (BLOCKED, BLOCKED, {"answer": SOURCE, "source_ids": ["gone"]}, ALLOWED)]
    for job in jobs:
        review(rig.project, job["id"], right=False)
    review(rig.project, jobs[1]["id"], right=True)
    rig.project.ok("DELETE", "/v1/sources/gone", erase=True)

    rows = [json.loads(line) for line in rig.project.get("/v1/reviews/mistakes").iter_lines()]

    assert [(row["id"], row["hallucinated"], row["tags"], row["sources"]) for row in rows] == [
        (jobs[0]["id"], False, ["false_alarm"], BLOCKED["sources"]),
        (jobs[3]["id"], True, ["miss"], BLOCKED["sources"]),
    ]


def test_the_commands_go_from_the_queue_to_a_dataset(run, project):  # noqa: F811
    blocked, allowed = (project.finished(project.submit(case)) for case in (BLOCKED, ALLOWED))
    assert "/#token=" in run("sign-in")
    assert blocked["id"] in run("review queue")
    assert "Too few labels" in run("review fit", code=3)

    keyboard, terminal = pty.openpty()
    command = [sys.executable, "-m", "upheld", "review", "start"]
    with subprocess.Popen(command, stdin=terminal, stdout=subprocess.PIPE, text=True) as process:
        for _ in range(PATIENCE * 5):
            # A key that arrives before the command asks for one is dropped.
            os.write(keyboard, b"r")
            try:
                shown, _ = process.communicate(timeout=0.2)
                break
            except subprocess.TimeoutExpired:
                continue
    os.close(keyboard), os.close(terminal)
    assert shown.count("Marked right.") == 2
    assert f"Evidence  [repairs] {SOURCE}" in shown

    assert "upheld policy replay" in run("review fit --false-blocks 95% --block-on contradicted,unsupported")
    assert "1 of 2 answers would change" in run("policy replay gate.block_on=[]")
    run("review mark", allowed["id"], "0", "wrong", "--note", "Out of date.")
    assert "Out of date." in run("review list --job", allowed["id"])
    assert run("review export mistakes.jsonl").endswith(": 1\n")
    assert "miss" in run("evaluate mistakes.jsonl --judge lexical")
