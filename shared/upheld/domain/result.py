"""What verification finds."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from functools import cache
from typing import Annotated, Any

from pydantic import Field, TypeAdapter


class Label(StrEnum):
    """The verdict on one claim."""

    SUPPORTED = "supported"
    CONTRADICTED = "contradicted"
    UNSUPPORTED = "unsupported"
    SKIPPED = "skipped"
    """It asserts nothing: a greeting, a refusal, a heading."""
    UNCHECKED = "unchecked"
    """We could not check it. This never counts as a pass."""

    @property
    def passes(self) -> bool:
        # Name what may pass, so that a claim nobody could check never looks like one that was.
        return self in (Label.SUPPORTED, Label.SKIPPED)


class Decision(StrEnum):
    """What the gate does with an answer."""

    ALLOWED = "allowed"
    FLAGGED = "flagged"
    BLOCKED = "blocked"


class Tier(StrEnum):
    """What reached a verdict."""

    RULE = "rule"
    NLI = "nli"
    JUDGE = "judge"


class Reason(StrEnum):
    """Why a claim did not pass."""

    VALUE_MISMATCH = "value_mismatch"
    CONTRADICTS_SOURCE = "contradicts_source"
    VALUE_NOT_IN_SOURCES = "value_not_in_sources"
    NOT_IN_SOURCES = "not_in_sources"
    ACTION_FAILED = "action_failed"
    """It says that something was done, and the call that would have done it failed."""
    ACTION_NOT_SHOWN = "action_not_shown"
    """It says that something was done, and no tool result shows it."""
    WRONG_CITATION = "wrong_citation"
    NO_SOURCES = "no_sources"
    UNREADABLE_LANGUAGE = "unreadable_language"
    MODEL_UNAVAILABLE = "model_unavailable"
    """The models for other languages could not be fetched."""
    TOO_LONG = "too_long"
    UNFINISHED = "unfinished"


@dataclass(frozen=True, slots=True, kw_only=True)
class Evidence:
    """A passage of a source or a message that decided a verdict."""

    source_id: str
    """A source's id, or `messages.N` for a message, counting from 0."""
    start: int
    """Offset in code points into the source as submitted, before any clean-up."""
    end: int
    """Exclusive, so `source[start:end]` is the passage."""
    page: Annotated[int | None, Field(exclude_if=lambda page: page is None)] = None
    """Where the passage starts, counting from 1, if the source has pages, as a PDF's text has."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Fault:
    """Words at fault, as offsets into the answer."""

    start: int
    end: int


@dataclass(frozen=True, slots=True, kw_only=True)
class Opinion:
    """What came of sending a doubtful claim to a judge."""

    judge: str
    local_label: Label
    """The label before the judge."""
    explanation: str | None = None
    """In the judge's words."""
    error: str | None = None
    """Why there is no ruling. The claim then has its local verdict."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Claim:
    """A piece of an answer and the verdict on it. `answer[start:end] == text`."""

    text: str
    start: int
    end: int
    label: Label
    confidence: float
    """The chance that the label is right."""
    risk: float
    """The chance that the claim is unfaithful to the sources."""
    tier: Tier
    reason: Reason | None = None
    evidence: tuple[Evidence, ...] = ()
    """The most telling passage first."""
    faults: tuple[Fault, ...] = ()
    citations: tuple[str, ...] = ()
    """Ids of the sources that the claim's citation markers name."""
    derivation: str | None = None
    """The working behind a value that follows from the evidence, such as `42.50 + 7.25 = 49.75`."""
    opinion: Opinion | None = None
    """None unless there is a judge and the claim was doubtful."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Result:
    """The verdicts on one answer, the same from the library, the CLI and the API."""

    id: str | None
    decision: Decision
    risk: float
    """The chance that some claim is unfaithful."""
    abstained: bool
    """The answer asserts nothing."""
    checker: str
    """Fingerprint of the model, its precision and the scoring version."""
    claims: tuple[Claim, ...]
    enforced: bool = True
    """False when a project is in shadow mode: the decision is the same, and the caller should not act on it."""
    fallback: str | None = None
    """The policy's text to send in place of the answer, if it is blocked."""

    def to_dict(self) -> dict[str, Any]:
        """The result as plain JSON values."""
        fields: dict[str, Any] = _adapter().dump_python(self, mode="json")
        return fields

    @staticmethod
    def from_dict(fields: Mapping[str, Any]) -> "Result":
        """Read what `to_dict` wrote."""
        return _adapter().validate_python(fields)


@cache
def _adapter() -> TypeAdapter[Result]:
    return TypeAdapter(Result)
