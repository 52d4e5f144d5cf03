"""Follows an answer's headings and lists, to say which thing an item is about."""

import re
from dataclasses import dataclass, field
from itertools import takewhile

from upheld.verification.answer.pieces import Piece, Shape
from upheld.verification.english.layout import is_naming_label, name_the_same_kind
from upheld.verification.languages.scripts import UNSPACED

_IN_A_WORD = rf"[^\W{UNSPACED}]"
IDENTIFIER = re.compile(
    rf"(?<!{_IN_A_WORD})(?<!-)(?:[A-Za-z][A-Za-z_-]{{0,24}}\d|\d{{1,8}}[A-Z]{{2,8}}\d|[A-Z]{{6}}(?!{_IN_A_WORD})"
    r"|\d{5,12}\b(?![.,]\d))|#\d"
)
"""How "HAT266", "BW-41000", "4WQ150", a booking code such as "ZFAQEY" or "#12" starts."""
_LABEL = re.compile(r"(?P<label>[^\s:]{1,30}(?: [^\s:]{1,30}){0,4}):(?: |\Z)")
_NUMBERED = re.compile(r"(?:Step |\*\*|（)?\d|[①-⑳]|[一二三四五六七八九十]、")
_BOLD_LINE_LEVEL = 7


def label_of(statement: str) -> str:
    """The "Price" of "Price: $146", or nothing."""
    found = _LABEL.match(statement)
    return found["label"] if found else ""


def is_item(piece: Piece) -> bool:
    """A line such as "Price: $146" is an item even without a bullet."""
    is_field_line = piece.indent is not None and bool(label_of(piece.statement)) and not piece.statement.endswith(":")
    return piece.shape is Shape.ITEM or (piece.shape is Shape.PROSE and is_field_line)


@dataclass(slots=True)
class _List:
    """The items at one depth."""

    depth: tuple[int, bool]
    latest: str = ""
    naming: list[str] = field(default_factory=list)
    """The items that say which thing a run of fields is about: the first of them, and the latest."""

    def add(self, statement: str) -> list[str]:
        """Take in the next item, and give the earlier ones that say whose it is."""
        label = label_of(statement)
        if not label:
            self.naming = []
        elif statement.endswith(":"):
            self.naming = [earlier for earlier in self.naming if not earlier.endswith(":")]
        # "Return flight" after "Outbound flight" starts the next thing.
        siblings = list(takewhile(lambda earlier: not name_the_same_kind(label_of(earlier), label), self.naming))
        has_identifier = IDENTIFIER.search(statement, len(label)) is not None
        is_naming = _has_a_naming_label(statement) or (has_identifier and not siblings)
        self.naming = [*siblings[:1], statement] if is_naming else siblings
        self.latest = statement
        return [sibling for sibling in siblings if not has_identifier or _has_a_naming_label(sibling)]

    def add_child(self) -> None:
        """A bare label such as "Flights:" that has items under it says nothing of the items beside it."""
        if self.latest.endswith(":") and self.naming[-1:] == [self.latest]:
            self.naming.pop()


def _has_a_naming_label(statement: str) -> bool:
    return statement.endswith(":") or is_naming_label(label_of(statement))


class Outline:
    """The headings, the lead-in and the list items that the next piece stands under."""

    def __init__(self) -> None:
        self.lead_in = ""
        self._headings: list[tuple[int, str]] = []
        self._lists: list[_List] = []

    @property
    def in_list(self) -> bool:
        return bool(self._lists)

    @property
    def headings(self) -> list[str]:
        """The nearest heading, after those above it that have an identifier."""
        return _nearest([statement for _, statement in self._headings], 1)

    @property
    def items(self) -> list[str]:
        """The items that are still open, outermost first."""
        return _nearest([level.latest for level in self._lists], 2)

    def add_heading(self, piece: Piece) -> None:
        level = len(piece.text) - len(piece.text.lstrip("#")) or _BOLD_LINE_LEVEL
        self._headings = [*(heading for heading in self._headings if heading[0] < level), (level, piece.statement)]
        self.lead_in, self._lists = "", []

    def add_item(self, piece: Piece) -> list[str]:
        """Take in an item, and give the parents and the siblings that say what it is about."""
        if piece.shape is Shape.PROSE and piece.opens_paragraph and not piece.indent:
            self.close_lists()
        # Bullets under a numbered item belong to it even when they are not indented.
        depth = (piece.indent or 0, not _NUMBERED.match(piece.text))
        self._lists = [level for level in self._lists if level.depth <= depth]
        if not self._lists or self._lists[-1].depth < depth:
            self._open_list(depth)
        parents = [item for level in self._lists[:-1] for item in dict.fromkeys([*level.naming[:1], level.latest])]
        return _nearest(parents, 2) + self._lists[-1].add(piece.statement)

    def _open_list(self, depth: tuple[int, bool]) -> None:
        if self._lists:
            self._lists[-1].add_child()
        self._lists.append(_List(depth))

    def close_lists(self) -> None:
        if self._lists:
            self.lead_in, self._lists = "", []


def _nearest(statements: list[str], count: int) -> list[str]:
    """The last few, after the nearest of the others that has an identifier."""
    return [statement for statement in statements[:-count] if IDENTIFIER.search(statement)][-1:] + statements[-count:]
