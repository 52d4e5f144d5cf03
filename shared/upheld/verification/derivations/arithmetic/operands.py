"""Gathers the numbers that a claim's value may have been worked out from, the likeliest first."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import islice

from upheld.domain.conversation import Speaker
from upheld.verification.derivations.arithmetic.families import Family, Member, families_of, layout
from upheld.verification.derivations.arithmetic.figures import Figure, figures_in, read_figure
from upheld.verification.derivations.arithmetic.working import Operand, Step, finding, leaves
from upheld.verification.derivations.wording import in_english, notation_of_turns
from upheld.verification.english.arithmetic import LABELS
from upheld.verification.english.speech import SUPPOSING
from upheld.verification.findings import Finding, Scene
from upheld.verification.index import Entry, SourceIndex
from upheld.verification.values import Value

_MOST_FIELDS = 40
_SMALL_INDEX = 150
"""Passages. Of so few, any may hold an operand."""
_LONGEST_NAME = 40
_LONGEST_FIELD = 80
_ADDRESS_OR_NAME = re.compile(r"[A-Z][a-z]|\d:\d")
"""A bare number in a short field such as "12 Mill Lane", "Model 3" or "01:00+1" is no quantity."""
_MOST_REPLIES = 4
_LONGEST_REPLY = 2000


class Operands:
    """The numbers in reach of one claim. Each group is read when it is first needed."""

    def __init__(self, scene: Scene) -> None:
        self.scene = scene
        self.figures = [figure for value in scene.values if (figure := read_figure(scene.statement, value))]
        self.explained: set[Value] = set()
        """The claim's values that were worked out so far."""
        self.used: set[float] = set()
        """The numbers that those were worked out from, and which they therefore cannot explain."""
        self.accepted: list[Step] = []
        """The calculations behind them, in their order."""

    @cached_property
    def wording(self) -> str:
        """The claim, or the English for its cues."""
        return in_english(self.scene.statement, self.scene.language.code)

    def accept(self, step: Step, result: Figure) -> Finding:
        """Take a calculation as the working behind a value."""
        found = finding(step, result, result.written, holds=True)
        self.accepted.append(step)
        self.explained.update(found.values)
        self.used.update(operand.number for operand in leaves(step))
        return found

    def is_grounded(self, figure: Figure) -> bool:
        value = figure.value
        return value not in self.scene.unstated or value in self.explained or is_stated(value, self.scene.index)

    def own(self, goal: Figure) -> list[Operand]:
        """The claim's other values. A quantity may come from the question, or be the claim's own "what if"."""
        found = []
        for figure in self.figures:
            is_asked = any(operand.number == figure.number for operand in self.asked)
            is_quantity = figure.kind != goal.kind and figure.kind not in ("money", "share") and figure.number % 1 == 0
            if (
                figure is not goal
                and not _is_an_article(figure)
                and (is_asked or is_quantity or self.is_grounded(figure))
            ):
                is_given = is_asked or (is_quantity and goal.kind == "money" and SUPPOSING.search(self.wording))
                found.append(operand_of(figure)._replace(value=figure.value if is_given else None))
        return found

    @cached_property
    def said(self) -> list[Operand]:
        """The grounded values of the answer's earlier claims, in their order."""
        figures = (
            read_figure(said.statement, said.value)
            for said in self.scene.said
            if said.grounded or is_stated(said.value, self.scene.index)
        )
        return [operand_of(figure) for figure in figures if figure]

    @cached_property
    def worked_out(self) -> list[Operand]:
        """Those of them that are results themselves."""
        results = (said for said in self.scene.said if said.grounded and not is_stated(said.value, self.scene.index))
        return [operand_of(figure) for said in results if (figure := read_figure(said.statement, said.value))]

    @cached_property
    def asked(self) -> list[Operand]:
        return [operand_of(figure) for figure in figures_in(self.scene.context.question, notation_of_turns(self.scene))]

    @cached_property
    def recalled(self) -> list[Operand]:
        """The amounts of the last replies that had any, in their order. Those that are results are still unproven."""
        found: list[Operand] = []
        for reply in reversed(recent_replies(self.scene)):
            amounts = (figure for figure in figures_in(reply, notation_of_turns(self.scene)) if figure.kind == "money")
            found[:0] = [
                operand_of(figure)._replace(unproven=None if is_stated(figure.value, self.scene.index) else figure)
                for figure in amounts
            ]
            if len(found) > 1:
                break
        return found

    @cached_property
    def picked(self) -> list[Operand]:
        """From the passages that match the claim best."""
        return [operand for entry in self.scene.selection.picks for operand in stated_in(entry)]

    @cached_property
    def members(self) -> list[Member]:
        """The records that the claim is about, and then that of a tool result that has just come."""
        selection = self.scene.selection
        latest = [entry for entry in self.scene.index.entries[-_MOST_FIELDS:] if selection.scope.admits(entry)]
        results = [entry for entry in latest if entry.speaker is Speaker.TOOL and not entry.is_argument]
        return layout(self.scene.index).members([*selection.picks, *selection.entries, *results[-1:]])

    @cached_property
    def families(self) -> list[Family]:
        """The lists that those are in or beside."""
        return families_of(self.members)

    @cached_property
    def nearby(self) -> list[Operand]:
        """From the selected passages, the other fields of their records, and then the rest of a short source."""
        index, selection = self.scene.index, self.scene.selection
        fields = [entry for member in self.members[:3] for entry in islice(member.fields.values(), _MOST_FIELDS)]
        # A record names its plan or its tariff, and the rates of that stand elsewhere.
        query = {term: 1.0 for entry in fields for term in entry.terms if term.isalpha()} | selection.query
        entries = [*selection.picks, *fields, *selection.entries]
        if len(index.entries) <= _SMALL_INDEX:
            rest = [entry for entry in index.entries if entry.values and selection.scope.admits(entry)]
            entries += sorted(rest, key=lambda entry: (not entry.passage.structured, -entry.match(query)))
        numbered = dict.fromkeys(entry for entry in entries if entry.values)
        return [operand for entry in islice(numbered, _MOST_FIELDS) for operand in stated_in(entry)]


