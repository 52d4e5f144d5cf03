"""Finds the priced records that the user or the claim speaks of, though the claim's passages lack them."""

from itertools import islice

from upheld.verification.derivations.arithmetic.families import Family, Member, layout
from upheld.verification.derivations.arithmetic.filters import MOST_MEMBERS
from upheld.verification.derivations.arithmetic.totals import row
from upheld.verification.derivations.arithmetic.working import Operand
from upheld.verification.english.arithmetic import LABELS
from upheld.verification.english.words import terms
from upheld.verification.findings import Scene

_MOST_STEMS = 30
_MOST_HOLDERS = 30
_MOST_FAMILIES = 8


def lists_spoken_of(scene: Scene) -> list[Family]:
    """The lists whose members have words of the question or the claim, those with the most such words first."""
    heard: dict[Family, set[str]] = {}
    for stem in islice(filter(str.isalpha, _stems(scene)), _MOST_STEMS):
        holders = islice(scene.index.holders(stem), _MOST_HOLDERS)
        for member in layout(scene.index).members(e for e in holders if e.is_short_field and not e.is_argument):
            if member.family and len(member.family.members) <= MOST_MEMBERS:
                heard.setdefault(member.family, set()).add(stem)
    return sorted(heard, key=lambda family: -len(heard[family]))[:_MOST_FAMILIES]


def prices_described(families: list[Family], scene: Scene) -> list[Operand]:
    """The price of the one member of each list that is described in full, as by "blue, medium, cotton"."""
    stems = set(_stems(scene))
    found = []
    for family in families:
        described = [member for member in family.members if (own := _description(member)) and own <= stems]
        prices = [cell for member in described for cell in row(member) if cell.kind == "money"]
        found += prices if len(prices) == 1 else []
    return found


def _description(member: Member) -> set[str]:
    """The words of its short fields, without its flags, identifiers and amounts."""
    fields = (entry for entry in member.fields.values() if entry.is_short_field)
    amounts = [cell.entry for cell in row(member) if cell.kind == "money"]
    passages = (entry.passage for entry in fields if entry not in amounts)
    told = (passage.text.partition(": ")[2] for passage in passages if passage.key.rpartition(" ")[2] not in LABELS)
    return {stem for text in told if text not in ("yes", "no") for stem in terms(text)}


def _stems(scene: Scene) -> list[str]:
    return list(dict.fromkeys(terms(f"{scene.context.question} {scene.statement}")))
