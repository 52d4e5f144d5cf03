import json

import pytest
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from tests.guard.test_guard import ANSWER, FALSE, LATER, SOURCES, TRUE
from tests.service.stack import PATIENCE, eventually
from upheld.service.streams import readers
from upheld.service.streams import service as feeding
from upheld.verification import indexed


def open_socket(rig, key=None):
    return rig.http.websocket_connect("/v1/streams", headers={"Authorization": f"Bearer {key or rig.project.key}"})


def connect_to(url, key):
    address, headers = f"ws{url.removeprefix('http')}/v1/streams", {"Authorization": f"Bearer {key}"}
    return connect(address, additional_headers=headers, proxy=None, open_timeout=PATIENCE)


def start(socket, **fields):
    socket.send_json({"type": "start", "sources": SOURCES, **fields})
    return {"id": socket.receive_json()["job_id"]}


def say(rig, socket, text):
    """Send text that completes a claim, and wait until it is stored."""
    socket.send_json({"type": "text", "text": text})
    eventually(lambda: rig.sql("SELECT 1 FROM streams WHERE ready > checked AND right(text, %s) = %s", len(text), text))


def fall_silent(rig, socket, monkeypatch):
    monkeypatch.setattr(rig.runtime.settings, "stream_idle_seconds", 0.01)
    socket.send_json({"type": "text", "text": ""})


def work_once_closed(rig):
    eventually(lambda: rig.sql("SELECT 1 FROM streams WHERE ending IS NOT NULL"))
    rig.work()


def finish(rig, socket):
    socket.send_json({"type": "finish"})
    work_once_closed(rig)
    return until_done(socket.receive_json)


def until_done(receive):
    messages = [receive()]
    while messages[-1]["type"] not in ("done", "error"):
        messages.append(receive())
    return messages


def shown(messages):
    return "".join(message["text"] for message in messages if message["type"] == "text")


def entries(api):
    return api.get("/v1/ledger/export").text


def test_a_real_stream_releases_as_it_goes_and_ends_like_any_verification(stack, project, receiver):
    project.ok("POST", "/v1/webhooks", {"url": receiver.url, "events": ["answer.blocked"]})
    with connect_to(stack.url, project.key) as socket:

        def receive():
            return json.loads(socket.recv(PATIENCE))

        socket.send(json.dumps({"type": "start", "sources": SOURCES, "model": "bot"}))
        started = receive()
        socket.send(json.dumps({"type": "text", "text": ANSWER[:35]}))
        assert receive() == {"type": "text", "text": TRUE}
        for character in ANSWER[35:]:
            socket.send(json.dumps({"type": "text", "text": character}))
        socket.send(json.dumps({"type": "finish"}))
        halted, done = until_done(receive)

    job = project.job(done["job"])
    assert (halted, job["id"], job["model"]) == ({"type": "halted"}, started["job_id"], "bot")
    assert "2 to 3" not in json.dumps(done)
    assert job["result"] == project.finished(project.submit({"sources": SOURCES, "answer": ANSWER}))["result"]
    assert project.ok("GET", f"/v1/jobs/{job['id']}/case")["answer"] == ANSWER
    assert project.ok("GET", "/v1/ledger/verify")["entries"] == 2
    eventually(lambda: job["id"] in [event["data"]["job_id"] for event in receiver.events()])

    with connect_to(stack.url, project.key) as socket:
        socket.send(json.dumps({"type": "start", "sources": SOURCES}))
        dropped = {"id": json.loads(socket.recv(PATIENCE))["job_id"]}
        socket.send(json.dumps({"type": "text", "text": f"{FALSE}\n"}))
    assert project.finished(dropped)["decision"] == "blocked"
    assert "dropped" in entries(project)


@pytest.mark.parametrize(("forgets", "indexes"), [(False, 1), (True, 3)])
def test_a_worker_indexes_once_and_another_can_take_over(rig, verifier, monkeypatch, forgets, indexes):
    answer = f"{TRUE} It opens at 9 am. {LATER}\n"
    expected = verifier.verify(answer, SOURCES).to_dict()
    made, index = [], indexed.SourceIndex
    monkeypatch.setattr(indexed, "SourceIndex", lambda *given, **named: made.append(1) or index(*given, **named))
    rig.project.ok("PUT", "/v1/sources/1", {"text": SOURCES[0]})
    rig.project.ok("PUT", "/v1/policy", {"gate": {"block_on": []}})
    with open_socket(rig) as socket:
        job = start(socket, sources=[], source_ids=["1"])
        for text in (answer[:35], answer[35:53]):
            say(rig, socket, text)
            rig.work()
            if forgets:
                readers.forget()
        socket.send_json({"type": "text", "text": answer[53:]})
        assert shown(finish(rig, socket)) == answer
    assert (rig.project.job(job)["result"]["claims"], len(made)) == (expected["claims"], indexes)
    assert rig.sql("SELECT job_id FROM streams UNION SELECT job_id FROM stream_claims") == []


