"""Chooses the fields that tell which record is which."""

from collections import defaultdict
from collections.abc import Sequence

from upheld.verification.english import keys as english
from upheld.verification.reading.keys import Key, read_key
from upheld.verification.reading.tree import Kind, Node


def naming_keys(family: Sequence[Node], *, is_keyed: bool = False) -> list[str]:
    """The keys, as written, of at most two fields that identify each of these objects."""
    columns: defaultdict[str, list[Node]] = defaultdict(list)
    for member in family:
        for field in member.children:
            if field.is_short and field.kind is not Kind.FLAG and field.value.strip():
                columns[field.key].append(field)
    keys = {written: read_key(written, fields[0].is_cell) for written, fields in columns.items()}
    telling = [written for written, fields in columns.items() if _tells_apart(fields, len(family))]
    ids = [written for written in telling if _is_own_id(keys[written])]
    names = [written for written in telling if keys[written].head in english.NAME and written not in ids]
    names = [written for written in names if _is_text(columns[written])]
    leading = next((written for written in columns if written not in ids[:1]), None)
    if leading is not None and not names:
        fields = columns[leading]
        is_row_label = fields[0].is_cell and not ids
        is_description = len(family) > 1 and leading in telling and keys[leading].head not in english.STATE
        has_id = bool(ids) or is_keyed
        if is_row_label or (is_description and (_is_text(fields) or not has_id)):
            names = [leading]
    chosen = [*ids[:1], *names][:2]
    return [written for written in columns if written in chosen]


def _tells_apart(fields: Sequence[Node], members: int) -> bool:
    return 2 * len(fields) > members and len({field.value for field in fields}) >= min(members, 2)


def _is_own_id(key: Key) -> bool:
    is_about_something_else = english.CONTACT.intersection(key.words) or english.STATE.intersection(key.words)
    return key.is_identifier and not is_about_something_else and not english.CURRENCY.intersection(key.words)


def _is_text(fields: Sequence[Node]) -> bool:
    return all(field.kind is Kind.TEXT for field in fields) and any(field.value[0].isalpha() for field in fields)
