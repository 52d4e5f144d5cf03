"""Results as one HTML page that loads nothing and runs no script."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING

from upheld.domain.case import Case
from upheld.domain.result import Decision, Result
from upheld.rendering.printable import clipped, printable
from upheld.rendering.scripts import direction, unescaped
from upheld.rendering.shares import percent, shares_of
from upheld.rendering.view import SYMBOLS, Quoter, asked, cut, explain, opinion, who

if TYPE_CHECKING:
    from jinja2 import Environment


def render_html(
    cases: Case | Iterable[Case], results: Result | Iterable[Result], *, title: str = "Verification", note: str = ""
) -> str:
    """A self-contained page for a case and its result, or for many cases and their results in the same order."""
    found = [results] if isinstance(results, Result) else list(results)
    verified = zip([cases] if isinstance(cases, Case) else cases, found, strict=True)
    cards = (render_card(*pair, number, alone=len(found) == 1) for number, pair in enumerate(verified, 1))
    counts, checkers = Counter(result.decision for result in found), {result.checker for result in found}
    return "".join(page_pieces(cards, counts, checkers, title=title, note=note))


def render_card(case: Case, result: Result, number: int, *, alone: bool) -> str:
    """The part of a page that shows one answer, which is the `number`th from 1."""
    return templates().get_template("card.html").render(case=case, result=result, number=number, alone=alone)


def page_pieces(
    cards: Iterable[str],
    counts: Counter[Decision],
    checkers: Iterable[str],
    *,
    title: str,
    note: str,
    parts: Sequence[object] = (),
    left_out: Sequence[str] = (),
) -> Iterator[str]:
    """A page bit by bit, so that it need not be held whole. `parts` are an audit's groups of failed claims."""
    from markupsafe import Markup

    return (
        templates()
        .get_template("verification.html")
        .generate(
            title=title,
            note=note,
            cards=map(Markup, cards),
            shares=shares_of(counts),
            total=counts.total(),
            checkers=sorted(checkers),
            parts=parts,
            left_out=left_out,
        )
    )


@cache
def templates() -> "Environment":
    """Our page templates. Every value that they print is escaped and made printable."""
    from jinja2 import Environment, PackageLoader, StrictUndefined  # Here, since most commands write no page.

    environment = Environment(
        loader=PackageLoader("upheld.rendering"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
    environment.globals.update(symbols=SYMBOLS, cut=cut, explain=explain, opinion=opinion)
    environment.globals.update(Quoter=Quoter, asked=asked, who=who, clipped=clipped, percent=percent)
    environment.globals.update(direction=direction, unescaped=unescaped)
    return environment
