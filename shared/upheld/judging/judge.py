"""The judge: which claims it hears, for how long, and what its rulings do to their verdicts."""

import math
import time
from collections.abc import Sequence
from concurrent.futures import wait
from contextlib import nullcontext, suppress
from dataclasses import replace
from functools import partial

from upheld.domain.case import Case
from upheld.domain.pages import page_at, page_ends
from upheld.domain.policy import Escalation, is_doubtful
from upheld.domain.result import Claim, Evidence, Label, Opinion, Reason, Tier
from upheld.errors import as_input_error
from upheld.judging.asking import ask
from upheld.judging.rulings import Ruling
from upheld.providers import Chat, Provider
from upheld.providers.choosing import Model, open_chat
from upheld.providers.detached import detached
from upheld.providers.slots import Slots

_DEFAULT = Escalation()
_FUNCTION_CALLS_AT_ONCE = 8
_REOPEN_SECONDS = 60
TIMED_OUT = "The judge did not reply in time."
_OVER_BUDGET = "The judge's budget for this answer was spent."
_REASONS = {
    Label.CONTRADICTED: (Reason.CONTRADICTS_SOURCE, Reason.VALUE_MISMATCH, Reason.ACTION_FAILED),
    Label.UNSUPPORTED: (
        Reason.NOT_IN_SOURCES,
        Reason.VALUE_NOT_IN_SOURCES,
        Reason.WRONG_CITATION,
        Reason.ACTION_NOT_SHOWN,
    ),
}
"""For each label, its general reason, then the finer ones that a local verdict may already have."""


class Judge:
    """An LLM that rules on doubtful claims. Safe to share between threads.

    `model` is a connection, its name, or a function from a prompt to a reply, which is called from several threads.
    `Escalation` describes the other arguments.
    """

    def __init__(
        self,
        model: Model,
        *,
        gap: float = _DEFAULT.gap,
        max_claims: int = _DEFAULT.max_claims,
        timeout_seconds: float = _DEFAULT.timeout_seconds,
        confidence: float = _DEFAULT.confidence,
    ) -> None:
        with as_input_error("Bad judge setting"):
            self.rules = Escalation(
                gap=gap, max_claims=max_claims, timeout_seconds=timeout_seconds, confidence=confidence
            )
        self._model, self._chat, self._opened_at = model, open_chat(model), time.monotonic()
        connection = self._chat.connection if isinstance(self._chat, Provider) else None
        self.name: str = connection.name if connection else getattr(model, "__name__", type(model).__name__)
        self._function_slots = Slots(_FUNCTION_CALLS_AT_ONCE)

    def review(
        self, case: Case, claims: Sequence[Claim], *, escalated: int = 0, seconds: float | None = None
    ) -> list[Claim]:
        """The claims, each doubtful one with an `opinion`. A judge that fails leaves the local verdict.

        `escalated` counts the answer's earlier claims that have an opinion. `seconds` replaces the timeout.
        """
        doubtful = [position for position, claim in enumerate(claims) if is_doubtful(claim, self.rules)]
        heard = doubtful[: max(0, self.rules.max_claims - escalated)]
        if heard and isinstance(self._chat, Provider):
            # Importing an SDK can take longer than the judge may. If it fails, so does each call, and says so.
            with suppress(Exception):
                self._chat.load()
        deadline = time.monotonic() + (self.rules.timeout_seconds if seconds is None else seconds)
        rulings: dict[int, Ruling | str] = dict.fromkeys(doubtful, _OVER_BUDGET)
        # A function cannot be interrupted, only left behind.
        hearings = {at: detached(partial(self._hear, case, claims[at], deadline)) for at in heard}
        wait(hearings.values(), _left(deadline))
        rulings |= {at: hearing.result() if hearing.done() else TIMED_OUT for at, hearing in hearings.items()}
        return [self._apply(c, rulings[at], case) if at in rulings else c for at, c in enumerate(claims)]

    def _hear(self, case: Case, claim: Claim, deadline: float) -> Ruling | str:
        # A provider keeps to its connection's concurrency by itself.
        is_provider = isinstance(self._chat, Provider)
        with nullcontext(True) if is_provider else self._function_slots.take(deadline, math.inf) as has_slot:
            if not (has_slot and (left := _left(deadline))):
                return TIMED_OUT
            try:
                return ask(self._current_chat(), case, claim, left)
            except Exception as error:
                return f"The judge failed with {type(error).__name__}."

    def _current_chat(self) -> Chat:
        # A spent quota stops a provider for good, but a judge lives as long as its program, and quotas are renewed.
        stopped = isinstance(self._chat, Provider) and self._chat.stopped
        if stopped and time.monotonic() - self._opened_at >= _REOPEN_SECONDS:
            self._chat, self._opened_at = open_chat(self._model), time.monotonic()
        return self._chat

    def _apply(self, claim: Claim, ruling: Ruling | str, case: Case) -> Claim:
        if isinstance(ruling, str):
            return unheard(claim, self.name, ruling)
        confidence, reasons = self.rules.confidence, _REASONS.get(ruling.label, (None,))
        return replace(
            claim,
            label=ruling.label,
            confidence=confidence,
            risk=round(1 - confidence, 4) if ruling.label.passes else confidence,
            tier=Tier.JUDGE,
            reason=claim.reason if claim.reason in reasons else reasons[0],
            evidence=tuple(_with_page(passage, case) for passage in ruling.evidence) or claim.evidence,
            faults=() if ruling.label.passes else claim.faults,
            derivation=claim.derivation if ruling.label is claim.label else None,
            opinion=Opinion(judge=self.name, local_label=claim.label, explanation=ruling.explanation or None),
        )


def unheard(claim: Claim, judge: str, error: str) -> Claim:
    """A doubtful claim that keeps its local verdict, and says why."""
    return replace(claim, opinion=Opinion(judge=judge, local_label=claim.label, error=error))


def _with_page(passage: Evidence, case: Case) -> Evidence:
    text = next((source.text for source in case.sources if source.id == passage.source_id), "")
    return replace(passage, page=page_at(page_ends(text), passage.start))


def _left(deadline: float) -> float:
    return max(0.0, deadline - time.monotonic())