def test_in_shadow_mode_nothing_waits_and_nothing_halts(rig):
    rig.project.ok("PUT", "/v1/policy", {"shadow": True, "gate": {"fallback": "Let me ask."}})
    with open_socket(rig) as socket:
        job = start(socket)
        socket.send_json({"type": "text", "text": ANSWER})
        assert socket.receive_json() == {"type": "text", "text": ANSWER}
        [done] = finish(rig, socket)
    assert (done["job"]["decision"], rig.project.job(job)["result"]["enforced"]) == ("blocked", False)


@pytest.mark.parametrize("cause", ["length", "silence"])
def test_in_shadow_mode_a_limit_ends_the_job_and_not_the_stream(rig, monkeypatch, cause):
    rig.project.ok("PUT", "/v1/policy", {"shadow": True})
    texts = [f"{TRUE}\n", "x" * 50_001 if cause == "length" else "x", FALSE]
    with open_socket(rig) as socket:
        job = start(socket)
        say(rig, socket, texts[0])
        if cause == "silence":
            fall_silent(rig, socket, monkeypatch)
        else:
            socket.send_json({"type": "text", "text": texts[1]})
        work_once_closed(rig)
        monkeypatch.undo()
        for text in texts[1 + (cause == "length") :]:
            socket.send_json({"type": "text", "text": text})
        socket.send_json({"type": "finish"})
        messages = until_done(socket.receive_json)
    assert (shown(messages), messages[-1]["job"]["decision"]) == ("".join(texts), "flagged")
    assert rig.project.job(job)["result"]["stream"] == "dropped"


@pytest.mark.parametrize(
    ("limit", "code"), [({"max_backlog": 1}, "busy"), ({"max_source_characters": 50}, "too_large")]
)
def test_in_shadow_mode_a_refusal_waits_until_the_answer_is_through(make_rig, limit, code):
    rig = make_rig(**limit)
    rig.project.ok("PUT", "/v1/policy", {"shadow": True})
    rig.project.submit()
    with open_socket(rig) as socket:
        assert start(socket) == {"id": None}
        socket.send_json({"type": "text", "text": ANSWER})
        socket.send_json({"type": "finish"})
        messages = until_done(socket.receive_json)
    assert (shown(messages), messages[-1]["error"]["code"]) == (ANSWER, code)


@pytest.mark.parametrize("rest", ["", "The shop opens at 9"])
def test_a_dropped_stream_is_never_allowed_and_says_that_it_was_dropped(rig, receiver, rest):
    rig.project.ok("PUT", "/v1/policy", {"memory": True})
    rig.project.ok("POST", "/v1/webhooks", {"url": receiver.url, "events": ["answer.flagged", "job.finished"]})
    with open_socket(rig) as socket:
        job = start(socket)
        say(rig, socket, f"{TRUE}\n{rest}")
    work_once_closed(rig)
    rig.deliver()

    result = rig.project.job(job)["result"]
    assert [(claim["text"], claim["reason"]) for claim in result["claims"]] == [(TRUE, None), (rest, "unfinished")]
    entry = rig.project.ok("GET", f"/v1/jobs/{job['id']}/entry")["entry"]
    told = [result, entry, *(event["data"] for event in receiver.events())]
    assert [(each["decision"], each["stream"]) for each in told] == [("flagged", "dropped")] * 4
    assert rig.project.ok("GET", "/v1/memory")["items"] == []


def test_the_retry_of_a_stream_that_never_finished_is_not_allowed_either(rig):
    with open_socket(rig) as socket:
        job = start(socket)
        say(rig, socket, f"{TRUE}\n")
        rig.project.ok("POST", f"/v1/jobs/{job['id']}/cancel")
    retry = rig.project.ok("POST", f"/v1/jobs/{job['id']}/retry")
    rig.work()
    assert rig.project.job(retry)["result"].items() >= {"decision": "flagged", "stream": "dropped"}.items()


