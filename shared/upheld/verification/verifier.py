"""The entry point of verification, for the library, the CLI and the worker alike."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from upheld.domain.case import Case, Sources
from upheld.domain.message import Messages
from upheld.domain.policy import Policy, is_doubtful
from upheld.domain.result import Claim, Result
from upheld.guard.guard import Guard
from upheld.inference.loading import load_scorer
from upheld.inference.pairs import Scorer
from upheld.settings import Device, Settings
from upheld.verification.checks import AnswerReader, Check, read_case
from upheld.verification.knowledge.base import KnowledgeBase
from upheld.verification.results import result_of
from upheld.verification.verdicts import settle

if TYPE_CHECKING:
    from upheld.judging.judge import Judge

SCORING_VERSION = 2
"""Raise it with any change that can move a verdict: stored scores and baselines are keyed by it."""
_CLAIMS_AT_ONCE = 128


class Verifier:
    """Checks answers against their sources. Make one and share it: it is safe across threads.

    It loads the model, fetching it on first use. `model` and `device` default to the `UPHELD_*` settings.
    """

    def __init__(
        self,
        policy: Policy | None = None,
        *,
        model: str | Path | None = None,
        device: Device | None = None,
        scorer: Scorer | None = None,
        judge: "Judge | None" = None,
    ) -> None:
        self.policy = policy or Policy()
        self.judge = judge
        self.scorer = scorer or load_scorer(Settings.load(model=model, device=device))

    @property
    def fingerprint(self) -> str:
        """Names the model, its precision and the scoring version. Equal ones give equal local verdicts."""
        return f"{self.scorer.fingerprint}.v{SCORING_VERSION}"

    def verify(
        self,
        answer: str | None = None,
        sources: Sources = (),
        question: str | None = None,
        history: Messages = (),
        *,
        messages: Messages = (),
        knowledge: KnowledgeBase | None = None,
    ) -> Result:
        """Check each claim of an answer against its sources, its conversation and the knowledge base, if any.

        With no `answer`, the last of the `messages` is the answer. `history` with `question` is another spelling.
        """
        conversation = {"question": question, "history": history, "messages": messages}
        case = Case.parse({"answer": answer, "sources": sources, **conversation})
        return next(self.verify_many([case], knowledge=knowledge))

    def stream(
        self,
        sources: Sources = (),
        question: str | None = None,
        history: Messages = (),
        *,
        messages: Messages = (),
        knowledge: KnowledgeBase | None = None,
    ) -> Guard:
        """A guard for one answer that is yet to come, and that follows the `messages`. The evidence is indexed now."""
        conversation = {"question": question, "history": history, "messages": messages}
        case = Case.parse({"answer": "", "sources": sources, **conversation})
        return Guard(_Streamed(self, case, knowledge), self.policy)

    def verify_many(self, cases: Iterable[Case], *, knowledge: KnowledgeBase | None = None) -> Iterator[Result]:
        """Results in order, lazily, with the claims of neighbouring cases batched together."""
        waiting: list[tuple[Case, list[Claim | Check]]] = []
        size = 0
        for case in cases:
            waiting.append((case, read_case(case, knowledge)))
            # A case holds its index until it is settled, so large sources count towards the batch too.
            size += 1 + len(waiting[-1][1]) + sum(map(len, case.texts().values())) // 4000
            if size >= _CLAIMS_AT_ONCE:
                yield from self._results(waiting, knowledge)
                waiting, size = [], 0
        yield from self._results(waiting, knowledge)

    def result(self, case_id: str | None, claims: Sequence[Claim]) -> Result:
        """Gate an answer, given the verdict on each of its claims."""
        return result_of(case_id, claims, self.fingerprint, self.policy)

    def _results(
        self, waiting: list[tuple[Case, list[Claim | Check]]], knowledge: KnowledgeBase | None
    ) -> Iterator[Result]:
        claims = settle([item for _, items in waiting for item in items], self.scorer)
        for case, items in waiting:
            local = list(islice(claims, len(items)))
            yield self.result(
                case.id, self.judge.review(_quotable(case, local, knowledge), local) if self.judge else local
            )


def _quotable(case: Case, claims: Sequence[Claim], knowledge: KnowledgeBase | None) -> Case:
    """What a judge is shown. Of a knowledge base, that is the documents in which the claims have their evidence."""
    return knowledge.with_evidence(case, claims) if knowledge else case


class _Streamed:
    """Verifies one answer as it arrives."""

    def __init__(self, verifier: Verifier, case: Case, knowledge: KnowledgeBase | None) -> None:
        self._verifier, self._case, self._knowledge = verifier, case, knowledge
        self._reader = AnswerReader(case, knowledge)
        self._chunks: list[str] = []
        self._escalated = 0

    def feed(self, text: str, *, final: bool) -> list[Claim]:
        self._chunks.append(text)
        items = self._reader.feed(text) + (self._reader.finish() if final else [])
        claims = list(settle(items, self._verifier.scorer)) if items else []
        if (judge := self._verifier.judge) and any(is_doubtful(claim, judge.rules) for claim in claims):
            case = self._case.model_copy(update={"answer": "".join(self._chunks)})
            claims = judge.review(_quotable(case, claims, self._knowledge), claims, escalated=self._escalated)
            self._escalated += sum(claim.opinion is not None for claim in claims)
        return claims

    def result(self, claims: Sequence[Claim]) -> Result:
        return self._verifier.result(None, claims)
