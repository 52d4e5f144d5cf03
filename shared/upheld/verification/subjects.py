"""Tells which record a claim is about, so that its evidence never has a sibling's fields in place of its own."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from upheld.verification.answer.context import Context
from upheld.verification.answer.outline import is_item, label_of
from upheld.verification.answer.pieces import Piece
from upheld.verification.documents import Document
from upheld.verification.english.actions import verbs_in
from upheld.verification.english.keys import STATE, TYPE
from upheld.verification.english.speech import CONTRAST, SAME_SUBJECT, TOTAL
from upheld.verification.english.words import terms
from upheld.verification.index import Entry, SourceIndex
from upheld.verification.passages import Record
from upheld.verification.search_terms import kind_of
from upheld.verification.values import Value, find_values

_SHORT_CODE = re.compile(r"(?<![\w:.$])\d{1,3}[a-z]\b")
"""A flat or a seat, such as "4A"."""
_LETTER = re.compile(r"(?<![\w'’.-])[B-HJ-Z](?![\w'’.-])")
"""A size or a grade, such as "S", which would be lost as a stop word."""
_FLAG = re.compile(r"(\w+): (yes|no)\b", re.I)
_MOST_KINDS = 64
_LEAST_KEYS = 4
_LEAST_DESCRIPTION = 2
"""Words that must fit a record before they tell which is meant, where none is its name."""


@dataclass(eq=False, slots=True)
class Member:
    """A record that may have siblings: a member of a list or a table, or the whole of a tool's result."""

    keys: set[str] = field(default_factory=set)
    inner_keys: set[str] = field(default_factory=set)
    """Those of the objects inside it. A customer and an order may both hold an address, and are not alike for that."""
    names: list[frozenset[str]] = field(default_factory=list)
    """The words of each field that names it."""
    identifiers: list[frozenset[str]] = field(default_factory=list)
    """Those of its other fields that hold an identifier, a proper name or its type."""
    words: set[str] = field(default_factory=set)
    """What its short fields say, and those of the records inside it."""
    has_members: bool = False
    kind: int = -1


Meant = dict[int, set[Member]]


class Focus(NamedTuple):
    """The records that one claim is about."""

    members: "dict[tuple[Document, Record], Member]"
    meant: Meant
    """For each kind of record of which the claim means some and not others, the ones that it means."""

    def admits(self, entry: Entry) -> bool:
        """False for a field of a record that the claim is not about."""
        if not self.meant:
            return True
        members = filter(None, (self.members.get((entry.source, record)) for record in entry.passage.lineage()))
        return all(member.kind not in self.meant or member in self.meant[member.kind] for member in members)


EVERYTHING = Focus({}, {})


