"""Field types, and ways to read the objects that other libraries hand us."""

import json
from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, Field

# Any length constraint makes pydantic read the string as UTF-8, which refuses lone surrogates.
Text = Annotated[str, Field(min_length=0)]
Identifier = Annotated[Text, BeforeValidator(lambda value: str(value) if type(value) is int else value)]


def is_empty(value: object) -> bool:
    """For `Field(exclude_if=...)`: an empty field is not written, so the digests of older cases stay the same."""
    return not value


def fields_of(value: object) -> Mapping[str, Any] | None:
    """The fields of a dict or of an SDK's object. None for anything else, such as a text or a number."""
    if isinstance(value, Mapping):
        return value
    if isinstance(value, BaseModel):
        return dict(value)
    return getattr(value, "__dict__", None)


def first_of(fields: Mapping[str, Any], *names: str) -> Any:
    """The value under the first of these names that has one."""
    return next((fields[name] for name in names if fields.get(name) is not None), None)


def as_json(value: object) -> str:
    """The value as JSON text. Raises ValueError if it has no such form."""
    try:
        return json.dumps(value, ensure_ascii=False, default=_plain)
    except (TypeError, ValueError, RecursionError):
        raise ValueError("this is nested too deeply, or holds what JSON cannot") from None


def _plain(value: object) -> object:
    return dict(value) if isinstance(value, Mapping | BaseModel) else str(value)
