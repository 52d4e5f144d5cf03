"""The deployment files. Each service of docker-compose.yml runs as a process, with its own command and settings."""

import json
import os
import re
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import httpx2
import psycopg
import pytest
import yaml
from dotenv import dotenv_values

from benchmark.stack import plain_environment
from tests.service.stack import PATIENCE, Api, eventually
from upheld.settings import Settings
from upheld.stack import ports, programs, servers
from upheld.stack.folder import State

ROOT = Path(__file__).parents[2]
WORKERS = ("worker-cpu", "worker-gpu", "worker-providers", "worker-delivery")


class Compose:
    """What Docker would run, but on loopback, on free ports and with files under one folder."""

    def __init__(self, folder, cleanup):
        self.folder, self._cleanup, self.processes = folder, cleanup, {}
        subprocess.run([ROOT / "infra/add-secrets"], cwd=folder, check=True)
        self.secrets = dotenv_values(folder / ".env")
        self.ports = dict(zip(("5432", "6379", "8000", "5555"), map(str, ports.free_ports(4)), strict=True))
        text = (ROOT / "docker-compose.yml").read_text()
        text = re.sub(r"\b(5432|6379|8000|5555)\b", lambda port: self.ports[port[0]], text)
        text = re.sub(r"0\.0\.0\.0|(?<=@)(postgres|redis)", ports.LOOPBACK, text)
        text = re.sub(r"\$\{\w+:-(.*?)}", r"\1", text)
        self.services = yaml.safe_load(re.sub(r"\$\{(\w+):\?.*?}", lambda name: self.secrets[name[1]], text))[
            "services"
        ]
        self.programs = programs.fetch(Settings.load())

    def start(self, name):
        command, options = self.services[name]["command"], self._options(name)
        if name == "postgres":
            state = State(owner_password=options["env"]["POSTGRES_PASSWORD"])
            part = servers.postgres(self.programs, self.folder, state, self.ports["5432"])
            command, options = [*part.command, *command[1:]], part.options
        elif name == "redis":
            command = [*command, "--bind", ports.LOOPBACK]
        with (self.folder / f"{name}.log").open("w") as log:
            self.processes[name] = subprocess.Popen(command, stdout=log, stderr=log, **options)
        self._cleanup.callback(self.stop, name)

    def stop(self, name):
        self.processes[name].terminate()
        return self.processes[name].wait(PATIENCE)

    def is_healthy(self, name):
        if process := self.processes.get(name):
            assert process.poll() is None, (self.folder / f"{name}.log").read_text()
        form, *test = self.services[name]["healthcheck"]["test"]
        command = [self._local(name, word) for word in test]
        done = subprocess.run(command, shell=form == "CMD-SHELL", capture_output=True, **self._options(name))
        return done.returncode == 0

    def run(self, name, command=None):
        """Run a service's own command, or a shell's in its place."""
        subprocess.run(
            command or self.services[name]["command"], shell=bool(command), check=True, **self._options(name)
        )

    def _options(self, name):
        settings = {key: self._local(name, value) for key, value in self.services[name]["environment"].items()}
        path = os.pathsep.join([str(Path(sys.executable).parent), str(self.programs), os.environ["PATH"]])
        own = {"PATH": path, "UPHELD_DEVICE": "cpu", "PGHOST": ports.LOOPBACK, "PGPORT": self.ports["5432"]}
        if name == "postgres":
            own |= {"PGUSER": settings["POSTGRES_USER"], "PGPASSWORD": settings["POSTGRES_PASSWORD"]}
        return {"cwd": self.folder, "env": plain_environment() | own | settings}

    def _local(self, name, text):
        return text.replace("/tmp/", f"{self.folder}/{name}-")


def documented(program):
    [command] = re.findall(
        rf"docker compose exec -T postgres ({program} .*)", (ROOT / "docs/deployment.md").read_text()
    )
    return command


@pytest.fixture
def compose(tmp_path):
    with ExitStack() as cleanup:
        yield Compose(tmp_path, cleanup)


