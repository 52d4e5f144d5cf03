"""Brings the digits, letters and spacing of any script to one form, and remembers where each character stood."""

import re
from collections.abc import Sequence

UNSPACED = "\u3001-\u30ff\u3400-\u9fff\uff08\uff09\uff0c\uff1b\uff1f\uff01"
"""For a character class: the scripts that are written without spaces, and their punctuation."""
_ARABIC = "\u0621-\u064a"
_SILENT = "\u00ad\u061c\u0640\u064b-\u0652\u0670\u093c\u200c-\u200f\u202a-\u202e\u2066-\u2069"
"""Marks that a writer may leave out: Arabic vowels, the Devanagari dot, soft hyphens and marks of direction."""

_DIGITS = {zero + n: str(n) for zero in (0x660, 0x6F0, 0x966) for n in range(10)}
_FULL_WIDTH = {code: chr(code - 0xFEE0) for code in range(0xFF01, 0xFF5F) if chr(code) not in "（），；？！"}
_SIGNS = str.maketrans("٫٬٪￥￡〜’\u2011\u3000\u00a0\u202f", ".,%¥£~'-   ")
_VARIANTS = str.maketrans("ёЁأإآىँ\u0958\u0959\u095a\u095b\u095c\u095d\u095e", "еЕااايंकखगजडढफ")
_ONE_FORM: dict[int, str | int] = {**_DIGITS, **_FULL_WIDTH, **_SIGNS, **_VARIANTS}

_WIDE_THOUSANDS = re.compile(r"(?<=[０-９])，(?=[０-９]{3}(?![０-９]))")
_SILENT_MARKS = re.compile(f"[{_SILENT}]*")
_CHANGE_OF_SCRIPT = "|".join(
    [
        rf"(?<=[{UNSPACED}])(?=[0-9A-Za-z$€£¥#])",
        rf"(?<=[!-~])(?=[{UNSPACED}])",
        rf"(?<=[{_ARABIC}{_SILENT}])(?<![\u00ad\u200c-\u2069])(?=\d)",
        rf"(?<=\d)(?=[{_ARABIC}])",
    ]
)
_EDIT = re.compile(f"[{_SILENT}]+|{_CHANGE_OF_SCRIPT}")


def fold(text: str) -> tuple[str, Sequence[int]]:
    """The text with a space wherever the script changes, and the offset in `text` of each of its characters."""
    text = _WIDE_THOUSANDS.sub(",", text).translate(_ONE_FORM)
    parts: list[str] = []
    places: list[int] = []
    position = 0
    for edit in _EDIT.finditer(text):
        space = "" if edit[0] else " "
        parts += text[position : edit.start()], space
        places += range(position, edit.start() + len(space))
        position = edit.end()
    return "".join([*parts, text[position:]]), [*places, *range(position, len(text))]


def unfolded_span(text: str, places: Sequence[int], start: int, end: int) -> tuple[int, int]:
    """Where a span of the folded text lies in `text`, with the marks on its last letter."""
    marks = _SILENT_MARKS.match(text, places[end - 1] + 1)
    assert marks, "it may be empty"
    return places[start], marks.end()


def folded_word(word: str) -> str:
    """A word of a language's data, as it is looked up."""
    return fold(word)[0].lower().strip()
