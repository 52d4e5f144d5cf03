"""The pieces of an answer, which get a verdict each."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto

from upheld.verification.markup import Word


class Shape(Enum):
    PROSE = auto()
    HEADING = auto()
    ITEM = auto()
    """The first sentence of a list item."""
    ROW = auto()
    """A table's row, or one cell of a row that compares things."""
    CODE = auto()
    FIELD = auto()
    """A value of a JSON or YAML answer, or one sentence of a long value."""
    REASONING = auto()
    """A block such as `<think>...</think>`. It has no words."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Piece:
    """A claim that has no verdict yet. `answer[start:end] == text`."""

    text: str
    start: int
    end: int
    shape: Shape
    words: tuple[Word, ...] = ()
    """What it says, without markup. A table row has its headers, and a field its key."""
    markers: tuple[str, ...] = ()
    """The names in its citation markers."""
    indent: int | None = None
    """How far in it starts, or None if it continues a line."""
    opens_paragraph: bool = False
    path: tuple[str, ...] = ()
    """Of a field: the keys above it, and the fields that name the objects that it lies in."""
    language: str = ""
    """Of code: the word after the opening fence, in lower case."""

    @property
    def statement(self) -> str:
        return " ".join(word.text for word in self.words)


def ending_with(mark: str, words: Sequence[Word]) -> list[Word]:
    """The same words, with a punctuation mark after the last."""
    return [*words[:-1], words[-1]._replace(text=words[-1].text + mark)] if words else []


def label_for(words: Sequence[Word], label: str) -> list[Word]:
    """A key or a header, to put before these words. It takes up no characters of the answer."""
    return ending_with(":", [Word(text, words[0].start, words[0].start) for text in label.split()]) if words else []
