"""A project calls the connections that it was granted, within a limit that workers share, and learns no secret."""

import pytest
from redis import Redis

from tests.providers.server import KEY
from upheld.providers import Prompt, Reply
from upheld.queue import leases
from upheld.queue.pools import Pool, Priority
from upheld.queue.runtime import Runtime
from upheld.queue.steps import Next, Work
from upheld.service.connections import service as connections
from upheld.service.wiring import WIRING


@pytest.fixture
def rig(make_rig, llm, tmp_path):
    return make_rig(connections=llm.write_connections(tmp_path))


def test_a_project_sees_only_its_own_connections_and_no_address_or_key(rig, llm, tmp_path):
    name = rig.project.ok("GET", "/v1/project")["name"]
    llm.write_connections(tmp_path, llm.fields(name="ours", projects=[name]), llm.fields(name="ungranted"))

    listed = rig.project.get("/v1/connections")

    assert [item["name"] for item in listed.json()["items"]] == ["ours"]
    assert KEY not in listed.text
    assert llm.url not in listed.text
    assert rig.operator.new_project().ok("GET", "/v1/connections")["items"] == []


def test_a_broken_file_is_reported_without_its_path(rig, tmp_path):
    (tmp_path / "connections.yaml").write_text("connections: [")
    reply = rig.project.get("/v1/connections")
    assert reply.status_code == 409
    assert tmp_path.name not in reply.text


def test_workers_share_a_rate_limit_and_wait_for_it_without_a_thread(rig, llm, tmp_path):
    llm.write_connections(tmp_path, llm.fields(name=tmp_path.name, projects=["*"], rpm_limit=2))
    rig.project.submit()
    [(task, job)] = leases.take(rig.runtime, Pool.INFERENCE, Priority.LIVE, batch=1)

    workers = [Runtime(rig.runtime.settings, WIRING) for _ in range(3)]
    for worker in workers:
        # The broker's own client gives up after a second, which a loaded machine can take.
        worker.broker.redis = Redis.from_url(rig.runtime.settings.secret("redis_url"))
    outcomes = [connections.ask(Work(worker, task, job, None), tmp_path.name, Prompt(text="Hi")) for worker in workers]

    assert [type(outcome) for outcome in outcomes] == [Reply, Reply, Next]
    assert outcomes[2].delay > 0
    assert len(llm.requests) == 2
