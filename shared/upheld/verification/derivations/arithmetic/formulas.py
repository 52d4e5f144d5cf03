"""The calculations that people make from a few numbers."""

from collections.abc import Iterator, Sequence
from itertools import combinations, permutations

from upheld.verification.derivations.arithmetic import working as do
from upheld.verification.derivations.arithmetic.goal import Goal, percentages
from upheld.verification.derivations.arithmetic.working import Operand, Step, Term
from upheld.verification.english.arithmetic import Cue

_MOVES = frozenset({Cue.RISE, Cue.FALL, Cue.CHANGE})
_BILLS = frozenset({Cue.TOTAL, Cue.PRODUCT, Cue.DIFFERENCE, Cue.RISE, Cue.FALL})
_MOST_ALIKE, _MOST_FACTORS, _MOST_PERCENTAGES = 6, 4, 2
_LONGEST_RUN = 12


def one_step(goal: Goal, pool: Sequence[Operand], *, cued: bool) -> Iterator[Step]:
    """Every operation on two operands or, if `cued`, only those that the claim speaks of."""
    alike = goal.alike(pool)
    yield from _only_when_named(goal, pool, alike)
    if _wants(goal, Cue.DIFFERENCE, *_MOVES, cued=cued):
        yield from (step for a, b in combinations(alike, 2) for step in _differences(a, b))
    if _wants(goal, Cue.TOTAL, Cue.SURCHARGE, cued=cued) and not goal.is_an_average:
        yield from (do.total(a, b) for a, b in combinations(alike, 2))
    if not goal.is_percentage:
        yield from _scaled(goal, pool, alike, cued=cued)


def _wants(goal: Goal, *any_of: Cue, cued: bool) -> bool:
    return not cued or not goal.cues.isdisjoint(any_of)


def _only_when_named(goal: Goal, pool: Sequence[Operand], alike: list[Operand]) -> Iterator[Step]:
    """Averages, percentages and ratios, which are tried only if the claim speaks of them."""
    if Cue.AVERAGE in goal.cues:
        yield from (do.average(a, b) for a, b in combinations(alike, 2))
    if goal.is_percentage or (goal.stands_alone and Cue.PERCENT in goal.cues):
        yield from _percentages(goal, pool)
    if not goal.figure.kind and Cue.RATIO in goal.cues:
        yield from (do.quotient(a, b) for a, b in permutations(pool, 2) if a.kind == b.kind)


def _scaled(goal: Goal, pool: Sequence[Operand], alike: list[Operand], *, cued: bool) -> Iterator[Step]:
    """An amount multiplied or divided by a factor, or changed by a percentage."""
    factors = goal.factors([*pool, *goal.implied])
    if _wants(goal, Cue.PRODUCT, cued=cued):
        yield from _products(_typed(goal, alike), factors)
    if not goal.cues.isdisjoint((Cue.EACH, Cue.AVERAGE)):
        yield from (do.quotient(a, f) for a in _typed(goal, alike) for f in factors if a is not f)
    if _wants(goal, Cue.DISCOUNT, Cue.SURCHARGE, Cue.PERCENT, Cue.TOTAL, Cue.DIFFERENCE, cued=cued):
        yield from _adjusted(goal, alike, percentages(pool))


def within_a_row(goal: Goal, fields: Sequence[Operand]) -> Iterator[Step]:
    """What the claim speaks of; or else a rate times a quantity, which needs no word to call for it."""
    if goal.cues or goal.is_percentage:
        return one_step(goal, fields, cued=True)
    return _products(goal.alike(fields), [factor for factor in goal.factors(fields) if factor.kind])


def runs(goal: Goal, quoted: Sequence[Operand]) -> Iterator[Step]:
    """The totals of the last few values that were quoted, as when a list ends in its sum."""
    alike = goal.alike(quoted)[-_LONGEST_RUN:]
    for first in reversed(range(len(alike) - 1)):
        if Cue.AVERAGE in goal.cues:
            yield do.average(*alike[first:])
        if not goal.is_an_average:
            yield do.total(*alike[first:])


