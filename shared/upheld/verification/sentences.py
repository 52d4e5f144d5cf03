"""Finds where a sentence ends, looking no further ahead than the next word, so that a stream finds the same place."""

import re
from collections.abc import Iterator

from upheld.verification.answer.citations import LONGEST_MARKER, MARKER, RAISED_DIGITS
from upheld.verification.english.words import STOPWORDS, vocabulary
from upheld.verification.languages import abbreviations
from upheld.verification.languages.length import reach, size
from upheld.verification.languages.scripts import PAUSES, UNSPACED

LONGEST = 480
"""In `size`. A longer sentence is cut at a space, so that each part fits the model beside its evidence."""
_LONG = 190
"""Past this size, the next clause starts a part of its own."""
_LONG_FOR_A_COMMA = 260
"""Chinese, Japanese and Arabic join clauses with no conjunction that stands apart, so a comma must do."""

_LOOK_AHEAD = 16
_SHORTEST_BEFORE_AN_EMOJI = 12

_FIRM_STOP = rf"[。｡！？।॥؟۔።။]{{1,8}}|(?<!\d)．|(?<=[{UNSPACED}])[.!?]{{1,3}}(?=\*{{0,2}}[{UNSPACED}])"
_CLOSING_QUOTES = r"""["'”’“»«)*_]{0,6}(?:[\ \xa0\u202f]»)?"""
_STOP = re.compile(
    rf"""(?P<line>[\n\r\v\f\x85\u2028\u2029])
      | (?P<firm>{_FIRM_STOP})(?P<bracket>[”’」』）】》»)]{{0,4}})
      | (?P<stop>[.!?…]{{1,8}}){_CLOSING_QUOTES}(?=[\s\[【¹²³⁴-⁹]|<sup>|\Z)
      | (?<=[^\W_]\ )(?P<emoji>[\U0001f300-\U0001faff✨][\U0001f300-\U0001faff\ufe0f\u200d]{{0,7}})(?=\ )
      | (?P<clause>;(?=\ )|[；؛]|,(?=\ (?P<conjunction>[^\s.!?]{{1,12}})\ ))
      | (?P<comma>(?<!\d)，|(?<=[がりしてでめくず])、|،)""",
    re.X,
)
_CONJUNCTIONS = vocabulary("and but while whereas although though however with which")
_GOES_ON_AFTER_A_QUOTATION = re.compile("[とっのをがはにもでやな、，。]")
_TRAILING_MARKERS = re.compile(rf"(?:\ ?(?:{MARKER.pattern})){{1,12}}\.?", re.I | re.X)
_TITLE_IN_BRACKETS = re.compile(r"\ ?【[^\d†【】\n.]{1,80}】")
_NEXT_WORD = re.compile(r"[^\S\n\r]{0,40}(\S{0,24})")
_CLOSED = re.compile(r"\[\[?[^\[\]]*\]\]?(?:[^(\]]|\(.*?\).)|\(.*?\)|（.*?）|【.*?】|<sup>.*?</sup>.")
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
    for stop in _STOP.finditer(text, start + 1, start + LONGEST + _LOOK_AHEAD):
        if size(text[start : stop.start()]) >= LONGEST:
            break
        ends, end = _at_a_stop(text, start, stop, final=final)
        if ends is None:
            return None
        if ends:
            return end
    return _cut_to_size(text, start, final=final)


