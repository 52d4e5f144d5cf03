"""Finds where in the evidence each value of a claim stands, if anywhere."""

from collections.abc import Iterator, Sequence
from enum import Enum, auto

from upheld.domain.conversation import Speaker
from upheld.verification.evidence import Selection
from upheld.verification.findings import Finding
from upheld.verification.index import Entry
from upheld.verification.search_terms import kind_of
from upheld.verification.values import Value, find_values, near, notation_of, same


class Place(Enum):
    """Where a value is that the claim's own passages lack."""

    QUESTION = auto()
    """The user asked about it."""
    ELSEWHERE = auto()
    """In a passage that was not picked."""
    SIBLING = auto()
    """Only in records that the claim is not about."""
    NOWHERE = auto()


def unstated(values: Sequence[Value], selection: Selection) -> list[Value]:
    """The values that the selected passages do not have. One that may be no value at all is never missed."""
    entries = selection.entries
    headings = {(text, entry.passage.language.code) for entry in entries for text in _headings(entry)} if values else ()
    stated = [value for entry in entries for value in entry.values]
    stated += [value for heading, code in headings for value in find_values(heading, notation_of(code))]
    missing = [v for v in values if not v.doubtful and not any(same(v, other) or near(v, other) for other in stated)]
    if not missing:
        return []
    copied = _read_as(missing[0].language, entries)
    return [v for v in missing if not any(kind_of(v) == kind_of(other) and same(v, other) for other in copied)]


def _read_as(code: str, entries: Sequence[Entry]) -> list[Value]:
    """The values of passages in another language, as one who writes in this one would copy them: "09/10/2026".

    That also reads a record, whose few words may not have shown its language.
    """
    notation = notation_of(code)
    others = (entry for entry in entries if _language_of_values(entry) != code)
    texts = {text for entry in others for text in (entry.passage.text, *_headings(entry))}
    return [value for text in texts for value in find_values(text, notation)]


def _language_of_values(entry: Entry) -> str:
    return entry.values[0].language if entry.values else notation_of(entry.passage.language.code).language


def with_holders(selection: Selection, values: Sequence[Value]) -> Selection:
    """Add a field or a turn for each identifier or amount that the search left out, as it may when a claim has many."""
    added = []
    for value in unstated(values, selection):
        holders = (entry for entry in _holders(value, selection) if entry.speaker or entry.passage.record)
        if value.dimension and (admitted := list(filter(selection.scope.admits, holders))):
            added.append(max(admitted, key=lambda entry: entry.match(selection.query)))
    return selection.including(added[:4]) if added else selection


def place_of(value: Value, selection: Selection) -> Place:
    # Among sources, only those that the claim is about count: a thousand others would have every number.
    beside = {entry.source for entry in selection.entries}
    holders = [entry for entry in _holders(value, selection) if entry.speaker or entry.source in beside]
    if any(entry.speaker is Speaker.USER for entry in holders):
        return Place.QUESTION
    if any(map(selection.scope.focus.admits, holders)):
        return Place.ELSEWHERE
    return Place.SIBLING if holders else Place.NOWHERE


def is_overruled(value: Value, selection: Selection) -> bool:
    """Whether only the user has a value, where the instructions or a tool have another of its kind."""
    holders = [entry for entry in selection.entries if any(same(value, other) for other in entry.values)]
    if not value.dimension or value.doubtful:
        return False
    if not holders or any(entry.speaker is not Speaker.USER for entry in holders):
        return False
    others = [entry for entry in selection.entries if entry.speaker is not Speaker.USER and not entry.is_argument]
    return any(kind_of(other) == kind_of(value) for entry in others for other in entry.values)


def is_a_siblings(finding: Finding, selection: Selection) -> bool:
    """Whether a derivation only arrives at another record's value, and not from the fields of the one that is meant."""
    if not finding.holds or (finding.entries and all(map(selection.scope.focus.admits, finding.entries))):
        return False
    return any(place_of(value, selection) is Place.SIBLING for value in finding.values)


def _holders(value: Value, selection: Selection) -> Iterator[Entry]:
    entries = dict.fromkeys(entry for key in value.keys for entry in selection.scope.index.holders(key))
    return (entry for entry in entries if any(same(value, other) for other in entry.values))


def _headings(entry: Entry) -> list[str]:
    return [entry.source.title, entry.passage.heading, *(record.name for record in entry.passage.lineage())]
