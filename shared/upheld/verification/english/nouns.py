"""Finds the noun that a number without a unit counts or labels."""

import re

from upheld.verification.english.value_words import UNIT_NAMES
from upheld.verification.english.words import STOPWORDS, vocabulary

_LABELS = vocabulary(
    """aisle annex apartment appendix article apt band bay bed bin block box building bus cabin carriage category
    channel chapter class clause coach counter desk dock door edition episode exhibit exit fig figure flat flight floor
    form gate grade group hall item lane lesson level line locker lot model module no note number option order page
    paragraph part phase pier plan platform priority question rack revision room round route row rule schedule season
    seat section series shelf slide slot stage stand step suite table terminal ticket tier track type unit version
    volume ward wing zone"""
)
"""Nouns that a number names one of. Any word would not do: in "total 96" the number is the amount itself."""
_IRREGULAR_PLURALS = vocabulary("people children men women staff personnel")
_NOT_COUNTED = STOPWORDS | vocabulary(
    """plus minus less per versus vs times across towards unless whereas always sometimes perhaps thus besides gross
    includes covers applies means remains gives makes equals comes goes gets leaves represents shows reflects
    degrees points pts pesos kronor kroner crowns reais tons thousands millions billions daily weekly monthly yearly"""
)
"""Words after a number that are not a thing counted: grammar, verbs, and units that we do not convert."""
_AFTER = re.compile(r"([ -])([a-z]{2,24})\b(?: ([a-z]{2,24})\b)?(?: ([a-z]{2,24})\b)?(?!:)")
_BEFORE = re.compile(r"\b([A-Za-z]{2,12})(?:\. ?| #?|-)\Z")


def noun_of(text: str, start: int, end: int) -> str:
    """The noun of the number at `text[start:end]`, in lower case: "2 checked bags", "shelf 2". Empty if it has none."""
    return _counted(text, end, is_one=text[start:end] == "1") or _labelled(text, start)


def _counted(text: str, end: int, *, is_one: bool) -> str:
    after = _AFTER.match(text, end)
    if not after:
        return ""
    may_be_singular = is_one or after[1] == "-"
    for word in filter(None, after.groups()[1:]):
        if word in _NOT_COUNTED or word in UNIT_NAMES:
            break
        if may_be_singular or word in _IRREGULAR_PLURALS or (word.endswith("s") and not word.endswith("ss")):
            return str(word)
    return ""


def _labelled(text: str, start: int) -> str:
    before = _BEFORE.search(text, max(0, start - 15), start)
    if not before:
        return ""
    word = before[1].casefold()
    is_part_of_a_code = before[0].endswith("-") or (before[1].isupper() and len(word) == 2)
    return word if word in _LABELS or is_part_of_a_code else ""
