"""Messages by OpenTelemetry's GenAI conventions, in which a message is a role and a list of parts."""

import json
import re
from typing import Any

from upheld.domain.fields import first_of
from upheld.errors import InputError
from upheld.traces.span import Attributes

INPUT = "gen_ai.input.messages"
OUTPUT = "gen_ai.output.messages"
_INSTRUCTIONS = "gen_ai.system_instructions"
_LIST_OF_OBJECTS = re.compile(r"\s*\[\s*[{\]]")


def inputs(attributes: Attributes) -> list[dict[str, Any]]:
    """The messages that were sent, after the system instructions if those were recorded apart."""
    messages = _messages(attributes, INPUT)
    instructions = attributes.get(_INSTRUCTIONS)
    if not (messages and instructions):
        return messages
    # Some instrumentations record the plain text.
    is_plain = isinstance(instructions, str) and not _LIST_OF_OBJECTS.match(instructions)
    content = instructions if is_plain else _content(_objects(instructions, _INSTRUCTIONS))
    return [{"role": "system", "content": content}, *messages]


def outputs(attributes: Attributes) -> list[dict[str, Any]]:
    """One message for each choice."""
    return _messages(attributes, OUTPUT)


def _messages(attributes: Attributes, name: str) -> list[dict[str, Any]]:
    return [_message(message, name) for message in _objects(attributes.get(name) or [], name)]


def _message(message: dict[str, Any], name: str) -> dict[str, Any]:
    if "parts" not in message:
        return message  # Some instrumentations record the provider's own form.
    content = _content(_objects(message["parts"], name))
    has_results = any(block["type"] == "tool_result" for block in content)
    # In Anthropic's form, which these blocks have, the results of tools come in a message of the user.
    role = "user" if has_results and message.get("role") == "tool" else message.get("role")
    return {"role": role, "content": content}


def _content(parts: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """The parts that we read, as Anthropic's content blocks. Reasoning and media are left out."""
    blocks: list[dict[str, Any]] = []
    for part in parts:
        match part.get("type"):
            case "text":
                blocks.append({"type": "text", "text": first_of(part, "content", "text") or ""})
            case "tool_call" | "server_tool_call":
                arguments = first_of(part, "arguments", "server_tool_call")
                blocks.append({"type": "tool_use", "id": part.get("id"), "name": part.get("name"), "input": arguments})
            case "tool_call_response" | "server_tool_call_response":
                output = first_of(part, "response", "result", "server_tool_call_response")
                blocks.append({**part, "type": "tool_result", "tool_use_id": part.get("id"), "content": output})
    return blocks


def _objects(value: object, name: str) -> list[dict[str, Any]]:
    """An attribute that is a list of objects, or the JSON text of one."""
    if isinstance(value, str):
        try:
            value = json.loads(value)
        except (ValueError, RecursionError):
            limit = "OTEL_ATTRIBUTE_VALUE_LENGTH_LIMIT"
            raise InputError(f"{name} is not valid JSON. If the sender cut it short, raise its {limit}.") from None
    if not isinstance(value, list) or not all(isinstance(item, dict) for item in value):
        raise InputError(f"{name} must be a list of objects, and so must the parts of a message.")
    return value
