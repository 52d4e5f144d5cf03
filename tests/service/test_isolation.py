"""Every route of the app, found by walking it, keeps one project from another."""

import re

import pytest
from fastapi.routing import APIRoute, iter_route_contexts

from tests.service.stack import BLOCKED, Api
from upheld.service.failures.steps import queue_grouping

PUBLIC = {"/health", "/ready", "/metrics", "/session"}
MARK = "zebulon"

BODIES = {
    "submit_verification": BLOCKED,
    "submit_verifications": {"cases": [BLOCKED]},
    "create_project": {"name": "another"},
    "create_project_key": {"name": "another"},
    "set_retention": {"retention_days": 1},
    "create_key": {"name": "another"},
    "replace_policy": {"shadow": True},
    "create_source": {"id": "another", "text": "Another."},
    "save_source": {"text": "Another."},
    "save_collection": {"documents": [{"name": "another", "text": "Another."}]},
    "create_webhook": {"url": "http://127.0.0.1/never-called", "events": ["job.failed"]},
    "change_webhook": {"enabled": False},
    "rotate_secret": {},
    "submit_consistency_check": {"samples": ["Another."]},
    "save_suite": {"tests": [{"name": "another", "prompt": "Another?"}]},
    "set_suite_baseline": {"job_id": None},
    "schedule_suite": {"every_seconds": 60},
    "pin_evaluation": {},
    "add_review": {"claim": 0, "right": False},
    "replay_policy": {"gate": {"block_on": []}},
}
"""A valid body for each route that takes one, by the name of its function."""

GATEWAY = {"create_chat_completion", "create_response", "create_message", "guard_for_litellm", "export_traces"}
GATEWAY |= {"list_models"}
"""Routes for a submit key whose names are those of other APIs."""

CREATES_ITS_OWN = {"save_source", "upload_source", "save_collection", "upload_to_collection", "save_suite"}
"""Routes whose path names something that the caller chooses, so another project simply gets its own."""


def populate(rig, receiver):
    """Give the rig's project one of everything, with MARK in its text. Gives a value for each path parameter."""
    api = rig.project
    webhook = api.ok("POST", "/v1/webhooks", {"url": f"{receiver.url}/{MARK}", "events": ["job.finished"]})
    api.ok("PUT", f"/v1/sources/{MARK}", {"text": f"The {MARK} is blue."})
    api.ok("PUT", f"/v1/suites/{MARK}", {"tests": [{"name": MARK, "prompt": f"Is the {MARK} blue?"}]})
    api.ok("PUT", f"/v1/collections/{MARK}", {"documents": [{"name": MARK, "text": f"The {MARK} is old."}]})
    api.ok("PUT", "/v1/policy", {"memory": True})
    rig.verify({"answer": f"The {MARK} is blue.", "source_ids": [MARK]})
    job = rig.verify({"answer": f"The {MARK} is red.", "source_ids": [MARK]}, model=MARK)
    api.ok("POST", f"/v1/jobs/{job['id']}/reviews", {"claim": 0, "right": False, "note": MARK})
    evaluation = api.ok("POST", "/v1/evaluations", {"cases": [{**BLOCKED, "id": MARK}], "judge": "lexical"})
    queue_grouping(rig.runtime)
    rig.work()
    return {
        "collection": MARK,
        "group_id": api.ok("GET", "/v1/failed-claims")["items"][0]["id"],
        "baseline_id": api.ok("PUT", f"/v1/evaluations/{evaluation['id']}/baseline", {})["id"],
        "project_id": api.id,
        "key_id": api.ok("POST", "/v1/keys", {"name": MARK})["id"],
        "source_id": MARK,
        "suite_name": MARK,
        "job_id": job["id"],
        "memory_id": api.ok("GET", "/v1/memory")["items"][0]["id"],
        "webhook_id": webhook["id"],
        "delivery_id": api.ok("GET", "/v1/deliveries")["items"][0]["id"],
    }