def _is_an_article(figure: Figure) -> bool:
    return figure.value.doubtful and figure.number <= 1


def is_stated(value: Value, index: SourceIndex) -> bool:
    """Whether the evidence has this number anywhere."""
    return any(key in index for key in value.keys)


def operand_of(figure: Figure, name: str = "", entry: Entry | None = None) -> Operand:
    operand = Operand(figure.number, figure.kind, figure.written, name, entry, unit=figure.unit, scale=figure.scale)
    return operand if figure.value.language == "en" else operand._replace(is_english=False)


def recent_replies(scene: Scene) -> list[str]:
    return [reply[-_LONGEST_REPLY:] for reply in scene.replies[-_MOST_REPLIES:]]


def stated_in(entry: Entry, name: str | None = None) -> list[Operand]:
    """The numbers of a passage, or of a field after its key."""
    passage = entry.passage
    if not entry.values or passage.key.rpartition(" ")[2].casefold() in LABELS:
        return []
    if name is None:
        name = passage.key[:_LONGEST_NAME]
    values = (value for value in entry.values[:_MOST_FIELDS] if value.start >= _after_key(entry) and not value.working)
    figures = [figure for value in values if not value.doubtful and (figure := read_figure(passage.text, value))]
    if passage.key and len(figures) == 1 and _ADDRESS_OR_NAME.search(passage.text, _after_key(entry)):
        figures = [figure for figure in figures if figure.kind or len(passage.text) > _LONGEST_FIELD]
    return [operand_of(figure, name, entry) for figure in figures]


def field_of(entry: Entry, name: str | None = None) -> Operand | None:
    """The number that a field holds, if that is about all that it holds."""
    found = stated_in(entry, name)
    is_whole = len(found) == 1 and len(entry.passage.text) - _after_key(entry) <= len(found[0].written) + 12
    return found[0] if is_whole else None


def distinct(operands: Iterable[Operand], most: int) -> list[Operand]:
    """The first few that differ in number or in kind."""

    def firsts() -> Iterator[Operand]:
        seen = set()
        for operand in operands:
            if operand.number and (operand.number, operand.kind) not in seen:
                seen.add((operand.number, operand.kind))
                yield operand

    return list(islice(firsts(), most))


def _after_key(entry: Entry) -> int:
    return len(entry.passage.key) if entry.passage.text.startswith(entry.passage.key) else 0
