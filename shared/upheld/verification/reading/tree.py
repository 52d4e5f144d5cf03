"""The shape that JSON, YAML, tables and calls are all parsed into, before they are read as records."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto

SHORT = 80
"""Characters. A value up to this long is read whole, and a longer one by sentences."""
DEEPEST = 100
_LONG_LIST = 200

Span = tuple[int, int]


class Kind(Enum):
    OBJECT = auto()
    LIST = auto()
    TEXT = auto()
    NUMBER = auto()
    FLAG = auto()
    """Yes, no or unknown."""


@dataclass(slots=True)
class Node:
    """A value with its key, at `source[start:end]`."""

    kind: Kind
    start: int
    end: int
    value: str = ""
    key: str = ""
    """As written. Empty for a member of a list."""
    children: "Sequence[Node]" = ()
    """An object's fields, a list's members or a long text's sentences."""
    is_cell: bool = False
    """Its key is a column's header, which is written for people already."""

    label: str = ""
    """What an object is, where its key does not say: the section of a table's row, or the name of a call."""

    @property
    def is_container(self) -> bool:
        return self.kind in (Kind.OBJECT, Kind.LIST)

    @property
    def is_short(self) -> bool:
        return not self.is_container and not self.children

    def walk(self) -> Iterator["Node"]:
        waiting = [self]
        while waiting:
            node = waiting.pop()
            waiting += node.children
            yield node

    def move(self, locate: Callable[[int], int]) -> None:
        """Change offsets into a decoded string for offsets into the text that holds it."""
        for node in self.walk():
            node.start, node.end = locate(node.start), locate(node.end)


@dataclass(slots=True)
class Opened:
    """An object or a list that a parser has not yet seen the end of."""

    node: Node
    members: list[Node] = field(default_factory=list)
    _seen: set[str] = field(default_factory=set)

    def wants(self, value: str) -> bool:
        """Whether to keep this value of a list. A very long list keeps only those that are new to it."""
        if len(self.members) < _LONG_LIST:
            return True
        is_new = value not in self._seen
        self._seen.add(value)
        return is_new

    def close(self, end: int) -> Node:
        self.node.children, self.node.end = self.members, end
        return self.node
