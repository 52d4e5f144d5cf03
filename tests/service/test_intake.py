"""What the API accepts, what it refuses and how."""

import json
import socket

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.service.stack import ALLOWED, BLOCKED, PATIENCE, eventually
from upheld.errors import InputError
from upheld.server import strict_json
from upheld.server.errors import LimitError
from upheld.server.settings import ServerSettings


def nested(levels):
    return "[" * levels + "]" * levels


def with_metadata(text):
    return '{"sources": [], "answer": "Hi.", "metadata": {"a": ' + text + "}}"


REFUSED = [
    ("", 422, "Field required"),
    ('{"sources": [', 422, "line 1, column"),
    ("[]", 422, "body"),
    ('{"sources": ["Zebulon"]}', 422, "answer: Field required"),
    ('{"answer": "Zebulon"}', 422, "sources: Field required"),
    ('{"sources": [], "answer": ["Zebulon"]}', 422, "answer"),
    ('{"sources": [], "answer": "Zebulon\\u0000"}', 422, "NUL"),
    (with_metadata('{"Zebulon\\u0000": 1}'), 422, "NUL"),
    ('{"sources": [], "answer": "Zebulon\\ud800"}', 422, "surrogate"),
    (b'{"sources": [], "answer": "Zebulon\xff"}', 422, "UTF-8"),
    (with_metadata("NaN"), 422, "NaN"),
    (with_metadata("1e999"), 422, "infinity"),
    (with_metadata(nested(99)), 422, "UPHELD_MAX_JSON_DEPTH"),
    (with_metadata(nested(100_000)), 422, "UPHELD_MAX_JSON_DEPTH"),
    (with_metadata(json.dumps("x" * 20_000)), 413, "UPHELD_MAX_METADATA_BYTES"),
    (json.dumps({"sources": [], "answer": "x" * 50_001}), 413, "UPHELD_MAX_ANSWER_CHARACTERS"),
    (json.dumps({"sources": ["x"] * 1001, "answer": "Hi."}), 413, "UPHELD_MAX_SOURCES"),
    (json.dumps({"sources": ["x" * 1_000_001] * 2, "answer": "Hi."}), 413, "UPHELD_MAX_SOURCE_CHARACTERS"),
    (json.dumps({"sources": [7] * 1001, "answer": "Hi."}), 413, "UPHELD_MAX_SOURCES"),
    (with_metadata("[" + "[]," * 500_000), 413, "UPHELD_MAX_JSON_VALUES"),
    (" " * (8 * 2**20 + 1), 413, "UPHELD_MAX_REQUEST_BYTES"),
]


@pytest.mark.parametrize(("body", "status", "named"), REFUSED, ids=range(len(REFUSED)))
def test_a_bad_body_is_refused_by_its_cause_without_an_echo(project, body, status, named):
    reply = project.request("POST", "/v1/verifications", content=body)

    assert reply.status_code == status
    assert named in reply.json()["error"]["message"]
    assert "Zebulon" not in reply.text
    assert project.ok("GET", "/v1/jobs")["items"] == []


def test_a_chat_apis_messages_serve_as_history(project):
    history = [
        {"role": "user", "content": [{"type": "text", "text": "How long?"}, {"type": "image_url", "image_url": {}}]},
        {"role": "assistant", "content": None, "tool_calls": []},
    ]
    job = project.submit(history=history)

    case = project.ok("GET", f"/v1/jobs/{job['id']}/case")
    assert [turn["content"] for turn in case["history"]] == ["How long?", ""]


def test_a_route_that_does_not_exist_says_where_they_are_listed(project):
    reply = project.post("/v1/verify")

    assert reply.status_code == 404
    assert "/openapi.json" in reply.json()["error"]["message"]


def test_a_body_of_unstated_length_is_cut_off_at_the_limit(project):
    reply = project.request("POST", "/v1/verifications", content=iter([b" " * 2**20] * 9))
    assert (reply.status_code, reply.json()["error"]["code"]) == (413, "too_large")


