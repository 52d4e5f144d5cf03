"""`upheld migrate` on databases that are not new and open: hardened, shared, or written by the released version."""

import gzip
import json
from pathlib import Path
from uuid import uuid4

import psycopg
import pytest
from fastapi.testclient import TestClient
from pydantic import SecretStr
from standardwebhooks import Webhook

from tests.service.stack import RIG_SETTINGS, Api, Rig, administer, settings_for
from upheld.errors import InputError
from upheld.evaluation import Report, compare
from upheld.ledger.export import verify_export
from upheld.queue.runtime import Runtime
from upheld.service import setup
from upheld.service.streams.service import close_abandoned_streams
from upheld.service.wiring import WIRING
from upheld_api.app import create_app

RELEASED = Path(__file__).with_name("released")
EXPECTED = json.loads((RELEASED / "expected.json").read_text())


@pytest.fixture
def database_with(stack):
    """Gives the settings for a new database in which some SQL has been run."""
    name = f"rig_{uuid4().hex}"

    def make(sql, **settings):
        administer(stack, f"CREATE DATABASE {name}")
        settings = settings_for(stack, name, **RIG_SETTINGS | settings)
        with psycopg.connect(settings.secret("owner_database_url")) as owner:
            owner.execute(sql.replace("THIS_DATABASE", name))
        return settings

    yield make
    administer(stack, f"DROP DATABASE {name} WITH (FORCE)")


def start(settings):
    runtime = Runtime(settings, WIRING)
    try:
        runtime.check()
    finally:
        runtime.engine.dispose()


def test_the_service_starts_on_a_server_that_gives_roles_nothing_by_default(database_with):
    settings = database_with(
        "REVOKE ALL ON SCHEMA public FROM PUBLIC; REVOKE ALL ON DATABASE THIS_DATABASE FROM PUBLIC"
    )
    assert setup.migrate(settings)
    start(settings)


def test_the_migrations_of_another_app_are_named_and_a_schema_of_our_own_works_beside_them(database_with):
    settings = database_with("CREATE TABLE alembic_version AS SELECT 'theirs' AS version_num; CREATE SCHEMA ours")
    with pytest.raises(InputError, match=r"Another application.*search_path"):
        setup.migrate(settings)
    with pytest.raises(InputError, match="upheld migrate"):
        start(settings)

    urls = ("database_url", "owner_database_url")
    in_ours = {name: SecretStr(settings.secret(name) + "?options=-c%20search_path%3Dours") for name in urls}
    assert setup.migrate(settings.model_copy(update=in_ours))
    start(settings.model_copy(update=in_ours))


def test_a_database_of_a_later_version_is_not_migrated(rig):
    rig.sql("UPDATE alembic_version SET version_num = 'later'")
    with pytest.raises(InputError, match="later version"):
        setup.migrate(rig.runtime.settings)


@pytest.fixture
def upgraded(database_with, llm, tmp_path, verifier):
    """A rig on the released version's database, as that version's project."""
    dump = gzip.decompress((RELEASED / "database.sql.gz").read_bytes()).decode()
    sql = "\n".join(line for line in dump.split("\n") if not line.startswith("\\"))  # Those lines are for psql.
    settings = database_with(sql, signing_key=EXPECTED["signing_key"], connections=llm.write_connections(tmp_path))
    setup.migrate(settings)
    runtime = Runtime(settings, WIRING)
    with TestClient(create_app(runtime)) as http:
        rig = Rig(runtime, http, verifier.scorer)
        rig.project = Api(http, EXPECTED["key"])
        yield rig
    runtime.engine.dispose()


def as_far_as(old, new):
    """What is served now, without the fields that have been added since."""
    if isinstance(old, dict) and isinstance(new, dict):
        return {name: as_far_as(old[name], value) for name, value in new.items() if name in old}
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return list(map(as_far_as, old, new))
    return new


def test_a_released_database_serves_what_it_did_and_its_waiting_jobs_and_webhooks_go_through(upgraded, llm, receiver):
    rig, api, llm.reply = upgraded, upgraded.project, "Jupiter"
    for path, served in EXPECTED["served"].items():
        assert as_far_as(served, api.ok("GET", path)) == served, path
    exported = (RELEASED / "ledger.jsonl").read_bytes().splitlines()
    assert api.get("/v1/ledger/export").content.splitlines()[1 : len(exported)] == exported[1:]

    rig.sql("UPDATE streams SET seen_at = now() - interval '1 hour'")
    rig.sql("UPDATE jobs SET deadline = NULL WHERE finished_at IS NULL")
    rig.sql("UPDATE webhooks SET url = %s", receiver.url)
    pending = {str(delivery_id) for [delivery_id] in rig.sql("SELECT id FROM deliveries")}
    close_abandoned_streams(rig.runtime)
    rig.skip_ahead()
    rig.work()
    rig.deliver()

    jobs = {name: api.job({"id": job_id}) for name, job_id in EXPECTED["waiting"].items()}
    assert {name: job["status"] for name, job in jobs.items()} == dict.fromkeys(jobs, "done")
    assert jobs["half of a shard"]["result"]["cases"] == jobs["evaluation"]["result"]["cases"]
    assert api.ok("GET", "/v1/ledger/verify")["problem"] is None
    assert pending
    assert {request.headers["webhook-id"] for request in receiver.received} >= pending
    assert all(Webhook(EXPECTED["webhook_secret"]).verify(each.body, each.headers) for each in receiver.received)


def test_a_released_ledger_export_verifies():
    lines = (RELEASED / "ledger.jsonl").read_bytes().splitlines()
    audit = verify_export(lines, "ledger.jsonl")
    assert (audit.ok, audit.entries) == (True, len(lines) - 1)


def test_a_released_report_opens_whole_and_serves_as_a_baseline():
    report, written = Report.load(RELEASED / "report.json"), json.loads((RELEASED / "report.json").read_text())
    assert list(report.cases) == written.pop("cases")
    assert as_far_as(written, report.overview.model_dump(mode="json")) == written
    assert compare(report, report, max_regression=0).outcome == "passed"
