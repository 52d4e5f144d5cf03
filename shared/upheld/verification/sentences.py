"""Finds where a sentence ends, looking no further ahead than the next word, so that a stream finds the same place."""

import re
from collections.abc import Iterator

from upheld.verification.answer.citations import LONGEST_MARKER, MARKER, RAISED_DIGITS
from upheld.verification.english.words import STOPWORDS, vocabulary

LONGEST = 480
"""Characters. A longer sentence is cut at a space, so that each part fits the model beside its evidence."""
_LONG = 190
"""Past this many characters, the next clause starts a part of its own."""

_SHORTEST_BEFORE_AN_EMOJI = 12

_STOP = re.compile(
    r"""(?P<line>[\n\r\v\f\x85\u2028\u2029])
      | (?P<firm>[。！？।؟۔።။]{1,8}[”’」』）]{0,4})
      | (?P<stop>[.!?…]{1,8})["'”’)*_]{0,6}(?=[\s\[【¹²³⁴-⁹]|<sup>|\Z)
      | (?<=[^\W_]\ )(?P<emoji>[\U0001f300-\U0001faff✨][\U0001f300-\U0001faff\ufe0f\u200d]{0,7})(?=\ )
      | (?P<clause>;(?=\ )|,(?=\ (?:and|but|while|whereas|although|though|however|with|which)\ ))""",
    re.X,
)
_TRAILING_MARKERS = re.compile(rf"(?:\ ?(?:{MARKER.pattern})){{1,12}}\.?", re.I | re.X)
_NEXT_WORD = re.compile(r"[^\S\n\r]{0,40}(\S{0,24})")
_CLOSED = re.compile(r"\[\[?[^\[\]]*\]\]?(?:[^(\]]|\(.*?\).)|\(.*?\)|【.*?】|<sup>.*?</sup>.")
_LAST_WORD = re.compile(r"[^\W\d_]+(?:\.[^\W\d_]+)*\Z")

_NEVER_LAST = vocabulary("mr mrs prof vs e.g i.e cf approx incl excl")
_BEFORE_A_NUMBER = vocabulary(
    """no nos sec fig art vol ch p pp ext ver est min max tel ste apt rs jan feb mar apr jun jul aug sep sept oct nov
    dec mon tue tues wed thu thur thurs fri sat sun"""
)
_SOMETIMES_LAST = vocabulary(
    "inc ltd co corp bros jr sr dept ave blvd rd ms dr st mt ft rev gen sen rep gov lt col sgt capt ca"
)
_AFTER_A_TIME = re.compile(r"(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)|[A-Z]{1,3}T\b|UTC|Eastern|Pacific|Central")


def sentence_end(text: str, start: int, *, final: bool = True) -> int | None:
    """Where the sentence that begins at `start` ends, trailing citation markers included.

    None when `text` is not final and what follows could still change the answer.
    """
    limit = start + LONGEST
    for stop in _STOP.finditer(text, start + 1, limit + 16):
        if stop.start() >= limit:
            break
        if stop["line"]:
            return stop.start()
        if stop["clause"]:
            if limit - LONGEST + _LONG <= stop.start() < limit - 16:
                return stop.end()
            continue
        markers = _TRAILING_MARKERS.match(text, stop.end())
        end = markers.end() if markers else stop.end()
        following = _NEXT_WORD.match(text, end)
        assert following
        whole = final or _settled(text, following)
        may_be_a_marker = not following[1][:1].isalnum() or following[1][0] in RAISED_DIGITS
        if not whole and may_be_a_marker:
            return None
        if stop["firm"] or markers or (ends := _ends_sentence(text, start, stop, following[1], whole=whole)):
            return end
        if ends is None:
            return None
    if len(text) < limit + 16 and not final:
        return None
    if len(text) <= limit:
        return len(text)
    space = text.rfind(" ", start + _LONG, limit)
    return space if space > 0 else limit


def sentences(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """The offsets of each sentence of `text[start:end]`, without the white space around it."""
    part, position = text[start:end], 0
    while first := NOT_SPACE.search(part, position):
        position = sentence_end(part, first.start()) or len(part)
        yield start + first.start(), start + first.start() + len(part[first.start() : position].rstrip())


NOT_SPACE = re.compile(r"\S")


def _settled(text: str, following: re.Match[str]) -> bool:
    """Whether the word after a stop is whole, and cannot yet turn out to be a citation marker."""
    if following[1].startswith(("[", "(", "【", "<sup")):
        rest = text[following.start(1) : following.start(1) + LONGEST_MARKER]
        if len(rest) < LONGEST_MARKER and "\n" not in rest and not _CLOSED.match(rest):
            return False
    return following.end() < len(text)


def _ends_sentence(text: str, start: int, stop: re.Match[str], following: str, *, whole: bool) -> bool | None:
    """The first character of the next word mostly tells. None if it takes the rest, and the word is not `whole`."""
    if not following:
        return True
    opening = following.lstrip("\"'“‘(*_")
    if stop["emoji"]:  # Chatty replies end a sentence with one.
        return opening[:1].isupper() and stop.start() - start > _SHORTEST_BEFORE_AN_EMOJI
    if stop["stop"] != ".":
        return not opening[:1].islower()
    last = _LAST_WORD.search(text, max(start, stop.start() - 12), stop.start())
    word = last[0].casefold() if last else ""
    if word in ("a.m", "p.m"):
        return opening[:1].isupper() and not _AFTER_A_TIME.match(opening) if whole else None
    if word in _NEVER_LAST or (word in _BEFORE_A_NUMBER and opening[:1].isdigit()):
        return False
    is_suffix = stop.start() - 2 >= start and text[stop.start() - 2] in "0123456789°'’"
    initials = all(len(part) == 1 for part in word.split(".")) and not is_suffix
    if initials or word in _SOMETIMES_LAST:
        return opening[:1].isupper() and opening.casefold().rstrip(",") in STOPWORDS if whole else None
    # Text in lower case throughout still has sentences, but "approx. three" and "fl. oz. of" do not end one.
    return not opening[:1].islower() or (len(word) > 5 and text[start].islower())
