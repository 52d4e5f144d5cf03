"""Follows a value back to the earlier reply that worked it out. That reply is no evidence, but shows what to check."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from upheld.verification.answer.context import Context
from upheld.verification.derivations.arithmetic.figures import Figure, figures_in
from upheld.verification.derivations.arithmetic.operands import is_stated, recent_replies
from upheld.verification.derivations.wording import notation_of_turns
from upheld.verification.evidence import Scope, select
from upheld.verification.findings import Finding, Said, Scene
from upheld.verification.markup import plain
from upheld.verification.values import find_values

_MOST_LINES = 30
_MOST_RESULTS = 4
"""Lines with a result of their own, before the one that is wanted, that are worked out again."""

Calculate = Callable[[Scene], Iterable[Finding]]


def carried_over(figure: Figure, scene: Scene, calculate: Calculate) -> Finding | None:
    """The working for a value that a recent reply gave too, checked again from the evidence."""
    notation = notation_of_turns(scene)
    for reply in recent_replies(scene):
        if figure.written.lstrip("-$€£¥₹").partition(".")[0] not in reply:
            continue
        lines = [plain(line) for line in reply.splitlines() if any(map(str.isdigit, line))]
        for number, line in enumerate(lines):
            twins = [f.value for f in figures_in(line, notation) if (f.number, f.kind) == (figure.number, figure.kind)]
            if twins:
                findings = _worked_again(lines[: number + 1][-_MOST_LINES:], scene, calculate)
                if found := next((f for f in findings if f.holds and f.working and twins[0] in f.values), None):
                    return replace(found, values=(figure.value,))
                return None
    return None


def _worked_again(lines: list[str], scene: Scene, calculate: Calculate) -> list[Finding]:
    """The findings for the last of a reply's lines."""
    said: list[Said] = []
    findings: list[Finding] = []
    for line, is_wanted in _worth_working(lines, scene):
        values, findings = find_values(line, notation_of_turns(scene)), []
        unstated = [value for value in values if not is_stated(value, scene.index)]
        if is_wanted:
            context = Context("", said[-1].statement if said else "")
            selection = select(Scope(scene.index), line, values, context)
            unstated = values if line is lines[-1] else unstated
            again = replace(scene, statement=line, values=values, unstated=unstated, said=tuple(said), replies=())
            findings = list(calculate(replace(again, context=context, selection=selection)))
        derived = [value for finding in findings if finding.holds for value in finding.values]
        said += [Said(value, line, value not in unstated or value in derived) for value in values]
    return findings


def _worth_working(lines: list[str], scene: Scene) -> Iterator[tuple[str, bool]]:
    has_result = [
        number
        for number, line in enumerate(lines[:-1])
        if any(
            f.kind == "money" and not is_stated(f.value, scene.index)
            for f in figures_in(line, notation_of_turns(scene))
        )
    ]
    wanted = {*has_result[-_MOST_RESULTS:], len(lines) - 1}
    return ((line, number in wanted) for number, line in enumerate(lines))