@pytest.fixture
def calls(rig, receiver):
    """For each guarded route: its name, method, pattern, path into the rig's project, and body."""
    ids, found = populate(rig, receiver), []
    for route in iter_route_contexts(rig.http.app.routes):
        if isinstance(route.original_route, APIRoute) and route.path not in PUBLIC:
            path = route.path_format.format(**ids)
            body = BODIES[route.name] if route.body_field else None
            found += [(route.name, method, route.path, path, body) for method in route.methods]
    assert len(found) > 30
    return sorted(found, key=lambda call: (call[0] in CREATES_ITS_OWN, call[1] != "GET")), ids


def snapshot(api, calls):
    shown = {path: api.get(path).text for _, method, _, path, _ in calls if method == "GET"}
    # The overview's periods move on with the clock.
    return shown | {"/v1/overview": api.ok("GET", "/v1/overview")["totals"]}


def test_every_route_refuses_another_projects_key(rig, calls):
    calls, ids = calls
    snapshot(rig.project, calls)
    before, stranger = snapshot(rig.project, calls), rig.operator.new_project()

    for name, method, pattern, path, body in calls:
        reply = stranger.request(method, path, json=body)
        if "{" not in pattern:
            assert reply.status_code < 500, name
            assert not re.search("|".join(ids.values()), reply.text), name
        elif name not in CREATES_ITS_OWN:
            assert reply.status_code in (403, 404), name

    assert snapshot(rig.project, calls) == before


def test_no_filter_or_name_reaches_into_another_project(rig, calls):
    _, ids = calls
    stranger = rig.operator.new_project()
    assert stranger.ok("GET", "/v1/deliveries", job_id=ids["job_id"], webhook_id=ids["webhook_id"])["items"] == []
    assert stranger.ok("GET", "/v1/jobs", model=MARK)["items"] == []
    assert stranger.post("/v1/verifications", {"answer": "Yes.", "source_ids": [MARK]}).status_code == 422
    assert stranger.post("/v1/verifications", {"answer": "Yes.", "collection": MARK}).status_code == 422


def test_every_route_refuses_a_missing_wrong_or_revoked_key(rig, calls):
    revoked = rig.project.ok("POST", "/v1/keys", {"name": "old", "scope": "admin"})
    rig.project.ok("DELETE", f"/v1/keys/{revoked['id']}")

    for name, method, _, path, body in calls[0]:
        assert rig.http.request(method, path, json=body).status_code == 401, name
        for key in ("wrong", revoked["key"]):
            assert Api(rig.http, key).request(method, path, json=body).status_code == 401, name


def test_a_read_key_changes_nothing_and_a_submit_key_reads_only_its_own_jobs(rig, calls):
    reader, reviewer, submitter = map(rig.project.with_key, ["read", "review", "submit"])

    for name, method, _, path, body in calls[0]:
        if method != "GET" and name != "create_sign_in_link":
            assert reader.request(method, path, json=body).status_code == 403, name
            assert reviewer.request(method, path, json=body).status_code == (201 if name == "add_review" else 403), name
        if not name.startswith("submit_") and name not in GATEWAY and path != "/v1/project":
            assert submitter.request(method, path, json=body).status_code in (403, 404), name

    own = submitter.submit()
    assert submitter.job(own)["id"] == reader.job(own)["id"] == own["id"]


def test_a_submit_key_reads_no_stored_source_through_its_own_job(rig, calls):
    submitter = rig.project.with_key("submit")
    job, sent = submitter.submit({"answer": f"The {MARK} is blue.", "source_ids": [MARK]}), submitter.submit()
    rig.work()

    for path in ("case", "memory"):
        assert submitter.get(f"/v1/jobs/{job['id']}/{path}").status_code == 403
    assert submitter.ok("GET", f"/v1/jobs/{sent['id']}/case")["answer"] == BLOCKED["answer"]


def test_a_submit_key_is_not_handed_anothers_job_for_its_idempotency_key(rig):
    first, second = rig.project.with_key("submit"), rig.project.with_key("submit")
    replies = [
        api.post("/v1/verifications", BLOCKED, headers={"Idempotency-Key": "order-7"})
        for api in (first, second, rig.project)
    ]
    assert [reply.status_code for reply in replies] == [202, 409, 202]


def test_the_operator_key_reads_no_projects_data(rig, calls):
    for name, method, pattern, path, body in calls[0]:
        if not pattern.startswith("/v1/projects"):
            assert rig.operator.request(method, path, json=body).status_code == 403, name
