"""The chain, in Postgres, in an export and in a local file, and what erasure leaves of it."""

import hashlib
import json
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.service.stack import BLOCKED
from upheld import Case, InputError
from upheld.ledger import chain, export
from upheld.ledger.checkpoints import Signer
from upheld.ledger.file import LedgerFile
from upheld.service import setup
from upheld.service.jobs import erasure
from upheld.service.ledger import service as ledger

ALLOWED_INSTEAD = "replace(encode(body, 'escape'), 'blocked', 'allowed')::bytea"
PRIVATE = {
    "id": "Zebulon",
    "question": "When is Zebulon's bike ready?",
    "history": [{"role": "user", "content": "I am Zebulon."}],
    "sources": [{"id": "Zebulon", "text": "Zebulon's repair takes 6 to 8 working days."}],
    "answer": "Zebulon's repair takes 2 to 3 working days.",
    **dict.fromkeys(["model", "prompt", "trace_id"], "Zebulon"),
    "metadata": {"customer": "Zebulon"},
}


def tables_naming(rig, word):
    """Text and bytes alike: Postgres writes bytes as hex."""
    query = "SELECT 1 FROM {} t WHERE strpos(t::text, %s) + strpos(t::text, %s) > 0 LIMIT 1"
    return {name for name in setup.tables().tables if rig.sql(query.format(name), word, word.encode().hex())}


def make_chain(count, head=chain.EMPTY, risk=0.5):
    links = []
    for _ in range(count):
        link, head = chain.extend(head, "test", {"risk": risk})
        links.append(link)
    return links, head


def tamper(rig, statement):
    """Do what only the owner of the tables can."""
    for table in ("ledger_entries", "ledger_checkpoints"):
        rig.sql(f"ALTER TABLE {table} DISABLE TRIGGER append_only")
    rig.sql(statement)


@pytest.mark.parametrize("table", ["ledger_entries", "ledger_checkpoints"])
def test_the_database_refuses_changes_and_the_apps_role_cannot_lift_that(rig, table):
    changes = [f"UPDATE {table} SET project_id = project_id", f"DELETE FROM {table}", f"TRUNCATE {table}"]
    for statement in changes:
        with pytest.raises(psycopg.errors.InsufficientPrivilege, match="append-only"):
            rig.sql(f"SET session_replication_role = replica; {statement}")
    lifts = [f"ALTER TABLE {table} DISABLE TRIGGER ALL", f"DROP TABLE {table}", "DROP FUNCTION refuse_change CASCADE"]
    for statement in changes + lifts:
        with pytest.raises(psycopg.errors.InsufficientPrivilege):
            rig.sql(statement, role="database_url")


@pytest.mark.parametrize(
    ("statement", "entry", "kind"),
    [
        (f"UPDATE ledger_entries SET body = {ALLOWED_INSTEAD} WHERE number = 2", 2, "changed"),
        (
            f"UPDATE ledger_entries SET body = {ALLOWED_INSTEAD} WHERE number = 2;"
            "UPDATE ledger_entries SET hash = encode(sha256(body), 'hex')",
            2,
            "changed",
        ),
        ("DELETE FROM ledger_entries WHERE number = 2", 2, "removed"),
        ("DELETE FROM ledger_entries WHERE number > 2", 3, "cut_off"),
        (
            "DELETE FROM ledger_entries WHERE number = 4;"
            "UPDATE ledger_heads SET (entries, hash) = (SELECT 3, hash FROM ledger_entries WHERE number = 3)",
            4,
            "cut_off",
        ),
        ("""UPDATE ledger_checkpoints SET checkpoint = checkpoint::jsonb || '{"entries": 3}'""", 4, "bad_checkpoint"),
    ],
    ids=range(6),
)
def test_verifying_names_the_first_entry_that_was_tampered_with(rig, statement, entry, kind):
    for _ in range(4):
        rig.project.submit()
    rig.work()
    ledger.sign_heads(rig.runtime)

    tamper(rig, statement)

    audit = rig.project.ok("GET", "/v1/ledger/verify")
    assert (audit["ok"], audit["problem"]["entry"], audit["problem"]["kind"]) == (False, entry, kind)
    assert not export.verify_export(rig.project.get("/v1/ledger/export").content.splitlines(), "export").ok


def replacing(column, old, new):
    return f"UPDATE jobs SET {column} = replace({column}::text, '{old}', '{new}')::json"


