"""Orders the calculations that may explain a value, from those that the claim points at to the far-fetched."""

from collections.abc import Iterable, Iterator
from itertools import groupby, islice
from typing import NamedTuple

from upheld.verification.derivations.arithmetic import everyday, formulas, named, totals
from upheld.verification.derivations.arithmetic.described import lists_spoken_of, prices_described
from upheld.verification.derivations.arithmetic.goal import Goal
from upheld.verification.derivations.arithmetic.operands import Operands, distinct
from upheld.verification.derivations.arithmetic.swaps import swaps
from upheld.verification.derivations.arithmetic.working import Operand, Step, difference, total
from upheld.verification.english.arithmetic import Cue
from upheld.verification.english.words import terms

_MOST_FAMILIES = 6
_MOST_TARIFFS = 4
_MOST_OWN = 8
_CALCULATES = frozenset({Cue.TOTAL, Cue.DIFFERENCE, Cue.CHANGE, Cue.AVERAGE, Cue.RATIO, Cue.RISE, Cue.FALL})
_BILLS = frozenset({Cue.TOTAL, Cue.PRODUCT, Cue.PERCENT, Cue.DISCOUNT, Cue.SURCHARGE})


class Tier(NamedTuple):
    """Calculations that are about equally likely."""

    steps: Iterable[Step]
    directed: bool = False
    """The claim chose both the operation and the operands."""


def tiers(goal: Goal, operands: Operands) -> Iterator[Tier]:
    own = operands.own(goal.figure)[-_MOST_OWN:]
    yield from (Tier(steps, directed=True) for steps in everyday.worded(goal, operands, own))
    # Prose is full of numbers, and a writer who calculates nothing has more likely invented this one.
    calculates = goal.figure.kind == "money" or not goal.cues.isdisjoint(_CALCULATES)
    if calculates or goal.is_percentage or Cue.PRODUCT in goal.cues:
        yield from _from_quoted(goal, operands, own)
    recalled = [o for o in operands.recalled if o.number != goal.figure.number] if goal.figure.kind == "money" else []
    lone = [member for member in operands.members[:2] if not member.family]
    yield Tier(named.by_label(goal, lone, operands.scene), directed=True)
    if goal.figure.kind == "money" and goal.cues:
        yield from _from_named(goal, operands, own)
        yield from _from_swaps(goal, operands, [*operands.said, *own] or recalled, own)
    yield from _from_records(goal, operands, own)
    if goal.figure.kind == "money" and goal.cues and operands.scene.index.is_conversation:
        yield from _from_described(goal, operands)
    yield from _from_replies(goal, operands, own, recalled)
    nearby = [operand for operand in operands.nearby if calculates or _is_field(operand)]
    yield from _from_passages(goal, operands, own, nearby)
    if calculates:
        yield from _from_lists(goal, operands, [*operands.said, *own] or recalled)


def _from_quoted(goal: Goal, operands: Operands, own: list[Operand]) -> Iterator[Tier]:
    said = operands.said
    if goal.is_whole_claim and said[-1:] == operands.worked_out[-1:] and goal.alike(said[-1:]):
        said = said[:-1]  # A closing "Answer: 5" after "The average is 4" is a slip, and no further step.
    yield Tier(formulas.one_step(goal, own, cued=True), directed=len(own) <= 3)
    is_net = {Cue.TOTAL, Cue.DIFFERENCE} <= goal.cues and not goal.is_whole_claim
    if is_net:
        yield Tier(formulas.paired(goal, said), directed=True)
    for reach in range(2, 4):
        yield Tier(formulas.one_step(goal, _latest(own, said, reach), cued=True), directed=not is_net or len(said) < 4)
    is_summary = not goal.cues.isdisjoint((Cue.TOTAL, Cue.AVERAGE))
    yield Tier(formulas.runs(goal, own), directed=is_summary)
    yield Tier(formulas.runs(goal, own[::-1]))
    yield Tier(formulas.runs(goal, said), directed=is_summary)
    yield Tier(formulas.runs(goal, [*said, *own]))
    yield Tier(formulas.columns(goal, [*said, *own]))
    near = distinct([*own, *reversed(said[-4:]), *operands.asked], 7)
    yield Tier(formulas.one_step(goal, near, cued=True))
    yield Tier(formulas.one_step(goal, near, cued=False))
    yield Tier(formulas.runs(goal, operands.worked_out))
    yield from map(Tier, formulas.two_steps(goal, own))


