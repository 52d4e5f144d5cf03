"""Repair in the library."""

import time
from concurrent.futures import wait

from upheld.domain.case import Case, Sources
from upheld.domain.message import Messages
from upheld.domain.result import Decision, Result
from upheld.errors import InputError, UpheldError, as_input_error
from upheld.providers import Chat, Prompt, Reply, Status
from upheld.providers.choosing import Model, open_chat
from upheld.providers.detached import detached
from upheld.repair.limits import RepairLimits, advance
from upheld.repair.prompt import rewrite_prompt
from upheld.repair.record import OUT_OF_TIME, Attempt, Repair, Stop
from upheld.verification.knowledge.base import KnowledgeBase
from upheld.verification.verifier import Verifier

_DEFAULT = RepairLimits()


class Repairer:
    """Has a model correct an answer until the verifier allows it. Safe to share between threads.

    `model` is a connection, its name, or a function from a prompt to a reply, which is called in another thread.
    `RepairLimits` describes the limits.
    """

    def __init__(
        self,
        model: Model,
        verifier: Verifier | None = None,
        *,
        max_steps: int = _DEFAULT.max_steps,
        max_runtime_seconds: float = _DEFAULT.max_runtime_seconds,
        repeated_action_limit: int = _DEFAULT.repeated_action_limit,
        consecutive_error_limit: int = _DEFAULT.consecutive_error_limit,
    ) -> None:
        with as_input_error("Bad repair limit"):
            self.limits = RepairLimits(
                max_steps=max_steps,
                max_runtime_seconds=max_runtime_seconds,
                repeated_action_limit=repeated_action_limit,
                consecutive_error_limit=consecutive_error_limit,
            )
        open_chat(model)  # A wrong name or a missing key fails now, not at the first blocked answer.
        self._model = model
        self._verifier = verifier or Verifier()

    def repair(
        self,
        answer: str | None = None,
        sources: Sources = (),
        question: str | None = None,
        history: Messages = (),
        *,
        messages: Messages = (),
        knowledge: KnowledgeBase | None = None,
        result: Result | None = None,
    ) -> Repair:
        """Repair an answer unless it is allowed as it is. A model that fails is recorded, and raises nothing.

        It takes a case and a knowledge base as `Verifier.verify` does. Pass the answer's `result` if you have it, to
        save verifying again.
        """
        conversation = {"question": question, "history": history, "messages": messages}
        case = Case.parse({"answer": answer, "sources": sources, **conversation})
        if result is not None and not _describes(result, _with_evidence(case, [result], knowledge)):
            raise InputError("result: it is not the result of this answer and these sources.")
        # An answer is only ever given on our own verdict, whatever was passed.
        if result is None or result.decision is Decision.ALLOWED:
            result = self._verify(case, knowledge)
        if result.decision is Decision.ALLOWED:
            return Repair(stop=Stop.NOT_NEEDED, answer=case.answer)
        # A connection that a spent quota has stopped stays stopped, so each repair opens its own.
        chat, repair, started = open_chat(self._model), Repair(), time.monotonic()
        while repair.stop is None:
            results = [result, *(tried.result for tried in repair.attempts if tried.result)]
            quotable = _with_evidence(case, results, knowledge)
            prompt = rewrite_prompt(quotable, result, repair.attempts, self._verifier.policy)
            attempt, forced = self._attempt(chat, case, knowledge, prompt, started + self.limits.max_runtime_seconds)
            repair = advance(repair, attempt, case.answer, self.limits, time.monotonic() - started, forced)
        return repair

    def _attempt(
        self, chat: Chat, case: Case, knowledge: KnowledgeBase | None, prompt: Prompt, deadline: float
    ) -> tuple[Attempt, Stop | None]:
        started = time.monotonic()
        reply = _ask(chat, prompt, deadline - started)
        result, error = None, reply.error
        if reply.answered:
            try:
                result = self._verify(Case.parse({**dict(case), "answer": reply.text}), knowledge)
            except UpheldError as failure:
                error = str(failure)
        attempt = Attempt(
            # What cannot be verified may not even be text that can be stored.
            answer=reply.text if result else None,
            result=result,
            error=error,
            seconds=round(time.monotonic() - started, 3),
            input_tokens=reply.input_tokens,
            output_tokens=reply.output_tokens,
        )
        return attempt, Stop.CANNOT_CONTINUE if reply.stops else None

    def _verify(self, case: Case, knowledge: KnowledgeBase | None) -> Result:
        return next(self._verifier.verify_many([case], knowledge=knowledge))


def _with_evidence(case: Case, results: list[Result], knowledge: KnowledgeBase | None) -> Case:
    """The case with those documents of the knowledge base that the results point into."""
    claims = (claim for result in results for claim in result.claims)
    return knowledge.with_evidence(case, claims) if knowledge else case


def _ask(chat: Chat, prompt: Prompt, seconds: float) -> Reply:
    # A function cannot be interrupted, only left behind.
    reply = detached(lambda: chat.chat(prompt, timeout=seconds))
    if not wait([reply], seconds).done:
        return Reply(status=Status.FAILED, error=OUT_OF_TIME)
    if error := reply.exception():
        return Reply(status=Status.FAILED, error=f"The model failed with {type(error).__name__}.")
    return reply.result()


def _describes(result: Result, case: Case) -> bool:
    named = {passage.source_id for claim in result.claims for passage in claim.evidence}
    fits = all(case.answer[claim.start : claim.end] == claim.text for claim in result.claims)
    return fits and named <= case.texts().keys()
