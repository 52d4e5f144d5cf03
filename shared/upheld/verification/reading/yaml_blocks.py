"""Parses the parts of a source that are plainly YAML, and not prose with colons."""

import re
from array import array
from dataclasses import replace

import yaml

from upheld.verification.english.keys import SAME_AS, UNKNOWN
from upheld.verification.reading.literals import CONSTANTS, parse_whole
from upheld.verification.reading.strings import Locate, text_node
from upheld.verification.reading.tree import DEEPEST, SHORT, Kind, Node, Opened, Span

_KEY = r"""(?:[A-Za-z_][\w./-]{0,60}+|"[^"\n]{1,60}"|'[^'\n]{1,60}'):(?=\s)"""
_LATER_KEY = r"[a-z\d][\w./ -]{0,40}+:(?=\s)"
_REST = r"[^\n]*+"
_BLANKS_AND_COMMENTS = rf"(?:\n(?:#{_REST}|[ \r]*+(?=\n)))*+"
_BLOCK = re.compile(
    rf"(?:- )?{_KEY}{_REST}(?:{_BLANKS_AND_COMMENTS}\n(?:{_KEY}|{_LATER_KEY}|-\s|\ |'\r?$){_REST})++", re.M
)
_NUMBER = re.compile(r"-?\d++(?:\.\d++)?(?:[eE][+-]?\d++)?")
_IN_A_PROGRAMS_STYLE = re.compile(r"[a-z_][\w./-]*|[A-Z]+_[A-Z_\d]+")


def block_end(text: str, start: int) -> int | None:
    """Where the lines from `start` stop looking like YAML. None unless two or more do."""
    block = _BLOCK.match(text, start)
    return block.end() if block else None


def parse_yaml(text: str, start: int, end: int) -> Node | None:
    """The object or list at `text[start:end]`. None if it does not parse, or is more likely prose."""
    try:
        root = _tree(text[start:end])
    except (yaml.YAMLError, ValueError):
        return None
    if not root or not _is_plainly_yaml(root):
        return None
    root.move(start.__add__)
    root.end = end
    return root


def _tree(text: str) -> Node | None:
    # From events, since the C composer recurses without a limit, and so that no alias is ever expanded.
    stack: list[Opened] = []
    anchored: dict[str | None, Node] = {}
    key: Node | None = None
    for event in yaml.parse(text, Loader=yaml.CSafeLoader):
        if isinstance(event, yaml.CollectionEndEvent):
            closed = _close(stack.pop(), event)
            if not stack:
                return closed
        elif isinstance(event, yaml.NodeEvent):
            node = _node(event, text, anchored)
            is_key = key is None and bool(stack) and stack[-1].node.kind is Kind.OBJECT
            opens = isinstance(event, yaml.CollectionStartEvent)
            if opens and (is_key or len(stack) == DEEPEST):
                return None
            if stack and not is_key:
                _add(stack[-1], node, key)
            key = _as_key(node, event) if is_key else None
            if opens:
                stack.append(Opened(node))
    return None


def _as_key(node: Node, event: yaml.NodeEvent) -> Node:
    """A key is taken as written. An alias and the merge key, "<<", name nothing."""
    return replace(node, value=getattr(event, "value", "").removeprefix("<<"))


def _add(opened: Opened, node: Node, key: Node | None) -> None:
    if key:
        node.key, node.start = key.value, key.start
    if key or not node.is_short or opened.wants(node.value):
        opened.members.append(node)


def _close(opened: Opened, event: yaml.Event) -> Node:
    start, end = _span(event)
    has_a_bracket = end > start
    return opened.close(end if has_a_bracket else opened.members[-1].end)


def _span(event: yaml.Event) -> Span:
    assert event.start_mark
    assert event.end_mark
    return event.start_mark.index, event.end_mark.index


def _node(event: yaml.NodeEvent, text: str, anchored: dict[str | None, Node]) -> Node:
    start, end = _span(event)
    if isinstance(event, yaml.AliasEvent):
        original = anchored.get(event.anchor)
        if original and original.is_short:
            return Node(original.kind, start, end, original.value)
        return Node(Kind.TEXT, start, end, f"{SAME_AS} {event.anchor}"[:SHORT])
    if isinstance(event, yaml.ScalarEvent):
        node = _scalar(event, text[start:end], start)
    else:
        node = Node(Kind.OBJECT if isinstance(event, yaml.MappingStartEvent) else Kind.LIST, start, end)
    anchored[event.anchor] = node
    return node


def _scalar(event: yaml.ScalarEvent, written: str, start: int) -> Node:
    value, end = event.value.strip(), start + len(written.rstrip())
    if not written:
        return Node(Kind.FLAG, start - 1, start, UNKNOWN)
    if not event.style and (value == "~" or value.casefold() in ("true", "false", "null")):
        return Node(Kind.FLAG, start, end, CONSTANTS.get(value.casefold(), UNKNOWN))
    if not event.style and _NUMBER.fullmatch(value) and not value.startswith("00"):
        return Node(Kind.NUMBER, start, end, value[:SHORT])
    if inner := parse_whole(value):
        inner.move(_locator(value, written, start))
        inner.start, inner.end = start, end
        return inner
    return text_node(value, start, end, _locator(value, written, start) if len(value) > SHORT else start.__add__)


def _locator(value: str, written: str, start: int) -> Locate:
    """Finds each character of a value in its written form, which adds indentation, quotes and escapes."""
    offsets, position = array("q"), 0
    for character in value:
        if character.isspace():
            offsets.append(position)
            continue
        found = written.find(character, position, position + SHORT)
        escape = written.find("\\", position, position + SHORT if found < 0 else found)
        is_escaped = escape >= 0 and not character.isascii()
        offsets.append(min(escape if is_escaped else max(found, position), len(written) - 1))
        position = offsets[-1] + 1
    offsets.append(position)
    return lambda offset: start + offsets[offset]


def _is_plainly_yaml(root: Node) -> bool:
    objects = [node for node in root.walk() if node.kind is Kind.OBJECT]
    keys = [[field.key for field in node.children] for node in objects]
    if any(len(set(own)) < len(own) for own in keys):
        return False
    every_key = [key for own in keys for key in own]
    is_nested = any(field.kind is Kind.OBJECT for node in objects for field in node.children)
    is_a_bulleted_list = root.kind is Kind.LIST and all(len(own) < 2 for own in keys)
    in_style = sum(bool(_IN_A_PROGRAMS_STYLE.fullmatch(key)) for key in every_key)
    return len(every_key) > 1 and (is_nested or (2 * in_style > len(every_key) and not is_a_bulleted_list))
