"""Named connections, and the one way to find the file that holds them."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any, Literal
from urllib.parse import urlsplit

import regex
from dotenv import dotenv_values
from platformdirs import user_config_path
from pydantic import AfterValidator, BaseModel, BeforeValidator, Field, PositiveInt, SecretStr

from upheld.errors import InputError, suggest
from upheld.providers.yaml_files import Section, YamlFile
from upheld.settings import Settings
from upheld.text_files import read_text

FILE_NAME = "connections.yaml"

Api = Literal["openai", "anthropic", "google"]

_VARIABLE = re.compile(r"\$\{(\w+)(?::-([^}]*))?\}")
_USUAL_KEYS = {"openai": "${OPENAI_API_KEY}", "anthropic": "${ANTHROPIC_API_KEY}", "google": "${GEMINI_API_KEY}"}


def _plain(name: str) -> str:
    # Unlike that of `re`, this \w takes the combining marks of Hindi, or of an accent as macOS stores it.
    if not regex.fullmatch(r"\w[\w .:/+-]*", name):
        raise ValueError("a name starts with a letter or a digit, and may also hold spaces and _ . : / + -")
    return name


def _listed(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


Name = Annotated[str, Field(max_length=100), AfterValidator(_plain)]
Names = Annotated[tuple[str, ...], BeforeValidator(_listed)]
"""A list of names, or one name alone."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Endpoint:
    """Where a connection leads, with its variables filled in."""

    api: Api
    model: str
    base_url: str | None = field(repr=False)
    key: str = field(repr=False)


class Connection(Section):
    """A model that may be called by name. docs/providers.md describes each key."""

    name: Name
    provider: Api
    model: str = Field(min_length=1)
    base_url: str | None = None
    api_key: SecretStr | None = None
    max_tokens: PositiveInt | None = None
    rpm_limit: PositiveInt | None = None
    max_retries: int = Field(default=4, ge=0, le=20)
    timeout_seconds: float = Field(default=120, gt=0, le=3600)
    concurrency: int = Field(default=8, ge=1, le=256)
    projects: Names = ()

    def endpoint(self) -> Endpoint:
        """Fill in `${NAME}` from the environment or `.env`. Only a connection that is used needs its variables."""
        base_url = self._expand(self.base_url) if self.base_url else None
        if base_url is not None and not _is_web_address(base_url):
            raise InputError(f"Connection {self.name!r}: base_url must be an http:// or https:// address.")
        # A server of one's own gets no key unless one is named: the usual one belongs to the provider.
        usual_key = "" if base_url else _USUAL_KEYS[self.provider]
        key = self._expand(self.api_key.get_secret_value() if self.api_key else usual_key)
        if not (key.isascii() and key.isprintable()):
            raise InputError(f"Connection {self.name!r}: the key holds a line break or a character that is not ASCII.")
        return Endpoint(api=self.provider, model=self._expand(self.model), base_url=base_url, key=key or "no-key")

    def _expand(self, text: str) -> str:
        def value(found: re.Match[str]) -> str:
            name, default = found.groups()
            if (setting := os.environ.get(name) or dotenv_values(".env").get(name) or default) is None:
                raise InputError(f"Connection {self.name!r} needs {name}. Set it in the environment or in .env.")
            return setting

        return _VARIABLE.sub(value, text).strip()


def _is_web_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0 and url.isprintable()
    except ValueError:
        return False


def require_unique(names: Iterable[str]) -> None:
    """Raise a ValueError, for a validator, if a name occurs twice."""
    for name, count in Counter(names).items():
        if count > 1:
            raise ValueError(f"the name {name!r} is used twice")


def _named_once(connections: tuple[Connection, ...]) -> tuple[Connection, ...]:
    require_unique(connection.name for connection in connections)
    return connections


ConnectionList = Annotated[tuple[Connection, ...], AfterValidator(_named_once)]


class Connections:
    """Connections by name. Of two with one name, the later holds."""

    def __init__(self, connections: Iterable[Connection] = (), path: Path | None = None) -> None:
        self.path = path
        self._by_name = {connection.name: connection for connection in connections}

    def __iter__(self) -> Iterator[Connection]:
        return iter(self._by_name.values())

    def __len__(self) -> int:
        return len(self._by_name)

    def get(self, name: str) -> Connection:
        """The connection, or an InputError that suggests the right name."""
        if name in self._by_name:
            return self._by_name[name]
        hint = suggest(name, self._by_name) if self else f"None is configured: see {FILE_NAME} in docs/providers.md."
        raise InputError(f"There is no connection named {name[:100]!r}. {hint}")

    def granted(self, project: str) -> "Connections":
        """Those that the operator granted to a project, by its name. It learns nothing of the others."""
        return Connections(connection for connection in self if {project, "*"} & set(connection.projects))


class _ConnectionsFile(BaseModel):
    """Other keys are left alone, so that a suite can serve as the file."""

    connections: ConnectionList


def load_connections(path: Path | None = None) -> Connections:
    """Read `path`, else the file that UPHELD_CONNECTIONS names, else connections.yaml here or in the user's
    configuration folder. With no such file there are no connections."""
    usual = (folder / FILE_NAME for folder in (Path(), user_config_path("upheld")))
    path = path or Settings.load().connections or next(filter(Path.exists, usual), None)
    return _parsed(path, read_text(path)) if path else Connections()


@lru_cache(maxsize=4)
def _parsed(path: Path, text: str) -> Connections:
    """The gateway reads the file for each request, and parsing it takes milliseconds."""
    return Connections(YamlFile(path, text).parse(_ConnectionsFile).connections, path)
