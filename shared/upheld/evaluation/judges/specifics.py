"""Finds a number, a unit or a name that no source has. One is enough to fail a claim, whatever else it shares."""

import re
from functools import cache

from upheld.evaluation.overlap import SourceTerms, Terms, has_number, term_set
from upheld.verification.values import UNITS
from upheld.verification.values.units import Unit

_AFTER_A_NUMBER = re.compile(r"\d[ -]?([A-Za-z]+)")
_NAME = re.compile(r" (?<=[\w,] )([A-Z][^\W\d]+)")


def new_specific(statement: str, missing: Terms, sources: SourceTerms, question: str | None) -> str | None:
    """What kind of specific the statement adds, if any. `missing` are its terms that no source has."""
    if has_number(missing):
        return "a number"
    for word in _AFTER_A_NUMBER.findall(statement):
        unit = UNITS.get(word.lower()) if sources.language.is_english else None
        if unit and (spellings := _spellings(unit)) & missing and spellings.isdisjoint(sources.pooled):
            return "a unit"
    if sources.language.capitalises_nouns:
        return None
    names = missing & term_set(" ".join(_NAME.findall(statement)), sources.language)
    return "a name" if names and names - term_set(question or "", sources.language) else None


@cache
def _spellings(unit: Unit) -> Terms:
    return term_set(" ".join(name for name, other in UNITS.items() if other == unit and name.isalpha()))
