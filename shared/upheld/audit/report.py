"""A page about any number of answers, written in flat memory."""

import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import IO, NamedTuple

from upheld.audit.failures import failures_in
from upheld.audit.groups import Group, Groups
from upheld.domain.case import Case
from upheld.domain.result import Decision, Label, Result
from upheld.errors import ModelError
from upheld.inference.embeddings import load_embedder
from upheld.rendering.page import page_pieces, render_card

_SHOWN = 50
"""Groups of each label."""
_PARTS = {
    Label.CONTRADICTED: ("What the documents contradict", "Fix the bot, or the document if that is out of date."),
    Label.UNSUPPORTED: ("What the documents do not cover", "Add it to the documents if it is true, or stop the bot."),
}


class Part(NamedTuple):
    """The commonest groups of one label."""

    label: Label
    title: str
    advice: str
    groups: list[Group]
    rarer: int
    """Claims in none of them."""


class Report:
    """Give it each answer as it is verified. What it shows of each waits in a file."""

    def __init__(self, cards: IO[str], *, alone: bool) -> None:
        self._cards, self._alone = cards, alone
        self._groups: Groups | None = None
        self.ungrouped = ""
        """Why the failed claims are not grouped, if they should have been."""
        self._checkers: set[str] = set()
        self.counts: Counter[Decision] = Counter()

    def add(self, case: Case, result: Result) -> None:
        """`case` must have the sources that the result's evidence is in."""
        number = self.counts.total() + 1
        self._cards.write(render_card(case, result, number, alone=self._alone))
        self.counts[result.decision] += 1
        self._checkers.add(result.checker)
        if self._alone or self.ungrouped:
            return
        try:
            for failure in failures_in(case, result.claims):
                self._groups = self._groups or Groups(load_embedder())
                self._groups.add(failure, number, result.id or f"Answer {number}")
        except ModelError as error:  # The verdicts are still worth a page.
            self._groups, self.ungrouped = None, f"The failed claims are not grouped. {error}"

    def page(self, *, note: str = "", left_out: Sequence[str] = ()) -> Iterator[str]:
        """In pieces: the shares, the groups of failed claims, then every answer."""
        self._cards.seek(0)
        parts = [_part(self._groups, label) for label in _PARTS] if self._groups else []
        left_out = [*filter(None, [self.ungrouped]), *left_out]
        cards = iter(lambda: self._cards.read(1 << 16), "")
        return page_pieces(
            cards, self.counts, self._checkers, title="Verification", note=note, parts=parts, left_out=left_out
        )


@contextmanager
def open_report(*, alone: bool = False) -> Iterator[Report]:
    """A report on one answer `alone` has no groups, and so needs no embedding model."""
    with tempfile.TemporaryFile("w+", encoding="utf-8", newline="") as cards:
        yield Report(cards, alone=alone)


def _part(groups: Groups, label: Label) -> Part:
    shown = groups.commonest(label)[:_SHOWN]
    return Part(label, *_PARTS[label], shown, groups.claims[label] - sum(group.claims for group in shown))
