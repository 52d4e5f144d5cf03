"""A local server that speaks the OpenAI, Anthropic and Gemini protocols, as the fixture `llm`.

llm.reply = "Jupiter"                        # every answer, or a function of the Seen request
llm.queue(Fail(429), Say("Ju", "length"))    # these come first, in order
Provider(llm.connection("anthropic")).chat("Which planet is the largest?")
llm.requests[-1].text
"""

import json
import threading
import zlib
from collections import deque
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from uuid import uuid4

import pytest

from upheld.providers import Connection

APIS = ["openai", "anthropic", "google"]
KEY = "sk-local-0123456789"

ENDINGS = {
    "openai": {"stop": "stop", "length": "length", "filter": "content_filter"},
    "anthropic": {"stop": "end_turn", "length": "max_tokens", "filter": "refusal"},
    "google": {"stop": "STOP", "length": "MAX_TOKENS", "filter": "SAFETY"},
}


@dataclass
class Say:
    text: str
    ending: str = "stop"
    """Or `length`, `filter`, or any word of the protocol's own."""
    reasoning: str | None = None
    prompt_tokens: int = 10
    """As OpenAI's protocol reports them."""


@dataclass
class Fail:
    """An HTTP error in the protocol's own shape. `error` is merged into its error object."""

    status: int
    message: str = "Something went wrong."
    headers: dict = field(default_factory=dict)
    error: dict = field(default_factory=dict)


@dataclass
class Raw:
    """A body sent as it is. None hangs up instead."""

    body: str | None
    status: int = 200
    content_type: str = "application/json"
    trickles: bool = False
    """Blanks come first, one at a time, until the server closes."""


@dataclass
class Seen:
    """A request, in the same terms for each protocol."""

    api: str
    model: str
    key: str
    body: dict
    system: str = ""
    turns: list = field(default_factory=list)
    """(role, text) pairs."""
    temperature: float | None = None
    count: int = 1
    path: str = ""
    headers: object = None

    @property
    def text(self):
        return self.turns[-1][1]


class LanguageModels:
    def __init__(self):
        self.reply = "OK"
        self.honours_n = True
        self.embedding = bag_of_words
        self.requests = []
        self.closing = threading.Event()
        """A reply function may wait on this, to play a server that hangs."""
        self._queue = deque()
        self._lock = threading.Lock()
        # The path differs for each server, so that what was learnt of an earlier one on this port does not apply.
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), self._handler())
        self._server.socket.listen(256)
        self.url = f"http://127.0.0.1:{self._server.server_port}/{uuid4().hex}"
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()

    def close(self):
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()

    def queue(self, *replies):
        self._queue.extend(replies)

    def fields(self, provider="openai", **fields):
        """A connection's keys, for a YAML file. It has no retries unless they are asked for."""
        base_url = self.url + ("/v1" if provider == "openai" else "")
        usual = {"name": "local", "model": "tiny", "api_key": KEY, "max_retries": 0}
        return usual | {"provider": provider, "base_url": base_url} | fields

    def connection(self, provider="openai", **fields):
        return Connection(**self.fields(provider, **fields))

    def write_connections(self, folder, *connections):
        """Write connections.yaml with these `fields()`, or with one named `local` that every project may use."""
        path = folder / "connections.yaml"
        path.write_text(json.dumps({"connections": connections or [self.fields(projects=["*"])]}))
        return path

    def _next(self, seen):
        with self._lock:
            reply = self._queue.popleft() if self._queue else self.reply
        reply = reply(seen) if callable(reply) else reply
        return Say(reply) if isinstance(reply, str) else reply

    def _respond(self, path, headers, body):
        seen = _read(path, headers, body)
        seen.path, seen.headers = path, headers
        self.requests.append(seen)
        embedding = "mbed" in path.rsplit("/", 1)[-1]
        first = self._next(seen)
        if not isinstance(first, Say):
            return first if isinstance(first, Raw) else Raw(json.dumps(_error(seen.api, first)), first.status), first
        if embedding:
            return Raw(json.dumps(_vectors(seen.api, [self.embedding(text) for _, text in seen.turns]))), first
        others = [self._next(seen) for _ in range(seen.count - 1 if self.honours_n else 0)]
        return Raw(json.dumps(_completion(seen, [first, *others]))), first

    def _handler(self):
        respond, closing = self._respond, self.closing

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                body = json.loads(self.rfile.read(int(self.headers["content-length"])))
                raw, reply = respond(self.path, self.headers, body)
                if raw.body is None:
                    return
                content = raw.body.encode()
                extra = reply.headers if isinstance(reply, Fail) else {}
                self.send_response(raw.status)
                length = {} if raw.trickles else {"content-length": len(content)}
                for name, value in {"content-type": raw.content_type, **length, **extra}.items():
                    self.send_header(name, str(value))
                try:
                    self.end_headers()
                    while raw.trickles and not closing.wait(0.02):
                        self.wfile.write(b" ")
                    self.wfile.write(content)
                except ConnectionError:
                    pass

            def log_message(self, *arguments):
                pass

        return Handler


