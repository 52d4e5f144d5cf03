"""The shapes in which Langfuse, LangSmith and logs of requests keep a call's input and output."""

import json
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from upheld.datasets.other_tools import is_message

ALWAYS_JSON = ("inputs", "outputs")
"""LangSmith's columns. Langfuse's have names that other tools use for plain text."""
_WRAPPERS = ("request", "input", "inputs", "response", "output", "outputs")
_OF_LANGFUSE = frozenset({"trace_id", "traceId", "project_id", "projectId", "observations", "bookmarked", "htmlPath"})
_NO_REPLIES = frozenset({"tool", "retriever", "embedding", "prompt", "parser", "event", "guardrail", "evaluator"})


def flattened(row: Mapping[str, Any]) -> Mapping[str, Any]:
    """The row with the fields of its input and output beside its own, which win."""
    encoded = ("input", "output") if _OF_LANGFUSE & row.keys() else ALWAYS_JSON
    opened = {name: _opened(decoded(row[name]) if name in encoded else row[name]) for name in _WRAPPERS if name in row}
    wrappers = [name for name, value in opened.items() if isinstance(value, dict) and not is_message(value)]
    if "outputs" in opened and "outputs" not in wrappers and opened["outputs"] is not None:
        opened["output"] = opened.pop("outputs")
    if not wrappers:
        return {**row, **opened} if opened else row
    inner = {name: value for wrapper in wrappers for name, value in opened[wrapper].items()}
    return inner | {
        name: value for name, value in {**row, **opened}.items() if name not in wrappers and value is not None
    }


def is_another_step(row: Mapping[str, Any]) -> bool:
    """Whether it is a step of a trace whose output is no reply, such as a tool's."""
    kind = row.get("run_type") or (row.get("type") if _OF_LANGFUSE & row.keys() else None)
    return isinstance(kind, str) and kind.lower() in _NO_REPLIES


def decoded(value: Any) -> Any:
    """The object or the list that a text holds as JSON. Anything else is left as it is."""
    if isinstance(value, str) and value.lstrip().startswith(("{", "[")):
        with suppress(ValueError, RecursionError):
            return json.loads(value, strict=False)
    return value


def _opened(value: Any) -> Any:
    """What a provider's or a framework's envelope holds. Of several choices or prompts, the first."""
    match value:
        case {"body": dict(body)}:
            return _opened({name: inner for name, inner in body.items() if name != "body"})
        case {"choices": [{"message": dict(reply)}, *_]} | {"generations": [[{"message": dict(reply)}, *_], *_]}:
            return reply
        case {"generations": [[{"text": str(text)}, *_], *_]}:
            return text
        case {"messages": [[dict(), *_] as messages]}:
            return {**value, "messages": messages}
        case {"args": list(arguments), "kwargs": dict(named)}:  # As Langfuse's decorator records a function's.
            asked = next((argument for argument in arguments if isinstance(argument, str)), None)
            return {"input": asked} | named
    return value
