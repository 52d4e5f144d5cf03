"""The calculations of short conversations whose wording leaves only one or two ways to work a value out."""

from collections.abc import Callable, Iterator
from itertools import combinations, pairwise

from upheld.verification.derivations.arithmetic import working as do
from upheld.verification.derivations.arithmetic.figures import figures_in
from upheld.verification.derivations.arithmetic.goal import Goal
from upheld.verification.derivations.arithmetic.operands import Operands, distinct, operand_of
from upheld.verification.derivations.arithmetic.totals import row
from upheld.verification.derivations.arithmetic.working import Operand, Step
from upheld.verification.derivations.wording import around
from upheld.verification.english import arithmetic as english
from upheld.verification.english.arithmetic import Cue
from upheld.verification.english.words import words
from upheld.verification.passages import Record

_MOST_COMPARED = 3
_MOST_FIELDS = 6
_REPEATABLE: dict[do.Operation, Callable[[Operand, Operand], Step]] = {
    do.SUM: do.total,
    do.DIFFERENCE: do.difference,
    do.PRODUCT: do.product,
    do.QUOTIENT: do.quotient,
    do.SHARE: do.share,
}


def worded(goal: Goal, operands: Operands, own: list[Operand]) -> Iterator[Iterator[Step]]:
    """One kind of calculation at a time."""
    yield _on_siblings(operands)
    if goal.is_percentage:
        return
    yield _running_total(goal, operands, own)
    yield _compared(goal, operands)
    yield _balance(goal, operands)
    if goal.figure.kind == "money":
        yield _yearly_saving(goal, operands)
        yield _multiplied_rate(goal, operands)
    else:
        yield _past_a_limit(goal, operands, own)
        yield _area(operands)
        yield _cover(goal, operands)
    yield _both_ways(goal, operands, own)


def _on_siblings(operands: Operands) -> Iterator[Step]:
    """The claim's last calculation on two fields, made again on the other records that have those fields."""
    for step in operands.accepted[-1:]:
        entries = [part.entry for part in step.parts if isinstance(part, Operand) and part.entry]
        if step.operation not in _REPEATABLE or not len(entries) == len(step.parts) == 2:
            return
        first, second = (entry.passage for entry in entries)
        for record, fields in _by_record(operands.nearby).items():
            is_sibling = first.record is second.record and record is not first.record
            if is_sibling and first.key != second.key and {first.key, second.key} <= fields.keys():
                yield _REPEATABLE[step.operation](fields[first.key], fields[second.key])


def _running_total(goal: Goal, operands: Operands, own: list[Operand]) -> Iterator[Step]:
    """The answer's last result, with the amounts that this claim adds to it."""
    added, last = goal.alike(own), goal.alike(operands.worked_out)[-1:]
    if Cue.TOTAL in goal.cues and last and added and all(amount.number != last[0].number for amount in added):
        yield do.total(*last, *added)


def _compared(goal: Goal, operands: Operands) -> Iterator[Step]:
    """ "2 kg lighter", where the sources have few measures of that kind."""
    phrase = around(operands.scene.statement, goal.figure.value)
    if not goal.figure.kind or not english.COMPARED.match(phrase.text, phrase.end):
        return
    for pool in (operands.nearby, operands.picked):
        measures = distinct(goal.alike(o for o in pool if o.kind == goal.figure.kind), _MOST_COMPARED + 1)
        if 2 <= len(measures) <= _MOST_COMPARED:
            yield from _gaps(measures)
            return


def _balance(goal: Goal, operands: Operands) -> Iterator[Step]:
    """What is left of a small record's amounts, where its keys say which of them are used up."""
    if Cue.DIFFERENCE not in goal.cues and not _says(operands, english.AT_HAND):
        return
    for member in operands.members[:1]:
        fields = [field for field in row(member) if field.kind in (goal.figure.kind, "")]
        used = [field for field in fields if not english.USED_UP.isdisjoint(words(field.name))]
        held = [field for field in fields if field not in used]
        if used and held and 3 <= len(fields) <= _MOST_FIELDS:
            yield do.difference(do.total(*held) if len(held) > 1 else held[0], *used)


