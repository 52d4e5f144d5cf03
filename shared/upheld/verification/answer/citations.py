"""Citation markers, and the sources that they name."""

import re
from collections.abc import Iterable, Sequence

from upheld.domain.source import document_id
from upheld.verification.english import brackets
from upheld.verification.english.brackets import AFTER_A_FIGURE, BEFORE_A_FIGURE

_IN_OTHER_LANGUAGES = (
    "fuentes?|font[ei]s?|quellen?|bron|źródło|источник|документ|document[oi]s?|dokumente?|pasaje|المصدر|مصدر|स्रोत"
    "|来源|來源|文档|文件|资料|出典|資料|文書|参考"
)
"""Markers are taken off before a claim's language is known, so one pattern has the word for "source" in all."""
SOURCE_NOUN = f"(?:{_IN_OTHER_LANGUAGES}|{brackets.SOURCE_NOUN})"
_NUMBERS = rf"\#?\d{{1,4}}(?:\ ?(?:,|&|-|,?\ ?and)\ ?(?:{SOURCE_NOUN}\ )?\d{{1,4}}){{0,8}}"

RAISED_DIGITS = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_LINK = rf"\[\[?\^?(?P<link>(?:{SOURCE_NOUN}\ ?)?\d{{1,3}}|{SOURCE_NOUN})\]?\]\([^\s()]{{1,400}}\)"
_SQUARE = r"\[\^?(?P<square>[^\[\]\n]{1,80})\](?!\()"
_WIDE = r"【(?P<wide>[^【】\n†]{1,80})(?:†(?P<file>[^【】\n]{0,120}))?】"
_ROUND = rf"[(（](?:see\ |from\ )?(?P<round>{SOURCE_NOUN}(?:[:：]?\ ?{_NUMBERS}|[:：]\ ?[^\s()（）]{{1,80}}))[)）]"
_RAISED = rf"(?<![\s⁻{RAISED_DIGITS}])(?P<raised>[{RAISED_DIGITS}]{{1,2}}(?:[,˒][{RAISED_DIGITS}]{{1,2}}){{0,8}})(?!\w)"
_SUP = r"<sup>\[?(?P<sup>\d{1,2}(?:,\ ?\d{1,2}){0,8})\]?</sup>"

MARKER = re.compile("|".join((_LINK, _SQUARE, _WIDE, _ROUND, _RAISED, _SUP)), re.I | re.X)
"""Anything shaped like a marker. `names` says whether it is one."""
LONGEST_MARKER = 440
MENTION = re.compile(rf"\b(?:source|passage|document)s?(?P<numbers>\ {_NUMBERS})\b(?![.,]\d)", re.I | re.X)
"""A source named in running text, as in "passage 2 says". Its number is no fact."""

_PREFIX = re.compile(rf"^{SOURCE_NOUN}(?:[:：#\s]+|(?=\d))", re.I)
_SEPARATOR = re.compile(r"\s*(?:[,;&，、]|\band\b)\s*")
_RANGE = re.compile(r"(\d{1,3})[-–](\d{1,3})")
_LIKE_AN_ID = re.compile(r"[A-Za-z]{0,8}[-_]?\d{1,2}")
_FILE_SEARCH_PLACE = re.compile(r"\d+:\d+")
_ON_THE_LINE = str.maketrans(f"{RAISED_DIGITS}˒", "0123456789,")
_BASE_OF_A_POWER = re.compile(r"(?<![\w$€£¥.,])\d{1,2}(?:\.\d+)?\Z")
_UNIT_OR_VARIABLE = re.compile(r"(?<![^\W\d])(?:[^\W\d]{1,2}|inch|feet|sec|(?:met(?:er|re)|mile)s?)\)?\Z")
_VARIABLE = re.compile(r"(?:\w[_.]\w+|[a-z][A-Z]\w*|\(\))\Z")
_INDEX_GOES_ON = re.compile(r"\.[a-z_]| ?=|\[[\"']")
_MOST_SOURCES = 20
"""A higher number that names no source is more likely a figure than a citation gone wrong."""
_NEARBY = 24


def names(marker: re.Match[str], source_ids: Sequence[str] = ()) -> list[str]:
    """What a match of MARKER cites. Empty when it is ordinary text, which must then be checked."""
    if marker["wide"]:
        file = (marker["file"] or "").strip()
        if file in source_ids or _FILE_SEARCH_PLACE.fullmatch(marker["wide"]):
            return [file or marker["wide"]]
        return _listed(marker["wide"], source_ids)
    inside = marker[marker.lastgroup or 0].translate(_ON_THE_LINE)
    if marker["raised"] or marker["sup"]:
        return [] if _is_a_power(marker, inside) else _listed(inside, source_ids)
    if is_a_figure(marker, source_ids) or _is_an_index(marker, source_ids):
        return []
    return _listed(inside, source_ids) or [inside] * bool(marker["link"])


def is_a_figure(marker: re.Match[str], source_ids: Sequence[str]) -> bool:
    """Whether a number in brackets is part of the sentence, as in "takes [90] days" and "$[99]"."""
    number = marker["square"] or marker["link"] or ""
    if not number.isdecimal() or marker[0].startswith("[^"):
        return False
    before, after = _around(marker)
    if BEFORE_A_FIGURE.search(before) or AFTER_A_FIGURE.match(after):
        return True
    is_no_source = resolve(number, source_ids) is None and int(number) > _MOST_SOURCES
    return is_no_source and before.endswith(" ") and after[:1] == " " and after[1:2].islower()


def _is_an_index(marker: re.Match[str], source_ids: Sequence[str]) -> bool:
    """As in "rows[0]" and "sys.argv[1]"."""
    before, after = _around(marker)
    if not marker["square"] or not ((before[-1:].isalpha() and before[-1].isascii()) or before.endswith(")")):
        return False
    is_zero = marker["square"] == "0" and "0" not in source_ids
    return is_zero or bool(_VARIABLE.search(before) or _INDEX_GOES_ON.match(after))


def _is_a_power(marker: re.Match[str], digits: str) -> bool:
    """As in "10⁶" and "40 m²", but not "$18¹"."""
    before, _ = _around(marker)
    is_squared_or_cubed = digits in ("2", "3") and _UNIT_OR_VARIABLE.search(before) is not None
    return is_squared_or_cubed or (digits != "1" and _BASE_OF_A_POWER.search(before) is not None)


def _around(marker: re.Match[str]) -> tuple[str, str]:
    start, end = marker.span()
    return marker.string[max(start - _NEARBY, 0) : start], marker.string[end : end + _NEARBY]


def _listed(inside: str, source_ids: Sequence[str]) -> list[str]:
    """The names in a marker, or none if it holds anything else."""
    inside = inside.strip()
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
    return tuple(dict.fromkeys(source_id for name in markers for source_id in _meant(name, source_ids)))


def _meant(name: str, source_ids: Sequence[str]) -> list[str]:
    """A document's id means all its chunks, and a position means one source."""
    if name in source_ids:
        return [source_id for source_id in source_ids if document_id(source_id, [name]) == name]
    return [source_id] if (source_id := resolve(name, source_ids)) is not None else []
