"""Compares the user's figure with a limit in the evidence, since the model cannot tell that 45 is more than 30."""

import math
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise
from typing import NamedTuple

from upheld.domain.conversation import Speaker
from upheld.verification.derivations.arithmetic.figures import Figure, read_figure
from upheld.verification.derivations.arithmetic.goal import is_short_answer, subject_terms
from upheld.verification.derivations.arithmetic.operands import is_stated
from upheld.verification.derivations.wording import around, notation_of_turns
from upheld.verification.english.comparisons import ANSWERS_YES_OR_NO, BETWEEN, RANGE, Bound, bound_of, noun_phrase
from upheld.verification.findings import Finding, Scene
from upheld.verification.index import Entry
from upheld.verification.values import Value, find_values

_MOST_FINDINGS = 3
_MOST_PICKS = 3
_LONGEST_TURN = 600
"""A longer turn of the user's is a pasted document, whose figures are not the user's own."""
_MOST_FIGURES = 4
_MOST_VALUES = 12
_OPENING = 12
_FURTHEST = 20
"""A limit in another unit that is so many times off, as 48 hours is from 7 months, is about something else."""


class _Amount(NamedTuple):
    figure: Figure
    noun: str
    """The stem of what a bare number counts."""
    told: str

    @property
    def size(self) -> float:
        return float(self.figure.value.amount)


class _Limit(NamedTuple):
    amount: _Amount
    bound: Bound
    entry: Entry
    top: _Amount | None = None
    """Where it ends, if it is a range."""

    def admits(self, amount: _Amount) -> bool:
        is_below_top = not self.top or Bound.AT_MOST.admits(amount.size, self.top.size)
        return is_below_top and self.bound.admits(amount.size, self.amount.size)


def limits(scene: Scene) -> Iterator[Finding]:
    """Sentences such as "45 days is not within 30 days.", which leave the verdict to the model."""
    if not any(entry.values for entry in scene.selection.entries) or not (figures := _users_figures(scene)):
        return
    kinds = {amount.figure.kind for amount in figures}
    entries, subject = scene.selection.picks[:_MOST_PICKS], subject_terms(scene)
    if _answers_yes_or_no(scene):
        # A short answer has few words to find its limit by, so what stands beside the picks counts too.
        entries += scene.selection.entries if is_short_answer(scene) else []
    elif not scene.values:
        entries = [entry for entry in entries if not subject.isdisjoint(entry.terms)]
    stated = [limit for entry in dict.fromkeys(entries) if not entry.is_argument for limit in _limits_in(entry, kinds)]
    compared: dict[tuple[float, float], tuple[_Amount, _Limit]] = {}
    for amount in figures:
        for limit in _limits_on(amount, stated):
            compared.setdefault((amount.size, limit.amount.size), (amount, limit))
    yield from (_compare(*pair) for pair in islice(compared.values(), _MOST_FINDINGS))


def _answers_yes_or_no(scene: Scene) -> bool:
    if scene.language.is_english:
        return ANSWERS_YES_OR_NO.match(scene.statement) is not None
    return scene.language.yes_or_no.occur_in(scene.language.fold(scene.statement[:_OPENING]))


def _limits_on(amount: _Amount, stated: Sequence[_Limit]) -> list[_Limit]:
    """Those in its own unit, if there are any. Of several tiers, the one that it is in comes first."""
    comparable = [limit for limit in stated if _are_comparable(amount, limit)]
    same_unit = [limit for limit in comparable if math.isclose(limit.amount.figure.unit, amount.figure.unit)]
    alike = [
        limit for limit in comparable if 1 / _FURTHEST <= (limit.amount.size or 1) / (amount.size or 1) <= _FURTHEST
    ]
    return sorted(same_unit or alike, key=lambda limit: bool(limit.top) and not limit.admits(amount))