def test_the_commands_of_compose_run_the_service_and_the_documented_backup_restores_it(compose):
    assert not any(map(compose.is_healthy, ("postgres", "redis", "api", "worker-cpu")))
    for name in ("postgres", "redis"):
        compose.start(name)
        eventually(lambda name=name: compose.is_healthy(name))
    compose.run("postgres", 'createdb "$POSTGRES_DB"')
    compose.run("migrate")
    parts = (*WORKERS, "api", "flower")
    assert {"postgres", "redis", "migrate", *parts} == compose.services.keys()
    for name in parts:
        compose.start(name)
    for name in parts:
        eventually(lambda name=name: compose.is_healthy(name))

    with httpx2.Client(base_url=f"http://127.0.0.1:{compose.ports['8000']}", timeout=PATIENCE, trust_env=False) as http:
        assert Api(http, compose.secrets["UPHELD_OPERATOR_KEY"]).new_project().id
        api = Api(http, compose.secrets["UPHELD_API_KEY"])
        done = api.finished(api.submit())
        assert done["decision"] == "blocked"
        api.ok("GET", "/v1/ledger/checkpoint")
        assert [compose.stop(name) for name in WORKERS] == [0] * len(WORKERS)
        waiting = api.submit()
        compose.run("postgres", documented("pg_dump"))

        compose.run("postgres", 'dropdb --force "$POSTGRES_DB" && dropuser upheld_app && createdb "$POSTGRES_DB"')
        compose.run("postgres", documented("pg_restore"))
        compose.run("migrate")
        compose.start("worker-cpu")

        assert api.job(done) == done
        assert api.finished(waiting)["status"] == "done"
        assert api.ok("GET", "/v1/ledger/verify").items() >= {"ok": True, "entries": 2}.items()
    for url in ("UPHELD_DATABASE_URL", "UPHELD_OWNER_DATABASE_URL"):
        with (
            psycopg.connect(compose.services["migrate"]["environment"][url]) as connection,
            pytest.raises(psycopg.errors.InsufficientPrivilege),
        ):
            connection.execute("TRUNCATE ledger_entries")


def test_no_secret_has_a_default_and_only_migrations_get_the_owners(compose):
    text = (ROOT / "docker-compose.yml").read_text()
    assert set(re.findall(r"\$\{(\w+(?:_PASSWORD|_KEY))(..)", text)) == {(name, ":?") for name in compose.secrets}
    owners = compose.secrets["UPHELD_OWNER_PASSWORD"]
    assert {name for name, service in compose.services.items() if owners in str(service)} == {"postgres", "migrate"}


def test_adding_secrets_keeps_those_that_are_set(tmp_path):
    (tmp_path / ".env").write_text("UPHELD_SIGNING_KEY=\nUPHELD_API_KEY=chosen")
    runs = []
    for _ in range(2):
        subprocess.run([ROOT / "infra/add-secrets"], cwd=tmp_path, check=True)
        runs.append(dotenv_values(tmp_path / ".env"))

    assert runs[0] == runs[1]
    assert (runs[0]["UPHELD_API_KEY"], len(runs[0]["UPHELD_SIGNING_KEY"])) == ("chosen", 64)
    assert (tmp_path / ".env").stat().st_mode & 0o777 == 0o600
    assert (tmp_path / "config").is_dir()


def test_the_alerts_and_the_dashboard_ask_only_for_metrics_that_are_served(rig, receiver):
    rig.project.ok("POST", "/v1/webhooks", {"url": receiver.url})
    rig.verify()
    rig.deliver()
    served = set(re.findall(r"^upheld_\w+", rig.http.get("/metrics").text, re.MULTILINE))

    [group] = yaml.safe_load((ROOT / "infra/alerts.yml").read_text())["groups"]
    panels = json.loads((ROOT / "infra/grafana.json").read_text())["panels"]
    queries = [each["expr"] for each in [*group["rules"], *(target for panel in panels for target in panel["targets"])]]
    asked = set(re.findall(r"upheld_\w+", " ".join(queries)))

    assert len(asked) > 10
    assert asked <= served
