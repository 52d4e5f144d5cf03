"""A write that names what it was based on never undoes another, and a refusal is in plain words."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.service.stack import BLOCKED


def suite(prompt):
    return {"tests": [{"name": "hours", "prompt": prompt}]}


def documents(text):
    return {"documents": [{"name": "hours.md", "text": text}]}


def write(api, method, path, body, revision):
    return api.request(method, path, json=body, headers={"If-Match": f'"{revision}"'})


@pytest.mark.parametrize(
    ("method", "path", "field", "body"),
    [
        ("PUT", "/v1/policy", "version", lambda n: {"gate": {"fallback": f"Sorry {n}."}}),
        ("PUT", "/v1/sources/hours", "version", lambda n: {"text": f"We open at {n}."}),
        ("PUT", "/v1/collections/help", "version", lambda n: documents(f"We open at {n}.")),
        ("PUT", "/v1/suites/hours", "revision", lambda n: suite(f"Open at {n}?")),
        ("PATCH", "/v1/project", "revision", lambda n: {"retention_days": n}),
    ],
)
def test_of_several_writes_from_one_reading_one_is_stored(project, method, path, field, body):
    read = project.ok(method, path, body(1))[field]

    with ThreadPoolExecutor(4) as pool:
        replies = list(pool.map(lambda n: write(project, method, path, body(n), read), range(2, 6)))

    assert sorted(reply.status_code for reply in replies) == [200, 412, 412, 412]
    [stored] = [reply.json() for reply in replies if reply.is_success]
    assert project.ok("GET", path)[field] == stored[field]
    assert write(project, method, path, body(7), stored[field]).is_success
    assert project.ok(method, path, body(8))[field] != stored[field]


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("/v1/suites/hours", suite("When?")),
        ("/v1/sources/hours", {"text": "9."}),
        ("/v1/collections/help", documents("9.")),
    ],
)
def test_a_write_neither_revives_what_was_deleted_nor_replaces_what_it_meant_to_create(project, path, body):
    created = [project.request("PUT", path, json=body, headers={"If-None-Match": "*"}) for _ in range(2)]
    assert [reply.status_code for reply in created] == [200, 412]
    project.ok("DELETE", path)

    assert "has been deleted" in write(project, "PUT", path, body, "*").json()["error"]["message"]
    assert project.get(path).status_code == 404


def test_a_webhook_is_not_changed_from_an_old_reading(project, receiver):
    webhook = project.ok("POST", "/v1/webhooks", {"url": receiver.url})
    path = f"/v1/webhooks/{webhook['id']}"

    replies = [write(project, "PATCH", path, {"enabled": on}, webhook["revision"]) for on in (False, True)]

    assert [reply.status_code for reply in replies] == [200, 412]


def test_a_baseline_is_found_whatever_the_spaces_around_its_name_and_is_not_replaced_unseen(rig):
    def evaluate(name):
        job = rig.project.ok("POST", "/v1/evaluations", {"cases": [BLOCKED], "judge": "lexical", "name": name})
        rig.work()
        return f"/v1/evaluations/{job['id']}"

    pinned = rig.project.ok("PUT", f"{evaluate('faq')}/baseline", {})
    later = evaluate("faq ")

    assert rig.project.ok("GET", later)["headline"]["baseline"]["job_id"] == pinned["job_id"]
    assert rig.project.request("PUT", f"{later}/baseline", json={}, headers={"If-None-Match": "*"}).status_code == 412
    replaced = write(rig.project, "PUT", f"{later}/baseline", {}, pinned["revision"])
    assert later.endswith(replaced.json()["job_id"])
    assert write(rig.project, "PUT", f"{later}/baseline", {}, pinned["revision"]).status_code == 412


@pytest.mark.parametrize(
    ("path", "body", "message"),
    [
        ("/v1/suites/hours", {"tests": []}, "tests: must not be empty"),
        ("/v1/suites/hours", suite(" "), "tests.0.prompt: the text is empty"),
        (
            "/v1/suites/(hours)",
            suite("When?"),
            "suite_name: must start with a letter or a digit, and have only those, spaces and . + - _",
        ),
    ],
)
def test_a_refusal_names_no_python_type_and_no_pattern(project, path, body, message):
    assert project.request("PUT", path, json=body).json()["error"]["message"] == message