def _yearly_saving(goal: Goal, operands: Operands) -> Iterator[Step]:
    """The gap between two monthly rates that stand together, for the user's quantity, over a year."""
    months = [factor for factor in goal.implied if factor.number == english.MONTHS]
    if Cue.DIFFERENCE not in goal.cues or not months:
        return
    monthly = (o for o in operands.nearby if o.kind == "money" and _stands_with(o, english.MONTHLY))
    counts = goal.factors(operands.asked)[:1]
    for gap in _gaps(distinct(monthly, _MOST_COMPARED)):
        yield do.product(do.product(gap, counts[0]) if counts else gap, months[0])


def _multiplied_rate(goal: Goal, operands: Operands) -> Iterator[Step]:
    """A rate under a rule such as "paid at 1.5 times the base rate"."""
    if Cue.EACH not in goal.cues and not english.PER_PERIOD.match(operands.scene.statement, goal.figure.value.end):
        return
    multipliers = (o for o in operands.nearby if o.entry and f"{o.written} times" in o.entry.passage.text)
    for multiplier in distinct(multipliers, 2):
        for rate in distinct(goal.alike(o for o in operands.nearby if o.kind == "money" or o.name), 2):
            yield do.product(rate, multiplier)


def _past_a_limit(goal: Goal, operands: Operands, own: list[Operand]) -> Iterator[Step]:
    """How far the claim's own measure is past a limit, as with the hours "above 40"."""
    if not own or not _says(operands, english.IN_EXCESS):
        return
    measure = own[0]
    limits = (o for o in operands.nearby if o.kind in (measure.kind, "") and _is_a_limit(o))
    for limit in distinct(limits, 2) if goal.figure.kind in (measure.kind, "") else ():
        if limit.number < measure.number and (not limit.kind or limit.unit == measure.unit):
            yield do.difference(measure, limit)


def _area(operands: Operands) -> Iterator[Step]:
    """The user's "9 by 14"."""
    question = operands.scene.context.question
    sides = list(figures_in(question)) if _says(operands, english.OF_AREA) else []
    for width, length in pairwise(sides):
        if english.BY.fullmatch(question, width.value.end, length.value.start):
            yield do.product(operand_of(width), operand_of(length))


def _cover(goal: Goal, operands: Operands) -> Iterator[Step]:
    """How many days a record's stock lasts at its daily rate."""
    if words(goal.figure.written)[-1:] != ["days"]:
        return
    for fields in map(row, operands.members[:1]):
        rates = [field for field in fields if english.DAILY.search(field.name)]
        stocks = [field for field in fields if not field.kind and field not in rates]
        if len(rates) == 1 and len(stocks) <= 2:
            yield from (do.quotient(stock, rates[0]) for stock in stocks)


def _both_ways(goal: Goal, operands: Operands, own: list[Operand]) -> Iterator[Step]:
    """Twice the one way."""
    if english.BOTH_WAYS.search(f"{operands.scene.context.question} {operands.scene.statement}"):
        quoted = (o for o in [*own, *operands.asked, *operands.picked] if o.kind == goal.figure.kind != "")
        yield from (do.product(way, Operand(2, "", "2")) for way in distinct(goal.alike(quoted), 1))


def _by_record(pool: list[Operand]) -> dict[Record, dict[str, Operand]]:
    found: dict[Record, dict[str, Operand]] = {}
    for operand in pool:
        if operand.entry and (record := operand.entry.passage.record):
            found.setdefault(record, {})[operand.entry.passage.key] = operand
    return found


def _gaps(measures: list[Operand]) -> Iterator[Step]:
    return (do.difference(a, b) for a, b in combinations(sorted(measures, key=lambda o: -o.number), 2))


def _says(operands: Operands, any_of: frozenset[str]) -> bool:
    return not any_of.isdisjoint(words(operands.wording))


def _stands_with(operand: Operand, any_of: frozenset[str]) -> bool:
    return operand.entry is not None and not any_of.isdisjoint(words(operand.entry.passage.text))


def _is_a_limit(operand: Operand) -> bool:
    text = operand.entry.passage.text.casefold() if operand.entry else ""
    return any(f"{opening} {operand.written}" in text for opening in english.BEFORE_A_LIMIT)
