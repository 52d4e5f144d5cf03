"""Writes the passages that were picked for a claim as one text for the model."""

from collections.abc import Sequence
from itertools import groupby

from upheld.domain.conversation import Speaker
from upheld.verification.documents import Document
from upheld.verification.index import Entry, tool_name
from upheld.verification.passages import Record
from upheld.verification.values import Value, restate


def write_premise(entries: Sequence[Entry], statement: str, claimed: Sequence[Value]) -> str:
    """`entries` are in reading order. Their values are written as the statement writes equal ones."""
    parts = [_document(list(own), statement, claimed) for _, own in groupby(entries, _whose)]
    return " | ".join(dict.fromkeys(parts))


def _whose(entry: Entry) -> Document | Speaker:
    """The user's turns are read as one, which saves naming the user for each."""
    return Speaker.USER if entry.speaker is Speaker.USER else entry.source


def _document(entries: list[Entry], statement: str, claimed: Sequence[Value]) -> str:
    parts = [f"[{origin}]"] if (origin := _origin(entries[0].source)) else []
    shown: tuple[str, ...] = ("",)
    introduced: set[Record] = set()
    for _, together in groupby(entries, _paragraph):
        group = list(together)
        texts = [restate(entry.passage.text, entry.values, statement, claimed) for entry in group]
        heading = _heading(group, introduced)
        # A lone record is named once. Those of a list are named wherever their fields are, so that none are mixed up.
        introduced.update(record for record in group[0].passage.lineage() if record.family is None)
        parts += [] if heading in shown else [f"({heading})"]
        shown = ("", heading, group[-1].passage.text)
        text = "; ".join(texts) if group[0].is_short_field else " ".join(map(_stopped, texts))
        parts.append(_stopped(f"{author}: {text}" if (author := group[0].passage.author) else text))
    return " ".join(parts)


def _origin(document: Document) -> str:
    """The user's words count for less than a source's or a tool's, so the model is told whose they are."""
    if document.speaker is Speaker.USER:
        return "User says"
    if document.speaker is Speaker.TOOL:
        return f"Tool {tool_name(document)}".strip() + (", error" if document.is_error else "")
    return document.title[:120]


def _paragraph(entry: Entry) -> tuple[object, ...]:
    passage = entry.passage
    return passage.heading, passage.record, passage.author, entry.is_short_field, entry.is_short_field or passage.key


def _heading(group: list[Entry], introduced: set[Record]) -> str:
    """What these passages are about: their title, and which record they are fields of."""
    first = group[0]
    if first.is_argument:
        return "asked for"
    lineage = first.passage.lineage()
    texts = {entry.passage.text for entry in group}
    named = [record for record in lineage if record.name and record not in introduced][:2]
    fields = [field for record in reversed(named) for field in record.name.split(", ") if field not in texts]
    names = [_short_name(field) for field in fields]
    label = lineage[0].label if lineage else ""
    key = "" if first.is_short_field else first.passage.key
    if not set(label.split()).isdisjoint((key or first.passage.key).split()):
        label = ""
    is_a_greeting = first.speaker is Speaker.USER and first.passage.heading.endswith(("!", ".", "?"))
    title = "" if is_a_greeting else first.passage.heading
    return ", ".join(dict.fromkeys(filter(None, [title, *names, label, key])))


def _short_name(field: str) -> str:
    """A name or an identifier speaks for itself, and a bare number needs its key."""
    value = field.partition(": ")[2]
    return value if value.strip("0123456789.") else field


def _stopped(text: str) -> str:
    return f"{text}." if text[-1:].isalnum() else text
