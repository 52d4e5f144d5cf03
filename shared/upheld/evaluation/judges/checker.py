"""The default judge: Upheld's own checker."""

from collections.abc import Iterator, Sequence

from upheld.domain.case import Case
from upheld.domain.result import Result
from upheld.evaluation.judges.protocol import Verdict
from upheld.evaluation.overlap import word_relevance
from upheld.rendering.view import Quoter, explain
from upheld.verification.verifier import Verifier


class CheckerJudge:
    """Gives the verdicts of `upheld verify`. The model knows support and not relevance, which is by shared words."""

    concurrency = 1

    def __init__(self, verifier: Verifier) -> None:
        self._verifier = verifier
        self.cacheable = verifier.judge is None
        self.fingerprint = f"checker:{verifier.fingerprint}" + (f"+{verifier.judge.name}" if verifier.judge else "")

    def verify(self, case: Case) -> list[Verdict]:
        return self.verify_many([case])[0]

    def verify_many(self, cases: Sequence[Case]) -> list[list[Verdict]]:
        results = self._verifier.verify_many(cases)
        return [[*_verdicts(case, result)] for case, result in zip(cases, results, strict=True)]

    def relevance(self, question: str, texts: Sequence[str]) -> list[float] | None:
        return word_relevance(question, texts)


def _verdicts(case: Case, result: Result) -> Iterator[Verdict]:
    quoter = Quoter(case)
    for claim in result.claims:
        evidence = tuple((quote.source_id, quote.text) for quote in quoter.quotes(claim))
        yield Verdict(claim.start, claim.end, claim.label, explain(claim), evidence)
