"""The shapes in which DeepEval, Ragas and the chat APIs write a row."""

import re
from collections.abc import Mapping
from itertools import pairwise
from typing import Any

_BARRED = ("retrieval_context", "context")
_BAR_OF_A_TABLE = re.compile(r"(?<![^\s|])\||\|(?![^\s|])")
_SYSTEM_PROMPTS = ("system", "instructions")


def is_message(value: object) -> bool:
    return isinstance(value, Mapping) and ("role" in value or "type" in value)


def with_split_contexts(row: Mapping[str, Any]) -> Mapping[str, Any]:
    """DeepEval joins a row's contexts into one text with bars."""
    if "actual_output" not in row:
        return row
    joined = [name for name in _BARRED if isinstance(row.get(name), str) and not _has_a_table(row[name])]
    return {**row, **{name: row[name].split("|") for name in joined}}


def gather_messages(fields: dict[str, Any], row: Mapping[str, Any]) -> None:
    """Move to `messages` a question or an answer that is made of messages, as Ragas and the Responses API write."""
    if "messages" not in fields and _are_messages(fields.get("question")):
        fields["messages"] = fields.pop("question")
    reply = [fields["answer"]] if is_message(fields.get("answer")) else fields.get("answer")
    if reply and _are_messages(reply) and "history" not in fields:
        asked = [{"role": "user", "content": fields.pop("question")}] if "question" in fields else []
        earlier = fields.get("messages", asked)
        if isinstance(earlier, list):
            fields["messages"] = [*earlier, *reply]
            del fields["answer"]
    # Anthropic and the Responses API take the system prompt beside the messages. As a source, it renumbers none.
    for name in _SYSTEM_PROMPTS if "messages" in fields else ():
        sources = fields.get("sources", [])
        if text := _prompt_text(row.get(name)):
            fields["sources"] = [*(sources if isinstance(sources, list) else [sources]), {"id": name, "text": text}]


def _are_messages(value: object) -> bool:
    return isinstance(value, list) and bool(value) and is_message(value[0])


def _prompt_text(prompt: object) -> str:
    if isinstance(prompt, list):
        return "\n".join(str(block.get("text", "")) for block in prompt if isinstance(block, dict))
    return prompt if isinstance(prompt, str) else ""


def _has_a_table(text: str) -> bool:
    """A table has a bar beside a space or at an edge, or bars on two lines in a row."""
    on_two_lines = any("|" in upper and "|" in lower for upper, lower in pairwise(text.splitlines()))
    return on_two_lines or _BAR_OF_A_TABLE.search(text) is not None
