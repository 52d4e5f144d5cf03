"""What we rely on of Redis and Celery."""

import ssl
from unittest.mock import Mock

import pytest
from redis import Redis

from tests.client.conftest import closed_port  # noqa: F401
from tests.service.stack import BLOCKED, PATIENCE
from upheld.errors import InputError
from upheld.queue.broker import Broker, celery_app


def test_a_rate_limit_holds_while_redis_is_down(make_rig, closed_port):  # noqa: F811
    rig = make_rig(redis_url=closed_port.replace("http", "redis"))
    limited = rig.project.with_key("read", rate_limit=1)

    replies = [limited.get("/v1/jobs") for _ in range(3)]

    assert (replies[0].status_code, 429 in [reply.status_code for reply in replies]) == (200, True)
    assert rig.project.get("/v1/jobs").status_code == 200


def test_the_celery_settings_of_another_app_are_not_taken(monkeypatch):
    monkeypatch.setenv("CELERY_BROKER_URL", "memory://")
    monkeypatch.setenv("CELERY_RESULT_BACKEND", "cache+memory://")
    app = celery_app("redis://ours.test/0")
    assert (app.connection_for_write().hostname, app.conf.result_backend) == ("ours.test", None)


@pytest.mark.parametrize(("query", "wanted"), [("", ssl.CERT_REQUIRED), ("?ssl_cert_reqs=none", ssl.CERT_NONE)])
def test_the_certificate_of_a_redis_is_checked_unless_its_url_says_otherwise(query, wanted):
    assert celery_app(f"rediss://ours.test/0{query}").connection_for_write().ssl["ssl_cert_reqs"] == wanted


@pytest.mark.parametrize("url", ["ours.test", "unix:///ours.sock", "redis://ours.test:port", "redis://ours.test?x=1"])
def test_an_address_that_celery_could_not_use_is_refused_at_once(url):
    with pytest.raises(InputError, match="UPHELD_REDIS_URL"):
        Broker(url)


@pytest.mark.parametrize("query", ["health_check_interval=10", "socket_keepalive=true&client_name=ours", "db=2"])
def test_the_options_of_redis_py_do_not_keep_celery_from_sending(stack, make_rig, query):
    url = f"{stack.state.redis_url.removesuffix('0')}1?{query}"
    job = make_rig(redis_url=url).project.submit()
    with Redis.from_url(url, socket_timeout=PATIENCE) as redis:
        assert job["id"].encode() in redis.lindex("cpu.live", 0)


@pytest.mark.parametrize(
    "part", ["celery.Celery.send_task", "upheld.service.jobs.service._log_accepted", "upheld_api.waiting.wait_for"]
)
def test_no_failure_after_the_commit_keeps_a_caller_from_its_job(rig, monkeypatch, part):
    monkeypatch.setattr(part, Mock(side_effect=TypeError))
    reply = rig.project.post("/v1/verifications?wait=0.01", BLOCKED)
    assert (reply.status_code, rig.sql("SELECT id::text FROM jobs")) == (202, [(reply.json()["id"],)])
