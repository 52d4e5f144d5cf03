"""A result for a terminal or a log."""

import os
import re
import sys
from collections.abc import Iterator

from upheld.domain.case import Case
from upheld.domain.result import Claim, Decision, Label, Result
from upheld.rendering.printable import one_line, printable
from upheld.rendering.view import SYMBOLS, Quoter, asked, cut, explain, opinion

_COLORS = {
    Label.SUPPORTED: "green",
    Label.CONTRADICTED: "red",
    Label.UNSUPPORTED: "yellow",
    Label.SKIPPED: "dim",
    Label.UNCHECKED: "magenta",
    Decision.ALLOWED: "green",
    Decision.FLAGGED: "yellow",
    Decision.BLOCKED: "red",
}
_MARGIN = 18


def paint(text: str, style: str, color: bool) -> str:
    if not color:
        return text
    from rich.style import Style  # Here, so that output for a program does not wait for rich.

    return Style.parse(style).render(text)


def stdout_takes_color() -> bool:
    """Whether standard output is a terminal that wants colour. `NO_COLOR` and `FORCE_COLOR` are honoured."""
    if not sys.stdout.isatty() and "FORCE_COLOR" not in os.environ:
        return False
    from rich.console import Console

    console = Console()
    return console.color_system is not None and not console.no_color


def render_text(case: Case, result: Result, *, color: bool | None = None) -> str:
    """The decision, then each claim with its label and evidence.

    By default there is colour only if standard output is a terminal. Labels are always spelled out, and nothing in
    the case can start a line or send an escape sequence.
    """
    colored = stdout_takes_color() if color is None else color
    heading = [
        paint(result.decision.upper(), f"bold {_COLORS[result.decision]}", colored),
        one_line(result.id or ""),
        paint(f"risk {result.risk:.2f}", "dim", colored),
        "(the answer asserts nothing)" if result.abstained else "",
    ]
    lines = ["  ".join(filter(None, heading))]
    if question := asked(case):
        lines.append(paint("    question".ljust(_MARGIN), "dim", colored) + one_line(question))
    quoter = Quoter(case)
    for claim in result.claims:
        lines.extend(_claim_lines(case, claim, quoter, colored))
    return "\n".join(lines)


def _claim_lines(case: Case, claim: Claim, quoter: Quoter, colored: bool) -> Iterator[str]:
    color = _COLORS[claim.label]
    words = "".join(
        paint(re.sub(r"\s+", " ", printable(run)), f"bold underline {color}" if fault else color, colored)
        for run, fault in cut(claim.text, claim.faults, claim.start)
    )
    yield paint(f"  {SYMBOLS[claim.label]} {claim.label}".ljust(_MARGIN), color, colored) + words
    if why := explain(claim):
        faults = ", ".join(f'"{one_line(case.answer[fault.start : fault.end])}"' for fault in claim.faults)
        yield " " * _MARGIN + (f"{why}: {faults}" if faults else why)
    if claim.derivation:
        yield " " * _MARGIN + f"working: {one_line(claim.derivation)}"
    if claim.opinion:
        yield " " * _MARGIN + one_line(opinion(claim))
    for quote in quoter.quotes(claim):
        yield " " * _MARGIN + paint(f"[{one_line(quote.origin)}] {one_line(quote.text)}", "dim", colored)
