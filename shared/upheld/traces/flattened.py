"""Messages that are spread over numbered attributes, such as `llm.input_messages.0.message.role`.

OpenInference writes them so, and so did the GenAI conventions before they had `gen_ai.input.messages`.
"""

from collections import defaultdict
from typing import Any

from upheld.domain.fields import first_of
from upheld.traces.span import Attributes

_MOST_DIGITS = 9


def messages(attributes: Attributes, prefix: str) -> list[dict[str, Any]]:
    """The messages under this prefix, in OpenAI's form."""
    return [_message(fields) for fields in _numbered(attributes, prefix, wrapper="message")]


def _message(fields: Attributes) -> dict[str, Any]:
    calls = [_call(call) for call in _numbered(fields, "tool_calls", wrapper="tool_call")]
    if name := first_of(fields, "function_call_name", "function_call.name"):
        calls.append({"name": name, "arguments": fields.get("function_call_arguments_json")})
    parts = _numbered(fields, "contents", wrapper="message_content")
    texts = [{"type": "text", "text": part.get("text", "")} for part in parts if part.get("type", "text") == "text"]
    return {
        "role": fields.get("role", "assistant"),
        "content": fields.get("content") or texts,
        "name": fields.get("name"),
        "tool_call_id": fields.get("tool_call_id"),
        "tool_calls": calls,
    }


def _call(fields: Attributes) -> dict[str, Any]:
    return {
        "id": fields.get("id"),
        "name": first_of(fields, "function.name", "name"),
        "arguments": first_of(fields, "function.arguments", "arguments"),
    }


def _numbered(attributes: Attributes, prefix: str, *, wrapper: str) -> list[Attributes]:
    """The fields of each item `PREFIX.N.`, in order. OpenInference puts the word `wrapper` before each field."""
    items: defaultdict[int, dict[str, Any]] = defaultdict(dict)
    for key, value in attributes.items():
        if key.startswith(f"{prefix}."):
            number, _, field = key.removeprefix(f"{prefix}.").partition(".")
            if number.isdecimal() and len(number) <= _MOST_DIGITS:
                items[int(number)][field.removeprefix(f"{wrapper}.")] = value
    return [items[number] for number in sorted(items)]