def _from_named(goal: Goal, operands: Operands, own: list[Operand]) -> Iterator[Tier]:
    """The things that the text names, added up; and a field that it names, such as a balance, after the last amount."""
    yield Tier(named.by_id(goal, operands.scene), directed=Cue.TOTAL in goal.cues)
    yield Tier(named.by_name(goal, operands.families[:_MOST_FAMILIES], operands.scene), directed=True)
    claimed = set(terms(operands.scene.statement))
    fields = [field for field in goal.alike(operands.picked) if field.name and claimed.issuperset(terms(field.name))]
    latest = goal.alike([*operands.said, *own])[-1:]
    yield Tier(formulas.one_step(goal, distinct([*fields[:1], *latest], 2), cued=False), directed=True)
    if latest and Cue.DIFFERENCE in goal.cues:
        yield Tier((difference(held, latest[0]) for held in named.balances(operands.scene)[:2]), directed=True)


def _from_swaps(goal: Goal, operands: Operands, mentioned: list[Operand], own: list[Operand]) -> Iterator[Tier]:
    prices = [operand for operand in mentioned if operand.kind == "money"]
    costs = list(swaps(prices, operands.scene.index))
    if Cue.DIFFERENCE in goal.cues:
        yield Tier([*costs, *(difference(*reversed(cost.parts)) for cost in costs)], directed=True)
    if costs:
        balances = distinct(goal.alike([*own, *operands.picked]), 3)
        yield Tier(step for cost in costs for held in balances for step in (total(held, cost), difference(held, cost)))


def _from_records(goal: Goal, operands: Operands, own: list[Operand]) -> Iterator[Tier]:
    members, quoted = operands.members[:4], [*own, *operands.asked]
    if not members:
        return
    yield Tier(formulas.one_step(goal, totals.row(members[0])[:6], cued=True), directed=True)
    families = operands.families[:_MOST_FAMILIES]
    tables = [totals.number_columns(family) for family in families]
    sums = [list(totals.down(goal, columns)) for columns in tables]
    rows = [step for member in members if goal.cues or not member.family for step in totals.across(goal, member)]
    for column in (column for columns in tables[:1] for column in columns.values() if goal.is_named_like(column[0])):
        pairs = formulas.one_step(goal, column, cued=True) if len(column) <= 3 else ()
        yield Tier([*pairs, *totals.down(goal, {"": column})], directed=True)
    yield Tier([*(sums[0] if sums else ()), *rows[:1]], directed=Cue.TOTAL in goal.cues)
    yield Tier([*(step for steps in sums for step in steps), *rows])
    siblings = families[0].members if families and len(families[0].members) <= 4 else []
    yield Tier(step for member in siblings for step in formulas.within_a_row(goal, totals.row(member)[:6]))
    for member in members:
        yield Tier(formulas.one_step(goal, distinct([*totals.row(member)[:6], *quoted], 8), cued=False))
    for family, steps in zip(families, sums, strict=True):
        yield Tier(formulas.on_totals(goal, steps[:2], totals.quantities(family.owner)))
    for family, columns in zip(families[:2], tables, strict=False):
        yield Tier(totals.by_group(goal, family, columns))
    if Cue.TOTAL in goal.cues:
        fields = {field.name: field for field in reversed(operands.nearby) if field.kind == goal.figure.kind != ""}
        yield Tier(named.over_results(list(fields.values())[-3:], operands.scene))
    beside = distinct([*quoted, *totals.quantities(members[0]), *operands.said[-2:], *operands.picked], 6)
    yield Tier(formulas.on_totals(goal, [*(step for steps in sums[:2] for step in steps[:1]), *rows[:2]], beside))
    if Cue.DIFFERENCE in goal.cues:
        yield Tier(totals.between([step for steps in sums for step in steps[:1]]))