class Subjects:
    """The records of an index, sorted into kinds. Records of one kind are siblings, even in different tool results."""

    def __init__(self, index: SourceIndex) -> None:
        self._members = _members(index)
        self._sizes = _sort_into_kinds(self._members.values())
        self._holders: defaultdict[str, list[Member]] = defaultdict(list)
        for member in self._members.values():
            for word in member.words if self._sizes.get(member.kind, 0) > 1 else ():
                self._holders[word].append(member)
        for member in self._members.values():
            further = member.names[1:] + member.identifiers
            member.names[1:] = [name for name in further if not self._is_common(name, member)]

    def _is_common(self, name: frozenset[str], member: Member) -> bool:
        """A field that tells a record from its neighbours, as a flight's origin may, need not tell it from its kind."""
        holders = min((self._holders.get(word, []) for word in name), key=len)
        return len(holders) >= max(2, 0.6 * self._sizes[member.kind])

    def focus(self, piece: Piece, context: Context) -> Focus:
        """The records that a claim names, or else those that the nearest text before it does."""
        if not self._holders:
            return EVERYTHING
        own = _words_in(piece.statement)
        meant = self._named(own, own)
        is_listed = is_item(piece) or piece.path
        if not CONTRAST.search(piece.statement):
            before = self._meant_by_item(own, context) if is_listed else self._meant_by_prose(piece, own, context)
            meant = before | meant
        elif is_listed and piece.indent and not CONTRAST.search(TOTAL.sub("", piece.statement)):
            parents = _words_in(context.earlier)  # A total that is nested under a record is that record's.
            meant = self._named(parents, parents) | meant
        if not is_listed:
            self._add_described(meant, own, least=_LEAST_DESCRIPTION + 1)
        return self._focus_on(meant)

    def focus_by_names(self, piece: Piece, context: Context) -> Focus:
        """For another language, in which a claim can turn to a record in words that none of its fields has."""
        if not self._holders:
            return EVERYTHING
        own = _words_in(piece.statement)
        parents = _words_in(context.earlier) if piece.path or (is_item(piece) and piece.indent) else set()
        return self._focus_on(self._named(parents, parents | own) | self._named(own, own))

    def _focus_on(self, meant: Meant) -> Focus:
        return Focus(self._members, {kind: some for kind, some in meant.items() if len(some) < self._sizes[kind]})

    def _meant_by_item(self, own: set[str], context: Context) -> Meant:
        """An item is about what its parents name, as the items beside it describe it: "blue", "medium"."""
        beside = [_words_in(statement) for statement in _items_beside(context)]
        parents = _words_in(context.earlier)
        heard = own.union(parents, *beside)
        meant = {
            kind: best for kind, some in self._by_kind(heard).items() if (best := self._described(kind, some, heard))
        }
        meant = self._named(_words_in(context.question), heard) | meant
        for words in (*reversed(beside), parents):
            meant |= self._named(words, heard)
        return {kind: _narrowed(some, own) for kind, some in meant.items()}

    def _meant_by_prose(self, piece: Piece, own: set[str], context: Context) -> Meant:
        """A sentence may move on to another record without naming it, so one that its words fit better counts too."""
        meant: Meant = {}
        for text in (context.question, *reversed(context.trail), context.earlier):
            words = _words_in(text)
            meant |= self._named(words, words | own)
        if not SAME_SUBJECT.match(piece.statement):
            self._add_described(meant, own, least=1)
        return meant

    def _add_described(self, meant: Meant, own: set[str], *, least: int) -> None:
        """Add the records that have at least so many of the claim's words that those meant so far lack."""
        for kind, members in self._by_kind(own).items():
            if kind in meant:
                unknown = own.difference(*(member.words for member in meant[kind]))
                meant[kind] |= {member for member in members if len(member.words & unknown) >= least}

    def _named(self, words: set[str], heard: set[str]) -> Meant:
        """The records that these words name, as far as all that was heard can tell them apart."""
        meant = {}
        for kind, members in self._by_kind(words).items():
            # Half of a name will do, as "the lamp" does for "desk lamp".
            spoken = {n & words for member in members for n in member.names if 2 * len(n & words) >= len(n)}
            # A product's variants go by its name too, though it is not one of their own fields.
            if named := [member for member in members if any(name <= member.words for name in spoken)]:
                meant[kind] = _best_described(named, heard)
        return meant

    def _by_kind(self, words: set[str]) -> dict[int, list[Member]]:
        """The records that have any of these words."""
        by_kind = defaultdict(list)
        for member in dict.fromkeys(member for word in words for member in self._holders.get(word, ())):
            by_kind[member.kind].append(member)
        return by_kind

    def _described(self, kind: int, members: list[Member], heard: set[str]) -> set[Member]:
        """The records that a list item's words fit best, such as "blue, medium, cotton"."""
        best = _best_described(members, heard)
        common = set.intersection(*(member.words for member in members)) if len(members) == self._sizes[kind] else set()
        return best if any(len((member.words - common) & heard) >= _LEAST_DESCRIPTION for member in best) else set()


def _narrowed(members: set[Member], own: set[str]) -> set[Member]:
    """An item that describes a record by itself is about that one, whatever else its lead-in describes."""
    is_described = any(len(member.words & own) >= _LEAST_DESCRIPTION for member in members)
    return _best_described(list(members), own) if is_described else members


def _items_beside(context: Context) -> list[str]:
    """The earlier items under the same parent, nearest first. A label that comes again starts another thing."""
    beside: dict[str, str] = {}
    for statement in context.trail:
        label = label_of(statement)
        if not label or label in beside or " ".join(statement.split()[:6]) in context.earlier:
            break
        beside[label] = statement
    return list(beside.values())


def _words_in(text: str) -> set[str]:
    return _words_of(text, find_values(text)) | _flags_in(text)


def _best_described(members: list[Member], heard: set[str]) -> set[Member]:
    """Leave out a record if another has every word of it that was heard, and more: "lamp" beside "floor lamp"."""
    fits = {member: frozenset(member.words & heard) for member in members}
    distinct = set(fits.values())
    best = {fit for fit in distinct if not any(fit < other for other in distinct)} if len(distinct) < 200 else distinct
    return {member for member, fit in fits.items() if fit in best}


