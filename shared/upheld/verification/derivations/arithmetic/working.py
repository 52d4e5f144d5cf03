"""A calculation as a tree of steps, and how to show it to the user and tell it to the model."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from upheld.verification.derivations.arithmetic.figures import Figure, plain
from upheld.verification.findings import Finding
from upheld.verification.index import Entry
from upheld.verification.values import Value

_MOST_TOLD = 3
"""A longer sum inside another step is told to the model by its result."""
_MOST_SHOWN = 8
"""Of a longer list, only the first operands and the last are shown."""


class Operand(NamedTuple):
    """A number that a calculation starts from."""

    number: float
    kind: str
    """A dimension, "money", or "" for a bare number."""
    written: str
    name: str = ""
    entry: Entry | None = None
    """Where the evidence states it."""
    value: Value | None = None
    """The claim's own value, if the claim takes it over from the question."""
    unit: float = 1.0
    scale: float = 1.0
    unproven: Figure | None = None
    """An earlier reply's result, which must be worked out again before anything may rest on it."""
    is_english: bool = True
    """Whether `written` is in English notation."""


class Operation(NamedTuple):
    """How a step reads. In the patterns, {0} and {1} are its first two parts, {all} is all and {n} their number."""

    symbols: str
    words: str
    outcome: str = "is"
    sign: str = ""
    """What stands between the parts in `symbols`."""
    joint: str = ""
    """What stands between them in `words`."""


SUM = Operation("{all}", "{all}", "is a total of", " + ", " plus ")
DIFFERENCE = Operation("{all}", "{all}", "leaves a difference of", " - ", " minus ")
PRODUCT = Operation("{all}", "{all}", "is a total of", " × ", " times ")
QUOTIENT = Operation("{0} / {1}", "{0} divided by {1}")
AVERAGE = Operation("({all}) / {n}", "the average of {all}", "is", " + ", " and ")
SHARE = Operation("{0} / {1}", "{0} as a share of {1}")
CHANGE = Operation("({1} - {0}) / {0}", "the percentage change from {0} to {1}")
RISE = CHANGE._replace(words="the change from {0} to {1}", outcome="is a rise of")
FALL = Operation("({0} - {1}) / {0}", "the change from {0} to {1}", "is a fall of")
PART = Operation("{1} × {0}", "{1} of {0}")
DISCOUNTED = Operation("{0} × (1 - {1})", "{0} with {1} off")
SURCHARGED = Operation("{0} × (1 + {1})", "{0} with {1} added", "is a total of")
DIVISIONS = (QUOTIENT, SHARE, CHANGE, RISE, FALL)


class Step(NamedTuple):
    """The result of one operation."""

    number: float
    operation: Operation
    parts: tuple["Operand | Step", ...]


Term = Operand | Step


def total(*parts: Term) -> Step:
    return Step(sum(part.number for part in parts), SUM, parts)


def difference(first: Term, *rest: Term) -> Step:
    return Step(first.number - sum(part.number for part in rest), DIFFERENCE, (first, *rest))


def product(first: Term, second: Term) -> Step:
    return Step(first.number * second.number, PRODUCT, (first, second))


def quotient(first: Term, second: Term) -> Step:
    return Step(_divide(first.number, second.number), QUOTIENT, (first, second))


def average(*parts: Term) -> Step:
    return Step(sum(part.number for part in parts) / len(parts), AVERAGE, parts)


def share(part: Term, whole: Term) -> Step:
    return Step(100 * _divide(part.number, whole.number), SHARE, (part, whole))


def change(old: Term, new: Term) -> Step:
    return Step(100 * _divide(new.number - old.number, old.number), CHANGE, (old, new))


def part_of(whole: Term, percent: Term) -> Step:
    return Step(whole.number * percent.number / 100, PART, (whole, percent))


def discounted(whole: Term, percent: Term) -> Step:
    return Step(whole.number * (1 - percent.number / 100), DISCOUNTED, (whole, percent))


def surcharged(whole: Term, percent: Term) -> Step:
    return Step(whole.number * (1 + percent.number / 100), SURCHARGED, (whole, percent))


def leaves(term: Term) -> Iterator[Operand]:
    if isinstance(term, Operand):
        yield term
    else:
        for part in term.parts:
            yield from leaves(part)


def finding(step: Step, goal: Figure, result: str, holds: bool | None) -> Finding:
    """Tell a calculation that bears on a claim's value, and whose result is spelled `result`."""
    is_rescaled = bool(holds) and not math.isclose(step.number, goal.number, rel_tol=0.5)
    told = _words(step, None if is_rescaled else goal)
    used = list(leaves(step))
    shown = bare(result) if any(map(str.isdigit, result)) else plain(step.number)
    if goal.value.language != "en":  # The operands are shown with a decimal point, and so must the result be.
        shown = _symbols(Operand(goal.number if holds else step.number, goal.kind, "0"))
    return Finding(
        sentence=f"{told[0].upper()}{told[1:]} {step.operation.outcome} {result}.",
        holds=holds,
        working=f"{_symbols(step)} = {shown}",
        values=(goal.value, *(operand.value for operand in used if operand.value)) if holds else (),
        entries=tuple(dict.fromkeys(operand.entry for operand in used if operand.entry))[:_MOST_SHOWN],
    )


def bare(written: str) -> str:
    """A number without its currency sign, as working shows it."""
    return written.translate(dict.fromkeys(map(ord, "$€£¥₹"))).strip()


def _symbols(term: Term, inner: bool = False) -> str:
    if isinstance(term, Operand):
        shown = plain(term.number) + ("%" if term.kind == "share" else "")
        if term.kind in ("money", "") and abs(term.number) >= 1000 and term.written[-1].isalpha() and term.is_english:
            shown = bare(term.written)  # It has a scale word.
        elif term.kind == "money" and shown[-2:-1] == ".":
            shown += "0"
        return f"({shown})" if term.number < 0 else shown
    shown = _fill(term.operation.symbols, term.operation.sign, [_symbols(part, True) for part in term.parts])
    return f"({shown})" if inner else shown


def _words(term: Term, like: Figure | None, inner: bool = False) -> str:
    """Amounts that the evidence gives without a currency are spelled `like` the claim's."""
    if isinstance(term, Operand):
        lacks_currency = term.kind == "money" and term.written[0].isdigit() and term.written[-1].isdigit()
        is_money = like is not None and like.kind == "money" and like.scale == 1
        written = like.spell(term.number) if like and is_money and lacks_currency else term.written
        return f"{written} ({term.name})" if term.name and term.name not in written else written
    if inner and term.operation is SUM and len(term.parts) > _MOST_TOLD:
        entry = next(leaves(term)).entry
        return f"{plain(term.number)} (total {entry.passage.key if entry else 'amount'})"
    told = _fill(term.operation.words, term.operation.joint, [_words(part, like, True) for part in term.parts])
    return f"({told})" if inner else told


def _fill(pattern: str, between: str, parts: list[str]) -> str:
    shown = parts if len(parts) <= _MOST_SHOWN else [*parts[:3], "…", parts[-1]]
    return pattern.format(*parts[:2], all=between.join(shown), n=len(parts))


def _divide(above: float, below: float) -> float:
    return above / below if below else float("nan")
