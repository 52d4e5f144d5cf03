"""What code can settle about a claim exactly, and what it is given to do so."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from upheld.domain.result import Reason
from upheld.verification.answer.context import Context
from upheld.verification.evidence import Selection
from upheld.verification.index import Entry, SourceIndex
from upheld.verification.languages import ENGLISH, Language
from upheld.verification.values import Value


class Said(NamedTuple):
    """A value of an earlier claim of the same answer."""

    value: Value
    statement: str
    grounded: bool
    """The evidence states it, or it was worked out from values that are."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Scene:
    """A claim, and all that may be known when it is judged."""

    statement: str
    values: Sequence[Value]
    unstated: Sequence[Value]
    """Those of its values that the selected passages do not have."""
    context: Context
    said: Sequence[Said]
    """In the answer's order."""
    selection: Selection
    index: SourceIndex
    replies: Sequence[str] = ()
    """The assistant's earlier replies, in order. They are no evidence, and only show what the answer is about."""
    language: Language = ENGLISH
    """The claim's."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Finding:
    """Something that was worked out about a claim."""

    sentence: str
    """For the model's premise, in the claim's own spelling: "The total is $42.50 + $7.25 = $49.75."."""
    holds: bool | None
    """Whether it agrees with the claim. None leaves that to the model, as with "45 days is more than 30 days"."""
    working: str = ""
    """For the user: "42.50 + 7.25 = 49.75"."""
    values: tuple[Value, ...] = ()
    """The values of the claim that it explains, or shows to be wrong."""
    entries: tuple[Entry, ...] = ()
    """The passages that it rests on."""
    words: tuple[str, ...] = ()
    """The words of the claim that are at fault."""
    reason: Reason | None = None
    """Why the claim does not pass if this does not hold, where that is not a wrong value."""
