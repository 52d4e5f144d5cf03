"""Works out what a swap costs when the answer quotes only the new prices, and the old ones stand in another list."""

from collections.abc import Iterator, Sequence
from itertools import islice, product

from upheld.verification.derivations.arithmetic import working as do
from upheld.verification.derivations.arithmetic.families import Member, layout
from upheld.verification.derivations.arithmetic.operands import field_of
from upheld.verification.derivations.arithmetic.working import Operand, Step
from upheld.verification.english.arithmetic import LABELS
from upheld.verification.index import Entry, SourceIndex

_MOST_SWAPS = 5
_MOST_HOLDERS = 12
_MOST_FIELDS = 6
_MOST_PAIRINGS = 8


def swaps(quoted: Sequence[Operand], index: SourceIndex) -> Iterator[Step]:
    """The new prices' total less that of the things they replace."""
    pairs = [(new, olds) for new in quoted[-_MOST_SWAPS:] if (olds := _replaced_by(new, index))]
    replaced = {old.number for _, olds in pairs for old in olds}
    pairs = [pair for pair in pairs if pair[0].number not in replaced]
    bought = [new for new, _ in pairs]
    for returned in islice(product(*(olds for _, olds in pairs)), _MOST_PAIRINGS) if pairs else ():
        yield do.difference(*(do.total(*side) if len(side) > 1 else side[0] for side in (bought, returned)))


def _replaced_by(new: Operand, index: SourceIndex) -> list[Operand]:
    """The same field of each record, in another list, that has the name or the id of this price's record."""
    found: dict[float, Operand] = {}
    for entry in islice(index.holders(f"#money{new.number:.9g}"), _MOST_HOLDERS):
        for member in layout(index).members([entry]):
            for other in _namesakes(member, index) if member.family else ():
                field = other.fields.get(entry.passage.key)
                if field and other.family is not member.family and (old := field_of(field, f"old {field.passage.key}")):
                    found.setdefault(old.number, old)
    return [old for old in found.values() if old.number != new.number]


def _namesakes(member: Member, index: SourceIndex) -> list[Member]:
    """The records that share a name or an id with this one, or with the one that it is a variant of."""
    fields = [entry for m in (member, member.owner) if m for entry in islice(m.fields.values(), _MOST_FIELDS)]
    twins = (twin for field in fields if _identifies(field) for twin in _twins(field, index))
    return layout(index).members(twins)


def _identifies(field: Entry) -> bool:
    return field.passage.key.rpartition(" ")[2] in LABELS | {"name"}


def _twins(field: Entry, index: SourceIndex) -> Iterator[Entry]:
    own = [term for term, weight in field.terms.items() if weight == 1]
    rarest = max(own, key=index.by_rarity(dict.fromkeys(own, 1.0)).__getitem__, default="")
    return (entry for entry in islice(index.holders(rarest), _MOST_HOLDERS) if entry.passage.text == field.passage.text)
