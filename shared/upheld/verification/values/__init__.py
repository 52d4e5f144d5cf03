"""Reads numbers, money, measures, dates, times and identifiers, and compares them by value."""

from upheld.verification.values.compare import near, same
from upheld.verification.values.english import ENGLISH, UNITS
from upheld.verification.values.find import find_values
from upheld.verification.values.notation import Notation
from upheld.verification.values.notations import notation_of
from upheld.verification.values.restate import restate
from upheld.verification.values.value import Value

__all__ = ["ENGLISH", "UNITS", "Notation", "Value", "find_values", "near", "notation_of", "restate", "same"]
