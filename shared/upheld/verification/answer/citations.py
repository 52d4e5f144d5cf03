"""Citation markers, and the sources that they name."""

import re
from collections.abc import Iterable, Sequence

_NOUN = r"(?:source|passage|document|doc|context|reference|ref|chunk)s?"
_NUMBERS = rf"\#?\d{{1,4}}(?:\ ?(?:,|&|-|,?\ ?and)\ ?(?:{_NOUN}\ )?\d{{1,4}}){{0,8}}"

MARKER = re.compile(
    rf"""\[\^?(?P<square>[^\[\]\n]{{1,80}})\](?!\()
      | 【(?P<wide>[^【】\n†]{{1,80}})(?:†[^【】\n]{{0,40}})?】
      | \((?:see\ |from\ )?(?P<round>{_NOUN}(?::?\ ?{_NUMBERS}|:\ ?[^\s()]{{1,80}}))\)""",
    re.I | re.X,
)
"""Anything shaped like a marker. `names` says whether it is one."""
LONGEST_MARKER = 128
MENTION = re.compile(rf"\b(?:source|passage|document)s?(?P<numbers>\ {_NUMBERS})\b(?![.,]\d)", re.I | re.X)
"""A source named in running text, as in "passage 2 says". Its number is no fact."""

_PREFIX = re.compile(rf"^{_NOUN}(?:[:#\s]+|(?=\d))", re.I)
_SEPARATOR = re.compile(r"\s*(?:[,;&]|\band\b)\s*")
_RANGE = re.compile(r"(\d{1,3})[-–](\d{1,3})")
_LIKE_AN_ID = re.compile(r"[A-Za-z]{0,8}[-_]?\d{1,2}")


def names(marker: re.Match[str], source_ids: Sequence[str] = ()) -> list[str]:
    """What a match of MARKER cites. Empty when the brackets hold ordinary text, which must then be checked."""
    inside = marker[marker.lastgroup or 0].strip()
    if inside in source_ids:
        return [inside]
    found = []
    for part in filter(None, _SEPARATOR.split(inside)):
        name = part if part in source_ids else _PREFIX.sub("", part)
        if name not in source_ids and (span := _RANGE.fullmatch(name)):
            found += [str(number) for number in range(int(span[1]), int(span[2]) + 1)]
        elif _LIKE_AN_ID.fullmatch(name) or resolve(name, source_ids) or (name != part and " " not in name):
            found.append(name)
        else:
            return []
    return found


def resolve(name: str, source_ids: Sequence[str]) -> str | None:
    """The id of the source that a name means: a source's id, else its position, else nothing."""
    if name in source_ids:
        return name
    if name.isdecimal() and len(name) < 10 and 1 <= int(name) <= len(source_ids):
        return source_ids[int(name) - 1]
    return None


def cited(markers: Iterable[str], source_ids: Sequence[str]) -> tuple[str, ...]:
    """The ids of the sources that these names mean, each once."""
    resolved = (resolve(name, source_ids) for name in markers)
    return tuple(dict.fromkeys(source_id for source_id in resolved if source_id is not None))
