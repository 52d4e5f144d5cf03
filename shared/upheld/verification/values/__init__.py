"""Reads numbers, money, measures, dates, times and identifiers, and compares them by value."""

from upheld.verification.values.compare import near, same
from upheld.verification.values.english import UNITS
from upheld.verification.values.find import find_values
from upheld.verification.values.restate import restate
from upheld.verification.values.value import Value

__all__ = ["UNITS", "Value", "find_values", "near", "restate", "same"]
