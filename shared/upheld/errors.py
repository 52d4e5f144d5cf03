"""Every error that Upheld raises on purpose. A message names the cause and the place, never a key or a document."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from difflib import get_close_matches
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pydantic import ValidationError

NOT_BLANK = r"\S"
ONE_LINE = r"^[^\x00-\x1f\x7f]+$"
WEB_ADDRESS = r"^https?://"
PATH_SEGMENT = r"^[^/.\x00-\x1f\x7f][^/\x00-\x1f\x7f]*$"
PLAIN_NAME = r"^\w[\w .+-]*$"
ASCII_NAME = r"^[A-Za-z0-9][A-Za-z0-9._-]*$"
_PATTERNS_IN_WORDS = {
    NOT_BLANK: "must not be blank",
    ONE_LINE: "must be one line, with no control characters",
    WEB_ADDRESS: "must start with http:// or https://",
    PATH_SEGMENT: "must not be empty, start with a dot, or have a slash or a control character",
    PLAIN_NAME: "must start with a letter or a digit, and have only those, spaces and . + - _",
    ASCII_NAME: "must start with a letter from A to Z or a digit, and have only those and . - _",
}
"""The patterns that fields must match, each with what a user is told of a value that does not."""


class UpheldError(Exception):
    """The base of our errors. Its text is fit to show to a user as it is."""


class InputError(UpheldError, ValueError):
    """The input, the usage or a setting is wrong, so trying again would not help."""


class ModelError(UpheldError):
    """The model could not be fetched, loaded or run, so nothing was measured."""


class ModelUnavailable(ModelError):
    """The model for other languages could not be fetched or loaded. English can still be checked."""


class ModelNotReady(Exception):
    """A worker is still fetching the model for other languages. The job goes back to its queue meanwhile."""


@contextmanager
def as_input_error(lead: str = "") -> Iterator[None]:
    """Turn a failed validation into an InputError, whose message starts with `lead` and goes on with the fields."""
    from pydantic import ValidationError  # `upheld --help` imports this module, and needs no pydantic.

    try:
        yield
    except ValidationError as error:
        raise InputError(": ".join(filter(None, [lead, describe(error)]))) from None


def describe(error: "ValidationError") -> str:
    """Say which fields are wrong and why, in one line, without echoing their values."""
    return describe_problems(error.errors(include_input=False))


def describe_problems(problems: Sequence[Mapping[str, Any]]) -> str:
    """As `describe`, for problems in the form in which pydantic lists them."""
    lines = []
    for index, problem in enumerate(problems[:3]):
        if (
            problem["type"] == "too_short"
            and index
            and problems[index - 1]["loc"][: len(problem["loc"])] == problem["loc"]
        ):
            continue  # It is short only of the items that were just refused.
        place = ".".join(str(part)[:80] for part in problem["loc"])
        lines.append(": ".join(filter(None, [place, _cause(problem)])))
    return "; ".join(lines)


def _cause(problem: Mapping[str, Any]) -> str:
    """Pydantic's message, unless that speaks of Python's types or of a regular expression."""
    match problem:
        case {"type": "extra_forbidden"}:
            return "no such field"
        case {"type": "too_short" | "string_too_short", "ctx": {"min_length": 1}}:
            return "must not be empty"
        case {"type": "too_short", "ctx": {"min_length": least}}:
            return f"needs at least {least:,} items"
        case {"type": "too_long", "ctx": {"max_length": most}}:
            return f"may have at most {most:,} items"
        case {"type": "string_too_long", "ctx": {"max_length": most}}:
            return f"may have at most {most:,} characters"
        case {"type": "string_pattern_mismatch", "ctx": {"pattern": pattern}}:
            return _PATTERNS_IN_WORDS.get(pattern, "is not in the expected form")
        case {"type": "tuple_type"}:
            return "expected a list"
    return str(problem["msg"]).removeprefix("Value error, ")


def suggest(name: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known name, or else all of them."""
    names = list(known)
    if nearest := get_close_matches(name.lower(), names, n=1):
        return f"Did you mean {nearest[0]!r}?"
    return f"Choose from: {', '.join(names)}." if names else "There are none."