def test_a_server_that_is_stopped_lets_an_open_stream_end(rig, monkeypatch):
    monkeypatch.setattr("upheld_api.app._SHUTDOWN_SECONDS", PATIENCE)
    with rig.served() as server, connect_to(server.url, rig.project.key) as socket:
        socket.send(json.dumps({"type": "start", "sources": SOURCES}))
        socket.recv(PATIENCE)
        server.should_exit = True
        eventually(lambda: server.config.app.state.changes.closing)

        socket.send(json.dumps({"type": "text", "text": TRUE}))
        socket.send(json.dumps({"type": "finish"}))
        work_once_closed(rig)
        messages = until_done(lambda: json.loads(socket.recv(PATIENCE)))
    assert (shown(messages), messages[-1]["job"]["result"]["decision"]) == (TRUE, "allowed")


def test_a_message_far_past_the_limit_is_refused_unread(make_rig):
    rig = make_rig(max_request_bytes=1000)
    with rig.served() as server, connect_to(server.url, rig.project.key) as socket:
        socket.send(" " * 2001)
        with pytest.raises(ConnectionClosed, match="1009"):
            socket.recv(PATIENCE)


def test_a_cancelled_stream_releases_only_the_fallback_and_can_be_retried(rig):
    rig.project.ok("PUT", "/v1/policy", {"gate": {"fallback": "Let me ask."}})
    with open_socket(rig) as socket:
        job = start(socket)
        say(rig, socket, ANSWER)
        rig.project.ok("POST", f"/v1/jobs/{job['id']}/cancel")
        text, halted, done = until_done(socket.receive_json)
    assert (text["text"], halted["type"], done["job"]["status"]) == ("Let me ask.", "halted", "cancelled")
    retry = rig.project.ok("POST", f"/v1/jobs/{job['id']}/retry")
    rig.work()
    assert rig.project.job(retry)["result"]["fallback"] == "Let me ask."


def test_a_stream_whose_api_fell_silent_ends_and_releases_no_half_sentence(rig, monkeypatch):
    monkeypatch.setattr(feeding, "HEARTBEAT_SECONDS", PATIENCE)
    with open_socket(rig) as socket:
        job = start(socket)
        say(rig, socket, f"{TRUE} The shop opens")
        rig.sql("UPDATE streams SET seen_at = now() - interval '1 hour'")
        feeding.close_abandoned_streams(rig.runtime)
        rig.work()
        messages = until_done(socket.receive_json)
    assert (shown(messages), messages[-2]["type"], rig.project.job(job)["decision"]) == (TRUE, "halted", "flagged")
    assert "dropped" in entries(rig.project)


def test_a_stream_needs_a_key_that_may_submit_and_a_valid_start(rig):
    for key, code in (("wrong", "unauthenticated"), (rig.project.with_key("read").key, "forbidden")):
        with open_socket(rig, key) as socket:
            assert socket.receive_json()["error"]["code"] == code
    good = {"type": "start", "sources": SOURCES}
    for message in ({"type": "text", "text": TRUE}, {"type": "start"}, {**good, "answer": FALSE}, [good]):
        with open_socket(rig) as socket:
            socket.send_json(message)
            assert socket.receive_json()["error"]["code"] == "invalid"
    assert rig.project.ok("GET", "/v1/jobs")["items"] == []


def test_after_a_bad_message_the_job_ends_on_the_text_before_it(make_rig):
    rig = make_rig(max_answer_characters=60)
    texts = {"\0": "invalid", "\ud83d": "invalid", None: "invalid", 3: "invalid", ANSWER: "too_large"}
    messages = {json.dumps({"type": "text", "text": text}): code for text, code in texts.items()}
    for message, code in {**messages, "{": "invalid", '{"type": "finish", "text": "a"}': "invalid"}.items():
        with open_socket(rig) as socket:
            job = start(socket)
            socket.send_json({"type": "text", "text": f"{FALSE}\n"})
            socket.send_text(message)
            assert socket.receive_json()["error"]["code"] == code
        work_once_closed(rig)
        assert rig.project.job(job)["decision"] == "blocked"


def test_a_silent_client_is_timed_out(rig, monkeypatch):
    with open_socket(rig) as socket:
        job = start(socket)
        fall_silent(rig, socket, monkeypatch)
        assert socket.receive_json()["error"]["code"] == "timeout"
    work_once_closed(rig)
    assert rig.project.job(job)["result"]["stream"] == "dropped"
