"""Reads a JSON source as passages. False is a denial, and null is unknown."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import groupby

from upheld.verification.markup import plain
from upheld.verification.passages import Passage
from upheld.verification.sentences import sentences
from upheld.verification.values.dates import name_days

_STRING = r""""(?:[^"\\]++|\\.)*+"|'(?:[^'\\]++|\\.)*+'"""
_TOKEN = re.compile(
    rf"""[\s,]*+(?:u?(?P<key>{_STRING})\s*+:\s*+)?
    (?:(?P<open>[\[{{])|(?P<close>[\]}}])|u?(?P<string>{_STRING})|(?P<number>-?\d[\d.eE+-]*+)
      |(?P<constant>true|false|null|True|False|None|NaN))""",
    re.X | re.S,
)
_ESCAPE = re.compile(r"(?:\\u[0-9a-fA-F]{4})+|\\.", re.S)
_CONSTANTS = {"true": "yes", "false": "no", "null": "unknown", "none": "unknown", "nan": "unknown"}
_HUMP = re.compile(r"(?<=[a-z]{2})(?=[A-Z][a-z])|_")
_SNAKE_CASE = re.compile(r"[a-z]+(?:_[a-z]+)+")
_DEEPEST = 100
_SHORT = 60
"""A value up to this long is read whole, beside its neighbours."""


@dataclass(slots=True)
class _Node:
    key: str
    start: int
    end: int
    value: str | None = None
    """None for an object or a list."""
    value_start: int = 0
    is_flag: bool = False
    children: list["_Node"] = field(default_factory=list)

    @property
    def is_short(self) -> bool:
        return self.value is not None and len(self.value) <= _SHORT


def read_record(text: str, start: int) -> tuple[list[Passage], int] | None:
    """The passages of the JSON value (or Python literal) at `start`, and where it ends. None if it is not one."""
    stack = [_Node("", start, start)]
    position = start
    while (token := _TOKEN.match(text, position)) and len(stack) <= _DEEPEST:
        position, kind = token.end(), token.lastgroup or ""
        if kind == "close":
            stack.pop().end = position
            if len(stack) == 1:
                root = stack[0].children[0]
                return list(_passages(text, root, ())), position
            continue
        node = _Node(
            _unescape((token["key"] or "")[1:-1]).strip(), token.start("key" if token["key"] else kind), position
        )
        stack[-1].children.append(node)
        if kind == "open":
            stack.append(node)
        elif kind == "string":
            node.value, node.value_start = _unescape(token[kind][1:-1]), token.start(kind) + 1
        else:
            node.value, node.is_flag = _CONSTANTS.get(token[kind].casefold(), token[kind]), kind == "constant"
    return None


def _passages(text: str, node: _Node, path: tuple[str, ...], is_item: bool = False) -> Iterator[Passage]:
    heading = ", ".join(path[-2:])
    children = node.children
    if node.value and node.value[0] in "{[" and (nested := _nested(text, node)):
        yield from nested
    elif node.value is not None and not node.is_short:
        heading = ", ".join(filter(None, [*path[-1:], _label(node.key)]))
        spaced = re.sub(r"\\[nr]", " \n", text[node.value_start : node.end - 1].replace("\\\\", "\\/"))
        for start, end in sentences(spaced, 0, len(spaced)):
            start, end = node.value_start + start, node.value_start + end
            yield Passage(start, end, plain(_unescape(text[start:end])), heading, True, node.key)
    elif not children:
        yield Passage(node.start, node.end, _fields([node]), heading, True, node.key)
    elif len(children) <= 8 and all(c.is_short for c in children) and not all(c.is_flag for c in children):
        heading = ", ".join([*path, _label(node.key)][-2:]).removesuffix(", ")
        yield Passage(node.start, node.end, _fields(children), heading, True, " ".join(c.key for c in children))
    else:
        inner = (*[step for step in path if ": " in step][-1:], _label(node.key)) if node.key else path
        # The first field of an object in a list tends to say which one it is, so the others are read under it.
        name = children[0] if children[0].key and children[0].is_short and not children[0].is_flag else None
        for child in children:
            named = name and child is not name and is_item
            below = (*inner, _fields(children[:1]).rstrip(".")) if named else inner
            yield from _passages(text, child, below, is_item=not child.key)


def _nested(text: str, node: _Node) -> list[Passage]:
    """The passages of a record that was stored as a string, as tool results often are."""
    inner = text[node.value_start : node.end - 1].replace('\\"', '" ').replace("\\n", "  ")
    passages, end = read_record(inner, 0) or ([], 0)
    shift, label = node.value_start, _label(node.key)
    moved = (replace(p, start=p.start + shift, end=p.end + shift, heading=p.heading or label) for p in passages)
    return [] if inner[end:].strip() else list(moved)


def _fields(nodes: list[_Node]) -> str:
    """ "key: value" for each, with neighbours that share a value written once."""
    parts = []
    for value, group in groupby(nodes, key=lambda node: "none" if node.value is None else node.value):
        keys = name_days(", ".join(filter(None, (_label(node.key) for node in group))))
        readable = value.replace("_", " ") if _SNAKE_CASE.fullmatch(value) else plain(value) or "unknown"
        parts.append(f"{keys}: {readable}" if keys else readable)
    return "; ".join(parts).removesuffix(".") + "."


def _label(key: str) -> str:
    return _HUMP.sub(" ", key[: 2 * _SHORT]).lower()


def _unescape(raw: str) -> str:
    def character(escape: re.Match[str]) -> str:
        if escape[0][1] not in "ubfnrt" or escape[0] == "\\u":
            return escape[0][1]
        return str(json.loads(f'"{escape[0]}"')).encode(errors="replace").decode()

    return _ESCAPE.sub(character, raw)
