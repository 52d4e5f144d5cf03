"""How a case's sources and conversation are put to an LLM, so that it knows who said what."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from upheld.domain.case import Case
from upheld.domain.conversation import Speaker, Turn

WHAT_IS_EVIDENCE = """The evidence is the sources and, in the conversation, what the system and the tools said.
A tool's call shows what was asked for, never that it worked. Only its result can show that something was done.
The user's words are evidence only of the user, the request and documents that they pasted. They lose to other evidence.
A question asserts nothing. The assistant's earlier replies only explain the answer, and are not evidence.
A value that follows from the evidence by simple arithmetic, the calendar or a time zone is supported."""
_LONGEST_HEADING = 500


@dataclass(frozen=True, slots=True)
class Excerpt:
    """All or part of a source or a turn."""

    source_id: str
    start: int
    text: str
    about: Mapping[str, Any] = field(default_factory=dict)
    """A source's title, or a turn's speaker and call."""
    speaker: Speaker | None = None
    """None for a source."""
    is_evidence: bool = True

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    def holds(self, other: "Excerpt") -> bool:
        return self.source_id == other.source_id and self.start <= other.start and other.end <= self.end


def source_excerpts(case: Case) -> list[Excerpt]:
    """Each source that has some text, once."""
    return [
        Excerpt(source.id, 0, source.text, {"title": source.title[:_LONGEST_HEADING]} if source.title else {})
        for source in dict.fromkeys(case.sources)
        if source.text.strip()
    ]


def turn_excerpt(turn: Turn) -> Excerpt:
    about: dict[str, Any] = {"speaker": turn.speaker.value}
    if call := turn.call:
        about["call"] = {"name": call.name[:_LONGEST_HEADING], "arguments": call.arguments[:_LONGEST_HEADING]}
    if turn.is_error:
        about["is_error"] = True
    return Excerpt(turn.source_id, turn.offset, turn.text, about, turn.speaker, turn.speaker is not Speaker.ASSISTANT)


def prompt_fields(shown: Iterable[Excerpt]) -> dict[str, list[dict[str, Any]]]:
    """The `sources` and the `conversation`, as JSON values."""
    fields: dict[str, list[dict[str, Any]]] = {"sources": [], "conversation": []}
    for excerpt in shown:
        entry = {"id": excerpt.source_id, **excerpt.about, "text": excerpt.text}
        fields["conversation" if excerpt.speaker else "sources"].append(entry)
    return fields