def columns(goal: Goal, quoted: Sequence[Operand]) -> Iterator[Step]:
    """The same for a list whose items each quote several values: old and new price, or price and line total."""
    alike = goal.alike(quoted)
    for width in (2, 3):
        for length in range(2, min(len(alike) // width, _LONGEST_RUN) + 1):
            rows = alike[-width * length :]
            totals = [do.total(*rows[column::width]) for column in range(width)]
            yield from totals
            yield from _differences(totals[1], totals[0])


def paired(goal: Goal, quoted: Sequence[Operand]) -> Iterator[Step]:
    """The total difference, where all that was quoted is a list of old and new values."""
    alike = goal.alike(quoted)
    if len(alike) >= 4 and len(alike) % 2 == 0:
        yield from _differences(do.total(*alike[1::2]), do.total(*alike[::2]))


def on_totals(goal: Goal, totals: Sequence[Step], pool: Sequence[Operand]) -> Iterator[Step]:
    """A total times or over a quantity, taken from a balance, with a discount, or as a share of something."""
    if goal.is_percentage:
        yield from (do.share(total, whole) for total in totals for whole in pool if whole.kind != "share")
        return
    factors = goal.factors([*pool, *goal.implied])[:_MOST_FACTORS]
    yield from _products(totals, factors)
    if Cue.EACH in goal.cues:
        yield from (do.quotient(total, factor) for total in totals for factor in factors)
    for total in totals:
        used = {operand.number for operand in do.leaves(total)}
        for other in [operand for operand in goal.alike(pool) if operand.number not in used][:_MOST_ALIKE]:
            yield from _differences(other, total)
            yield do.total(total, other)
    yield from _adjusted(goal, totals, percentages(pool)[:_MOST_PERCENTAGES])


def two_steps(goal: Goal, pool: Sequence[Operand]) -> Iterator[Iterator[Step]]:
    """Bills and the like, one form at a time."""
    if goal.is_percentage:
        amounts = [operand for operand in pool if operand.kind != "share"][:_MOST_ALIKE]
        yield on_totals(goal, [do.total(a, b) for a, b in combinations(amounts, 2)], amounts)
        return
    rates = _typed(goal, goal.alike(pool))[:_MOST_ALIKE]
    counts, percents = goal.factors(pool)[:_MOST_FACTORS], percentages(pool)[:_MOST_PERCENTAGES]
    charges = list(_products(rates, [*counts, *goal.implied]))
    periods = [do.product(charge, f) for charge in charges for f in goal.implied if charge.parts[1] is not f]
    sums = [do.total(a, b) for a, b in combinations(rates, 2)]
    gaps = [_differences(a, b)[a.number < b.number] for a, b in combinations(rates, 2)]
    yield iter([*periods, *_adjusted(goal, [*charges, *periods], percents)])
    yield _products([*sums, *gaps], [*counts, *goal.implied])
    yield _with_another(charges, rates)
    yield _products(rates, list(_excesses(counts)))
    yield (do.total(a, b) for a, b in combinations(charges, 2) if _share_nothing(a, b))
    yield _with_another([*sums, *gaps], rates)
    yield _adjusted(goal, [*sums, *gaps], percents)
    yield _with_another(list(_adjusted(goal, rates, percents)), rates)
    yield (do.product(charge, f) for charge in charges for f in counts if _share_nothing(charge, f))
    yield _with_another(list(_products(rates, list(_excesses(counts))))[: 4 * _MOST_ALIKE], rates)
    if Cue.EACH in goal.cues:
        yield (do.quotient(both, count) for both in [*sums, *gaps] for count in counts)


def from_the_claim(goal: Goal, own: Sequence[Operand], pool: Sequence[Operand]) -> Iterator[Step]:
    """The claim's own percentage or quantity, applied to the likeliest amounts."""
    amounts = [] if goal.is_percentage else _typed(goal, goal.alike(pool))
    yield from _adjusted(goal, amounts[:1], percentages(own))
    if len(counts := goal.factors(own)) == 2 and Cue.TOTAL in goal.cues:
        yield from _products(list(_products(amounts[:3], counts[:1])), counts[1:])
    elif Cue.DISCOUNT in goal.cues or Cue.SURCHARGE in goal.cues:
        charges = list(_products(amounts[:3], counts[:1]))
        steps = _adjusted(goal, charges, percentages([*own, *pool])[:1])
        yield from (step for step in steps if step.operation is not do.PART)


def tariff(goal: Goal, rates: Sequence[Operand], pool: Sequence[Operand]) -> Iterator[Step]:
    """The bill under rates that stand together: each times a quantity, or one of them fixed."""
    charges = list(_products(rates, goal.factors(pool)[:3]))
    yield from (do.total(a, b) for a, b in combinations(charges, 2) if _share_nothing(a, b))
    yield from (do.total(charge, rate) for charge in charges for rate in rates if _share_nothing(charge, rate))


def subsets(amounts: Sequence[Operand]) -> Iterator[Iterator[Step]]:
    """Totals of some of the amounts, the smaller subsets first."""
    for size in range(2, min(len(amounts), 5) + 1):
        yield (do.total(*chosen) for chosen in combinations(amounts, size))


def exchanges(amounts: Sequence[Operand], size: int) -> Iterator[Step]:
    """What it costs to swap so many of the things for as many others."""
    groups = [do.total(*chosen) for chosen in combinations(amounts, size)]
    return (step for a, b in combinations(groups, 2) if _share_nothing(a, b) for step in _differences(a, b))


def net_of(amounts: Sequence[Operand]) -> Iterator[Step]:
    """Charges less refunds, where the text gives both without a sign."""
    for size in range(1, len(amounts)):
        for added in combinations(amounts, size):
            taken = [amount for amount in amounts if not any(amount is other for other in added)]
            yield do.difference(do.total(*added) if size > 1 else added[0], *taken)


def _percentages(goal: Goal, pool: Sequence[Operand]) -> Iterator[Step]:
    pairs = [(a, b) for a, b in permutations(pool, 2) if a.kind == b.kind or not a.kind or not b.kind]
    moves = goal.cues & _MOVES
    if not moves or Cue.DISCOUNT in goal.cues or Cue.PERCENT in goal.cues:
        yield from (do.share(a, b) for a, b in pairs if a.kind != "share" and abs(a.number) <= abs(b.number))
    if moves or Cue.DIFFERENCE in goal.cues:
        for step in (do.change(old, new) for old, new in pairs if _is_one_measure(old, new)):
            # "Rose 20%" and "fell 20%" are measured from different ends, so only the one that is claimed is tried.
            if goal.figure.number < 0 or step.parts[0].number < 0:
                yield step
            elif step.number > 0 and moves != {Cue.FALL}:
                yield step._replace(operation=do.RISE)
            elif step.number < 0 and (Cue.FALL in moves or not moves):
                yield Step(-step.number, do.FALL, step.parts)


def _is_one_measure(a: Operand, b: Operand) -> bool:
    """Whether two numbers may be one thing at two times. Fields must be in one row or in one column."""
    if a.entry and b.entry and a.entry.passage.record and b.entry.passage.record:
        return a.entry.passage.record is b.entry.passage.record or a.entry.passage.key == b.entry.passage.key
    return a.kind == b.kind


def _differences(a: Term, b: Term) -> tuple[Step, Step]:
    return do.difference(a, b), do.difference(b, a)


def _products(amounts: Sequence[Term], factors: Sequence[Term]) -> Iterator[Step]:
    amounts = [amount for amount in amounts if isinstance(amount, Step) or amount.kind != "share"]
    return (do.product(amount, factor) for amount in amounts for factor in factors if amount is not factor)


def _typed(goal: Goal, alike: list[Operand]) -> list[Operand]:
    """Where some operands have the goal's unit, the bare ones are quantities and no rates."""
    return [operand for operand in alike if operand.kind == goal.figure.kind] or alike


def _adjusted(goal: Goal, amounts: Sequence[Term], percents: Sequence[Operand]) -> Iterator[Step]:
    is_open = goal.cues.isdisjoint((Cue.DISCOUNT, Cue.SURCHARGE)) and not goal.cues.isdisjoint(_BILLS)
    operations = [do.part_of]
    operations += [do.discounted] if is_open or Cue.DISCOUNT in goal.cues else []
    operations += [do.surcharged] if is_open or Cue.SURCHARGE in goal.cues else []
    for percent in percents:
        for amount in amounts:
            if amount is not percent:
                yield from (operation(amount, percent) for operation in operations)


def _with_another(steps: Sequence[Step], amounts: Sequence[Operand]) -> Iterator[Step]:
    for step in steps:
        for amount in amounts:
            if _share_nothing(step, amount):
                yield do.total(step, amount)
                yield do.difference(step, amount) if step.number > amount.number else do.difference(amount, step)


def _excesses(counts: Sequence[Operand]) -> Iterator[Step]:
    """Usage beyond an allowance, also where the usage is the difference of two readings."""
    ordered = sorted(counts, key=lambda count: -count.number)
    for size in (2, 3):
        yield from (step for chosen in combinations(ordered, size) if (step := do.difference(*chosen)).number > 0)


def _share_nothing(a: Term, b: Term) -> bool:
    left = a.parts if isinstance(a, Step) else (a,)
    right = b.parts if isinstance(b, Step) else (b,)
    return set(map(id, left)).isdisjoint(map(id, right))
