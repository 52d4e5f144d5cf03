"""Guesses from a request whether checking it takes so long that short jobs should not wait for it."""

import re

from upheld.store.columns import Json

# About 25 claims, which take a second of a core.
_HEAVY_ANSWER_CHARACTERS, _HEAVY_ANSWER_PIECES = 3_000, 25
_HEAVY_EVIDENCE_CHARACTERS = 200_000
_PIECE_END = re.compile(r"[.!?;]\s+|[\n。！？；]\s*")


def evidence_characters(case: Json) -> int:
    """Of a case's sources and conversation, with their titles and tool calls."""
    sources, messages = case.get("sources", ()), [*case["history"], *case.get("messages", ())]
    calls = [call for message in messages for call in message.get("tool_calls", ())]
    return (
        sum(len(source["text"]) + len(source.get("title", "")) for source in sources)
        + sum(len(message["content"]) for message in messages)
        + sum(len(call["name"]) + len(call["arguments"]) for call in calls)
        + len(case["question"] or "")
    )


def source_characters(request: Json) -> int:
    stored: int = sum(pin["characters"] for pin in request["pins"])
    return evidence_characters(request["case"]) + stored


def is_heavy(request: Json) -> bool:
    return source_characters(request) > _HEAVY_EVIDENCE_CHARACTERS or is_heavy_answer(request["case"]["answer"])


def is_heavy_answer(answer: str) -> bool:
    """Each line or sentence may be a claim, however short it is."""
    return len(answer) > _HEAVY_ANSWER_CHARACTERS or len(_PIECE_END.findall(answer)) > _HEAVY_ANSWER_PIECES
