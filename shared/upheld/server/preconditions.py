"""Lets a write say what it was based on, so that it cannot undo a change that its author never saw."""

import hashlib
from dataclasses import dataclass
from typing import Any

import orjson

from upheld.server.errors import StaleError


@dataclass(frozen=True, slots=True, kw_only=True)
class Precondition:
    """The headers `If-Match` and `If-None-Match: *`. A write that has neither always goes ahead."""

    revisions: frozenset[str] | None = None
    """The thing must exist at one of these, or at any if they include `*`."""
    must_be_new: bool = False

    def require(self, what: str, current: str | int | None) -> None:
        """Raise a StaleError unless this holds. `current` is None if nothing exists, and is read under a lock."""
        if self.must_be_new and current is not None:
            raise StaleError(f"{what} exists already, so nothing was saved.")
        if self.revisions is None:
            return
        if current is None:
            raise StaleError(f"{what} has been deleted, so nothing was saved.")
        if self.revisions.isdisjoint({str(current), "*"}):
            raise StaleError(f"{what} was changed after you read it, so nothing was saved.")


def revision_of(*content: Any) -> str:
    """Stands for the version of something that has no numbered versions."""
    return hashlib.sha256(orjson.dumps(content)).hexdigest()[:16]
