"""Finds the cheapest, the latest or the largest member of a list, and whether it is the one that a claim names."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from upheld.verification.derivations.arithmetic.families import Family, Member, families_of, layout
from upheld.verification.derivations.arithmetic.filters import MOST_MEMBERS, kind_stems, named_filters, value_text
from upheld.verification.derivations.arithmetic.operands import field_of
from upheld.verification.english import comparisons as english
from upheld.verification.english.comparisons import Extreme
from upheld.verification.english.words import terms
from upheld.verification.findings import Finding, Scene
from upheld.verification.index import Entry
from upheld.verification.search_terms import search_terms
from upheld.verification.values import find_values

_MOST_FIELDS = 24
_MOST_CITED = 6

Rank = tuple[float, ...]


class _Cell(NamedTuple):
    member: Member
    entry: Entry
    dimension: str
    rank: Rank


def extremes(scene: Scene) -> Iterator[Finding]:
    """A finding for each superlative that is about a list in the evidence."""
    if not any(entry.passage.record for entry in scene.selection.picks):
        return
    for part in english.PARTS_OF_A_CLAIM.split(scene.statement)[:3]:
        for extreme in islice(english.extremes(part), 1):
            families = families_of(layout(scene.index).members(scene.selection.picks))
            comparable = [family for family in families if _is_a_choice(family)]
            found = (_compare(extreme, part, family, scene) for family in comparable[:3])
            yield from islice(filter(None, found), 1)


def _is_a_choice(family: Family) -> bool:
    """A list directly inside a list holds the parts of one thing, such as the legs of a journey."""
    is_parts = family.owner is not None and family.owner.family is not None and not family.owner.fields
    return 1 < len(family.members) <= MOST_MEMBERS and not is_parts


def _compare(extreme: Extreme, text: str, family: Family, scene: Scene) -> Finding | None:
    phrase, stems = english.noun_phrase(text, extreme.end)
    keys = _compared_keys(extreme, family, set(stems), set(terms(f"{text} {scene.context.text}")))
    if len(keys) != 1:
        return None
    filters = named_filters(family, stems)
    members = [member for member in family.members if all(member in chosen.members for chosen in filters)]
    cells = [cell for member in members if (cell := _cell(member, keys[0]))]
    if len(cells) < 2 or len({(cell.dimension, len(cell.rank)) for cell in cells}) > 1:
        return None
    named = _named(family.members, text) or _named(family.members, scene.context.earlier)
    cells.sort(key=lambda cell: cell.rank, reverse=extreme.is_greatest)
    ahead = cells[: next((n for n, cell in enumerate(cells) if cell.member is named), len(cells))]
    ahead = [cell for cell in ahead if len(ahead) == len(cells) or cell.rank != cells[len(ahead)].rank]
    best = cells[0] if ahead else next(cell for cell in cells if cell.member is named)

    known = kind_stems(family).union(terms(keys[0]), english.ANY_MEMBERS, *(chosen.stems for chosen in filters))
    is_plain = set(stems) <= known and not english.HEDGES_AN_EXTREME.search(text)
    if ahead and not (is_plain and (not named or _is_fair(best.member, named, family, text, scene))):
        return None  # The claim may mean the best of those that are in stock, or that meet a wish.
    subject = f"{extreme.word} {phrase}".strip()
    name = best.member.record.name or f"number {family.members.index(best.member) + 1}"
    shown = [value_text(cell.entry) for cell in cells[:_MOST_CITED]] + ["…"] * (len(cells) > _MOST_CITED)
    return Finding(
        sentence=f"The {subject} is {name}, with {best.entry.passage.text.rstrip('.')}.",
        holds=not ahead if named and not english.HEDGES_AN_EXTREME.search(text) else None,
        working=f"{'max' if extreme.is_greatest else 'min'}({'; '.join(shown)}) = {value_text(best.entry)}",
        entries=tuple(cell.entry for cell in cells[:_MOST_CITED]),
    )


def _compared_keys(extreme: Extreme, family: Family, phrase: set[str], context: set[str]) -> list[str]:
    """The fields that the superlative may be about. Of several, those whose keys the claim names."""
    first = family.members[0]
    dimensions = {key: cell.dimension for key in islice(first.fields, _MOST_FIELDS) if (cell := _cell(first, key))}
    if extreme.dimensions:
        fitting = ([key for key in dimensions if dimensions[key] == wanted] for wanted in extreme.dimensions)
        keys = next(filter(None, fitting), [])
    else:
        keys = [key for key, dimension in dimensions.items() if dimension not in ("date", "clock")]
        # "The highest reject rate" is not about the field `rejected`.
        keys = [key for key in keys if phrase <= kind_stems(family).union(terms(key)) or not phrase & set(terms(key))]
        if len(dimensions) > 1 and not any(context.intersection(terms(key)) for key in keys):
            keys = [key for key in keys if dimensions[key] == "money" and phrase & kind_stems(family)]
    for stems in (phrase, context):
        fit = {key: len(stems.intersection(own := terms(key))) / (len(own) or 1) for key in keys}
        keys = [key for key in keys if fit[key] == max(fit.values())]
    return keys


def _cell(member: Member, key: str) -> _Cell | None:
    if not (entry := member.fields.get(key)):
        return None
    moments = [value for value in entry.values if value.dimension in ("date", "clock")]
    if moments and len({value.dimension for value in moments}) == len(moments):
        rank = tuple(part for value in moments for part in (value.year or 0, float(value.amount)))
        return _Cell(member, entry, moments[0].dimension, rank)
    operand = field_of(entry)
    return _Cell(member, entry, operand.kind, (operand.number * operand.unit,)) if operand else None


def _named(members: Sequence[Member], text: str) -> Member | None:
    """The one member that has most of the text's words and values that no other has."""
    wanted = {term for term, weight in search_terms(text, find_values(text)).items() if weight >= 0.5}
    wanted |= {term[:3] for term in wanted if term.endswith("day")}  # Records write "Tue".
    held = [
        {term for entry in islice(member.fields.values(), _MOST_FIELDS) for term in wanted if term in entry.terms}
        for member in members
    ]
    holders = Counter(term for found in held for term in found)
    scores = [sum(holders[term] == 1 for term in found) for found in held]
    return members[scores.index(max(scores))] if sum(score > 0 for score in scores) == 1 else None


def _is_fair(best: Member, named: Member, family: Family, text: str, scene: Scene) -> bool:
    """Whether nothing that the claim, the question or a flag tells of sets the better member aside."""
    for chosen in named_filters(family, set(terms(f"{text} {scene.context.text}"))):
        if named in chosen.members and best not in chosen.members and len(chosen.members) > 1:
            return False
    for key, entry in islice(best.fields.items(), _MOST_FIELDS):
        is_state = value_text(entry).casefold() in english.UNNAMED | english.NOT_TO_BE_HAD
        if is_state and key in named.fields and named.fields[key].passage.text != entry.passage.text:
            return False
    return not english.SETS_A_CONDITION.search(f"{scene.context.text} {text}")
