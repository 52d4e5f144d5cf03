"""Decides which texts of a case are evidence, and of what."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from upheld.domain.case import Source
from upheld.domain.conversation import Speaker, ToolCall, Turn
from upheld.domain.pages import page_ends
from upheld.verification.english.actions import is_a_scratchpad


@dataclass(frozen=True, slots=True, eq=False)
class Document:
    """A source, a section of one, or a turn of the conversation that is evidence."""

    id: str
    text: str
    offset: int = 0
    """Where `text` starts in the source or message that `id` names."""
    title: str = ""
    speaker: Speaker | None = None
    """None for a source."""
    call: ToolCall | None = None
    is_error: bool = False
    """The protocol marked this tool result as an error."""
    page_ends: tuple[int, ...] = ()
    """Offsets in the source, if it has pages."""


def documents_of(sources: Iterable[Source], turns: Iterable[Turn]) -> Iterator[Document]:
    """The sources, in an order that does not depend on theirs, then the turns. The assistant's are not evidence."""
    for source in sorted(set(sources), key=lambda source: (source.text, source.title or "", source.id)):
        yield Document(source.id, source.text, title=source.title or "", page_ends=page_ends(source.text))
    for turn in turns:
        if turn.speaker is not Speaker.ASSISTANT and not _only_reasons(turn):
            yield Document(turn.source_id, turn.text, turn.offset, "", turn.speaker, turn.call, turn.is_error)


def _only_reasons(turn: Turn) -> bool:
    """Some agents reason in the arguments of a tool that does nothing."""
    return turn.call is not None and is_a_scratchpad(turn.call.name)