def test_a_body_that_says_it_is_too_long_is_refused_before_it_is_sent(rig):
    with rig.served() as server:
        for path in ("verifications", "verifications/batch", "evaluations", "sources"):
            head = f"POST /v1/{path} HTTP/1.1\r\nHost: here\r\nAuthorization: Bearer {rig.project.key}\r\n"
            with socket.create_connection(server.address, PATIENCE) as client, client.makefile() as reply:
                client.sendall(f"{head}Content-Length: {2**40}\r\n\r\n".encode())
                assert reply.readline().split()[1] == "413"


def test_bodies_at_the_limits_and_as_tools_really_send_them_are_accepted(rig):
    bodies = [
        with_metadata(nested(98)),
        with_metadata('"\\\\u0000"'),
        with_metadata(str(2**63 + 1)),
        json.dumps({"sources": ["x" * 2000] * 1000, "answer": "😀" * 50_000}),
        json.dumps({"sources": ['\\",[{' * 200_000], "answer": "Hi."}),
        "\ufeff" + json.dumps({**ALLOWED, "unknown": 1}),
    ]
    for body in bodies:
        form = {"Content-Type": "application/x-www-form-urlencoded"}
        assert rig.project.request("POST", "/v1/verifications", headers=form, content=body).status_code == 202


@pytest.mark.parametrize(
    "query",
    ["cursor=x", "cursor=WzEsMl0", "model=%00", "metadata=[1]", "metadata={", "since=today", "limit=0", "modle=a"],
)
def test_a_bad_query_is_refused(project, query):
    assert project.get(f"/v1/jobs?{query}").status_code == 422


def test_a_job_that_has_not_ended_in_time_is_a_202(rig):
    reply = rig.project.post("/v1/verifications?wait=0.01", BLOCKED)
    assert (reply.status_code, reply.json()["status"], reply.json()["result"]) == (202, "queued", None)
    assert rig.project.get(reply.headers["location"]).status_code == 200


def test_an_idempotency_key_names_one_request_of_one_project(rig):
    def submit(api, body, path="/v1/verifications"):
        return api.post(path, body, headers={"Idempotency-Key": "order-7"})

    rig.project.ok("PUT", "/v1/sources/hours", {"text": "We open at 9."})
    body = {"answer": "We open at 9.", "source_ids": ["hours"], "metadata": {"a": 1, "b": 2}}
    first = submit(rig.project, body).json()
    rig.work()
    rig.project.ok("DELETE", "/v1/sources/hours")

    again = submit(rig.project, {**body, "metadata": {"b": 2, "a": 1}}).json()
    assert (again["id"], again["status"]) == (first["id"], "done")
    assert submit(rig.project, {**body, "answer": "We open at 8."}).status_code == 409
    other = rig.operator.new_project()
    batches = [submit(other, {"cases": [ALLOWED, BLOCKED]}, "/v1/verifications/batch").json() for _ in range(2)]
    assert batches[0] == batches[1]
    assert submit(other, {"cases": [BLOCKED, ALLOWED]}, "/v1/verifications/batch").status_code == 409


def test_a_batch_is_accepted_whole_or_not_at_all(make_rig):
    rig = make_rig(max_batch_cases=3)
    too_long = {**ALLOWED, "answer": "x" * 50_001}
    assert "cases.1" in rig.project.post("/v1/verifications/batch", {"cases": [ALLOWED, too_long]}).text
    assert "cases.1" in rig.project.post("/v1/verifications/batch", {"cases": [ALLOWED, {}]}).text
    assert "UPHELD_MAX_BATCH_CASES" in rig.project.post("/v1/verifications/batch", {"cases": [{}] * 4}).text
    assert (
        "cases.0: There are" in rig.project.post("/v1/verifications/batch", {"cases": [{"sources": [7] * 1001}]}).text
    )
    assert rig.project.ok("GET", "/v1/jobs")["items"] == []

    jobs = rig.project.ok("POST", "/v1/verifications/batch", {"cases": [ALLOWED, BLOCKED]})["jobs"]
    rig.work()
    assert [rig.project.job(job)["decision"] for job in jobs] == ["allowed", "blocked"]


def test_a_full_backlog_gets_429_and_holds_up_neither_live_work_nor_other_projects(make_rig):
    rig = make_rig(max_backlog=2)
    rig.project.ok("POST", "/v1/verifications/batch", {"cases": [ALLOWED] * 2})

    refused = rig.project.post("/v1/verifications/batch", {"cases": [ALLOWED]})

    assert (refused.status_code, refused.headers["retry-after"]) == (429, "5")
    assert rig.project.post("/v1/verifications", ALLOWED).status_code == 202
    assert rig.operator.new_project().post("/v1/verifications/batch", {"cases": [ALLOWED]}).status_code == 202


