import subprocess
import sys
from importlib.metadata import version

import pytest
from typer.main import get_command

from upheld.cli.main import build

IMPORT_THE_LIBRARY = """
import importlib, pathlib, sys, upheld
server = "alembic celery fastapi flower prometheus_client psycopg rattler redis sqlalchemy starlette structlog uvicorn"
sys.modules.update(dict.fromkeys(server.split()))
root = pathlib.Path(upheld.__file__).parent
for path in root.glob("*/**/*.py"):
    parts = path.relative_to(root).with_suffix("").parts
    is_served = parts[0] in ("queue", "server", "service", "stack", "store")
    if not is_served and "protocols" not in parts and "__init__" not in parts:
        importlib.import_module(".".join(["upheld", *parts]))
"""


def test_the_version_is_shown(upheld):
    run = upheld("--version")

    assert (run.code, run.out) == (0, f"upheld {version('upheld')}\n")


def test_a_module_named_for_its_command_loads_alone_and_a_slip_is_still_corrected(upheld):
    every = get_command(build()).commands
    for name in every:
        assert get_command(build(name)).commands.keys() in ({name}, every.keys())
    assert "verify" in upheld("verfy").err


def test_the_library_and_every_command_load_without_the_servers_packages():
    assert subprocess.run([sys.executable, "-c", IMPORT_THE_LIBRARY], capture_output=True, text=True).stderr == ""


@pytest.mark.parametrize("group", [[], ["drift"]])
def test_help_cuts_no_commands_summary_short(upheld, group):
    run = upheld(*group, "-h")

    assert run.code == 0
    assert "..." not in run.out.partition("Commands:")[2]
