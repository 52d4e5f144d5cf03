"""Parses JSON, JSON Lines, Python's reprs and the arguments of calls, with offsets."""

import re
import sys
from dataclasses import replace

from upheld.verification.english.keys import NO, UNKNOWN, YES
from upheld.verification.reading.strings import locator, text_node, unescape
from upheld.verification.reading.tree import DEEPEST, SHORT, Kind, Node, Opened

CONSTANTS = {"true": YES, "false": NO, "null": UNKNOWN, "none": UNKNOWN, "nan": UNKNOWN}

_STRING = r""""(?:[^"\\]++|\\.)*+"|'(?:[^'\\]++|\\.)*+'"""
_NAME = r"[A-Za-z_][\w.]{0,80}+"
_KEY = rf"u?(?P<key>{_STRING})\s*+:|(?P<bare_key>\w{{1,80}}+)\ ?(?:=|:(?!\d)|(?<!\d):)"
_OPEN = rf"(?P<open>[\[{{]|(?:{_NAME})?\()"
_LAST_OF_ITS_FIELD = r"(?=\s*+[,)\]}])"
_SCALARS = rf"""[ub]?(?P<string>{_STRING}) | (?P<number>-?\.?\d(?:[\d_eE+-]|\.(?!\.))*+)
    | (?P<constant>true|false|null|True|False|None|NaN)\b | (?P<name>{_NAME}){_LAST_OF_ITS_FIELD}
    | <{_NAME}:\ (?P<enum>{_STRING})>"""
_TOKEN = re.compile(rf"[\s,]*+(?:(?:{_KEY})\s*+)?(?:{_OPEN}|(?P<close>[\]}})])|{_SCALARS})", re.X | re.S)
_OPENING = re.compile(r"""[\s\ufeff]*+(?="?[\[{])""")
_NEXT_OBJECT = re.compile(r",?[ \t]*+\r?\n\s*+(?=\{)")
_CUT_SHORT = re.compile(r"[^\]}]{0,2000}+(?:(?<=[a-z.…])\]\s*)?\Z")
"""The rest of a value, and perhaps a note such as "[truncated]"."""
_STRINGS_IN_STRINGS = 4


def parse_literal(text: str, start: int, end: int = sys.maxsize, depth: int = 0) -> Node | None:
    """The object, list or call at `start`. None if it is not one."""
    stack: list[Opened] = []
    position = start
    while token := _TOKEN.match(text, position, end):
        position, kind = token.end(), token.lastgroup or ""
        if kind == "open":
            if len(stack) == DEEPEST:
                return None
            stack.append(Opened(_with_key(_container(token), token)))
        elif not stack:
            held = _scalar(token, kind, depth) if kind == "string" else None
            return held if held and held.is_container else None
        elif kind == "close":
            node = _settled(stack.pop().close(position))
            if not stack:
                return node
            stack[-1].members.append(node)
        elif token["key"] or token["bare_key"] or stack[-1].wants(token[kind]):
            stack[-1].members.append(_with_key(_scalar(token, kind, depth), token))
    return _cut_short(stack, position, text) if stack and _CUT_SHORT.match(text, position) else None


def parse_lines(text: str, start: int) -> Node | None:
    """As `parse_literal`, but objects on one line after another make a list."""
    first = parse_literal(text, start)
    if not first or first.kind is not Kind.OBJECT:
        return first
    members = [first]
    while (gap := _NEXT_OBJECT.match(text, members[-1].end)) and (member := parse_literal(text, gap.end())):
        members.append(member)
    return Node(Kind.LIST, start, members[-1].end, children=members) if len(members) > 1 else first


def parse_whole(text: str, depth: int = 0) -> Node | None:
    """The object or list that is all of a text."""
    opening = _OPENING.match(text)
    node = parse_literal(text, opening.end(), depth=depth) if opening else None
    return node if node and not text[node.end :].strip() else None


def _container(token: re.Match[str]) -> Node:
    opening = token["open"]
    return Node(Kind.OBJECT if opening == "{" else Kind.LIST, *token.span("open"), label=opening[:-1])


def _with_key(node: Node, token: re.Match[str]) -> Node:
    if key := token["key"]:
        node.key, node.start = unescape(key[1:-1]).strip(), token.start("key")
    elif key := token["bare_key"]:
        node.key, node.start = key, token.start("bare_key")
    return node


def _scalar(token: re.Match[str], kind: str, depth: int) -> Node:
    start, end = token.span(kind)
    if kind == "number":
        return Node(Kind.NUMBER, start, end, token[kind][:SHORT].replace("_", ""))
    if kind == "constant":
        return Node(Kind.FLAG, start, end, CONSTANTS[token[kind].casefold()])
    if kind == "name":
        return Node(Kind.TEXT, start, end, token[kind])
    written = token[kind][1:-1]
    value, locate = unescape(written), locator(written, start + 1)
    # Tool results often hold a record as a string.
    if depth < _STRINGS_IN_STRINGS and (inner := parse_whole(value, depth + 1)):
        inner.move(locate)
        inner.start, inner.end = start, end
        return inner
    return text_node(value, start, end, locate)


def _settled(node: Node) -> Node:
    """What a call stands for, now that its arguments are known: a date, a wrapped value or an object."""
    arguments = node.children
    if node.kind is Kind.OBJECT:
        return node
    if node.label.rpartition(".")[2] in ("date", "datetime") and (moment := _iso_moment(node)):
        return Node(Kind.TEXT, node.start, node.end, moment, node.key)
    if any(argument.key for argument in arguments):
        return replace(node, kind=Kind.OBJECT)
    if node.label and len(arguments) == 1:  # Decimal('1.50'), UUID('…')
        return replace(arguments[0], start=node.start, end=node.end, key=node.key)
    if node.label and not arguments:
        return Node(Kind.TEXT, node.start, node.end, f"{node.label}()", node.key)
    return node


def _iso_moment(call: Node) -> str:
    parts = [argument.value.zfill(2) for argument in call.children if argument.value.isdecimal() and not argument.key]
    if len(parts) < 3:
        return ""
    is_utc = any(argument.value.casefold().endswith("utc") for argument in call.children)
    clock = "T" + ":".join([*parts[3:6], "00"][:3]) + "Z" * is_utc
    return "-".join(parts[:3]) + (clock if len(parts) > 3 else "")


def _cut_short(stack: list[Opened], position: int, text: str) -> Node | None:
    """What there is of a record whose end was cut off, as a long tool result's often is."""
    members = stack[-1].members
    if members and members[-1].kind is Kind.NUMBER and not text.startswith(",", position):
        members.pop()  # It may have lost digits.
    node = None
    for opened in reversed(stack):
        opened.members += [node] if node else []
        node = opened.close(position) if opened.members else None
    return node if node and any(inner.key for inner in node.walk()) else None
