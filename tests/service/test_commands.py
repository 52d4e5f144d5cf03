"""The commands that manage a project, against the running stack."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.cli.conftest import upheld  # noqa: F401
from tests.service.stack import ALLOWED, BLOCKED, PATIENCE, SOURCE


@pytest.fixture
def run(upheld, stack, project, monkeypatch, tmp_path):  # noqa: F811
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("UPHELD_URL", raising=False)
    monkeypatch.setenv("UPHELD_DATA_DIR", str(stack.folder))
    monkeypatch.setenv("UPHELD_API_KEY", project.key)

    def run(line, *more, code=0):
        done = upheld(*line.split(), *more)
        assert done.code == code, done.err
        return done.out + done.err

    return run


def test_projects_and_keys(run):
    project = json.loads(run("projects create commands"))
    assert "commands" in run("projects list")
    assert json.loads(run("projects get", project["id"]))["name"] == "commands"
    assert "upheld_" in run("keys create spare --project", project["id"])
    assert json.loads(run("projects retention 30"))["retention_days"] == 30
    assert json.loads(run("projects retention off"))["retention_days"] is None

    key = json.loads(run("keys create --scope read", "\x9b2J"))
    assert json.loads(run("keys revoke", key["id"]))["revoked_at"]
    assert "\x9b" not in run("keys list")
    assert "Another project" in run("projects create commands", code=2)


def test_revoking_the_last_admin_key_says_the_way_back(run, project):
    [own] = project.ok("GET", "/v1/keys")["items"]
    spare = json.loads(run("keys create spare --scope admin"))
    assert json.loads(run("keys revoke", spare["id"]))["warning"] is None

    way_back = f"keys create admin --scope admin --project {project.id}"
    assert way_back in run("keys revoke", own["id"]).splitlines()[-1]
    assert "upheld_" in run(way_back)


def test_a_folder_becomes_a_collection_and_only_its_changes_are_stored(run, tmp_path):
    shutil.copytree(Path(__file__).parents[2] / "examples" / "audit" / "docs", tmp_path / "docs")
    (tmp_path / "cases.jsonl").write_text(json.dumps({"answer": "You can return a bike within 60 days of delivery."}))

    assert json.loads(run("sources put shop docs"))["stored"] == 4
    (tmp_path / "docs" / "delivery.md").write_text("Delivery is free.")
    assert json.loads(run("sources put shop docs")).items() >= {"version": 2, "stored": 1, "documents": 4}.items()
    assert "shop:returns.pdf" in run("collections documents shop")
    assert json.loads(run("sources get shop:returns.pdf"))["text"] == run("sources read docs/returns.pdf")
    assert run("jobs submit cases.jsonl --collection shop").strip() in run("jobs list")
    run("collections erase shop")
    assert "shop" not in run("collections list") + run("sources list")


def test_sources_policy_and_jobs(run, tmp_path):
    (tmp_path / "repairs.txt").write_text(SOURCE, encoding="utf-8-sig")
    (tmp_path / "cases.jsonl").write_text(json.dumps({"answer": BLOCKED["answer"]}))
    name = "repairs? 100% é"
    run("sources put", name, "repairs.txt")
    assert json.loads(run("sources get", name))["text"] == SOURCE
    assert name in run("sources list")
    assert json.loads(run("policy set shadow=true gate.block_at=0.5"))["policy"]["gate"]["block_at"] == 0.5
    assert run("policy set gate.blockat=1", code=2) == "upheld: gate.blockat: no such field\n"
    assert "Did you mean 'gate.block_at'?" in run("policy set block_at=1", code=2)
    assert "shadow=true" in run("policy set shadow.deep.er=1", code=2)

    job_id = run("jobs submit cases.jsonl --model small --source-id", name).strip()

    result = json.loads(run("jobs get --wait", PATIENCE, job_id))["result"]
    assert (result["decision"], result["enforced"]) == ("blocked", False)
    assert job_id in run("jobs list --model small --decision blocked")
    assert json.loads(run("policy restore 1"))["policy"]["shadow"] is False
    assert "already ended" in run("jobs cancel", job_id, code=2)
    run("sources erase", name)
    assert SOURCE not in run("jobs case", job_id)
    run("jobs erase", job_id)
    assert "was erased" in run("jobs get", job_id, code=2)


def test_webhooks(run, receiver):
    webhook = json.loads(run("webhooks create --event job.failed", receiver.url))
    delivery = json.loads(run("webhooks test", webhook["id"]))
    assert delivery["id"] in run("webhooks deliveries --webhook-id", webhook["id"])
    assert delivery["id"] in run("webhooks redeliver", delivery["id"])
    assert json.loads(run("webhooks rotate-secret", webhook["id"]))["secret"] != webhook["secret"]
    assert json.loads(run("webhooks change --disable", webhook["id"]))["events"] == ["job.failed"]
    run("webhooks delete", webhook["id"])
    assert run("webhooks list --json") == ""


def test_the_ledger_is_exported_and_verified(run, project, tmp_path):
    for case in (ALLOWED, BLOCKED, ALLOWED):
        project.finished(project.submit(case))
    (tmp_path / "kept.json").write_text(run("ledger checkpoint"))
    run("ledger export ledger.jsonl")
    export = tmp_path / "ledger.jsonl"
    header, *entries = export.read_text().splitlines(keepends=True)

    for arguments in ("", "--checkpoint kept.json", "ledger.jsonl", "ledger.jsonl --checkpoint kept.json"):
        assert "sound. Entries: 3" in run(f"ledger verify {arguments}")
    for lines, said in [
        ([header, entries[0], entries[1].replace("blocked", "allowed"), entries[2]], "Entry 2 was changed"),
        ([header, *entries[1:]], "Entry 1 was removed"),
        (entries[:2], "cut off at entry 3"),
    ]:
        export.write_text("".join(lines))
        assert said in run("ledger verify ledger.jsonl --checkpoint kept.json", code=1)
    export.write_text("")
    assert "not a ledger" in run("ledger verify ledger.jsonl", code=2)


def test_a_missing_stack_or_setting_is_named(run, monkeypatch, tmp_path):
    monkeypatch.setenv("UPHELD_DATA_DIR", str(tmp_path))
    monkeypatch.delenv("UPHELD_DATABASE_URL", raising=False)
    assert "Run `upheld up`" in run("jobs list", code=2)
    assert "Set UPHELD_DATABASE_URL" in run("migrate", code=2)


@pytest.mark.parametrize("command", ["up", "serve", "migrate", "worker --pool cpu"])
def test_the_base_install_says_how_to_get_the_server(command):
    without_server = "import sys; sys.modules.update(dict.fromkeys(['sqlalchemy', 'celery', 'fastapi']))"
    program = f"{without_server}; from upheld.cli.main import main; main()"
    done = subprocess.run([sys.executable, "-c", program, *command.split()], capture_output=True, text=True)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert "[server]" in done.stderr


def test_memory_is_listed_searched_and_forgotten(run, project):
    run("policy set memory=true")
    job = project.finished(project.submit(ALLOWED))

    assert SOURCE in run("memory list working days")
    assert SOURCE not in run("memory list helmets")
    run("memory forget", json.loads(run("memory job --json", job["id"]))["id"])
    assert run("memory list --json") == ""
    assert "has no repair" in run("repair show", job["id"], code=2)
