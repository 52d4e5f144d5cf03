"""Values that need no calculation: a table's figure with its scale word, and a result that the answer repeats."""

import math
import re
from itertools import islice

from upheld.verification.derivations.arithmetic.families import layout
from upheld.verification.derivations.arithmetic.figures import Figure, read_figure, rounds_to
from upheld.verification.derivations.arithmetic.goal import subject_terms
from upheld.verification.derivations.arithmetic.operands import is_stated, stated_in
from upheld.verification.derivations.arithmetic.working import Operand, bare
from upheld.verification.english.words import terms
from upheld.verification.findings import Finding, Said, Scene
from upheld.verification.index import Entry

_OPEN_BRACKET = re.compile(r"\(\W{0,3}\Z")
_BLANK_KEY = re.compile(r"^(?:\W*:)? +")
_MOST_HOLDERS = 20
_LEAST_DIGITS = 3
"""A figure that was rounded to fewer would match too many cells."""


def rescaled(figure: Figure, scene: Scene) -> Finding | None:
    """The cell that a claim quotes with the scale that its table notes, or with the sign that brackets stand for."""
    if figure.scale == 1 and figure.number > 0:
        scales = {0.01} & layout(scene.index).scales if figure.kind == "money" else set()
    else:
        scales = {scale for scale in layout(scene.index).scales if scale > 1} if figure.scale > 1 else {1.0}
    for scale in sorted(scales, key=lambda scale: (scale != figure.scale, scale)):
        holders = islice(scene.index.holders(f"#{abs(figure.number) / scale:.9g}"), _MOST_HOLDERS)
        entries = sorted([*scene.selection.entries, *holders], key=lambda entry: _rank(entry, scene))
        for entry in entries:
            for cell in stated_in(entry):
                if _is_quoted(cell, entry, figure, scale):
                    return _as_stated(cell, entry, figure, holds=_may_be_meant(entry, scene) or None)
    return None


def repeated(figure: Figure, scene: Scene) -> Finding | None:
    """The earlier claim that grounded this value, if this one says no more of it or the value is a result."""
    for said in reversed(scene.said):
        earlier = read_figure(said.statement, said.value) if said.grounded else None
        if earlier and _repeats(figure, earlier) and _is_about_the_same(said, scene):
            before, after = said.statement[: said.value.start], said.statement[said.value.end :]
            before = before.removesuffix("-") if earlier.number < 0 else before
            return Finding(sentence=_ended(before + figure.written + after), holds=True, values=(figure.value,))
    return None


def _is_quoted(cell: Operand, entry: Entry, figure: Figure, scale: float) -> bool:
    text = entry.passage.text
    if cell.kind not in ("", figure.kind) and (figure.kind or cell.kind != "money"):
        return False
    if scale != 1 and (not entry.passage.structured or not cell.written[-1].isdigit()):
        return False
    if scale < 1 and cell.number % 1:
        return False
    is_negative = cell.number < 0 or _OPEN_BRACKET.search(text[: text.rfind(cell.written)]) is not None
    if figure.number < 0 and not is_negative:
        return False
    stated, claimed = abs(cell.number) * scale, abs(figure.number)
    is_precise = claimed / figure.step >= 10 ** (_LEAST_DIGITS - 1)
    return math.isclose(stated, claimed) or (is_precise and scale != 1 and rounds_to(stated, claimed, figure.step))


def _rank(entry: Entry, scene: Scene) -> tuple[bool, float]:
    return not scene.selection.scope.admits(entry), -entry.match(scene.selection.query)


def _may_be_meant(entry: Entry, scene: Scene) -> bool:
    """False for a cell whose row and column the claim does not speak of."""
    if scene.selection.scope.admits(entry):
        return True
    named = {term for term in terms(f"{_about(entry)} {entry.passage.key}") if term.isalpha()}
    return not named.isdisjoint(subject_terms(scene))


def _about(entry: Entry) -> str:
    return entry.passage.record.name if entry.passage.record else entry.passage.heading


def _as_stated(cell: Operand, entry: Entry, figure: Figure, holds: bool | None) -> Finding:
    passage = entry.passage
    before, _, after = passage.text.rpartition(cell.written)
    if bracket := _OPEN_BRACKET.search(before):
        before, after = before[: bracket.start()], after.replace(")", "", 1)
    parts = (_about(entry), f"{before.rstrip('$€£¥₹ ')} {figure.written}{after}")
    sentence = ", ".join(_BLANK_KEY.sub("", part) for part in parts if part)
    working = f"{bare(cell.written)} = {bare(figure.written)}"
    return Finding(sentence=_ended(sentence), holds=holds, working=working, values=(figure.value,), entries=(entry,))


def _repeats(figure: Figure, earlier: Figure) -> bool:
    """Whether it is the same number, perhaps rounded, without its unit or scale word, or as a percentage."""
    kinds = {figure.kind, earlier.kind}
    if len(kinds - {""}) > 1 or (len(kinds) == 1 and not math.isclose(figure.unit, earlier.unit)):
        return False
    if figure.kind == earlier.kind == "money" and figure.value.dimension != earlier.value.dimension:
        return False
    numbers = [earlier.number]
    if figure.scale == 1:
        numbers.append(earlier.number / earlier.scale)
    if kinds == {"", "share"}:
        numbers.append(earlier.number * (100 if figure.kind else 0.01))
    may_be_rounded = abs(figure.number) / figure.step >= 10 ** (_LEAST_DIGITS - 1)
    return any(rounds_to(number, figure.number, figure.step if may_be_rounded else 1e-9) for number in numbers)


def _is_about_the_same(said: Said, scene: Scene) -> bool:
    # One item's price that is repeated for the next item is the very fault that must be found.
    is_result = not is_stated(said.value, scene.index) and said.value.dimension != ""
    return is_result or subject_terms(scene) <= set(scene.language.terms(said.statement))


def _ended(sentence: str) -> str:
    return sentence.rstrip(" .:;,") + "."