def _users_figures(scene: Scene) -> list[_Amount]:
    """The user's figures; the claim's, where it holds them against a limit; or else those of the record picked."""
    question = scene.context.question
    is_pasted = any(len(entry.source.text) > _LONGEST_TURN for entry in scene.index.users_words[-1:])
    found = [] if is_pasted else _plain_amounts(question, find_values(question, notation_of_turns(scene)))
    for entry in scene.selection.entries:
        if entry.speaker is Speaker.USER and len(entry.source.text) <= _LONGEST_TURN:
            found += _plain_amounts(entry.passage.text, entry.values)
    if len(scene.values) > 1 and any(bound_of(*around(scene.statement, v)) for v in scene.values[:_MOST_VALUES]):
        own = _plain_amounts(scene.statement, scene.values)
        found += [amount for amount in own if is_stated(amount.figure.value, scene.index)]
    if not found:
        for entry in scene.selection.picks[:2]:
            if entry.passage.record and entry.passage.record.family is None and not entry.is_argument:
                found += _plain_amounts(entry.passage.text, entry.values)
    return found[:_MOST_FIGURES]


def _plain_amounts(text: str, values: Sequence[Value]) -> list[_Amount]:
    """Those that are neither limits themselves nor the ends of a range."""
    values = values[:_MOST_VALUES]
    ends = [end for pair in pairwise(values) if RANGE.fullmatch(text, pair[0].end, pair[1].start) for end in pair]
    amounts = (_amount(text, v) for v in values if v not in ends and not bound_of(*around(text, v)))
    return [amount for amount in amounts if amount]


def _amount(text: str, value: Value) -> _Amount | None:
    figure = None if value.doubtful else read_figure(text, value)
    phrase, stems = ("", []) if value.dimension or value.language != "en" else noun_phrase(text, value.end)
    told = f"{text[value.start : value.end]} {phrase.partition(' ')[0]}".strip()
    return _Amount(figure, "".join(stems[:1]), told) if figure else None


def _limits_in(entry: Entry, kinds: set[str]) -> Iterator[_Limit]:
    text = entry.passage.text
    amounts = [amount for value in entry.values[:_MOST_VALUES] if (amount := _amount(text, value))]
    for amount, following in zip(amounts, [*amounts[1:], None], strict=False):
        low = amount.figure.value
        if amount.figure.kind not in kinds:
            continue
        if following and following.figure.kind == amount.figure.kind and following.size > amount.size:
            gap = text[low.end : following.figure.value.start]
            if RANGE.fullmatch(gap) or (gap == " and " and BETWEEN.search(text, 0, low.start)):
                yield _Limit(amount._replace(noun=following.noun), Bound.AT_LEAST, entry, following)
                continue
        if bound := bound_of(*around(text, low)):
            yield _Limit(amount, bound, entry)


def _are_comparable(amount: _Amount, limit: _Limit) -> bool:
    ours, theirs = amount.figure, limit.amount.figure
    if ours.kind != theirs.kind or amount.noun != limit.amount.noun or not (ours.kind or amount.noun):
        return False
    currencies = {ours.value.dimension, theirs.value.dimension} - {"money"}
    is_its_own = limit.entry.speaker is Speaker.USER and ours.written.casefold() in limit.entry.source.text.casefold()
    is_its_own = is_its_own or any(ours.value is value for value in limit.entry.values)
    return len(currencies) <= 1 and not is_its_own


def _compare(amount: _Amount, limit: _Limit) -> Finding:
    written, low = amount.told, limit.amount
    admitted = limit.admits(amount)
    if limit.top:
        told = f"{'' if admitted else 'not '}between {low.told} and {limit.top.told}"
        working = f"{written} is {'in' if admitted else 'outside'} {low.told} to {limit.top.told}"
    else:
        told = f"{limit.bound.value[not admitted]} {low.told}"
        sign = "=" if amount.size == low.size else "<>"[amount.size > low.size]
        working = f"{written} {sign} {low.told}"
    sentence = f"{written[0].upper()}{written[1:]} is {told}."
    return Finding(sentence=sentence, holds=None, working=working, entries=(limit.entry,))