def test_a_key_past_its_rate_gets_429_and_other_keys_do_not(rig):
    limited = rig.project.with_key("read", rate_limit=1)
    assert limited.get("/v1/jobs").status_code == 200
    assert 0 < int(eventually(lambda: limited.get("/v1/jobs").headers.get("retry-after"))) <= 60
    assert rig.project.get("/v1/jobs").status_code == 200


def test_history_is_filtered_and_paged_with_nothing_missed_or_repeated(rig):
    cases = [{**ALLOWED, "model": f"m{n % 2}", "trace_id": f"t{n}", "metadata": {"n": n, "x": 1}} for n in range(9)]
    jobs = rig.project.ok("POST", "/v1/verifications/batch", {"cases": cases})["jobs"]
    rig.sql("UPDATE jobs SET created_at = '2030-01-01Z'")

    def ids(**wanted):
        found, cursor = [], {}
        while True:
            page = rig.project.ok("GET", "/v1/jobs", limit=2, **wanted, **cursor)
            found += [job["id"] for job in page["items"]]
            if not page["next_cursor"]:
                return sorted(found)
            cursor = {"cursor": page["next_cursor"]}

    assert ids(model="m0") == sorted(job["id"] for job in jobs[::2])
    assert ids(trace_id="t3") == ids(metadata='{"n": 3}') == [jobs[3]["id"]]
    assert len(ids(since="2030-01-01T00:00:00Z", status="queued")) == 9
    assert ids(until="2030-01-01T00:00:00Z") == ids(decision="blocked") == []


def test_the_openapi_document_builds(rig):
    assert "/v1/verifications" in rig.http.get("/openapi.json").json()["paths"]


_VALUES = st.recursive(
    st.none() | st.integers(-99, 99) | st.text('a\\u0\0😀",[{', max_size=7),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text("a\0", max_size=2), inner, max_size=3),
)


def _storable(value, room):
    if isinstance(value, list | dict):
        inside = [*value, *value.values()] if isinstance(value, dict) else value
        return room > 0 and all(_storable(item, room - 1) for item in inside)
    return not isinstance(value, str) or "\0" not in value


@given(_VALUES)
@settings(derandomize=True, deadline=None)
def test_json_is_read_exactly_when_postgres_could_store_it(value):
    if _storable(value, 2):
        assert strict_json.parse(json.dumps(value).encode(), "body", max_depth=2) == value
    else:
        with pytest.raises(InputError):
            strict_json.parse(json.dumps(value).encode(), "body", max_depth=2)


def _values_in(value):
    """An empty list or object counts as holding one."""
    if not isinstance(value, list | dict):
        return 0
    return max(len(value), 1) + sum(map(_values_in, value.values() if isinstance(value, dict) else value))


@given(_VALUES.filter(lambda value: _storable(value, 99)))
@settings(derandomize=True, deadline=None)
def test_the_values_of_json_are_counted_whatever_its_texts_hold(value):
    data, limits = json.dumps([0, value]).encode(), ServerSettings.model_construct()
    limits.max_json_values = _values_in([0, value])
    assert strict_json.read(limits, data, "body") == [0, value]
    limits.max_json_values -= 1
    with pytest.raises(LimitError):
        strict_json.read(limits, data, "body")


@pytest.mark.parametrize(
    ("method", "path", "body"),
    [
        ("POST", "/v1/verifications", lambda ones: {**BLOCKED, "history": ones}),
        ("POST", "/v1/consistency-checks", lambda ones: {"samples": ones}),
        ("PUT", "/v1/suites/space", lambda ones: {"tests": ones}),
        ("PUT", "/v1/policy", lambda ones: {"gate": {"block_on": ones}}),
        ("POST", "/v1/webhooks", lambda ones: dict.fromkeys(map(str, range(len(ones))), 1)),
    ],
)
def test_a_body_of_very_many_wrong_values_is_refused_before_each_is_described(project, method, path, body):
    assert project.request(method, path, json=body([1] * 490_000)).status_code == 413
