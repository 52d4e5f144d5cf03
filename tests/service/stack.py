"""Fixtures for every test of the service.

`stack` is one real `upheld up` for the session, and `project` a fresh project on it. `rig` is for tests that must
decide when work happens, or need other settings: the API in this process, on a database of its own, with no workers.
"""

import json
import threading
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace
from uuid import UUID, uuid4

import psycopg
import pytest
from fastapi.testclient import TestClient

from benchmark.serving import serving
from benchmark.stack import PATIENCE, eventually, plain_environment, running_stack
from upheld.queue.batches import Equipment
from upheld.queue.pools import Pool, Priority
from upheld.queue.runner import Runner
from upheld.queue.runtime import Runtime
from upheld.queue.steps import Kind
from upheld.server.settings import ServerSettings
from upheld.service import setup
from upheld.service.ledger import service as ledger
from upheld.service.webhooks.steps import queue_due_deliveries
from upheld.service.wiring import WIRING
from upheld.stack import ports
from upheld_api.app import Server, create_app

__all__ = ["PATIENCE", "eventually"]

SOURCE = "Repairs are finished in 6 to 8 working days."
BLOCKED = {"sources": [{"id": "repairs", "text": SOURCE}], "answer": "Repairs are finished in 2 to 3 working days."}
ALLOWED = {**BLOCKED, "answer": SOURCE}

STACK_SETTINGS = {
    "UPHELD_WEBHOOK_ALLOWED_HOSTS": "127.0.0.1",
    "UPHELD_LEASE_SECONDS": "5",
    "UPHELD_THREADS": "1",
    "UPHELD_DEVICE": "cpu",
}
# In a rig, time runs out only when a test says so, however slow the machine.
RIG_SETTINGS = {"lease_seconds": 3600, "webhook_timeout_seconds": PATIENCE, "stream_idle_seconds": 3600}


class Api:
    """Calls the API with one key. `get`, `post` and the like give the response; `ok` gives the JSON of a success."""

    def __init__(self, http, key, project_id=None):
        self.http, self.key, self.id = http, key, project_id

    def request(self, method, path, headers=None, **options):
        return self.http.request(
            method, path, headers={"Authorization": f"Bearer {self.key}", **(headers or {})}, **options
        )

    def get(self, path, **query):
        return self.request("GET", path, params=query or None)

    def post(self, path, body=None, **options):
        return self.request("POST", path, json=body, **options)

    def ok(self, method, path, body=None, **query):
        # On a loaded machine Postgres can miss the seconds that the API gives it, and 503 says to try again.
        def answered():
            response = self.request(method, path, json=body, params=query or None)
            return response.status_code != 503 and response

        response = eventually(answered)
        assert response.is_success, response.text
        return response.json() if response.content else None

    def submit(self, case=BLOCKED, **fields):
        return self.ok("POST", "/v1/verifications", {**case, **fields})

    def job(self, job, wait=0):
        return self.ok("GET", f"/v1/jobs/{job['id']}", wait=wait)

    def finished(self, job):
        job = self.job(job, PATIENCE)
        assert job["finished_at"], job
        return job

    def with_key(self, scope, **fields):
        return Api(self.http, self.ok("POST", "/v1/keys", {"name": scope, "scope": scope, **fields})["key"], self.id)

    def new_project(self):
        project = self.ok("POST", "/v1/projects", {"name": uuid4().hex})
        return Api(self.http, project["key"], project["id"])


@pytest.fixture(scope="session")
def stack(tmp_path_factory):
    with running_stack(tmp_path_factory.mktemp("stack"), "--demo", **STACK_SETTINGS) as stack:
        stack.operator = Api(stack.http, stack.state.operator_key)
        # Tests make and drop many databases, and none cuts the power.
        administer(stack, "ALTER SYSTEM SET fsync = off")
        administer(stack, "SELECT pg_reload_conf()")
        yield stack


@pytest.fixture
def project(stack):
    """A new project's admin key, on the shared stack."""
    return stack.operator.new_project()


