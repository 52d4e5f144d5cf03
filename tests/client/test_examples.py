"""The examples, each served by Uvicorn as its docstring says."""

import json
import runpy
import socket
from contextlib import ExitStack
from pathlib import Path

import httpx2
import pytest
import uvicorn

from benchmark.serving import serving
from tests.providers.server import Fail, Raw
from tests.service.stack import BLOCKED, PATIENCE, SOURCE, eventually

EXAMPLES = Path(__file__).parents[2] / "examples"
QUESTION = {"question": "How long does a repair take?"}
FALLBACK = "I'm not sure about that, so I'll ask a colleague."


@pytest.fixture
def listener():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        yield listener


@pytest.fixture
def serve(listener, monkeypatch):
    with ExitStack() as cleanup:

        def serve(name, **settings):
            for setting, value in settings.items():
                monkeypatch.setenv(setting, value)
            server = uvicorn.Server(uvicorn.Config(runpy.run_path(EXAMPLES / name)["app"], log_config=None))
            cleanup.enter_context(serving(server, listener))
            return cleanup.enter_context(httpx2.Client(base_url=url_of(listener), timeout=PATIENCE, trust_env=False))

        yield serve


def url_of(listener):
    return f"http://127.0.0.1:{listener.getsockname()[1]}"


def chat_endpoint(serve, llm, url, key, seconds=PATIENCE):
    openai = {"OPENAI_BASE_URL": f"{llm.url}/v1", "OPENAI_API_KEY": "local", "NO_PROXY": "127.0.0.1"}
    return serve("chat_endpoint.py", UPHELD_URL=url, UPHELD_API_KEY=key, CHECK_SECONDS=str(seconds), **openai)


def streamed(answer):
    chunks = [{"choices": [{"index": 0, "delta": {"content": answer[i : i + 4]}}]} for i in range(0, len(answer), 4)]
    events = [*map(json.dumps, chunks), '{"choices": []}', "[DONE]"]
    return Raw("".join(f"data: {event}\n\n" for event in events), content_type="text/event-stream")


def test_the_chat_endpoint_sends_true_answers_and_holds_back_false_ones(serve, llm, stack, project):
    http = chat_endpoint(serve, llm, stack.url, project.key)
    llm.queue(SOURCE, BLOCKED["answer"], streamed(SOURCE), streamed(f"{SOURCE} {BLOCKED['answer']}"), Fail(400))

    assert http.post("/chat", json=QUESTION).json() == {"answer": SOURCE, "decision": "allowed"}
    assert http.post("/chat", json=QUESTION).json() == {"answer": FALLBACK, "decision": "blocked"}
    assert http.post("/chat/stream", json=QUESTION).text == SOURCE
    assert http.post("/chat/stream", json=QUESTION).text.split() == f"{SOURCE} {FALLBACK}".split()
    assert http.post("/chat/stream", json=QUESTION).text.strip() == FALLBACK


def test_the_chat_endpoint_sends_nothing_unchecked_while_upheld_is_down(serve, llm, closed_port):
    http = chat_endpoint(serve, llm, closed_port, "key", seconds=0.1)
    llm.queue(SOURCE, streamed(SOURCE))

    assert http.post("/chat", json=QUESTION).json() == {"answer": FALLBACK, "decision": "unchecked"}
    assert http.post("/chat/stream", json=QUESTION).text.strip() == FALLBACK


def test_the_webhook_receiver_prints_a_blocked_answer_once(serve, listener, project, capsys):
    webhook = project.ok("POST", "/v1/webhooks", {"url": f"{url_of(listener)}/upheld", "events": ["answer.blocked"]})
    http = serve("webhook_receiver.py", WEBHOOK_SECRET=webhook["secret"])

    def delivered(times):
        found = project.ok("GET", "/v1/deliveries")["items"]
        return [item for item in found if item["status"] == "delivered" and len(item["attempts"]) >= times]

    job = project.submit(BLOCKED)
    [delivery] = eventually(lambda: delivered(1))
    project.ok("POST", f"/v1/deliveries/{delivery['id']}/redeliver")
    eventually(lambda: delivered(2))

    assert capsys.readouterr().out == f"Job {job['id']} was blocked. contradicted: {BLOCKED['answer']!r}\n"
    assert http.post("/upheld", json={"type": "answer.blocked"}).status_code == 401
