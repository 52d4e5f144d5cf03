"""What the fields of JSON and YAML answers have in common: how they read, and what says whose they are."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from upheld.verification.answer.buffer import Buffer
from upheld.verification.answer.pieces import Piece, Shape, label_for
from upheld.verification.english.layout import CITING_KEYS, REPLY_KEYS, is_naming_label
from upheld.verification.markup import Word

DEEPEST = 24
_NULLS = ("null", "~")
_LONGEST_NAME = 8


class Level(NamedTuple):
    """An object or a list that is still open."""

    key: str
    """The key that it stands under."""
    is_list: bool = False
    name: str = ""
    """The statement of the field that tells this object from others."""
    indent: int = 0


Levels = tuple[Level, ...]


def field(
    buffer: Buffer, span: tuple[int, int], levels: Levels, key: str, value: tuple[list[Word], list[str]]
) -> Piece:
    """A piece that reads "key: value". The value is its words, and the names in its citation markers."""
    words, markers = value
    text = " ".join(word.text for word in words)
    if (
        text.casefold() in _NULLS
        or not any(map(str.isalnum, text))
        or (key in CITING_KEYS and text in buffer.source_ids)
    ):
        words = []
    label = "" if key in REPLY_KEYS and len(levels) == 1 else key
    piece = buffer.piece(*span, Shape.FIELD, label_for(words, label) + words, markers)
    path = [part for level in levels for part in (level.key if level.key != key else "", level.name) if part]
    return replace(piece, path=tuple(dict.fromkeys(path)))


def named_by(piece: Piece, key: str, levels: Levels) -> Levels:
    """The levels after this field. An object is named by its first field like "id" or "name", or in a list by any."""
    if not levels or levels[-1].is_list or not 0 < len(piece.words) <= _LONGEST_NAME:
        return levels
    current = levels[-1].name
    stands_in = not current and _is_in_a_list(levels)
    if stands_in or (is_naming_label(key) and not is_naming_label(current.partition(":")[0])):
        return (*levels[:-1], levels[-1]._replace(name=piece.statement))
    return levels


def _is_in_a_list(levels: Sequence[Level]) -> bool:
    return len(levels) > 1 and levels[-2].is_list
