"""Schemathesis against our own API. FUZZ_SECONDS=600 makes it a long run, with every phase and a new seed."""

import math
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.service.test_isolation import populate
from upheld.service.webhooks import addresses

SECONDS = int(os.environ.get("FUZZ_SECONDS", 0))
BRIEF = ["--max-examples", "4", "--phases", "fuzzing", "--seed", "0"]


@pytest.fixture
def url(rig, monkeypatch):
    """The rig over real HTTP. It delivers no webhook and looks up no name, so a made-up URL leads nowhere."""
    monkeypatch.setattr(addresses, "resolve", lambda host: [])
    with rig.served() as server:
        yield server.url


def test_no_request_gets_a_5xx_and_no_job_that_was_accepted_breaks_its_step(rig, url, receiver, tmp_path):
    # Real ids take requests past the 404. Nothing works in a rig, so a wait would last its whole time.
    lines = ["[parameters]", '"query.wait" = 0', *(f'"path.{k}" = "{v}"' for k, v in populate(rig, receiver).items())]
    [evaluation] = rig.project.ok("GET", "/v1/jobs", kind="evaluation")["items"]
    lines += ["[[operations]]", 'include-path-regex = "^/v1/evaluations/"']
    lines += [f'parameters = {{ "path.job_id" = "{evaluation["id"]}" }}']
    (tmp_path / "schemathesis.toml").write_text("\n".join(lines))

    def fuzz(api, *routes, share=0.05):
        effort = ["--max-time", str(math.ceil(SECONDS * share))] if SECONDS else BRIEF
        command = [Path(sys.executable).with_name("schemathesis"), "run", f"{url}/openapi.json", *effort, *routes]
        command += ["--checks", "not_a_server_error", "--suppress-health-check", "all", "--request-timeout", "120"]
        command += ["--header", f"Authorization: Bearer {api.key}"]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        print(done.stdout, done.stderr)
        assert done.returncode == 0

    fuzz(rig.project, "--exclude-method", "DELETE", "--exclude-path-regex", "^/(ready|v1/projects)", share=0.9)
    rig.work()
    assert rig.sql("SELECT error FROM jobs WHERE error ->> 'code' = 'internal_error'") == []
    assert rig.sql("SELECT step FROM tasks WHERE job_id IS NOT NULL") == []
    fuzz(rig.project, "--include-method", "DELETE")
    fuzz(rig.operator, "--include-path-regex", "^/v1/projects")
