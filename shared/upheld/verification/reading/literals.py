"""Parses JSON and Python literals, with offsets."""

import re

from upheld.verification.english.keys import NO, UNKNOWN, YES
from upheld.verification.reading.strings import locator, text_node, unescape
from upheld.verification.reading.tree import DEEPEST, SHORT, Kind, Node

_STRING = r""""(?:[^"\\]++|\\.)*+"|'(?:[^'\\]++|\\.)*+'"""
_NUMBER = r"-?\d[\d.eE+-]*+"
_CONSTANTS = {"true": YES, "false": NO, "null": UNKNOWN, "none": UNKNOWN, "nan": UNKNOWN}
_TOKEN = re.compile(
    rf"""[\s,]*+(?:u?(?P<key>{_STRING})\s*+:\s*+)?
    (?:(?P<open>[\[{{])|(?P<close>[\]}}])|u?(?P<string>{_STRING})|(?P<number>{_NUMBER})
      |(?P<constant>true|false|null|True|False|None|NaN))""",
    re.X | re.S,
)
_OPENING = re.compile(r"\s*+(?=[\[{])")
_STRINGS_IN_STRINGS = 4
_LONG_LIST = 200
"""Past this many members, a list keeps only the values that are new to it."""


def parse_literal(text: str, start: int, depth: int = 0) -> Node | None:
    """The object or list at `start`. None if it is not one."""
    stack: list[tuple[Node, list[Node], set[str]]] = []
    position = start
    while (token := _TOKEN.match(text, position)) and len(stack) <= DEEPEST:
        position, kind = token.end(), token.lastgroup or ""
        if kind == "open":
            node = Node(Kind.OBJECT if token[kind] == "{" else Kind.LIST, token.start(kind), position)
            stack.append((_with_key(node, token), [], set()))
        elif not stack:
            break
        elif kind == "close":
            node, node.children, _ = stack.pop()
            node.end = position
            if not stack:
                return node
            stack[-1][1].append(node)
        else:
            _, members, seen = stack[-1]
            if len(members) >= _LONG_LIST and not token["key"]:
                if token[kind] in seen:
                    continue
                seen.add(token[kind])
            members.append(_with_key(_scalar(token, kind, depth), token))
    return None


def parse_whole(text: str, depth: int = 0) -> Node | None:
    """The object or list that is all of a text."""
    opening = _OPENING.match(text)
    node = parse_literal(text, opening.end(), depth) if opening else None
    return node if node and not text[node.end :].strip() else None


def _with_key(node: Node, token: re.Match[str]) -> Node:
    if key := token["key"]:
        node.key, node.start = unescape(key[1:-1]).strip(), token.start("key")
    return node


def _scalar(token: re.Match[str], kind: str, depth: int) -> Node:
    start, end = token.span(kind)
    if kind == "number":
        return Node(Kind.NUMBER, start, end, token[kind][:SHORT])
    if kind == "constant":
        return Node(Kind.FLAG, start, end, _CONSTANTS[token[kind].casefold()])
    written = token[kind][1:-1]
    value, locate = unescape(written), locator(written, start + 1)
    # Tool results often hold a record as a string.
    if depth < _STRINGS_IN_STRINGS and (inner := parse_whole(value, depth + 1)):
        inner.move(locate)
        inner.start, inner.end = start, end
        return inner
    return text_node(value, start, end, locate)
