"""Reads the YAML files that people write by hand, with errors that name the line."""

from collections.abc import Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import Any, ClassVar, TypeVar

import yaml
from pydantic import BaseModel, ConfigDict, ValidationError, model_validator
from pydantic_core import PydanticCustomError

from upheld.errors import InputError, suggest
from upheld.text_files import read_text

Shape = TypeVar("Shape", bound=BaseModel)
Place = Sequence[str | int]

_MAX_CHARACTERS = 1_000_000
_HINTS = {
    "escape": " Put a regex or a path in single quotes.",
    "but got '{'": " Within braces, put ${NAME} in quotes.",
    "mapping values are not allowed": " Put a text that holds a colon in quotes, and check the indentation.",
    r"found character '\t'": " Indent with spaces.",
}


class Section(BaseModel):
    """A mapping in which an unknown key is an error that suggests the right one, and a key left blank is not set."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, coerce_numbers_to_str=True)
    synonyms: ClassVar[Mapping[str, str]] = {}
    """Other keys for some of the fields."""

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, fields: Any) -> Any:
        if not isinstance(fields, Mapping):
            return fields
        known = [*cls.model_fields, *cls.synonyms]
        for key in fields:
            if key not in known:
                hint = suggest(str(key), known)
                raise PydanticCustomError("unknown_key", "unknown key. {hint}", {"key": str(key), "hint": hint})
        given = {key: value for key, value in fields.items() if value is not None}
        for synonym, key in cls.synonyms.items():
            if synonym in given and key in given:
                raise ValueError(f"give {key} or {synonym}, not both")
        return {cls.synonyms.get(key, key): value for key, value in given.items()}


def null_and_merge_only(resolvers: Mapping[Any, Any]) -> dict[Any, Any]:
    """A YAML library's table of the types that it guesses for plain scalars, without numbers, booleans and dates."""
    return {
        first: [(tag, pattern) for tag, pattern in guesses if tag.endswith((":null", ":merge"))]
        for first, guesses in resolvers.items()
    }


class _Loader(yaml.SafeLoader):
    """Leaves scalars as text for the shape to convert, so that `No`, `3.10` and `007` mean what was typed."""

    yaml_implicit_resolvers = null_and_merge_only(yaml.SafeLoader.yaml_implicit_resolvers)

    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
        node = super().compose_mapping_node(anchor)
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode):
                if key.value in seen:
                    raise yaml.MarkedYAMLError(problem=f"{key.value!r} is set twice", problem_mark=key.start_mark)
                seen.add(key.value)
        return node


def _size(node: yaml.Node, known: dict[yaml.Node, int]) -> int:
    """How many values a node stands for. Aliases of aliases can make a few lines stand for billions."""
    if node not in known:
        inner = chain.from_iterable(node.value) if isinstance(node, yaml.MappingNode) else node.value
        known[node] = 1 + (0 if isinstance(node, yaml.ScalarNode) else sum(_size(each, known) for each in inner))
    return known[node]


class YamlFile:
    """A parsed file that remembers where each value stands."""

    def __init__(self, path: Path, text: str | None = None) -> None:
        self.path = path
        self.text = read_text(path) if text is None else text
        if len(self.text) > _MAX_CHARACTERS:
            raise InputError(f"{path}: the file has more than {_MAX_CHARACTERS:,} characters.")
        try:
            loader = _Loader(self.text)
            self._root = loader.get_single_node()
            if self._root and _size(self._root, {}) > _MAX_CHARACTERS:
                raise yaml.MarkedYAMLError(problem=f"its aliases stand for more than {_MAX_CHARACTERS:,} values")
            self.values: Any = loader.construct_document(self._root) if self._root else {}
        except yaml.reader.ReaderError as error:
            number = self.text.count("\n", 0, error.position) + 1
            raise InputError(f"{path}:{number}: not valid YAML: it holds a control character.") from None
        except yaml.MarkedYAMLError as error:
            raise self._syntax_error(error) from None
        except (RecursionError, ValueError, OverflowError, LookupError, AttributeError):
            raise InputError(f"{path}: not valid YAML: it nests too deeply, or has a bad tag or escape.") from None

    def _syntax_error(self, error: yaml.MarkedYAMLError) -> InputError:
        line = f":{error.problem_mark.line + 1}" if error.problem_mark else ""
        hint = next((hint for sign, hint in _HINTS.items() if sign in str(error.problem)), "")
        if error.problem_mark and ":\xa0" in self.text[: error.problem_mark.index]:
            hint = " A colon is followed by a no-break space, as in text from a web page. Type a plain one."
        return InputError(f"{self.path}{line}: not valid YAML: {error.problem}.{hint}")

    def parse(self, shape: type[Shape]) -> Shape:
        """The file as `shape`, or an InputError about the first thing wrong. Validators get the path as context."""
        if not isinstance(self.values, dict):
            raise InputError(f"{self.path}: expected keys and values, such as {', '.join(shape.model_fields)}.")
        try:
            return shape.model_validate(self.values, context=self.path)
        except ValidationError as error:
            first = error.errors(include_input=False)[0]
            key = [first["ctx"]["key"]] if first["type"] == "unknown_key" else []
            raise self.error([*first["loc"], *key], first["msg"].removeprefix("Value error, ")) from None

    def error(self, place: Place, message: str) -> InputError:
        """An error about the value at `place`, such as `["tests", 0, "name"]`."""
        node = self._node(place)
        line = f":{node.start_mark.line + 1}" if node else ""
        name = ".".join(map(str, place)).encode("unicode_escape").decode()
        return InputError(": ".join(filter(None, [f"{self.path}{line}", name, message])))

    def _node(self, place: Place) -> yaml.Node | None:
        """The node at `place`, or the nearest one above it."""
        node = self._root
        for step in place:
            if isinstance(node, yaml.MappingNode):
                node = {key.value: value for key, value in node.value}.get(step, node)
            elif isinstance(node, yaml.SequenceNode) and isinstance(step, int) and step < len(node.value):
                node = node.value[step]
        return node
