"""Keys, sources, the policy and the schema."""

import hashlib

import pytest
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext
from pydantic import SecretStr

from tests.service.stack import BLOCKED, SOURCE, Api
from upheld.errors import InputError
from upheld.service import setup
from upheld.service.sources import service as sources

NAMED = {"answer": BLOCKED["answer"], "source_ids": ["repairs"]}


def test_the_migrations_make_the_tables_that_the_code_declares(rig):
    with rig.runtime.engine.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), setup.tables()) == []


def test_a_key_is_stored_only_as_a_hash(rig):
    assert rig.project.key not in str(rig.sql("SELECT * FROM keys")) + rig.project.get("/v1/keys").text


def test_the_configured_key_replaces_its_earlier_value_and_stays_revoked(rig):
    def migrate(key):
        return setup.migrate(rig.runtime.settings.model_copy(update={"api_key": SecretStr(key)}))

    first, second = Api(rig.http, "first"), Api(rig.http, "second")
    assert all(map(migrate, ["first", "first", "second"]))
    assert first.get("/v1/project").status_code == 401
    assert second.ok("GET", "/v1/project")["name"] == "default"

    [key] = second.ok("GET", "/v1/keys")["items"]
    of_a_bot = second.ok("POST", "/v1/keys", {"name": "bot", "scope": "submit"})["key"]
    with pytest.raises(InputError, match="holds the submit key 'bot'"):
        migrate(of_a_bot)

    second.ok("DELETE", f"/v1/keys/{key['id']}")
    assert not migrate("second")
    assert second.get("/v1/project").status_code == 401


def test_a_job_shows_the_version_that_it_pinned_after_an_edit_and_a_delete(rig):
    api = rig.project
    stored = api.ok("POST", "/v1/sources", {"id": "repairs", "text": SOURCE})
    assert stored["content_hash"] == hashlib.sha256(SOURCE.encode()).hexdigest()
    assert api.post("/v1/sources", {"id": "repairs", "text": "Other."}).status_code == 409
    assert api.ok("PUT", "/v1/sources/repairs", {"text": SOURCE})["version"] == 1
    job = api.submit(NAMED, sources=["We sell bikes."])

    assert api.ok("PUT", "/v1/sources/repairs", {"text": BLOCKED["answer"]})["version"] == 2
    api.ok("DELETE", "/v1/sources/repairs")
    rig.work()

    assert api.job(job)["result"]["claims"][0]["evidence"][0]["source_id"] == "repairs"
    assert api.job(job)["decision"] == "blocked"
    assert api.ok("GET", f"/v1/jobs/{job['id']}/case")["sources"] == [
        {"id": "1", "text": "We sell bikes.", "version": None},
        {"id": "repairs", "text": SOURCE, "version": 1},
    ]
    [pinned] = api.ok("GET", f"/v1/jobs/{job['id']}/entry")["entry"]["source_versions"]
    assert (pinned["source"], pinned["version"]) == (2, 1)
    assert [row["version"] for row in api.ok("GET", "/v1/sources/repairs/versions")["items"]] == [1]
    assert (api.get("/v1/sources/repairs").status_code, api.ok("GET", "/v1/sources")["items"]) == (404, [])
    assert api.post("/v1/verifications", NAMED).status_code == 422

    api.ok("DELETE", f"/v1/jobs/{job['id']}")
    sources.drop_released_versions(rig.runtime)
    assert rig.sql("SELECT count(*) FROM source_versions") == [(0,)]
    assert api.ok("POST", "/v1/sources", {"id": "repairs", "text": SOURCE})["version"] == 3


def test_erasing_a_source_removes_pinned_versions_and_fails_jobs_that_wait_for_them(rig):
    rig.project.ok("PUT", "/v1/sources/repairs", {"text": SOURCE})
    done, waiting = rig.verify(NAMED), rig.project.submit(NAMED)

    rig.project.ok("DELETE", "/v1/sources/repairs", erase=True)
    rig.project.ok("PUT", "/v1/sources/repairs", {"text": BLOCKED["answer"]})
    rig.work()

    assert rig.project.ok("GET", f"/v1/jobs/{done['id']}/case")["sources"][0]["text"] is None
    assert "erased" in rig.project.job(waiting)["error"]["message"]


def test_a_job_is_gated_by_the_policy_that_it_was_accepted_under(rig):
    before = rig.project.submit()
    assert rig.project.ok("PUT", "/v1/policy", {"gate": {"block_on": []}})["version"] == 2
    after = rig.verify()

    assert (rig.project.job(before)["decision"], before["policy_version"]) == ("blocked", 1)
    assert (after["decision"], after["result"]["decision"], after["policy_version"]) == ("flagged", "flagged", 2)
    assert rig.project.request("PUT", "/v1/policy", json={"gate": {"blockat": 1}}).status_code == 422


def test_shadow_mode_decides_the_same_and_says_that_it_is_not_enforced(rig, receiver):
    rig.project.ok("POST", "/v1/webhooks", {"url": receiver.url})
    rig.project.ok("PUT", "/v1/policy", {"shadow": True})

    result = rig.verify()["result"]
    rig.deliver()

    for said in (result, receiver.events()[0]["data"]):
        assert (said["decision"], said["enforced"]) == ("blocked", False)