def test_verifying_holds_each_served_job_to_its_entry(rig):
    rig.project.submit(question="How long?")
    rig.project.ok("POST", "/v1/consistency-checks", {"samples": ["Paris", "Lyon"]})
    rig.project.ok("POST", "/v1/evaluations", {"cases": [BLOCKED], "judge": "lexical"})
    rig.project.submit(deadline_seconds=1e-6)
    rig.work()
    rig.project.submit()
    rig.sql("CREATE TABLE honest AS SELECT * FROM jobs")
    columns = "decision, risk, status, error, result, request, finished_at, policy_version"
    changes = [
        "UPDATE jobs SET decision = 'allowed' WHERE decision = 'blocked'",
        "UPDATE jobs SET decision = 'allowed' WHERE status = 'queued'",
        "UPDATE jobs SET status = 'done' WHERE status = 'queued'",
        "UPDATE jobs SET status = 'done', error = NULL WHERE status = 'failed'",
        "UPDATE jobs SET risk = 0 WHERE decision IS NOT NULL",
        "UPDATE jobs SET finished_at = NULL",
        "UPDATE jobs SET policy_version = 9",
        "UPDATE jobs SET result = '[]' WHERE decision IS NOT NULL",
        replacing("result", "blocked", "allowed"),
        replacing("result", "contradicted", "supported"),
        replacing("result", '"source_id":"repairs"', '"source_id":"other"'),
        replacing("result", "Lyon", "Paris"),
        replacing("result", '"failed":1', '"failed":0'),
        *(replacing("request", old, "other") for old in ("2 to 3", "6 to 8", "How long")),
    ]

    for change in changes:
        assert rig.project.ok("GET", "/v1/ledger/verify")["ok"]
        rig.sql(change, role="database_url")
        audit = rig.project.ok("GET", "/v1/ledger/verify")
        assert (audit["ok"], audit["problem"] and audit["problem"]["message"][:8]) == (False, "The job "), change
        rig.sql(f"UPDATE jobs SET ({columns}) = (SELECT {columns} FROM honest WHERE honest.id = jobs.id)")


def test_turning_back_the_head_hides_no_entry(rig):
    rig.verify()
    rig.sql("UPDATE ledger_heads SET entries = 0, hash = repeat('0', 64)", role="database_url")
    assert rig.project.ok("GET", "/v1/ledger/verify")["entries"] == 1


def test_a_broken_chain_is_not_signed(rig):
    rig.verify()
    tamper(rig, f"UPDATE ledger_entries SET body = {ALLOWED_INSTEAD}")
    assert rig.project.get("/v1/ledger/checkpoint").status_code == 409


def test_erasing_a_job_removes_every_copy_of_its_text_and_the_chain_still_verifies(rig, receiver):
    rig.project.ok("POST", "/v1/webhooks", {"url": receiver.url, "events": ["answer.blocked", "job.finished"]})
    kept = rig.verify()
    first = rig.project.post("/v1/verifications", PRIVATE, headers={"Idempotency-Key": "Zebulon"}).json()
    rig.project.ok("POST", f"/v1/jobs/{first['id']}/cancel")
    finished = rig.project.ok("POST", f"/v1/jobs/{first['id']}/retry")
    rig.work()
    unfinished = rig.project.ok("POST", f"/v1/jobs/{first['id']}/retry")
    assert tables_naming(rig, "Zebulon") >= {"jobs", "deliveries"}

    rig.project.ok("DELETE", f"/v1/jobs/{finished['id']}")

    assert tables_naming(rig, "Zebulon") == set()
    assert [job["id"] for job in rig.project.ok("GET", "/v1/jobs")["items"]] == [kept["id"]]
    assert rig.project.ok("GET", f"/v1/jobs/{unfinished['id']}/entry")["entry"]["status"] == "cancelled"
    assert rig.project.ok("GET", "/v1/ledger/verify").items() >= {"ok": True, "entries": 4}.items()


def test_postgres_keeps_no_sample_of_erased_text_or_of_its_digest_key(rig, receiver):
    rig.project.ok("POST", "/v1/webhooks", {"url": receiver.url, "events": ["answer.blocked"]})
    rig.project.ok("PUT", "/v1/policy", {"memory": True})
    [source] = PRIVATE["sources"]
    jobs = []
    for name in ("Zebulon1", "Zebulon2"):
        rig.project.ok("PUT", f"/v1/sources/{name}", {"text": f"{name} is a customer."})
        for answer in (PRIVATE["answer"], source["text"]):
            case = {**PRIVATE, "answer": answer, "model": None, "prompt": None}
            jobs.append(rig.project.post("/v1/verifications", case, headers={"Idempotency-Key": name + answer}).json())
    rig.work()
    for job in jobs:
        rig.project.ok("POST", f"/v1/jobs/{job['id']}/reviews", {"claim": 0, "right": True, "note": "Zebulon agrees."})
    assert tables_naming(rig, "Zebulon") >= {"jobs", "deliveries", "memories", "reviews", "source_versions"}
    keys = [key.hex() for (key,) in rig.sql("SELECT digest_key FROM jobs")]

    rig.sql("ANALYZE")

    query = "SELECT tablename, attname FROM pg_stats s WHERE schemaname = 'public' AND s::text ~* %s"
    assert rig.sql(query, "|".join(["Zebulon", b"Zebulon".hex(), *keys])) == []
    assert ("jobs", "kind") in rig.sql(query, "verification")