class Rig:
    """The API in this process. Nothing runs until the test calls `work` or `deliver`."""

    def __init__(self, runtime, http, scorer):
        self.runtime, self.http, self.scorer = runtime, http, scorer
        self.operator = Api(http, runtime.settings.secret("operator_key"))
        self.project = self.operator.new_project()
        self.tampered = False

    def work(self, batch=8):
        """Run every task that is due, but for deliveries, until none is."""
        lines = [(pool, bulk) for bulk in (False, True) for pool in (Pool.INFERENCE, Pool.PROVIDERS)]
        lines.append((Pool.DELIVERY, True))
        while any(self.run_batch(pool, bulk=bulk, batch=batch) for pool, bulk in lines):
            pass

    def run_batch(self, pool=Pool.INFERENCE, *, bulk=False, batch=8):
        runner, scorer = Runner(self.runtime, pool, batch=batch), self.scorer if pool is Pool.INFERENCE else None
        priorities = [priority for priority in pool.priorities if (priority is Priority.BULK) == bulk]
        return any(runner.run_next(Equipment(priority=priority, model=scorer)) for priority in priorities)

    def wire(self, *steps):
        """Add steps to what the rig can run. Gives a kind of job that starts with the first."""
        kind = Kind("test", steps[0])
        self.runtime.wiring = replace(WIRING, kinds=[*WIRING.kinds, kind], steps=[*WIRING.steps, *steps])
        return kind

    @contextmanager
    def served(self, lifespan="off"):
        """The API as `upheld serve` runs it, on a port. With no lifespan it is deaf to Redis, and reads on a timer."""
        server = Server(create_app(self.runtime))
        server.config.lifespan = lifespan
        with ports.listen(ports.LOOPBACK, 0) as listener:
            server.address = listener.getsockname()
            server.url = f"http://{ports.LOOPBACK}:{server.address[1]}"
            with serving(server, listener):
                yield server

    def environment(self, **more):
        """For a worker that is to be a process of this rig."""
        names = ("database_url", "redis_url", "signing_key")
        return (
            plain_environment()
            | {f"UPHELD_{name.upper()}": self.runtime.settings.secret(name) for name in names}
            | more
        )

    def verify(self, case=BLOCKED, **fields):
        job = self.project.submit(case, **fields)
        self.work()
        return self.project.job(job)

    def deliver(self):
        """Make every attempt that is due."""
        queue_due_deliveries(self.runtime)
        while self.run_batch(Pool.DELIVERY):
            pass

    def sql(self, statement, *values, role="owner_database_url"):
        """Run a statement as the owner of the tables, and give its rows."""
        self.tampered |= not statement.startswith(("SELECT", "UPDATE tasks"))
        with psycopg.connect(self.runtime.settings.secret(role), autocommit=True) as connection:
            cursor = connection.execute(statement, values or None)
            return cursor.fetchall() if cursor.description else None

    def check_ledger(self):
        """Whatever a test did through the API, no job may seem to have been changed."""
        if not self.tampered:
            assert ledger.verify(self.runtime, UUID(self.project.id)).problem is None

    def skip_ahead(self):
        """Make every lease run out and every retry fall due."""
        self.sql("UPDATE tasks SET due = now(); UPDATE deliveries SET due = now() WHERE due IS NOT NULL")


def settings_for(stack, database, **overrides):
    """Settings for another database on the stack's Postgres, with queues that the stack's workers do not read."""
    state = stack.state
    urls = {
        name: getattr(state, name).removesuffix("postgres") + database
        for name in ("database_url", "owner_database_url")
    }
    values = state.model_dump(include={"operator_key", "signing_key"}) | urls
    values |= {"redis_url": state.redis_url.removesuffix("0") + "1", "webhook_allowed_hosts": "127.0.0.1"}
    return ServerSettings(_env_file=None, **values | overrides)


def administer(stack, statement):
    with psycopg.connect(stack.state.owner_database_url, autocommit=True) as connection:
        connection.execute(statement)


@pytest.fixture(scope="session")
def migrated_template(stack):
    administer(stack, "CREATE DATABASE migrated")
    setup.migrate(settings_for(stack, "migrated"))
    return "migrated"


@pytest.fixture
def make_rig(stack, migrated_template, verifier):
    """Makes a rig with these settings."""
    with ExitStack() as cleanup:

        def make(**settings):
            database = f"rig_{uuid4().hex}"
            administer(stack, f"CREATE DATABASE {database} TEMPLATE {migrated_template}")
            runtime = Runtime(settings_for(stack, database, **RIG_SETTINGS | settings), WIRING)
            cleanup.callback(administer, stack, f"DROP DATABASE {database} WITH (FORCE)")
            cleanup.callback(runtime.engine.dispose)
            rig = Rig(runtime, cleanup.enter_context(TestClient(create_app(runtime))), verifier.scorer)
            cleanup.callback(rig.check_ledger)
            return rig

        yield make


@pytest.fixture
def rig(make_rig):
    return make_rig()


@pytest.fixture
def messages(rig, monkeypatch):
    """The messages that the rig would have sent to workers."""
    sent = []
    monkeypatch.setattr(rig.runtime.broker, "send", sent.extend)
    return sent


class Receiver(ThreadingHTTPServer):
    """Records what is posted to it. It answers from `replies`, each a status and headers, then with 204."""

    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Recorder)
        self.url = f"http://127.0.0.1:{self.server_port}/hook"
        self.received, self.replies = [], []
        self.answering = threading.Event()
        """Clear it to make the receiver hang."""
        self.answering.set()

    def events(self):
        return [json.loads(request.body) for request in self.received]


class _Recorder(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["content-length"]))
        self.server.received.append(SimpleNamespace(body=body, headers={k.lower(): v for k, v in self.headers.items()}))
        self.server.answering.wait()
        status, headers = self.server.replies.pop(0) if self.server.replies else (204, {})
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture
def make_receiver():
    with ExitStack() as cleanup:

        def make():
            receiver = cleanup.enter_context(Receiver())
            threading.Thread(target=receiver.serve_forever, args=(0.02,), daemon=True).start()
            cleanup.callback(receiver.shutdown)
            cleanup.callback(receiver.answering.set)
            return receiver

        yield make


@pytest.fixture
def receiver(make_receiver):
    return make_receiver()
