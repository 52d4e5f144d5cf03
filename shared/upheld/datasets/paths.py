"""Paths that tell where a row of any shape has our fields."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

import jmespath
from jmespath.exceptions import JMESPathError

from upheld.datasets.csv_rows import NESTED
from upheld.datasets.fields import field_of
from upheld.datasets.tracing import decoded
from upheld.errors import InputError, suggest

FIELDS = ("id", "question", "history", "messages", "sources", "answer")
_POSITION = re.compile(r"\.(-?\d+)(?=[.\[]|$)")
_FIRST_NAME = re.compile(r'"([^"]+)"|\w+')


class Paths:
    """For some fields, a column's name or a JMESPath expression. A position may follow a dot: `choices.0.text`."""

    def __init__(self, paths: Mapping[str, str]) -> None:
        for field in paths:
            if field not in FIELDS:
                raise InputError(f"There is no field {field!r}. {suggest(field, FIELDS)}")
        self._paths = {field: path.removeprefix("$.") for field, path in paths.items()}
        self._found: set[str] = set()

    @classmethod
    def parse(cls, options: Iterable[str]) -> "Paths":
        """From texts such as `answer=reply.text`."""
        pairs = [option.partition("=") for option in options]
        if not all(path.strip() for _, _, path in pairs):
            raise InputError("--field takes FIELD=PATH, as in --field answer=reply.text")
        return cls({field.strip(): path.strip() for field, _, path in pairs})

    @property
    def columns(self) -> dict[str, str]:
        """The columns that a table must keep, each with the field whose cells it has."""
        first_names = (_FIRST_NAME.match(path) for path in self._paths.values())
        nested = {name[1] or name[0]: NESTED for name in first_names if name}
        return nested | {path: field for field, path in self._paths.items()}

    @property
    def never_found(self) -> list[str]:
        """The paths that no row so far has had a value at."""
        return [f"{field}={path}" for field, path in self._paths.items() if field not in self._found]

    def applied(self, row: dict[str, Any]) -> dict[str, Any]:
        """The row with what the paths lead to under our names, and without its own columns for those fields."""
        if not self._paths:
            return row
        found = {field: _follow(path, row) for field, path in self._paths.items()}
        self._found.update(field for field, value in found.items() if value is not None)
        if found.get("answer", "") is None:
            raise InputError(f"there is no answer at {self._paths['answer']}.")
        taken = self._paths.values()
        return {name: value for name, value in row.items() if field_of(name) not in found and name not in taken} | found


def _follow(path: str, row: dict[str, Any]) -> Any:
    if path in row:
        return row[path]
    try:
        expression = jmespath.compile(_POSITION.sub(r"[\1]", path))
        found = expression.search(row)
        return expression.search({name: decoded(value) for name, value in row.items()}) if found is None else found
    except JMESPathError:
        raise InputError(f"{path!r} is neither a column nor a JMESPath expression that fits this row.") from None
