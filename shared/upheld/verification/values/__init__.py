"""Reads numbers, money, measures, dates, times and identifiers, and compares them by value."""

from upheld.verification.values.find import Value, find_values, near, restate, same

__all__ = ["Value", "find_values", "near", "restate", "same"]