def test_every_table_that_names_a_job_goes_with_it_but_the_ledger_and_baselines():
    for table in setup.tables().sorted_tables:
        if "job_id" in table.c and table.name not in ("ledger_entries", "evaluation_baselines"):
            assert "CASCADE" in {key.ondelete for key in table.c.job_id.foreign_keys}, table.name


def test_retention_erases_by_age_and_only_once_a_project_sets_it(rig):
    rig.verify(PRIVATE)
    rig.sql("UPDATE jobs SET created_at = now() - interval '31 days'")
    recent = rig.verify()
    erasure.enforce_retention(rig.runtime)
    assert "jobs" in tables_naming(rig, "Zebulon")

    rig.project.ok("PATCH", "/v1/project", {"retention_days": 30})
    erasure.enforce_retention(rig.runtime)

    assert tables_naming(rig, "Zebulon") == set()
    assert rig.project.job(recent)["status"] == "done"
    assert rig.project.ok("GET", "/v1/ledger/verify").items() >= {"ok": True, "entries": 2}.items()


def test_retention_spares_the_baseline_of_a_suite(rig):
    kept, _ = rig.project.submit(), rig.project.submit()
    rig.project.ok("PUT", "/v1/suites/faq", {"tests": [{"name": "hours", "prompt": "When do you open?"}]})
    rig.sql("UPDATE suites SET baseline = %s", kept["id"])
    rig.sql("UPDATE jobs SET created_at = now() - interval '2 days'; UPDATE projects SET retention_days = 1")

    erasure.enforce_retention(rig.runtime)

    assert [job["id"] for job in rig.project.ok("GET", "/v1/jobs")["items"]] == [kept["id"]]


def test_a_local_file_has_the_services_entries_and_may_be_shared(rig, verifier, tmp_path):
    case, path = Case.parse(BLOCKED), tmp_path / "ledger.jsonl"
    result, local = verifier.verify(**BLOCKED), LedgerFile(path)
    with ThreadPoolExecutor(4) as writers:
        list(writers.map(lambda _: LedgerFile(path).append(case, result), range(7)))
    job_id = local.append(case, result)
    checkpoint = local.checkpoint("a secret")

    entry = json.loads(path.read_text().splitlines()[-1])["entry"]
    served = rig.project.ok("GET", f"/v1/jobs/{rig.verify()['id']}/entry")["entry"]
    assert entry.keys() <= served.keys()
    assert all(entry[name] == served[name] for name in ("claims", "decision", "risk", "checker"))
    assert local.digest(job_id, case.answer) == entry["answer"] != hashlib.sha256(case.answer.encode()).hexdigest()
    assert "epairs" not in path.read_text()

    local.erase(job_id)
    with pytest.raises(InputError, match="erased"):
        local.digest(job_id, case.answer)
    assert (local.verify(checkpoint).ok, local.verify().entries) == (True, 8)
    path.write_bytes(path.read_bytes()[:-9])
    with pytest.raises(InputError, match="whole entry"):
        local.append(case, result)


@given(st.integers(0, 5), st.integers(0, 10**6), st.integers(1, 255))
@settings(derandomize=True, deadline=None)
def test_any_changed_byte_is_found_in_its_entry(index, place, flip):
    links, head = make_chain(6)
    body = bytearray(links[index].body)
    body[place % len(body)] ^= flip
    links[index] = links[index]._replace(body=bytes(body))
    assert chain.verify(links, [head]).problem.entry == index + 1


def test_a_chain_rewritten_whole_and_signed_anew_is_caught_by_a_kept_checkpoint_or_the_public_key():
    ours, theirs = Signer("ours"), Signer("theirs")
    kept = ours.sign("test", make_chain(3)[1])
    links, head = make_chain(3, risk=0.1)
    lines = [export.checkpoint_line(theirs.sign("test", head).model_dump()), *map(export.entry_line, links)]

    assert export.verify_export(lines, "export").ok
    assert export.verify_export(lines, "export", [kept]).problem.kind == "changed"
    assert export.verify_export(lines, "export", public_key=ours.public_key).problem.kind == "bad_checkpoint"