def _words_of(text: str, values: Iterable[Value]) -> set[str]:
    """What could tell one record from another. An amount of money cannot: it is what gets mixed up."""
    words = set()
    position = 0
    for value in values:
        words.update(terms(text[position : value.start]))
        position = value.end
        if kind_of(value) != "money" and (value.dimension or value.end - value.start > 3):
            words.add(value.keys[-1] if value.dimension in ("", "literal") else value.keys[0])
    return words.union(terms(text[position:]), _SHORT_CODE.findall(text.casefold()), _LETTER.findall(text))


def _flags_in(text: str) -> set[str]:
    """Such as "waterproof: yes", where the "yes" alone would say nothing."""
    return {flag[0].casefold() for flag in _FLAG.finditer(text)}


def _members(index: SourceIndex) -> dict[tuple[Document, Record], Member]:
    members: defaultdict[tuple[Document, Record], Member] = defaultdict(Member)
    for (document, record), entries in index.fields.items():
        if entries[0].is_argument:
            continue
        lineage = entries[0].passage.lineage()
        owners = [members[document, owner] for owner in lineage if owner.family is not None or owner.parent is None]
        for owner in owners[1:]:
            owner.has_members = True
        for entry in entries:
            _add_field(entry, record, owners)
        inherited = (field.partition(": ")[2] for owner in lineage[1:] for field in owner.name.split(", "))
        owners[0].words |= _arguments(index, document) | _words_in(", ".join(inherited))
    return dict(members)


def _add_field(entry: Entry, record: Record, owners: list[Member]) -> None:
    """Give a field's key and words to the members that it lies in, which run from the inside out."""
    nearest = owners[0]
    is_own = record.family is not None or record.parent is None
    nearest.keys.add(entry.passage.key if is_own else record.label)
    nearest.inner_keys.add(entry.passage.key)
    if not entry.is_short_field:
        return
    words = _field_words(entry)
    for owner in owners[:3]:
        owner.words |= words | _flags_in(entry.passage.text)
    if words and entry.passage.text in record.name:
        nearest.names.append(frozenset(words))
    elif words and (_holds_an_identifier(entry) or (record.family is not None and _holds_a_name(entry))):
        nearest.identifiers.append(frozenset(words))


def _holds_an_identifier(entry: Entry) -> bool:
    return [value.dimension for value in entry.values] == ["literal"]


def _holds_a_name(entry: Entry) -> bool:
    """People call a record by its merchant or its type, "your savings", though not by a deed such as "refund"."""
    head, text = entry.passage.key.rpartition(" ")[2], entry.field_value
    if entry.values or verbs_in(text):
        return False
    return head in TYPE or (text.istitle() and head not in STATE)


def _arguments(index: SourceIndex, document: Document) -> set[str]:
    """A result is about what was asked for: the flights that a search finds are those of its date."""
    arguments = (entry for entry in index.documents[document][:8] if entry.is_argument and entry.is_short_field)
    return {word for entry in arguments for word in _field_words(entry)}


def _field_words(entry: Entry) -> set[str]:
    start = len(entry.passage.key)
    return _words_of(
        " " * start + entry.passage.text[start:], [value for value in entry.values if value.start >= start]
    )


def _sort_into_kinds(members: Iterable[Member]) -> dict[int, int]:
    """Give records with much the same keys one kind, and count the records of each."""
    kinds: list[Member] = []
    kind_by_shape: dict[tuple[frozenset[str], bool], int] = {}
    sizes: defaultdict[int, int] = defaultdict(int)
    for member in members:
        if len(member.keys) < _LEAST_KEYS:  # It may only wrap the record: {"ok": true, "order": {...}}.
            member.keys = member.inner_keys
        shape = frozenset(member.keys), member.has_members
        if shape not in kind_by_shape:
            kind_by_shape[shape] = next((n for n, first in enumerate(kinds) if _alike(first, member)), -1)
            if kind_by_shape[shape] < 0 and len(kinds) < _MOST_KINDS:
                kind_by_shape[shape] = len(kinds)
                kinds.append(member)
        member.kind = kind_by_shape[shape]
        sizes[member.kind] += member.kind >= 0
    return sizes


def _alike(one: Member, other: Member) -> bool:
    """An order's line has a product's name and id, and is still no sibling of that product with its variants."""
    shared = len(one.keys & other.keys)
    fewest, most = sorted((len(one.keys), len(other.keys)))
    is_enough = 4 * shared >= most if one.has_members == other.has_members else 2 * shared > most
    return shared >= 2 and 2 * shared >= fewest and is_enough
