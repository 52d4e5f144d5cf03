"""Counts the members of a list, for a claim such as "you have two unpaid invoices"."""

import re
from collections.abc import Iterator, Sequence

from upheld.verification.derivations.arithmetic.families import Family, Member, families_of, layout
from upheld.verification.derivations.arithmetic.filters import kind_stems, named_filters
from upheld.verification.derivations.arithmetic.totals import listed_size
from upheld.verification.english.comparisons import ANY_MEMBERS, COUNTS_ALL, noun_phrase
from upheld.verification.english.words import terms
from upheld.verification.findings import Finding, Scene
from upheld.verification.index import Entry
from upheld.verification.values import Value

_MOST_COUNTS = 4
_MOST_FAMILIES = 4
_MOST_CITED = 6
_NAME_PART = re.compile(r"[A-Z]?[a-z]+")


def counts(scene: Scene) -> Iterator[Finding]:
    """A finding for each number that counts the members of a list in the evidence."""
    numbers = [value for value in scene.values if not value.dimension and value.figure and value.figure % 1 == 0]
    for value in numbers[:_MOST_COUNTS]:
        phrase, stems = noun_phrase(scene.statement, value.end)
        is_count = (
            scene.statement[value.end : value.end + 1] == " " and "." not in scene.statement[value.start : value.end]
        )
        if stems and is_count and (found := _count(value, phrase, stems, scene)):
            yield found


def _count(value: Value, phrase: str, stems: list[str], scene: Scene) -> Finding | None:
    """Only the list that the claim matches best is counted, since among several, one would have any small number."""
    entries = [*scene.selection.picks, *scene.selection.entries]
    for entry in entries:
        if stems[-1] in terms(entry.passage.key) and (size := listed_size(entry)):
            is_plain = set(stems) <= set(terms(entry.passage.key))
            return _finding(value, phrase, size, [entry], scene, is_plain=is_plain)
    if not any(entry.passage.record for entry in entries):
        return None
    families = families_of(layout(scene.index).members(entries))[:_MOST_FAMILIES]
    named = [family for family in families if not _kinds(family).isdisjoint(stems)]
    unnamed = [family for family in families[:1] if ANY_MEMBERS.intersection(stems) or named_filters(family, stems)]
    return next((_count_members(value, phrase, stems, family, scene) for family in named or unnamed), None)


def _count_members(value: Value, phrase: str, stems: list[str], family: Family, scene: Scene) -> Finding | None:
    kinds = _kinds(family) | ANY_MEMBERS
    filters = named_filters(family, stems)
    members = [member for member in family.members if all(member in chosen.members for chosen in filters)]
    is_plain = set(stems) <= kinds.union(*(chosen.stems for chosen in filters))
    if len(members) != value.figure:  # The filter may come later in the claim, as in "two orders have shipped".
        for later in named_filters(family, set(terms(scene.statement)) - set(stems) - kinds)[:1]:
            members = [member for member in members if member in later.members]
            phrase = f"{phrase} with {later.told.rstrip('.')}"
    return _finding(value, phrase, len(members), _first_fields(members), scene, is_plain=is_plain)


def _kinds(family: Family) -> set[str]:
    """A list that is a tool's whole result has no label, and goes by the plural in the tool's name."""
    fields = [] if family.label or family.owner else _first_fields(family.members[:1])
    names = [entry.source.call.name for entry in fields if entry.source.call and not entry.is_argument]
    plurals = [word for name in names for word in _NAME_PART.findall(name) if word.endswith("s")]
    return kind_stems(family).union(*map(terms, plurals[:1]))


def _finding(
    value: Value, phrase: str, count: int, entries: Sequence[Entry], scene: Scene, *, is_plain: bool
) -> Finding | None:
    written = scene.statement[value.start : value.end].casefold()
    working = f"count of {phrase} = {count}"
    if count == value.figure:
        sentence = f"There are {written} {phrase}."
        return Finding(sentence=sentence, holds=True, working=working, values=(value,), entries=tuple(entries))
    # A list of one may be a list that was not read as one, since its members are unlike.
    if is_plain and count > 1 and value in scene.unstated and COUNTS_ALL.search(scene.statement[: value.start]):
        return Finding(sentence=f"There are {count} {phrase}.", holds=None, working=working, entries=tuple(entries))
    return None


def _first_fields(members: Sequence[Member]) -> list[Entry]:
    return [next(iter(member.fields.values())) for member in members[:_MOST_CITED] if member.fields]
