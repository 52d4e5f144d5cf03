"""The English words for counts, extremes and limits."""

import re
from collections.abc import Iterator
from enum import Enum
from typing import NamedTuple

from upheld.verification.english.words import STOPWORDS, stem, terms, vocabulary, words

COUNTS_ALL = re.compile(r"\b(?:you have|there are|there were|found|total of|has|contains|includes)\s+\Z", re.I)
"""Before a number, says that it counts a whole list, and not a part that the text chose."""
ANY_MEMBERS = frozenset(terms("options results matches items entries records"))
"""Nouns for the members of whatever list."""
HEDGES_AN_EXTREME = re.compile(r"\b(?:second|third|next|one of|among|not|other|except|apart|if|than)\b|n['’]t\b", re.I)
SETS_A_CONDITION = re.compile(r"\b(?:that|with|without|after|before|under|over|at least|only|meets?|fits?)\b", re.I)
"""The text may narrow what is compared in a way that no field's value shows."""
NOT_TO_BE_HAD = vocabulary("0 unavailable cancelled canceled closed expired full inactive discontinued draft void") | {
    "sold out",
    "out of stock",
}
"""Values of a field that put its record out of the running."""
PARTS_OF_A_CLAIM = re.compile(r";|,? (?:while|whereas|but|and the|followed by) ")

_NOUN_PHRASE = re.compile(r"(?:[ -][^\W\d]+){1,4}")


class Extreme(NamedTuple):
    """A superlative in a text."""

    word: str
    end: int
    is_greatest: bool
    dimensions: tuple[str, ...]
    """What it compares, the likeliest first. Empty where the text must name the field."""


_SUPERLATIVES: dict[str, tuple[bool, tuple[str, ...]]] = {
    "cheapest|least expensive|most affordable|lowest-priced": (False, ("money",)),
    "dearest|priciest|costliest|most expensive|highest-priced": (True, ("money",)),
    "latest|newest|most recent": (True, ("date", "clock")),
    "earliest|oldest|soonest": (False, ("date", "clock")),
    "longest|slowest": (True, ("duration", "length")),
    "shortest|fastest|quickest": (False, ("duration", "length")),
    "nearest|closest": (False, ("length",)),
    "farthest|furthest": (True, ("length",)),
    "heaviest": (True, ("mass",)),
    "lightest": (False, ("mass",)),
    "largest|biggest|highest|greatest|(?<=the )most": (True, ()),
    "smallest|lowest|fewest|(?<=the )least": (False, ()),
}
_SUPERLATIVE = re.compile(r"(?<!at the )\b(?:" + "|".join(f"({group})" for group in _SUPERLATIVES) + r")\b", re.I)
_MEANINGS = list(_SUPERLATIVES.values())


class Bound(Enum):
    """How a limit bounds a figure, with the words for a figure that keeps to it and for one that does not."""

    WITHIN = "within", "not within"
    AT_MOST = "not more than", "more than"
    UNDER = "under", "not under"
    AT_LEAST = "at least", "less than"
    OVER = "over", "not over"

    def admits(self, figure: float, limit: float) -> bool:
        if abs(figure - limit) <= 1e-9 * abs(limit):
            return self not in (Bound.UNDER, Bound.OVER)
        return (figure > limit) == (self in (Bound.AT_LEAST, Bound.OVER))


_OF = r"(?: \w+){0,3}?(?: of| is|:)?"
_BEFORE_A_LIMIT = {
    Bound.WITHIN: r"within(?: the(?: first| last| past)?)?|in the (?:first|last|past)",
    Bound.AT_MOST: rf"up to|at most|not? (?:more|later|longer|heavier) than|(?:not|cannot|n['’]t) exceed(?:ing)?"
    rf"|(?:max|maximum|limit|cap|allowance){_OF}|(?:limited|capped) (?:to|at)|≤|<=",
    Bound.AT_LEAST: rf"at least|not? (?:less|fewer) than|(?:min|minimum){_OF}|≥|>=",
    Bound.UNDER: r"under|below|(?:less|fewer|younger|shorter) than|<",
    Bound.OVER: r"over|above|after|beyond|exceed(?:s|ing)?|(?:more|greater|older|longer|heavier) than|>",
}
_AFTER_A_LIMIT = {
    Bound.AT_LEAST: r"\+|(?: \w+)? (?:or|and) (?:more|over|above|older|longer|higher|up)\b",
    Bound.AT_MOST: r"(?: \w+)? (?:(?:or|and) (?:less|fewer|under|below|younger)|limit|maximum|allowance)\b",
    Bound.WITHIN: r"(?: \w+)? (?:window|warranty|guarantee|period)\b",
}
_BEFORE = {bound: re.compile(rf"(?<!\w)(?:{cue}) ?\Z", re.I) for bound, cue in _BEFORE_A_LIMIT.items()}
_AFTER = {bound: re.compile(cue, re.I) for bound, cue in _AFTER_A_LIMIT.items()}
ANSWERS_YES_OR_NO = re.compile(r"\W*(?:yes|no|sure|sorry|unfortunately|true|false|you(?: can|'re| are))", re.I)
RANGE = re.compile(r" ?(?:-|–|—|to|through) ?")
BETWEEN = re.compile(r"between \Z", re.I)
UNNAMED = vocabulary("yes no unknown none")
"""Values of a field that the field's key stands for in a sentence."""


def extremes(text: str) -> Iterator[Extreme]:
    for found in _SUPERLATIVE.finditer(text):
        yield Extreme(found[0].casefold(), found.end(), *_MEANINGS[(found.lastindex or 1) - 1])


def bound_of(text: str, start: int, end: int) -> Bound | None:
    """How the words around the value at `text[start:end]` make it a limit, if they do."""
    before = text[max(0, start - 40) : start]
    found = next((bound for bound, cue in _AFTER.items() if cue.match(text, end)), None)
    return next((bound for bound, cue in _BEFORE.items() if cue.search(before)), found)


def noun_phrase(text: str, position: int) -> tuple[str, list[str]]:
    """The words that follow a number or a superlative and say what it is of, with their stems."""
    following = _NOUN_PHRASE.match(text, position)
    phrase = []
    for word in words(following[0]) if following else ():
        if word in STOPWORDS:
            break
        phrase.append(word)
    return " ".join(phrase), [stem(word) for word in phrase]
