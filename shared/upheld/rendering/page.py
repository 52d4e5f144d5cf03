"""Results as one HTML page that loads nothing and runs no script."""

from collections import Counter
from collections.abc import Iterable
from functools import cache
from typing import TYPE_CHECKING

from upheld.domain.case import Case
from upheld.domain.result import Decision, Result
from upheld.rendering.printable import clipped, printable
from upheld.rendering.view import SYMBOLS, Quoter, asked, cut, explain, opinion, who

if TYPE_CHECKING:
    from jinja2 import Environment


def render_html(
    cases: Case | Iterable[Case], results: Result | Iterable[Result], *, title: str = "Verification", note: str = ""
) -> str:
    """A self-contained page for a case and its result, or for many cases and their results in the same order."""
    found = [results] if isinstance(results, Result) else list(results)
    counts = Counter(result.decision for result in found)
    page = templates().get_template("verification.html")
    return page.render(
        title=title,
        note=note,
        verified=zip([cases] if isinstance(cases, Case) else cases, found, strict=True),
        counts={decision: counts[decision] for decision in reversed(Decision)},
        total=len(found),
        checkers=sorted({result.checker for result in found}),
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
    environment.globals.update(Quoter=Quoter, asked=asked, who=who, clipped=clipped)
    return environment
