"""What the text and the page both show of a claim."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple, Protocol, TypeVar

from upheld.domain.case import Case
from upheld.domain.conversation import Turn
from upheld.domain.result import Claim, Evidence, Label, Reason
from upheld.rendering.printable import clipped
from upheld.rendering.scripts import unescaped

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
    Reason.MODEL_UNAVAILABLE: "the model for other languages could not be fetched",
    Reason.TOO_LONG: "too long for the model",
    Reason.UNFINISHED: "the stream has not finished it",
}
_MAX_QUOTE = 600
_MAX_ABOUT = 80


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
    about: str = ""
    """The source's title, or who said it."""
    page: int | None = None

    @property
    def origin(self) -> str:
        place = f"{self.source_id} page {self.page}" if self.page else self.source_id
        return f"{place}, {self.about}" if self.about else place


class Quoter:
    """Looks up the evidence of one case's claims."""

    def __init__(self, case: Case) -> None:
        self._texts = case.texts()
        self._titles = {source.id: source.title or "" for source in case.sources}
        self._turns = {name: list(turns) for name, turns in groupby(case.turns, key=lambda turn: turn.source_id)}

    def quotes(self, claim: Claim) -> list[Quote]:
        """The claim's evidence, the most telling first. A very long passage ends in an ellipsis."""
        return [self._quote(passage) for passage in claim.evidence if passage.source_id in self._texts]

    def _quote(self, passage: Evidence) -> Quote:
        text = unescaped(self._texts[passage.source_id][passage.start : passage.end])
        about = clipped(self._about(passage), _MAX_ABOUT)
        return Quote(passage.source_id, clipped(text, _MAX_QUOTE), about, passage.page)

    def _about(self, passage: Evidence) -> str:
        if passage.source_id in self._titles:
            return self._titles[passage.source_id]
        begun = [turn for turn in self._turns.get(passage.source_id, ()) if turn.offset <= passage.start]
        return who(begun[-1]) if begun else ""


def who(turn: Turn) -> str:
    """Who a turn is from, such as "user" or "cancel_order failed"."""
    name = turn.call.name if turn.call else turn.speaker.value
    return f"{name} failed" if turn.is_error else name


def asked(case: Case) -> str:
    """The question, or else the start of the user's last words, which may hold a whole document."""
    return case.question or clipped(case.asked or "", _MAX_QUOTE)


def explain(claim: Claim) -> str:
    """Why the claim did not pass, in plain words. Empty if it did."""
    return _EXPLANATIONS.get(claim.reason, claim.reason.replace("_", " ")) if claim.reason else ""


def opinion(claim: Claim) -> str:
    """What a judge made of the claim, or why it did not rule. Empty if none was asked."""
    if (heard := claim.opinion) is None:
        return ""
    if heard.error:
        return f"No ruling from {heard.judge}. {heard.error}"
    return f"Ruled by {heard.judge}, after a doubtful {heard.local_label}. {heard.explanation or ''}".rstrip()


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