def _from_described(goal: Goal, operands: Operands) -> Iterator[Tier]:
    """ "You would get $84.20 back" has no word of the things that the user asked about."""
    families = lists_spoken_of(operands.scene)
    yield Tier(named.by_name(goal, families, operands.scene))
    prices = prices_described(families, operands.scene)
    if len(prices) > 1:
        yield Tier([total(*prices)])
    yield from islice(_from_swaps(goal, operands, prices, []), 1)


def _from_replies(goal: Goal, operands: Operands, own: list[Operand], recalled: list[Operand]) -> Iterator[Tier]:
    """A reply often totals what the one before it listed, or takes a payment from its total."""
    if recalled:
        yield Tier(formulas.runs(goal, recalled))
        yield Tier(formulas.columns(goal, recalled))
        pool = distinct([*own, *operands.said[-1:], *reversed(recalled[-3:]), *operands.picked], 6)
        yield Tier(formulas.one_step(goal, pool, cued=bool(goal.cues)))


def _from_passages(goal: Goal, operands: Operands, own: list[Operand], nearby: list[Operand]) -> Iterator[Tier]:
    quoted = [*own, *operands.asked, *reversed(operands.said[-3:])] if nearby else []
    counts = [count for member in operands.members[:2] for count in totals.quantities(member.owner or member)]
    yield Tier(formulas.from_the_claim(goal, own, distinct([*quoted, *nearby], 10)), directed=True)
    for most in (3, 5, 8):
        pool = distinct([*distinct(quoted, most - 1), *nearby], most)
        yield Tier(formulas.one_step(goal, pool, cued=True), directed=most == 3 and (bool(own) or len(nearby) <= most))
    pool = distinct([*distinct(quoted, 4), *counts, *nearby], 14)
    yield Tier(formulas.one_step(goal, pool[:8], cued=False))
    yield Tier(formulas.on_totals(goal, list(formulas.runs(goal, [*operands.said, *own]))[:3], pool))
    yield Tier(formulas.one_step(goal, pool, cued=True))
    if not goal.cues.isdisjoint(_BILLS) or (
        goal.figure.kind == "money" and (goal.implied or Cue.DIFFERENCE in goal.cues)
    ):
        forms = formulas.two_steps(goal, pool)
        yield from map(Tier, islice(forms, 1))
        yield Tier(step for rates in _rates_together(nearby) for step in formulas.tariff(goal, rates, pool))
        yield from map(Tier, forms)


def _from_lists(goal: Goal, operands: Operands, mentioned: list[Operand]) -> Iterator[Tier]:
    """Some of a list's members: the items that are returned, or swapped for others."""
    quoted = distinct(goal.alike(reversed(mentioned)), 8)[::-1]
    yield Tier(formulas.one_step(goal, quoted, cued=True))
    yield Tier(formulas.net_of(goal.alike(operands.worked_out)[-5:]))
    tables = (totals.amounts(goal, totals.number_columns(family)) for family in operands.families[:3])
    listed = [column for columns in tables for column in list(columns.values())[:1] if len(column) <= 10]
    for amounts in (quoted, *listed):
        yield from map(Tier, formulas.subsets(amounts))
    if Cue.DIFFERENCE in goal.cues:
        for size in (2, 3):
            yield Tier(formulas.exchanges(quoted[-6:], size))


def _rates_together(nearby: list[Operand]) -> list[list[Operand]]:
    amounts = (operand for operand in nearby if operand.kind == "money")
    passages = (list(rates) for _, rates in groupby(amounts, lambda operand: operand.entry))
    return [rates for rates in passages if 2 <= len(rates) <= 3][:_MOST_TARIFFS]


def _latest(own: list[Operand], said: list[Operand], most: int) -> list[Operand]:
    return [*said[-most:], *own][-most:]


def _is_field(operand: Operand) -> bool:
    return operand.entry is not None and operand.entry.passage.structured
