"""The share of answers that got each decision, and how far a sample of that size can be trusted."""

import math
from collections import Counter
from typing import NamedTuple

from upheld.domain.result import Decision

_Z = 1.959964


class Share(NamedTuple):
    """`low` and `high` bound Wilson's 95% interval."""

    answers: int
    value: float
    low: float
    high: float


def shares_of(counts: Counter[Decision]) -> dict[Decision, Share]:
    return {decision: _share(counts[decision], counts.total()) for decision in Decision} if counts.total() else {}


def percent(share: float) -> str:
    """Never 0% or 100% for a share that is not quite that."""
    rounded = f"{share:.1%}".replace(".0%", "%")
    return {"0%": "<0.1%", "100%": ">99.9%"}.get(rounded, rounded) if 0 < share < 1 else rounded


def _share(count: int, total: int) -> Share:
    centre = (count + _Z**2 / 2) / (total + _Z**2)
    reach = _Z * math.sqrt(count * (total - count) / total + _Z**2 / 4) / (total + _Z**2)
    return Share(count, count / total, centre - reach if count else 0.0, centre + reach if count < total else 1.0)