def sentences(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """The offsets of each sentence of `text[start:end]`, without the white space around it."""
    part, position = text[start:end], 0
    while first := NOT_SPACE.search(part, position):
        position = sentence_end(part, first.start()) or len(part)
        yield start + first.start(), start + first.start() + len(part[first.start() : position].rstrip())


NOT_SPACE = re.compile(r"\S")


def _at_a_stop(text: str, start: int, stop: re.Match[str], *, final: bool) -> tuple[bool | None, int]:
    """Whether the sentence ends at this stop, or None if it is too soon to tell, and where it would end."""
    if stop["line"]:
        return True, stop.start()
    so_far = text[start : stop.start()]
    if stop["clause"] or stop["comma"]:
        return _ends_a_long_clause(so_far, stop), stop.end()
    end = _after_closing_emphasis(text, so_far, stop)
    markers = _trailing_markers(text, end, is_firm=bool(stop["firm"]))
    end = markers.end() if markers else end
    following = _NEXT_WORD.match(text, end)
    assert following
    whole = final or _settled(text, following)
    may_be_a_marker = not following[1][:1].isalnum() or following[1][0] in RAISED_DIGITS
    if not whole and may_be_a_marker:
        return None, end
    return bool(markers) or _ends_sentence(text, start, stop, following[1], whole=whole), end


def _ends_a_long_clause(so_far: str, stop: re.Match[str]) -> bool:
    if not (_LONG_FOR_A_COMMA if stop["comma"] else _LONG) <= size(so_far) < LONGEST - _LOOK_AHEAD:
        return False
    word = stop["conjunction"]
    return word is None or word in _CONJUNCTIONS or abbreviations.opens_a_clause(so_far, word)


def _after_closing_emphasis(text: str, so_far: str, stop: re.Match[str]) -> int:
    """With no space after a stop, only the count tells whether "**" closes this sentence or opens the next."""
    closes = stop["firm"] and text.startswith("**", stop.end()) and so_far.count("**") % 2
    return stop.end() + 2 if closes else stop.end()


def _trailing_markers(text: str, end: int, *, is_firm: bool) -> re.Match[str] | None:
    """In Chinese and Japanese, words in 【】 are the title of what follows."""
    markers = _TRAILING_MARKERS.match(text, end)
    return None if is_firm and _TITLE_IN_BRACKETS.match(text, end) else markers


def _cut_to_size(text: str, start: int, *, final: bool) -> int | None:
    """The end of a sentence that has no stop: that of the text, or else the last gap within the limit."""
    window = text[start : start + LONGEST]
    limit = start + reach(window, LONGEST)
    if len(text) < limit + _LOOK_AHEAD and not final:
        return None
    if len(text) <= limit:
        return len(text)
    earliest = start + reach(window, _LONG)
    space = text.rfind(" ", earliest, limit)
    pause = max(text.rfind(mark, earliest, limit) for mark in PAUSES if not mark.isascii())
    return max(space, pause + 1) if max(space, pause) > 0 else limit


def _settled(text: str, following: re.Match[str]) -> bool:
    """Whether the word after a stop is whole, and cannot yet turn out to be a citation marker."""
    if following[1].startswith(("[", "(", "（", "【", "<sup")):
        rest = text[following.start(1) : following.start(1) + LONGEST_MARKER]
        if len(rest) < LONGEST_MARKER and "\n" not in rest and not _CLOSED.match(rest):
            return False
    return following.end() < len(text)


def _ends_sentence(text: str, start: int, stop: re.Match[str], following: str, *, whole: bool) -> bool | None:
    """The first character of the next word mostly tells. None if it takes the rest, and the word is not `whole`."""
    if not following:
        return True
    if stop["firm"]:
        return not (stop["bracket"] and _GOES_ON_AFTER_A_QUOTATION.match(text, stop.end()))
    opening = following.lstrip("\"'“‘(*_¿¡„«»")
    if stop["emoji"]:  # Chatty replies end a sentence with one.
        return opening[:1].isupper() and stop.start() - start > _SHORTEST_BEFORE_AN_EMOJI
    if stop["stop"] != ".":
        return not opening[:1].islower()
    if not opening[:1].islower() and abbreviations.may_be_foreign(so_far := text[start : stop.start()]):
        if not whole:
            return None
        if (ends := abbreviations.ends_sentence(so_far, opening)) is not None:
            return ends
    return _ends_in_english(text, start, stop, opening, whole=whole)


def _ends_in_english(text: str, start: int, stop: re.Match[str], opening: str, *, whole: bool) -> bool | None:
    """Whether a full stop ends the sentence, or only an abbreviation or an initial. `opening` is the next word."""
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
