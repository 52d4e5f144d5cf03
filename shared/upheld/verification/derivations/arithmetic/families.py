"""The records of the evidence, as lists whose members have fields."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from weakref import WeakKeyDictionary

from upheld.verification.derivations.arithmetic.working import Operand
from upheld.verification.english.arithmetic import noted_scales
from upheld.verification.index import Entry, SourceIndex
from upheld.verification.passages import Record

_MOST_LISTS = 8


@dataclass(eq=False)
class Member:
    """A record, with the fields of the lone objects inside it."""

    record: Record
    family: "Family | None"
    owner: "Member | None"
    fields: dict[str, Entry] = field(default_factory=dict)
    """By key, after the label of the inner object if there is one: "prices economy"."""
    lists: list["Family"] = field(default_factory=list)


@dataclass(eq=False)
class Family:
    """The records of one list, table or map."""

    label: str
    owner: Member | None
    members: list[Member] = field(default_factory=list)
    numbers: dict[str, list[Operand]] | None = None
    """Its columns of numbers, once they have been read."""

    def column(self, key: str) -> list[Entry]:
        return [member.fields[key] for member in self.members if key in member.fields]


class Layout:
    """How the passages of an index belong together. It is worked out once, when a claim first needs it."""

    def __init__(self, entries: Iterable[Entry]) -> None:
        self._members: dict[tuple[int, Record], tuple[Member, str]] = {}
        self._families: dict[tuple[int, int | None], Family] = {}
        self._texts: dict[int, str] = {}
        self._scales: set[float] | None = None
        for entry in entries:
            self._texts[entry.first] = entry.source.text
            if entry.passage.record:
                member, path = self._place(entry.passage.record, _text_number(entry))
                key = f"{path} {entry.passage.key}".strip()
                member.fields[key if key not in member.fields else f"{key} {len(member.fields)}"] = entry

    @property
    def scales(self) -> set[float]:
        """What the sources say that their bare figures are counted in."""
        if self._scales is None:
            self._scales = {scale for text in self._texts.values() for scale in noted_scales(text)}
        return self._scales

    def members(self, entries: Iterable[Entry]) -> list[Member]:
        """The records that these passages are fields of, in their order."""
        places = ((_text_number(entry), entry.passage.record) for entry in entries if entry.passage.record)
        return list(dict.fromkeys(self._members[place][0] for place in places))

    def _place(self, record: Record, source: int) -> tuple[Member, str]:
        if (source, record) not in self._members:
            owner, path = self._place(record.parent, source) if record.parent else (None, "")
            if owner and record.family is None:
                self._members[source, record] = owner, f"{path} {record.label}".strip()
            else:
                family = None if record.family is None else self._family(record, source, owner)
                self._members[source, record] = Member(record, family, owner), ""
                if family:
                    family.members.append(self._members[source, record][0])
        return self._members[source, record]

    def _family(self, record: Record, source: int, owner: Member | None) -> Family:
        place = source, record.family
        if place not in self._families:
            self._families[place] = Family(record.label, owner)
            if owner:
                owner.lists.append(self._families[place])
        return self._families[place]


def _text_number(entry: Entry) -> int:
    """Tells apart the texts that records lie in: each document's own, and the arguments of its call."""
    return 2 * entry.first + entry.is_argument


_LAYOUTS: WeakKeyDictionary[SourceIndex, Layout] = WeakKeyDictionary()


def layout(index: SourceIndex) -> Layout:
    if index not in _LAYOUTS:
        _LAYOUTS[index] = Layout(index.entries)
    return _LAYOUTS[index]


def families_of(members: Sequence[Member]) -> list[Family]:
    """The lists that these records are in or beside, the nearest first."""
    found = [family for member in members for family in (member.family, *member.lists[:_MOST_LISTS])]
    for owner in (member.owner for member in members if member.owner):
        found += [*owner.lists[:_MOST_LISTS], owner.family]
    return [family for family in dict.fromkeys(found) if family]
