"""Narrows a list to the members that a claim's words describe."""

from collections.abc import Collection
from itertools import islice
from typing import NamedTuple

from upheld.verification.derivations.arithmetic.families import Family, Member
from upheld.verification.english.arithmetic import LABELS
from upheld.verification.english.comparisons import UNNAMED
from upheld.verification.english.words import terms
from upheld.verification.index import Entry

MOST_MEMBERS = 60
"""Of a longer list, only the whole is counted or added up."""
_MOST_FIELDS = 16
_LONGEST_VALUE = 40


class Filter(NamedTuple):
    """The members that have one value in one field."""

    told: str
    """The field as the evidence has it: "status: unpaid"."""
    stems: frozenset[str]
    members: list[Member]


def named_filters(family: Family, stems: Collection[str]) -> list[Filter]:
    """The values of fields that these stems name."""
    found: dict[str, Filter] = {}
    for member in family.members if len(family.members) <= MOST_MEMBERS else ():
        for entry in islice(member.fields.values(), _MOST_FIELDS):
            told = entry.passage.text
            if told in found:
                found[told].members.append(member)
            elif any(stem in entry.terms for stem in stems) and (own := _value_stems(entry)) and own <= set(stems):
                found[told] = Filter(told, own, [member])
    return list(found.values())


def kind_stems(family: Family) -> set[str]:
    """The stems that may stand for a member: the list's label, and what its members are named by, as in "order id"."""
    keys = (key.rpartition(" ") for key in islice(family.members[0].fields, 3))
    named = [kind or last for kind, _, last in keys if not kind or last in LABELS or last == "name"]
    return set(terms(" ".join([family.label, *named])))


def value_text(entry: Entry) -> str:
    return entry.passage.text.removeprefix(f"{entry.passage.key}: ").rstrip(".")


def _value_stems(entry: Entry) -> frozenset[str]:
    """What a sentence would call the value. For a flag that is set, that is its key."""
    text = value_text(entry)
    if text in UNNAMED:
        text = entry.passage.key if text == "yes" else ""
    return frozenset(terms(text)) if len(text) <= _LONGEST_VALUE and not text[:1].isdigit() else frozenset()
