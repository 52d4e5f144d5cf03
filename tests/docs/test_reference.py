"""The reference pages list exactly the commands, routes and settings that the code has."""

import re
import shlex
from typing import get_type_hints

import pytest
from dotenv import dotenv_values
from fastapi.routing import APIRoute, APIWebSocketRoute, iter_route_contexts
from typer.main import get_command

from tests.docs.manual import PAGES, ROOT, blocks, name_of, rows
from upheld.cli.main import build
from upheld.client.address import ClientSettings
from upheld.discovery import import_all
from upheld.server.settings import ServerSettings
from upheld.service.webhooks.events import Event
from upheld_api import routing

SCOPES = {
    "submit": routing.Submitter,
    "read": routing.Viewer,
    "review": routing.Reviewer,
    "admin": routing.Admin,
    "any": routing.Member,
    "operator": routing.Operator,
}
FIELDS = {
    f"UPHELD_{name.upper()}": field
    for settings in (ServerSettings, ClientSettings)
    for name, field in settings.model_fields.items()
}
SETTINGS = {*FIELDS, *re.findall(r"\$\{(UPHELD_\w+)", (ROOT / "docker-compose.yml").read_text())}
NUMBERS = {name: field.default for name, field in FIELDS.items() if type(field.default) in (int, float)}
UNITS = {"": 1, "KiB": 2**10, "MiB": 2**20}
ENV_EXAMPLE = ROOT / ".env.example"


def walk(command, name):
    if not hasattr(command, "commands"):
        yield name, command
        return
    for word, child in command.commands.items():
        yield from walk(child, f"{name} {word}")


@pytest.fixture(scope="module")
def commands():
    return dict(walk(get_command(build()), "upheld"))


def test_the_cli_page_has_every_command(commands):
    listed = [row[0] for row in rows(ROOT / "docs/cli.md") if row[0].startswith("upheld ")]
    assert sorted(listed) == sorted(commands)


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_shell_examples_use_commands_and_flags_that_exist(page, commands):
    for _, code, _ in blocks(page, "sh"):
        for line in re.findall(r"(?:^|\| |\$\(|bin/)(upheld [^)\n]*)", code, re.MULTILINE):
            words = shlex.split(line, comments=True)
            command = commands.get(" ".join(words[:2])) or commands.get(" ".join(words[:3]))
            assert command, line
            flags = {flag for parameter in command.params for flag in (*parameter.opts, *parameter.secondary_opts)}
            assert {word for word in words if word.startswith("-")} <= flags, line


def scope_of(endpoint):
    parameters = list(get_type_hints(endpoint, include_extras=True).values())
    return next((scope for scope, caller in SCOPES.items() if caller in parameters), "none")


def test_the_api_page_has_every_route_with_its_scope():
    routes = {}
    for module in import_all("upheld_api.routes"):
        for route in iter_route_contexts(module.router.routes):
            if isinstance(route.original_route, APIRoute):
                routes |= {f"{method} {route.path}": scope_of(route.endpoint) for method in route.methods}
            elif isinstance(route.original_route, APIWebSocketRoute):
                # A socket checks its key in its own code, where no signature shows it.
                routes[f"WEBSOCKET {route.original_route.path}"] = "submit"

    listed = {row[0]: row[1] for row in rows(ROOT / "docs/api.md") if re.match(r"[A-Z]+ /", row[0])}
    assert listed == routes


def test_the_service_page_has_every_event():
    listed = {name for row in rows(ROOT / "docs/service.md") for name in row[0].split(", ")}
    assert set(Event) - listed == set()


def number(text):
    digits, _, unit = text.partition(" ")
    return float(digits.replace(",", "")) * UNITS[unit]


def test_the_settings_page_has_every_setting_with_its_default():
    listed = {row[0]: row[1] for row in rows(ROOT / "docs/settings.md") if row[0].startswith("UPHELD_")}
    assert set(listed) == SETTINGS
    assert {name: number(listed[name]) for name in NUMBERS} == NUMBERS


def test_the_example_env_has_every_setting_with_its_default():
    listed = dict(re.findall(r"^(?:# )?(UPHELD_\w+)=(.*)", ENV_EXAMPLE.read_text(), re.MULTILINE))
    assert set(listed) == SETTINGS
    assert {name: float(listed[name]) for name in NUMBERS} == NUMBERS


def test_a_copy_of_the_example_env_changes_nothing():
    assert not any(dotenv_values(ENV_EXAMPLE).values())
    assert ServerSettings(_env_file=ENV_EXAMPLE) == ServerSettings(_env_file=None)


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_a_page_names_only_settings_that_exist(page):
    assert set(re.findall(r"UPHELD_[A-Z_]+", page.read_text(encoding="utf-8"))) - SETTINGS == set()
