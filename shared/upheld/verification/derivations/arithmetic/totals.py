"""The calculations that the shape of records suggests: down a column, across a row, and between lists."""

import re
from collections.abc import Iterator, Sequence
from itertools import combinations, islice

from upheld.verification.derivations.arithmetic import working as do
from upheld.verification.derivations.arithmetic.families import Family, Member
from upheld.verification.derivations.arithmetic.filters import MOST_MEMBERS
from upheld.verification.derivations.arithmetic.goal import Goal
from upheld.verification.derivations.arithmetic.operands import field_of
from upheld.verification.derivations.arithmetic.working import Operand, Step
from upheld.verification.english.arithmetic import QUANTITIES, Cue
from upheld.verification.english.words import words
from upheld.verification.index import Entry

_MOST_ADDED = 200
"""A longer list is not added up."""
_MOST_FIELDS = 24
_MOST_COLUMNS = 4
_MOST_GROUPS = 4
_LONGEST_NAME = 40
_QUOTED = re.compile(r""""[^"]*"|'[^']*'""")

Column = list[Operand]


def number_columns(family: Family) -> dict[str, Column]:
    """By key, the fields that hold a number in every member. Each is named after its record."""
    if family.numbers is None:
        family.numbers = _read_columns(family) if len(family.members) <= _MOST_ADDED else {}
    return family.numbers


def _read_columns(family: Family) -> dict[str, Column]:
    found = {}
    for key, entry in islice(family.members[0].fields.items(), _MOST_FIELDS):
        if field_of(entry) and len(cells := family.column(key)) == len(family.members):
            column = [field_of(cell, _name(member)) for cell, member in zip(cells, family.members, strict=True)]
            if all(column):
                found[key] = [operand for operand in column if operand]
    return found


def amounts(goal: Goal, columns: dict[str, Column]) -> dict[str, Column]:
    """The columns that may be added to make the goal. Debits are often negative, and are spoken of as positive."""
    found = {}
    for key, column in columns.items():
        alike = goal.alike(column)
        if any(cell.number for cell in alike):
            alike = alike if len(alike) == len(column) else column  # One amount shows what the small ones are.
            is_debits = goal.figure.number > 0 and all(cell.number <= 0 for cell in column)
            found[key] = [_unsigned(cell) for cell in alike] if is_debits else alike
    typed = {key: column for key, column in found.items() if column[0].kind == goal.figure.kind}
    return dict(islice((typed or found).items(), _MOST_COLUMNS))


def down(goal: Goal, columns: dict[str, Column]) -> Iterator[Step]:
    """Each column's total, also weighted by a quantity or less another column."""
    if goal.is_percentage:
        totals = [do.total(*column) for column in islice(columns.values(), _MOST_COLUMNS)]
        yield from (do.share(*sorted(pair, key=lambda step: step.number)) for pair in combinations(totals, 2))
    added = list(amounts(goal, columns).values())
    for column in added:
        if len(column) > 1:
            yield do.average(*column) if Cue.AVERAGE in goal.cues else do.total(*column)
        for counts in islice(columns.values(), _MOST_COLUMNS):
            if counts[0].entry is not column[0].entry and goal.factors(counts) and counts[0].kind != column[0].kind:
                yield do.total(*map(do.product, column, counts))
    for first, second in combinations(added, 2):
        smaller, larger = sorted((do.total(*first), do.total(*second)), key=lambda step: step.number)
        yield do.difference(larger, smaller)


def by_group(goal: Goal, family: Family, columns: dict[str, Column]) -> Iterator[Step]:
    """Totals over the members that share a field's value, such as a status, or an amount's sign."""
    for column in islice(amounts(goal, columns).values(), 2) if len(family.members) <= MOST_MEMBERS else ():
        groups: dict[tuple[str, str], Column] = {}
        for member, cell in zip(family.members, column, strict=True):
            groups.setdefault(("", str(cell.number < 0)), []).append(_unsigned(cell))
            for key, entry in islice(member.fields.items(), _MOST_FIELDS):
                if key not in columns:
                    groups.setdefault((key, entry.passage.text), []).append(_unsigned(cell))
        shared = (cells for cells in groups.values() if 1 < len(cells) < len(column))
        yield from (do.total(*cells) for cells in islice(shared, 3 * _MOST_GROUPS))


def row(member: Member) -> list[Operand]:
    """The numbers among a record's fields."""
    return [operand for entry in islice(member.fields.values(), _MOST_FIELDS) if (operand := field_of(entry))]


def across(goal: Goal, member: Member) -> Iterator[Step]:
    """The total of a record's amounts, of each object inside it, and of a field that lists numbers."""
    cells = goal.alike(row(member))
    groups = [[cell for cell in cells if cell.kind == goal.figure.kind], cells]
    records = dict.fromkeys(cell.entry.passage.record for cell in cells if cell.entry)
    groups += [[cell for cell in cells if cell.entry and cell.entry.passage.record is record] for record in records]
    for group in groups:
        if len(group) > 1:
            yield do.average(*group) if Cue.AVERAGE in goal.cues else do.total(*group)


def quantities(member: Member | None) -> list[Operand]:
    """How many a record is for: the lengths of its lists, and its fields that count something."""
    if member is None:
        return []
    # A list of passengers multiplies a fare. A list of priced things, or of ids, multiplies nothing.
    found = [size_of(f) for f in member.lists if not any(cell.kind == "money" for cell in row(f.members[0]))]
    for entry in islice(member.fields.values(), _MOST_FIELDS):
        key = entry.passage.key
        if (operand := field_of(entry)) and not QUANTITIES.isdisjoint(words(key)):
            found.append(operand)
        elif not entry.values and (listed := listed_size(entry)):
            found.append(Operand(listed, "", str(listed), key, entry))
    return found


def listed_size(entry: Entry) -> int:
    """How many values a field lists. 0 if it is no list, or is only a part of one."""
    passage = entry.passage
    written = entry.source.text[passage.start : passage.end] if passage.key and not entry.is_argument else ""
    return _QUOTED.sub("", written).count(",") + 1 if written.endswith("]") and not written.endswith("[]") else 0


def size_of(family: Family) -> Operand:
    return Operand(len(family.members), "", str(len(family.members)), family.label)


def between(totals: Sequence[Step]) -> Iterator[Step]:
    """One list's total less another's, as with a new booking and the old one."""
    for first, second in combinations(totals, 2):
        yield do.difference(first, second)
        yield do.difference(second, first)


def _name(member: Member) -> str:
    """The part of a record's name that is in words, if it has one."""
    parts = [part.rpartition(": ") for part in member.record.name.split(", ")]
    key, _, name = min(parts, key=lambda part: any(map(str.isdigit, part[2])))
    return (f"{key} {name}" if name.isdigit() else name).strip()[:_LONGEST_NAME]


def _unsigned(cell: Operand) -> Operand:
    return cell._replace(number=-cell.number, written=cell.written.replace("-", "")) if cell.number < 0 else cell
