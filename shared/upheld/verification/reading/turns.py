"""Finds who speaks where in a pasted transcript."""

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

from upheld.verification.english import pasted
from upheld.verification.reading.tree import Span

_CLOCK = r"\d{1,2}:\d\d(?::\d\d(?:\.\d{1,3})?)?(?:\ ?[AaPp][Mm])?"
_STAMP = rf"[\[(]?(?:\d[\d/.-]{{5,9}},?[\ T])?{_CLOCK}[\])]?"
_NAME = r"[^\W\d_][\w.'’-]{0,24}+(?:\ (?:[A-ZÀ-Þ][\w.'’-]{0,24}+|\d{1,2}(?!:?\d)|de|van|von|of)){0,3}"
_ROLE = r"\ \([^\d()\n]{1,40}\)"
_LABEL = re.compile(
    rf"""^[\ \t]{{0,8}}(?P<before>{_STAMP}(?:\ -)?\ {{1,4}})?
    (?P<label>(?:\*\*)?(?P<name>{_NAME}(?:{_ROLE})?)(?:\*\*)?)(?P<after>\ {{1,4}}{_STAMP})?
    (?:(?P<colon>:(?:\*\*)?)(?=\s)|[\ \r]{{0,4}}$)""",
    re.X | re.M,
)
_LINE = re.compile(r"\S[^\n]*")
_LINES_OF_A_TURN = 6
_OPENING = 240
"""Characters of each turn that are looked at for signs of talk."""
_HEADING = re.compile(r"\n#{1,6} ")
_NEW_PARAGRAPH = re.compile(r"\S[ \t\r]*+\n[ \t\r]*+\n\s*+\S")


class Turn(NamedTuple):
    """What one person said or wrote, at `source[start:end]`."""

    start: int
    end: int
    author: str
    labels: Sequence[Span] = ()
    """The parts that only say who speaks, or that this is a quotation."""


def spoken_turns(text: str) -> list[Turn]:
    """The turns of a transcript, in order. None if its labels are more likely those of a form."""
    labels = [label for label in _LABEL.finditer(text) if label["colon"] or label["after"] or label["name"].isupper()]
    with_colon = [label for label in labels if label["colon"]]
    for candidates in (with_colon, [label for label in labels if not label["colon"]]):
        speakers = [label for label in candidates if _may_be_a_person(label["name"])]
        ends = [label.start() for label in speakers[1:]] + [len(text)]
        if not speakers or 2 * len(speakers) < len(candidates) or _are_scattered(text, speakers):
            continue
        openings = [text[label.end() : end].strip()[:_OPENING] for label, end in zip(speakers, ends, strict=True)]
        if _is_talk(speakers, openings):
            return _turns(text, speakers, ends)
    return []


def blanked(text: str, spans: Iterable[Span], filler: str = " ") -> str:
    """The text at the same offsets, without these parts. They must be in order."""
    pieces, position = [], 0
    for start, end in spans:
        pieces += [text[position:start], filler * (end - start)]
        position = end
    return "".join([*pieces, text[position:]])


def _words(name: str) -> list[str]:
    return [word for word in re.split(r"[\s_.]+", name.partition(" (")[0].casefold()) if word and not word.isdecimal()]


def _has_role(name: str) -> bool:
    return not pasted.ROLES.isdisjoint(_words(name)[-1:]) or _words(name)[:1] == ["speaker"]


def _may_be_a_person(name: str) -> bool:
    words = _words(name)
    outer = {form for word in (words[0], words[-1]) for form in (word, word.removesuffix("s"))}
    return _has_role(name) or pasted.NOT_SPEAKERS.isdisjoint(outer)


def _are_scattered(text: str, labels: Sequence[re.Match[str]]) -> bool:
    """Whether most labels are far apart, as the captions and credits of a web page are."""
    lines_between = (len(_LINE.findall(text, one.end(), other.start())) for one, other in pairwise(labels))
    return 2 * sum(lines > _LINES_OF_A_TURN for lines in lines_between) >= max(1, len(labels) - 1)


def _is_talk(labels: Sequence[re.Match[str]], speeches: Sequence[str]) -> bool:
    names = {label["name"] for label in labels}
    changes = sum(one["name"] != other["name"] for one, other in pairwise(labels))
    take_turns = changes >= len(names) > 1
    is_personal = any(pasted.SPEAKING_OF_ONESELF.search(said) for said in speeches)
    conversing = sum(bool(pasted.CONVERSING.search(said)) for said in speeches)
    in_sentences = 2 * sum(said.endswith((".", "?", "!")) or len(said) == _OPENING for said in speeches) > len(speeches)
    if not labels[0]["colon"]:
        return take_turns and is_personal and 2 * conversing >= len(speeches)
    if all(_words(name)[0] == "speaker" for name in names):
        return True
    is_marked = all(map(_has_role, names)) or all(label["before"] or label["after"] for label in labels)
    if len(names) < 2:
        return is_marked and is_personal
    if is_marked or take_turns:
        return in_sentences or 4 * conversing >= len(speeches)
    return is_personal and 2 * conversing >= len(speeches) and all(said[:1].isalpha() for said in speeches)


def _turns(text: str, labels: Sequence[re.Match[str]], ends: Sequence[int]) -> list[Turn]:
    turns = []
    has_paragraphs = any(_NEW_PARAGRAPH.search(text, one.end(), other.start()) for one, other in pairwise(labels))
    for label, end in zip(labels, ends, strict=True):
        if heading := _HEADING.search(text, label.end(), end):
            end = heading.start()
        # What follows a transcript of one-paragraph turns is not its last speaker's.
        if not has_paragraphs and (paragraph := _NEW_PARAGRAPH.search(text, label.end(), end)):
            end = paragraph.start() + 1
        parts = [label.span(part) for part in ("label", "colon") if label[part]]
        turns.append(Turn(label.start(), end, label["name"].removesuffix("."), parts))
    return turns
