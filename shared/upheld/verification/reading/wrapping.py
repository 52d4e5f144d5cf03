"""Joins the lines that a PDF or a mail program broke, keeping every offset."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from upheld.verification.english import pasted
from upheld.verification.languages import size
from upheld.verification.languages.scripts import STOPS, ends_in_a_word
from upheld.verification.markup import BULLET
from upheld.verification.reading.tree import Span
from upheld.verification.reading.turns import blanked

_GAP = "\N{ZERO WIDTH SPACE}"
"""Stands where something was taken out of the middle of a word."""
_TYPESETTING = str.maketrans({_GAP: "", "\xad": "", "ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl"})

_LINE = re.compile(r"\f|[^\s][^\n\r\f]*")
_FIRST_HALF = r"\b(?P<left>[^\W\d_]{2,30}+)(?P<hyphen>[-\xad])"
_BROKEN_WORD = re.compile(rf"{_FIRST_HALF}[ \r]{{0,2}}\n {{0,8}}(?=(?P<right>[a-zà-ÿﬀ-ﬄ]{{2,30}}))")
_COMPOUND = re.compile(r"\b[a-z]{2,30}+-[a-z]{2,30}\b")
_LABEL = re.compile(r"[^:：]{1,30}(?::(?:\s|\Z)|：)")
_WIDE_GAP = re.compile(r" {3}| \| ")
_FULL_LINE = 48
"""Characters. A shorter line was more likely ended than wrapped."""
_FULL_LINE_WITHOUT_CAPITALS = 64
_LONGEST_FURNITURE = 120
_MOST_FURNITURE = 5
"""Lines of footer and header between two pages."""


def unwrap(text: str) -> str:
    """The text with each sentence on one line. Read its passages through `as_typed`."""
    if "\n" not in text:
        return text
    text = _join_words(text)
    lines = list(_LINE.finditer(text))
    for filler, spans in _page_breaks(lines).items():
        text = blanked(text, spans, filler)
    return blanked(text, _wraps(text, lines))


def as_typed(text: str) -> str:
    """Without ligatures, soft hyphens and the gaps that `unwrap` leaves."""
    return text if text.isascii() else text.translate(_TYPESETTING)


def _join_words(text: str) -> str:
    broken = list(_BROKEN_WORD.finditer(text))
    compounds = set(_COMPOUND.findall(text.casefold())) if broken else set()
    spans = []
    for word in broken:
        left = word["left"].casefold()
        is_compound = left in pasted.HYPHENATED or f"{left}-{word['right']}" in compounds
        spans.append((word.end("hyphen") if is_compound else word.start("hyphen"), word.end()))
    return blanked(text, spans, _GAP)


def _wraps(text: str, lines: Sequence[re.Match[str]]) -> Iterator[Span]:
    for number in range(1, len(lines)):
        above, below = lines[number - 1], lines[number]
        between = text[above.end() : below.start()]
        is_next_line = between.count("\n") == 1 and len(between) < 12 and "\t" not in between
        if is_next_line and _goes_on(above[0].rstrip(), below[0]) and not _is_set_in_columns(below[0]):
            yield above.end(), below.start()


def _goes_on(above: str, below: str) -> bool:
    if not _is_unfinished(above) or _LABEL.match(below) or BULLET.match(below) or _is_set_in_columns(above):
        return False
    if _must_go_on(above):
        return len(above) > _FULL_LINE // 2 and (below[0].isalnum() or below[0] in "$€£")
    if below[0].isalpha() and below[0].lower() == below[0].upper():
        # With no capitals to go by, the sentence must be seen to end. Else the lines may be those of a list.
        return size(above) > _FULL_LINE_WITHOUT_CAPITALS and any(stop in below for stop in STOPS)
    return len(above) > _FULL_LINE and below[0].islower()


def _is_unfinished(line: str) -> bool:
    return ends_in_a_word(line) or line.endswith((",", "，", "、", "،"))


def _must_go_on(line: str) -> bool:
    return line.rpartition(" ")[2] in pasted.NEVER_LAST


def _is_set_in_columns(line: str) -> bool:
    return "|" in line or "\t" in line or bool(_WIDE_GAP.search(line.rstrip()))


def _page_breaks(lines: Sequence[re.Match[str]]) -> dict[str, list[Span]]:
    """The footers and headers that stand in the middle of a sentence, by what should take their place."""
    shapes = [re.sub(r"\d+", "0", line[0].strip()) if _may_be_furniture(line[0]) else "" for line in lines]
    repeated = {shape for shape, count in Counter(shapes).items() if shape and count > 1}
    breaks: dict[str, list[Span]] = {" ": [], _GAP: []}
    number = 0
    while number < len(lines) - 2:
        above, first = lines[number], number + 1
        number = last = first
        words = above[0].rstrip()
        if len(words) <= _FULL_LINE // 2 or not (words[-1].islower() or words[-1] in ",-"):
            continue
        while last < min(len(lines) - 1, first + _MOST_FURNITURE) and _is_furniture(
            lines[last], shapes[last], repeated
        ):
            last += 1
        between, below = [line[0].strip(" ") for line in lines[first:last]], lines[last][0]
        is_new_page = any(line == "\f" or pasted.PAGE_NUMBER.search(line) for line in between)
        is_running_head = bool(between) and len(words) > _FULL_LINE and repeated.issuperset(shapes[first:last])
        goes_on = below[0].islower() or (is_new_page and (below[0].isdigit() or _must_go_on(words)))
        if (is_new_page or is_running_head) and goes_on and not BULLET.match(below):
            is_broken_word = words.endswith("-")
            end = above.start() + len(words) - is_broken_word
            breaks[_GAP if is_broken_word else " "].append((end, lines[last].start()))
            number = last
    return breaks


def _may_be_furniture(line: str) -> bool:
    is_prose = line[0].islower() or line.rstrip().endswith((".", ":", "?", "!")) or BULLET.match(line)
    return len(line) <= _LONGEST_FURNITURE and (not is_prose or bool(pasted.PAGE_NUMBER.search(line)))


def _is_furniture(line: re.Match[str], shape: str, repeated: set[str]) -> bool:
    is_marked = shape == "0" or _WIDE_GAP.search(shape) or pasted.PAGE_NUMBER.search(line[0].strip())
    return line[0] == "\f" or shape in repeated or bool(shape and is_marked)
