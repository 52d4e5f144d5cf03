"""The value that is to be explained, and the part that each operand may play in it."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from upheld.verification.derivations.arithmetic.figures import Figure
from upheld.verification.derivations.arithmetic.working import Operand
from upheld.verification.derivations.wording import in_english
from upheld.verification.english.arithmetic import CLAUSE_END, NAMES_A_RESULT, Cue, cues, implied_factors
from upheld.verification.english.words import terms
from upheld.verification.findings import Scene
from upheld.verification.values import Value

_FOLLOWED_BY_A_WORD = re.compile(r" [^\W\d]|[\u3040-\u9fff]")
_SHORT_ANSWER = 3
"""Content words. A claim of so few leaves it to the question to say what was worked out."""
_TELLING = frozenset({Cue.TOTAL, Cue.DIFFERENCE, Cue.AVERAGE})
"""With one of these in a value's own clause, the cues of the other clauses are for other values."""
_LARGEST_COUNT = 24
_CENTS = re.compile(r"\.\d\d\Z")
_LARGEST_FACTOR = 1e6


@dataclass(frozen=True, slots=True)
class Goal:
    """A value of a claim that the evidence does not state."""

    figure: Figure
    cues: frozenset[Cue]
    """The claim's; for a short answer, also those of its lead-in and its question."""
    implied: tuple[Operand, ...]
    stands_alone: bool
    """A bare number that counts nothing may be a measure or an amount without its unit."""
    is_whole_claim: bool
    noun: frozenset[str]
    """The stems of what a bare number counts."""

    def is_named_like(self, operand: Operand) -> bool:
        """Whether an operand is a field whose key says that it counts the same thing."""
        entry = operand.entry
        return entry is not None and bool(self.noun) and not self.noun.isdisjoint(terms(entry.passage.key))

    @property
    def is_percentage(self) -> bool:
        return self.figure.kind == "share"

    @property
    def is_an_average(self) -> bool:
        return Cue.AVERAGE in self.cues and Cue.TOTAL not in self.cues

    def alike(self, operands: Iterable[Operand]) -> list[Operand]:
        """Those that may be added to make it, in its own unit."""
        kind, unit = self.figure.kind, self.figure.unit
        found = []
        for operand in operands:
            if operand.kind == kind:
                found.append(operand._replace(number=operand.number * operand.unit / unit) if kind else operand)
            elif (
                (not operand.kind and self._may_lack_its_unit(operand))
                or self.stands_alone
                or self.is_named_like(operand)
            ):
                found.append(operand)
        return found

    def _may_lack_its_unit(self, bare: Operand) -> bool:
        """Small bare numbers are counts and ratings, except in a table that is in thousands or millions."""
        is_cell = bare.entry is not None and bare.entry.passage.structured
        if self.is_percentage:
            return is_cell and abs(bare.number) <= 100
        if is_cell and (self.figure.scale > 1 or not bare.number):
            return True
        least = _LARGEST_COUNT if is_cell or "." in bare.written else 4 * _LARGEST_COUNT
        return abs(bare.number) > least or _CENTS.search(bare.written) is not None

    def factors(self, operands: Iterable[Operand]) -> list[Operand]:
        """Those that may multiply or divide another to make it."""
        kind = self.figure.kind
        return [
            operand
            for operand in operands
            if operand.kind not in ("money", "share") and (operand.kind != kind or not kind)
            if 0 < operand.number < _LARGEST_FACTOR and operand.number != 1
        ]


def goal_of(figure: Figure, scene: Scene) -> Goal:
    code = scene.language.code
    text = in_english(f"{scene.context.text} {scene.statement}" if is_short_answer(scene) else scene.statement, code)
    implied = implied_factors(in_english(f"{scene.context.question} {scene.statement}", code))
    stands_alone = not figure.kind and not _FOLLOWED_BY_A_WORD.match(scene.statement, figure.value.end)
    spelled_out = {value.figure: value for value in scene.values if value.dimension == "duration"}
    factors = tuple(Operand(n, "", str(n), value=spelled_out.get(n)) for n in implied)
    following = "" if figure.kind or stands_alone else scene.statement[figure.value.end :]
    noun = frozenset(scene.language.terms(" ".join(following.split()[:2])))
    spoken = (
        cues(in_english(_clause(scene.statement, figure.value), code)) if not is_short_answer(scene) else frozenset()
    )
    return Goal(
        figure, spoken if spoken & _TELLING else cues(text), factors, stands_alone, not subject_terms(scene), noun
    )


def _clause(text: str, value: Value) -> str:
    return CLAUSE_END.split(text[: value.start])[-1] + " " + CLAUSE_END.split(text[value.end :])[0]


def is_short_answer(scene: Scene) -> bool:
    return len(subject_terms(scene)) <= _SHORT_ANSWER


def subject_terms(scene: Scene) -> set[str]:
    """The stems of what a claim says besides its numbers."""
    text = scene.statement
    for value in reversed(scene.values):
        if value.figure is not None:
            text = f"{text[: value.start]} {text[value.end :]}"
    return set(scene.language.terms(text)) - NAMES_A_RESULT


def percentages(operands: Iterable[Operand]) -> list[Operand]:
    return [operand for operand in operands if operand.kind == "share" and 0 < operand.number <= 100]
