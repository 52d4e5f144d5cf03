"""From examples to their results, one by one. The CLI runs a whole file through it, and a worker a shard."""

from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import repeat
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict

from upheld.errors import InputError
from upheld.evaluation.assessment import Assessment, Prepared, assess
from upheld.evaluation.batching import batches, in_order
from upheld.evaluation.cache import Cache
from upheld.evaluation.example import Example, digest
from upheld.evaluation.gates import Gates
from upheld.evaluation.judges.protocol import BatchingJudge, InterruptibleJudge, Judge, JudgeError
from upheld.evaluation.metrics import ANSWER_METRICS, CaseResult, Measure, retrieval_metrics
from upheld.evaluation.retrieval import grade_ranking, ranking_of

METRICS_VERSION = 1
"""Raise it with any change to how a metric is computed: baselines and the cache are keyed by it."""
DEFAULT_K = (5,)
_CHARACTERS_AT_ONCE = 8_000
"""Of answers, for a judge that takes batches: about 80 claims, which is all that a stopped run can lose."""
_CASES_AT_ONCE = 64


class Setup(BaseModel):
    """All that decides the scores, besides the cases."""

    model_config = ConfigDict(frozen=True)

    judge: str
    k: tuple[int, ...]
    metrics_version: int = METRICS_VERSION

    @property
    def metrics(self) -> list[str]:
        return [*ANSWER_METRICS, *retrieval_metrics(self.k)]


def cutoffs(k: int | Iterable[int], gates: Gates | None) -> set[int]:
    """Those that were asked for, or else the default, with any that a gate names."""
    return {*([k] if isinstance(k, int) else tuple(k) or DEFAULT_K), *(gates.cutoffs if gates else ())}


class Evaluator:
    """Scores examples. With a `cache_dir`, what a cacheable judge finds is kept there under the case's content."""

    def __init__(self, judge: Judge, k: Iterable[int] = DEFAULT_K, cache_dir: Path | None = None) -> None:
        self.setup = Setup(judge=judge.fingerprint, k=tuple(sorted(set(k))))
        if min(self.setup.k, default=0) < 1:
            raise InputError("k must be 1 or more.")
        self._judge = judge
        self._retrieval_metrics = retrieval_metrics(self.setup.k)
        self._cache = Cache(cache_dir / "evaluation" / "v1.sqlite") if cache_dir and judge.cacheable else None

    def results(self, examples: Iterable[Example]) -> Iterator[CaseResult]:
        """A result for each example, in order and lazily. A judge's error is recorded in its case."""
        if isinstance(self._judge, BatchingJudge):
            return self._in_batches(examples)
        if self._judge.concurrency > 1:
            return self._in_threads(examples, self._judge.concurrency)
        return map(self._result, examples, repeat(self._judge))

    def _in_batches(self, examples: Iterable[Example]) -> Iterator[CaseResult]:
        for batch in batches(examples, lambda e: len(e.case.answer), size=_CHARACTERS_AT_ONCE, count=_CASES_AT_ONCE):
            kept = [None if example.error else self._kept(example) for example in batch]
            fresh = [example for example, found in zip(batch, kept, strict=True) if not (found or example.error)]
            yield from map(self._result, batch, repeat(Prepared(self._judge, fresh)), kept)

    def _in_threads(self, examples: Iterable[Example], threads: int) -> Iterator[CaseResult]:
        pool = ThreadPoolExecutor(threads)
        try:
            yield from in_order(pool, partial(self._result, judge=self._judge), examples, ahead=4 * threads)
        except KeyboardInterrupt:
            if isinstance(self._judge, InterruptibleJudge):
                self._judge.interrupt()
            raise
        finally:
            pool.shutdown(wait=False)

    def _result(self, example: Example, judge: Judge, kept: Assessment | None = None) -> CaseResult:
        case, notes, error = example.case, example.annotations, example.error
        try:
            if error:
                raise JudgeError(error)
            measures, failed_claims, problems = kept or self._assess(example, judge)
        except JudgeError as failure:
            error = str(failure) or "the judge failed"
            measures, failed_claims, problems = Assessment(dict.fromkeys(ANSWER_METRICS, error), [], [])
        ranking = ranking_of(example)
        if isinstance(ranking, str):
            measures.update(dict.fromkeys(self._retrieval_metrics, ranking))
        else:
            measures.update(grade_ranking(ranking, notes.relevant_ids or {}, self.setup.k))
        metrics: dict[str, Any] = measures.copy()
        reasons = {}
        for name, measure in measures.items():
            if type(measure) is str:
                metrics[name], reasons[name] = None, measure
        passed = None if error else self._passes(measures, problems)
        result: CaseResult = {
            "id": case.id,
            "key": example.key,
            "question": case.asked,
            "tags": list(dict.fromkeys(notes.tags)) if notes.tags else [],
            "must_pass": notes.must_pass,
            "passed": passed,
            "error": error,
            "metrics": metrics,
            "reasons": reasons,
        }
        if passed is False:
            result["answer"], result["failed_claims"], result["problems"] = case.answer, failed_claims, problems
        return result

    def _passes(self, measures: dict[str, Measure], problems: list[str]) -> bool | None:
        """A case with a score passes if nothing is wrong with it, and one of retrieval alone if it found something."""
        if not isinstance(measures["score"], str):
            return measures["score"] == 1 and not problems
        cutoff = self.setup.k[-1]
        recall = measures[f"recall@{cutoff}"]
        if recall == 0:
            problems.append(f"Nothing relevant is among the first {cutoff}.")
        return None if isinstance(recall, str) else recall > 0

    def _assess(self, example: Example, judge: Judge) -> Assessment:
        if self._cache is None:
            return assess(example, judge)
        if not (found := self._kept(example)):
            found = assess(example, judge)
            self._cache.put(self._key(example), tuple(found))
        return found

    def _kept(self, example: Example) -> Assessment | None:
        kept = self._cache and self._cache.get(self._key(example))
        return Assessment(*kept) if kept else None

    def _key(self, example: Example) -> str:
        content = (
            example.case.model_dump(exclude={"id"}),
            example.annotations.model_dump(include={"citations", "expected_claims", "reference", "expect_abstention"}),
        )
        return digest((METRICS_VERSION, self.setup.judge, content, example.answered, example.sourced))
