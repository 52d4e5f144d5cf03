"""Takes Markdown and HTML off a piece of text, remembering where each word stood."""

import html
import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from upheld.verification.answer import citations
from upheld.verification.languages.scripts import UNSPACED
from upheld.verification.values.dates import spell_dates

_SPACED_BULLET = r"(?:[-*+•‣◦▪–]|(?:Step |\*\*)?\d{1,3}[.)]|Step \d{1,3}:)[ \t]{1,8}(?:\[[ xX]\] )?"
_NUMERAL = "[一二两三四五六七八九十]"
_UNSPACED_NUMBER = (
    rf"\d{{1,2}}[、．）](?!\d)|\d{{1,2}}[.)](?=[{UNSPACED}])|（\d{{1,2}}）|{_NUMERAL}、(?!{_NUMERAL})|[①-⑳]"
)
BULLET = re.compile(rf"(?:> ?){{0,4}}(?:{_SPACED_BULLET}|(?:[・･●■◆]|{_UNSPACED_NUMBER})[ \t\u3000]{{0,8}})")
HEADING = re.compile(r"#{1,6}[ \t]")
TABLE_RULE = re.compile(r"[ \t]*\|?(?:[ \t]*:?-+:?[ \t]*\|)+(?:[ \t]*:?-+:?)?[ \t]*(?=[\r\n]|\Z)")
CELL = re.compile(r"(?:\\\||[^|])+")
URL = re.compile(r"https?://[^\s<>()\[\]\"'`|]*[^\s<>()\[\]\"'`|.,;:!?*]")

_TAGS = "a|b|i|u|p|br|hr|em|strong|span|div|li|ul|ol|h[1-6]|code|pre|sup|sub|table|thead|tbody|tr|td|th|html|body"
_TAGS += "|answer|final_answer"
_TAG = re.compile(rf"</?(?:{_TAGS})(?: [\w-]+=[^<>]{{0,300}})? ?/?>", re.I)
_DECORATION = re.compile(r"\*{2,3}|(?<!\w)__|__(?!\w)|`+|(?<![\w*])\*(?=\w)|(?<=[\w.!?])\*(?![\w*])|^(?:#{1,6}|>+) ")
_LINK = re.compile(r"!?\[([^\[\]\n]{0,200})\]\(([^\s()]{1,400})\)")
GONE = "\0"
"""Stands for a character that is no part of any word, so that the others keep their offsets."""
CODE_SPAN = re.compile(r"`[^`\n]{1,200}`")
_IN_PARENTHESES = re.compile(r"\(([^\W\d][^()\n]{0,80})\)")
_WORD = re.compile(r"[^\s\0](?:\S*[^\s\0])?")
_PHRASE_END = re.compile(r"(?:(?<!\d)[，、；：]|[，、；：](?!\d))(?=\S)")
"""Where text without spaces is cut into words. "1，000" and "9：30" stay whole."""
_LONGEST_LABEL = 5
_TYPOGRAPHY = str.maketrans(
    {"’": "'", "‘": "'", "“": '"', "”": '"', "：": ":"}
    | dict.fromkeys(f"{GONE}\u200b\u200e\u200f\ufeff\ufe0f", "")
    | dict.fromkeys("✓✔✅", "yes ")
    | dict.fromkeys("✗✘❌", "no ")
)


class Word(NamedTuple):
    """A word as the model reads it, and the characters that it came from."""

    text: str
    start: int
    end: int


def plain(text: str) -> str:
    """A passage of a source, as the model reads it."""
    text = _undecorated(text)
    return " ".join(_readable(text if text.isascii() else _PHRASE_END.sub(r"\g<0> ", text)).split())


def read_words(text: str, offset: int, source_ids: Sequence[str]) -> tuple[list[Word], list[str]]:
    """The words of a piece of an answer that starts at `offset`, and the names in its citation markers."""
    cited: list[str] = []
    code_spans = [range(*span.span()) for span in CODE_SPAN.finditer(text)]

    def take_marker(marker: re.Match[str]) -> str:
        if any(marker.start() in span for span in code_spans):
            return marker[0]
        if marker["square"] and citations.is_a_figure(marker, source_ids):
            return f"{GONE}{marker['square']}{GONE}"
        names = citations.names(marker, source_ids)
        cited.extend(names)
        return _erase(marker) if names else marker[0]

    def take_id(aside: re.Match[str]) -> str:
        """A source's own id is a marker in round brackets too."""
        if aside[1] not in source_ids or not text[: aside.start()].endswith(" "):
            return aside[0]
        cited.append(aside[1])
        return _erase(aside)

    def take_numbers(mention: re.Match[str]) -> str:
        return mention[0].removesuffix(mention["numbers"]) + GONE * len(mention["numbers"])

    masked = _IN_PARENTHESES.sub(take_id, citations.MARKER.sub(take_marker, text))
    masked = citations.MENTION.sub(take_numbers, masked)
    return _with_label_closed(split_words(_undecorated(masked), offset)), cited


def split_words(text: str, offset: int) -> list[Word]:
    """In text without spaces, the words are its phrases: each ends at a comma or the like."""
    cuts = [0, *(cut.end() for cut in _PHRASE_END.finditer(text)), len(text)]
    return [
        Word(part, offset + found.start(), offset + found.end())
        for start, end in pairwise(cuts)
        for found in _WORD.finditer(text, start, end)
        for part in _readable(found[0]).split()
    ]


def _with_label_closed(words: list[Word]) -> list[Word]:
    """French sets a space before a colon. Without it, "Prix : 12 €" is a label and a value like any other."""
    for number, (label, colon) in enumerate(pairwise(words[: _LONGEST_LABEL + 1])):
        if colon.text == ":" and label.text[-1].isalpha():
            return [*words[:number], Word(f"{label.text}:", label.start, colon.end), *words[number + 2 :]]
    return words


def _undecorated(text: str) -> str:
    """The same text at the same offsets, with its markup blanked."""
    text = _LINK.sub(lambda link: f"{link[1]} ({link[2]})".rjust(len(link[0]), GONE), text)
    return _DECORATION.sub(_erase, _TAG.sub(lambda tag: " " * len(tag[0]), text))


def _erase(match: re.Match[str]) -> str:
    return GONE * len(match[0])


def _readable(text: str) -> str:
    return spell_dates(html.unescape(text).translate(_TYPOGRAPHY))
