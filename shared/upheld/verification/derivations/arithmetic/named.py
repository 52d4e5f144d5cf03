"""Adds up the records that the text picks out, by their names or by their ids."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby, islice

from upheld.verification.derivations.arithmetic import working as do
from upheld.verification.derivations.arithmetic.families import Family, Member, layout
from upheld.verification.derivations.arithmetic.filters import MOST_MEMBERS
from upheld.verification.derivations.arithmetic.goal import Goal
from upheld.verification.derivations.arithmetic.operands import field_of
from upheld.verification.derivations.arithmetic.totals import amounts, number_columns, row
from upheld.verification.derivations.arithmetic.working import Operand, Step
from upheld.verification.english.words import terms
from upheld.verification.findings import Scene
from upheld.verification.index import Entry, tool_name
from upheld.verification.values import find_values

_MOST_LINES = 8
_MOST_STEMS = 12
_MOST_SCANNED = 200
_MOST_IDS = 5
_MOST_HOLDERS = 20


def by_name(goal: Goal, families: Sequence[Family], scene: Scene) -> Iterator[Step]:
    """The total over the members whose names the claim or its question has: within each list, then over all."""
    stems = _spoken_of(scene)
    everywhere: dict[str, Operand] = {}
    for family in (family for family in families if len(family.members) <= MOST_MEMBERS):
        for column in islice(amounts(goal, number_columns(family)).values(), 1):
            named = [cell for cell in column if (own := set(terms(cell.name))) and own <= stems]
            everywhere = {cell.name: cell for cell in named} | everywhere
            if len(named) > 1:
                yield do.total(*named)
    if len(everywhere) > 1:
        yield do.total(*everywhere.values())


def by_id(goal: Goal, scene: Scene) -> Iterator[Step]:
    """The total over the members of one list whose ids the last few lines have, as under an itinerary."""
    lines = [scene.statement, *scene.context.trail[:_MOST_LINES]]
    ids = [value.keys[0] for line in lines for value in find_values(line) if value.dimension == "literal"]
    listed: defaultdict[Family, list[Member]] = defaultdict(list)
    for key in islice(dict.fromkeys(ids), _MOST_IDS):
        for member in layout(scene.index).members(islice(scene.index.holders(key), _MOST_HOLDERS)):
            if member.family and len(member.family.members) <= MOST_MEMBERS and member not in listed[member.family]:
                listed[member.family].append(member)
    for family, members in listed.items():
        if len(members) > 1:
            for column in _best_named(amounts(goal, number_columns(family)), _spoken_of(scene)):
                yield do.total(*(cell for m, cell in zip(family.members, column, strict=True) if m in members))


def by_label(goal: Goal, members: Sequence[Member], scene: Scene) -> Iterator[Step]:
    """The total of an object that the claim names, as "received" names `{"received": {"online": 9, "post": 4}}`."""
    stems = set(terms(scene.statement))
    for member in members:
        for record, group in groupby(goal.alike(row(member)), lambda cell: cell.entry and cell.entry.passage.record):
            cells = list(group)
            if record and record is not member.record and len(cells) > 1 and stems & set(terms(record.label)):
                yield do.total(*cells)


def over_results(fields: Sequence[Operand], scene: Scene) -> Iterator[Step]:
    """The total of one field over all the results of one tool, as when each order was looked up by itself."""
    for entry in (field.entry for field in fields):
        if entry and entry.source.call and (stems := terms(entry.passage.key)):
            alike = (other for other in islice(scene.index.holders(stems[-1]), _MOST_SCANNED) if _is_twin(other, entry))
            # A record that was looked up twice counts once.
            once = {(other.source.text, other.passage.start): other for other in alike}
            cells = [cell for other in once.values() if (cell := field_of(other))]
            if len({text for text, _ in once}) > 1 and len(cells) > 1:
                yield do.total(*cells)


def _is_twin(a: Entry, b: Entry) -> bool:
    """Whether two passages are the same field in results of the same tool."""
    places = [(e.passage.key, e.passage.record and e.passage.record.label, e.is_argument) for e in (a, b)]
    return places[0] == places[1] and tool_name(a.source) == tool_name(b.source)


def balances(scene: Scene) -> list[Operand]:
    """The one amount of each record that the claim's words describe best, such as a gift card or a voucher."""
    matches = Counter[Member]()
    for stem in islice(dict.fromkeys(filter(str.isalpha, terms(scene.statement))), _MOST_STEMS):
        fields = (entry for entry in islice(scene.index.holders(stem), _MOST_HOLDERS) if not entry.is_argument)
        matches.update(layout(scene.index).members(entry for entry in fields if entry.is_short_field))
    rows = ([cell for cell in row(member) if cell.kind == "money"] for member, _ in matches.most_common(_MOST_IDS))
    return [cells[0] for cells in rows if len(cells) == 1]


def _best_named(columns: dict[str, list[Operand]], stems: set[str]) -> list[list[Operand]]:
    """The columns whose keys have the fewest words that the text lacks."""
    lacking = {key: len(set(terms(key)) - stems) for key in columns}
    return [column for key, column in columns.items() if lacking[key] == min(lacking.values())]


def _spoken_of(scene: Scene) -> set[str]:
    return set(terms(f"{scene.context.text} {scene.statement}"))
