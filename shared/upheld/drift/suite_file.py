"""A suite as people write it: YAML, with connections of its own and text in files beside it."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from pydantic import Field, ValidationInfo, field_validator, model_validator

from upheld.drift.suite import ALL, Content, Suite, Test, spell_out
from upheld.errors import InputError
from upheld.providers import Connections, load_connections
from upheld.providers.connections import ConnectionList
from upheld.providers.yaml_files import YamlFile
from upheld.text_files import read_text

_TEXTS = ("prompt", "expected", "reference")
_LONGEST_PATH = 500


class _FileTest(Test):
    prompt: Content | None = None  # type: ignore[assignment]
    prompt_file: Content | None = None
    expected_file: Content | None = None
    reference_file: Content | None = None

    @field_validator("prompt_file", "expected_file", "reference_file", mode="before")
    @classmethod
    def _read(cls, name: Any, info: ValidationInfo) -> str:
        """Each of these fields holds its file's text."""
        if not (isinstance(name, str) and name.isprintable() and len(name) <= _LONGEST_PATH and info.context):
            raise ValueError("expected the name of a file")
        return re.sub(r"\r\n?", "\n", read_text(info.context.parent / name.replace("\\", "/")))

    @model_validator(mode="after")
    def _has_one_prompt(self) -> Self:
        if bool(self.prompt) == bool(self.prompt_file):
            raise ValueError("give either prompt or prompt_file")
        if self.reference and self.reference_file:
            raise ValueError("give reference or reference_file, not both")
        return self

    @property
    def has_reference(self) -> bool:
        return bool(self.reference or self.reference_file)

    def inline(self) -> Test:
        texts = {key: getattr(self, key) or getattr(self, f"{key}_file") for key in _TEXTS}
        return Test.model_validate(self.model_dump(include=set(Test.model_fields)) | texts)


class _FileSuite(Suite):
    connections: ConnectionList = ()
    tests: tuple[_FileTest, ...] = Field(min_length=1, max_length=1_000)

    def inline(self) -> Suite:
        return Suite(tests=tuple(test.inline() for test in self.tests), evaluation=self.evaluation)


def read_suite(path: Path) -> Suite:
    """A suite with its files' text inline, for use elsewhere: the connections that it names need not be known here.

    If the file has connections of its own, `all` becomes their names. Elsewhere it would mean every connection there.
    """
    written = YamlFile(path).parse(_FileSuite)
    own = [connection.name for connection in written.connections] or [ALL]
    suite = written.inline()
    tests = (test.model_copy(update={"connections": spell_out(test.connections, own)}) for test in suite.tests)
    return suite.model_copy(update={"tests": tuple(tests)})


@dataclass(frozen=True, slots=True)
class SuiteFile:
    suite: Suite
    connections: Connections
    """The file's own, and those of the connections file."""
    every_connection: tuple[str, ...]
    """What `all` means: the file's own connections, if it has any."""


def load_suite(path: Path, connections_file: Path | None = None) -> SuiteFile:
    """Read a suite and the files that it names. No key is needed yet. An InputError names the line."""
    file = YamlFile(path)
    written = file.parse(_FileSuite)
    connections = Connections([*load_connections(connections_file), *written.connections])
    named: list[tuple[list[str | int], str]] = [
        (["tests", index], name) for index, test in enumerate(written.tests) for name in test.connections if name != ALL
    ]
    if judge := written.evaluation.judge:
        named.append((["evaluation", "rag_model"], judge))
    for place, name in named:
        try:
            connections.get(name)
        except InputError as error:
            raise file.error(place, str(error)) from None
    return SuiteFile(written.inline(), connections, tuple(each.name for each in written.connections or connections))
