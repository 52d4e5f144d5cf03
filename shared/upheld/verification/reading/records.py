"""Reads a parsed structure as records, with a passage for each field."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from upheld.verification.english import keys as english
from upheld.verification.languages import ENGLISH, Language
from upheld.verification.markup import plain
from upheld.verification.passages import Passage, Record
from upheld.verification.reading.families import is_keyed_family, with_key_as_field, with_named_columns
from upheld.verification.reading.fields import Reading, read_value
from upheld.verification.reading.keys import Key, read_key
from upheld.verification.reading.languages import language_of_value
from upheld.verification.reading.names import naming_keys
from upheld.verification.reading.settings import Setting
from upheld.verification.reading.tree import Kind, Node
from upheld.verification.values import Notation, Value, find_values, notation_of
from upheld.verification.values.dates import name_days

_LIST_PART = 240
"""Characters. A longer list of values is split."""
_LONGEST_NAME = 120


@dataclass(frozen=True, slots=True)
class _Place:
    """Where a field stands."""

    heading: str
    record: Record | None
    setting: Setting


def read_records(root: Node, heading: str, language: Language = ENGLISH) -> list[Passage]:
    """The passages of an object, a list or a table, in order. `language` is that of its keys and numbers."""
    setting = Setting(is_scaled=bool(english.SCALE.search(heading)), language=language)
    return list(_read(root, read_key(root.key), _Place(heading, None, setting)))


def _read(node: Node, key: Key, place: _Place) -> Iterator[Passage]:
    if node.is_container and not node.children:
        yield _field([node], key, [Reading(english.NONE)], place)
    elif node.kind is Kind.LIST:
        yield from _list(node, key, place)
    elif is_keyed_family(node):
        yield from _keyed_family(node, key, place)
    elif node.kind is Kind.OBJECT:
        yield from _objects([node], key, place, None, naming_keys([node]))
    elif node.is_short:
        yield _field([node], key, [read_value(node, key, place.setting)], place)
    else:
        yield from _sentences(node, key, place)


def _sentences(node: Node, key: Key, place: _Place) -> Iterator[Passage]:
    whole = language_of_value(" ".join(part.value for part in node.children), place.setting.language)
    for part in node.children:
        if text := plain(part.value):
            yield Passage(
                start=part.start,
                end=part.end,
                text=text,
                heading=place.heading,
                structured=True,
                record=place.record,
                key=key.text,
                language=language_of_value(text, whole) if len(node.children) > 1 else whole,
            )


def _list(node: Node, key: Key, place: _Place) -> Iterator[Passage]:
    named_by = naming_keys([member for member in node.children if member.kind is Kind.OBJECT])
    for (kind, is_short), run in groupby(node.children, _sort_of_member):
        members = list(run)
        if is_short:
            yield from _values(members, node, key, place)
        elif kind is Kind.OBJECT:
            yield from _objects(members, key, place, node.start, named_by)
        else:
            for member in members:
                # A list in a list is one thing, such as the legs of a journey or a row without headers.
                record = Record(member.start, member.end, key.text, parent=place.record, family=node.start)
                yield from _read(member, key, replace(place, record=record) if kind is Kind.LIST else place)


def _sort_of_member(member: Node) -> tuple[Kind | None, bool]:
    return member.kind if member.is_container else None, member.is_short


def _keyed_family(node: Node, key: Key, place: _Place) -> Iterator[Passage]:
    described_by = naming_keys(node.children, is_keyed=True)
    members = [with_key_as_field(member) for member in node.children]
    _, own_key = members[0]
    named_by = list(dict.fromkeys([own_key, "", *described_by]))
    yield from _objects([member for member, _ in members], key, place, node.start, named_by)


def _objects(
    members: Sequence[Node], key: Key, place: _Place, family: int | None, named_by: Sequence[str]
) -> Iterator[Passage]:
    fractional = frozenset(field.key for member in members for field in member.children if "." in field.value)
    for member in members:
        setting = place.setting.inside(key, member.children, fractional)
        name = _name(member, named_by, setting)
        record = Record(member.start, member.end, member.label or key.text, name, place.record, family)
        inside = _Place(place.heading, record, setting)
        for _, run in groupby(with_named_columns(member.children), _shared_hours):
            first, *others = run
            if others:
                yield _days([first, *others], inside)
            else:
                yield from _read(first, read_key(first.key, first.is_cell), inside)


def _name(member: Node, named_by: Sequence[str], setting: Setting) -> str:
    fields = {field.key: field for field in reversed(member.children) if field.is_short and field.key in named_by}
    parts = []
    for field in [fields[written] for written in named_by if written in fields][:2]:
        key = read_key(field.key, field.is_cell)
        reading = read_value(field, key, setting)
        parts.append(_prefix(key, reading) + reading.text)
    name = ", ".join(parts)
    return name if len(name) <= _LONGEST_NAME else parts[0][:_LONGEST_NAME]


def _shared_hours(field: Node) -> str | int:
    """Equal for days of the week that have the same value, and for no other fields."""
    return field.value if field.is_short and field.key[:10].casefold() in english.WEEKDAYS else id(field)


def _days(days: Sequence[Node], place: _Place) -> Passage:
    names = dict.fromkeys(read_key(day.key, day.is_cell).text for day in days)
    key = replace(read_key(days[0].key), text=name_days(", ".join(names)))
    key = replace(key, without_unit=key.text)
    return _field(days, key, [read_value(days[0], key, place.setting)], place)


def _values(members: Sequence[Node], whole: Node, key: Key, place: _Place) -> Iterator[Passage]:
    """A list of short values as one field, or as several if it is long."""
    readings = [read_value(member, key, place.setting) for member in members]
    first = length = 0
    for number, reading in enumerate(readings, 1):
        length += len(reading.text) + 2
        if length >= _LIST_PART or number == len(readings):
            is_whole = number - first == len(whole.children)
            yield _field([whole] if is_whole else members[first:number], key, readings[first:number], place)
            first, length = number, 0


def _field(nodes: Sequence[Node], key: Key, readings: Sequence[Reading], place: _Place) -> Passage:
    prefix = _prefix(key, readings[0])
    is_typed = any(reading.values is not None for reading in readings)
    value = ", ".join(reading.text for reading in readings)
    language = language_of_value(value, place.setting.language)
    return Passage(
        start=nodes[0].start,
        end=nodes[-1].end,
        text=prefix + value,
        heading=place.heading,
        structured=True,
        aliases=key.aliases,
        record=place.record,
        key=prefix.removesuffix(": "),
        values=tuple(_placed_values(prefix, readings, notation_of(language.code))) if is_typed else None,
        language=language,
    )


def _prefix(key: Key, reading: Reading) -> str:
    text = key.without_unit if reading.shows_unit else key.text
    return f"{text}: " if text else ""


def _placed_values(prefix: str, readings: Sequence[Reading], notation: Notation) -> Iterator[Value]:
    if any(map(str.isdigit, prefix)):
        yield from find_values(prefix, notation)
    offset = len(prefix)
    for reading in readings:
        for value in find_values(reading.text, notation) if reading.values is None else reading.values:
            yield replace(value, start=value.start + offset, end=value.end + offset)
        offset += len(reading.text) + len(", ")
