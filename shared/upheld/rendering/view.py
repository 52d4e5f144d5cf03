"""What the text and the page both show of a claim."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple, Protocol, TypeVar

from upheld.domain.case import Case
from upheld.domain.result import Claim, Label, Reason
from upheld.rendering.printable import clipped

SYMBOLS = {
    Label.SUPPORTED: "✓",
    Label.CONTRADICTED: "✗",
    Label.UNSUPPORTED: "?",
    Label.SKIPPED: "–",
    Label.UNCHECKED: "!",
}
_EXPLANATIONS = {
    Reason.VALUE_MISMATCH: "a value differs from the source",
    Reason.CONTRADICTS_SOURCE: "a source says otherwise",
    Reason.VALUE_NOT_IN_SOURCES: "a value is in no source",
    Reason.NOT_IN_SOURCES: "no source says this",
    Reason.ACTION_FAILED: "the call that would have done this failed",
    Reason.ACTION_NOT_SHOWN: "no tool result shows that this was done",
    Reason.WRONG_CITATION: "the citation does not lead to a source that says this",
    Reason.NO_SOURCES: "there is no source to check against",
    Reason.UNREADABLE_LANGUAGE: "the model does not read this language",
    Reason.TOO_LONG: "too long for the model",
    Reason.UNFINISHED: "the stream has not finished it",
}
_MAX_QUOTE = 600


class Span(Protocol):
    @property
    def start(self) -> int: ...

    @property
    def end(self) -> int: ...


SpanT = TypeVar("SpanT", bound=Span)


class Quote(NamedTuple):
    """The text of a piece of evidence."""

    source_id: str
    text: str


def explain(claim: Claim) -> str:
    """Why the claim did not pass, in plain words. Empty if it did."""
    return _EXPLANATIONS.get(claim.reason, claim.reason.replace("_", " ")) if claim.reason else ""


def opinion(claim: Claim) -> str:
    """What a judge made of the claim, or why it did not rule. Empty if none was asked."""
    if (asked := claim.opinion) is None:
        return ""
    if asked.error:
        return f"No ruling from {asked.judge}. {asked.error}"
    return f"Ruled by {asked.judge}, after a doubtful {asked.local_label}. {asked.explanation or ''}".rstrip()


def quotes(case: Case, claim: Claim) -> list[Quote]:
    """The claim's evidence, the most telling first. A very long passage ends in an ellipsis."""
    texts = case.texts()
    passages = ((e.source_id, texts[e.source_id][e.start : e.end]) for e in claim.evidence if e.source_id in texts)
    return [Quote(name, clipped(text, _MAX_QUOTE)) for name, text in passages]


def cut(text: str, spans: Iterable[SpanT], offset: int = 0) -> Iterator[tuple[str, SpanT | None]]:
    """All of a text that starts at `offset`, in runs, each with the span that covers it or None."""
    position = 0
    for span in sorted(spans, key=lambda span: span.start):
        start, end = max(span.start - offset, position), span.end - offset
        if start < end:
            yield text[position:start], None
            yield text[start:end], span
            position = end
    yield text[position:], None
