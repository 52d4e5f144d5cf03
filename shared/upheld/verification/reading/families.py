"""Finds the tables that JSON holds in other shapes than a list of objects."""

from collections.abc import Sequence
from dataclasses import replace

from upheld.verification.english.keys import COLUMNS
from upheld.verification.reading.keys import read_key
from upheld.verification.reading.tree import SHORT, Kind, Node


def is_keyed_family(node: Node) -> bool:
    """Whether an object's values are all objects of like shape, so that its keys are their ids or names."""
    members = node.children
    if node.kind is not Kind.OBJECT or not all(member.kind is Kind.OBJECT and member.children for member in members):
        return False
    if len(members) == 1:
        key = members[0].key
        is_a_name = (" " in key and not key.islower()) or sum(map(str.isdigit, key)) > 2
        return is_a_name or any(field.value == key for field in members[0].children)
    first = {field.key for field in members[0].children}
    shapes = ({field.key for field in member.children} for member in members[1:])
    return all(2 * len(first & shape) > min(len(first), len(shape)) for shape in shapes)


def with_key_as_field(member: Node) -> tuple[Node, str]:
    """A member of a keyed family, with its key among its fields, and the key of that field."""
    for field in member.children:
        if field.value == member.key:
            return member, field.key
    end = min(member.start + len(member.key) + len('""'), member.children[0].start)
    own = Node(Kind.TEXT, member.start, max(end, member.start + 1), member.key[:SHORT])
    return replace(member, children=[own, *member.children]), ""


def with_named_columns(fields: Sequence[Node]) -> Sequence[Node]:
    """The fields of an object, where rows that stand beside a list of column names have become objects."""
    lists = [field for field in fields if field.kind is Kind.LIST and field.children]
    # Where two lists could be the names, the one that is called so wins, and then the first.
    candidates = sorted(lists, key=lambda field: (_is_called_columns(field), -field.start))
    names_by_width = {len(names): names for field in candidates if (names := _column_names(field))}
    return [_as_table(field, names_by_width) for field in fields] if names_by_width else fields


def _is_called_columns(node: Node) -> bool:
    return not COLUMNS.isdisjoint(read_key(node.key).words)


def _column_names(node: Node) -> list[str]:
    """From a list of strings, or of columns that each start with one: {"name": "city", "type": "text"}."""
    cells = node.children
    if _is_called_columns(node):
        cells = [cell.children[0] if cell.kind is Kind.OBJECT and cell.children else cell for cell in cells]
    names = [cell.value for cell in cells if cell.kind is Kind.TEXT and cell.value]
    return names if len(set(names)) == len(cells) else []


def _as_table(node: Node, names_by_width: dict[int, list[str]]) -> Node:
    rows = node.children
    if node.kind is not Kind.LIST or not rows or not (names := names_by_width.get(len(rows[0].children))):
        return node
    if not all(row.kind is Kind.LIST and len(row.children) == len(names) for row in rows):
        return node
    return replace(node, children=[_as_object(row, names) for row in rows])


def _as_object(row: Node, names: Sequence[str]) -> Node:
    cells = [replace(cell, key=name) for cell, name in zip(row.children, names, strict=True)]
    return replace(row, kind=Kind.OBJECT, children=cells)
