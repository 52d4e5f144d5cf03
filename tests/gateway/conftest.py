import json
import threading
from contextlib import ExitStack, contextmanager

import pytest

from benchmark.provider import running_provider
from tests.gateway.clients import FALLBACK, PROTOCOLS
from tests.service.stack import PATIENCE


class Gateway:
    """A rig on a port, with a `submit` key and a worker that a test may stop."""

    def __init__(self, rig, url):
        self.rig, self.url, self.project = rig, url, rig.project
        self.api = rig.project.with_key("submit")
        self.working = threading.Event()
        self.working.set()
        self.set_policy()

    def set_policy(self, *, fail_open=False, timeout_seconds=PATIENCE, **sections):
        rules = {"fail_open": fail_open, "timeout_seconds": timeout_seconds}
        self.project.ok("PUT", "/v1/policy", {"gate": {"fallback": FALLBACK}, "gateway": rules, **sections})

    def client(self, protocol):
        return protocol(self.url, self.api.key)

    def calls(self):
        """Each protocol, whole and streamed."""
        return [call for client in map(self.client, PROTOCOLS) for call in (client.whole, client.stream)]

    def jobs(self):
        return self.project.ok("GET", "/v1/jobs")["items"]

    @contextmanager
    def worker(self):
        stopped = threading.Event()

        def work():
            while not stopped.wait(0.03):
                if self.working.is_set():
                    self.rig.work()

        thread = threading.Thread(target=work)
        thread.start()
        try:
            yield
        finally:
            stopped.set()
            thread.join()


@pytest.fixture
def provider():
    with running_provider() as provider:
        yield provider


@pytest.fixture
def make_gateway(make_rig, provider, tmp_path):
    with ExitStack() as cleanup:

        def make(connections=None, **settings):
            path = tmp_path / "connections.yaml"
            path.write_text(json.dumps({"connections": connections or provider.connections()}))
            rig = make_rig(connections=path, **settings)
            gateway = Gateway(rig, cleanup.enter_context(rig.served(lifespan="on")).url)
            cleanup.enter_context(gateway.worker())
            return gateway

        yield make


@pytest.fixture
def gateway(make_gateway):
    return make_gateway()
