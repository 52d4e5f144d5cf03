"""What we read of a span, whichever encoding it came in."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

Attributes = Mapping[str, Any]


@dataclass(frozen=True, slots=True, kw_only=True)
class Span:
    trace_id: str
    """In lower-case hexadecimal, like `span_id`."""
    span_id: str
    attributes: Attributes
    events: Mapping[str, Attributes]
    """The attributes of the last event of each name."""
    dropped_attributes: int
    """How many the sender left out to keep to its own limit."""