def bag_of_words(text):
    vector = [0.0] * 64
    for word in text.lower().split():
        vector[zlib.crc32(word.strip(".,!?").encode()) % 64] += 1
    return vector


def _read(path, headers, body):
    if "/models/" in path:
        seen = Seen("google", path.rsplit("/", 1)[1].split(":")[0], headers["x-goog-api-key"], body)
        contents = body.get("contents") or [request["content"] for request in body["requests"]]
        seen.turns = [(turn["role"].replace("model", "assistant"), turn["parts"][0]["text"]) for turn in contents]
        seen.system = body["systemInstruction"]["parts"][0]["text"] if "systemInstruction" in body else ""
        config = body.get("generationConfig", {})
        seen.temperature, seen.count = config.get("temperature"), config.get("candidateCount", 1)
        return seen
    api = "anthropic" if path.partition("?")[0].endswith("/v1/messages") else "openai"
    key = headers["x-api-key"] or headers["authorization"].removeprefix("Bearer ")
    turns = [(turn["role"], turn["content"]) for turn in body.get("messages", ())]
    system = turns.pop(0)[1] if turns and turns[0][0] == "system" else body.get("system", "")
    turns = turns or [("user", text) for text in body["input"]]
    return Seen(api, body["model"], key, body, system, turns, body.get("temperature"), body.get("n", 1))


def _completion(seen, says):
    model, endings = f"{seen.model}-0101", ENDINGS[seen.api]
    if seen.api == "openai":
        choices = [
            {
                "index": index,
                "finish_reason": endings.get(say.ending, say.ending),
                "message": {"role": "assistant", "content": say.text, "reasoning_content": say.reasoning},
            }
            for index, say in enumerate(says)
        ]
        read, written = says[0].prompt_tokens, 3 * len(says)
        usage = {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written}
        return {"id": "1", "object": "chat.completion", "model": model, "choices": choices, "usage": usage}
    if seen.api == "anthropic":
        [say] = says
        thinking = [{"type": "thinking", "thinking": say.reasoning, "signature": ""}] if say.reasoning else []
        return {
            "id": "1",
            "type": "message",
            "role": "assistant",
            "model": model,
            "content": [*thinking, {"type": "text", "text": say.text}],
            "stop_reason": endings.get(say.ending, say.ending),
            "usage": {"input_tokens": 4, "cache_read_input_tokens": 6, "output_tokens": 3},
        }
    candidates = [
        {
            "finishReason": endings.get(say.ending, say.ending),
            "content": {"role": "model", "parts": [{"text": say.reasoning, "thought": True}, {"text": say.text}]},
        }
        for say in says
    ]
    usage = {"promptTokenCount": 10, "candidatesTokenCount": 3 * len(says)}
    return {"candidates": candidates, "modelVersion": model, "usageMetadata": usage}


def _vectors(api, vectors):
    if api == "google":
        return {"embeddings": [{"values": vector} for vector in vectors]}
    return {"object": "list", "data": [{"index": index, "embedding": vector} for index, vector in enumerate(vectors)]}


def _error(api, fail):
    if api == "google":
        return {"error": {"code": fail.status, "message": fail.message, "status": "UNKNOWN", **fail.error}}
    envelope = {"type": "error"} if api == "anthropic" else {}
    return envelope | {"error": {"type": "api_error", "message": fail.message, **fail.error}}


@pytest.fixture
def llm():
    server = LanguageModels()
    yield server
    server.close()
