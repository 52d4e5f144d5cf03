"""The steps of an evaluation: cut the dataset into shards, judge each, and join their results into the report."""

import threading
import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from uuid import UUID

import orjson
from sqlalchemy import delete, insert
from sqlalchemy.orm import Session

from upheld.evaluation import gates
from upheld.evaluation.evaluator import Evaluator, Setup, cutoffs
from upheld.evaluation.example import Example
from upheld.evaluation.judges import local_judge
from upheld.evaluation.judges.llm import LlmJudge
from upheld.evaluation.judges.protocol import Judge
from upheld.evaluation.report import Report
from upheld.providers import Connection
from upheld.queue.pools import Pool
from upheld.queue.steps import STEPS, Done, Failed, FanOut, Kind, Next, Part, Step, StepOutcome, Work
from upheld.queue.tables import Job
from upheld.service.connections import service as connections
from upheld.service.evaluations import baselines, cases, uploads
from upheld.service.evaluations.options import LLM, EvaluationOptions
from upheld.service.evaluations.reports import KIND
from upheld.service.evaluations.tables import CaseRow, Chunk, Evaluation
from upheld.service.evaluations.views import Headline
from upheld.service.webhooks.events import event
from upheld.store.columns import Json

_LEXICAL_CHUNKS_PER_SHARD = 20
_SECONDS_PER_TURN = 30
"""A shard that takes longer commits what it has and queues again, so that it neither times out nor holds its lane."""
_SECONDS_FOR_A_SLOT = 2
_MOST_BYTES_IN_RESULT = 8 << 20
_EVENTS = {
    gates.Outcome.FAILED: event("evaluation.regressed"),
    gates.Outcome.UNMEASURED: event("evaluation.not_compared"),
}


def _plan(batch: Sequence[Work]) -> list[FanOut]:
    request = batch[0].job.request
    size = _LEXICAL_CHUNKS_PER_SHARD if request["judge"] == "lexical" else 1
    shards = [{"chunks": [first, first + size], "done": 0} for first in range(0, request["chunks"], size)]
    return [FanOut(_ASK if request["judge"].startswith(LLM) else _SCORE, shards, then=_REPORT)]


def _score(batch: Sequence[Work]) -> list[StepOutcome]:
    [work] = batch
    return [_take_turn(work, local_judge(work.job.request["judge"], work.runtime.settings, work.scorer))]


def _ask(batch: Sequence[Work]) -> list[StepOutcome]:
    [work] = batch
    provider = connections.provider(work, work.job.request["judge"].removeprefix(LLM))
    slots = _slots(provider.connection)
    if not slots.acquire(timeout=_SECONDS_FOR_A_SLOT):
        return [Next(_ASK, work.task.input, _SECONDS_FOR_A_SLOT)]
    try:
        return [_take_turn(work, LlmJudge.through(provider, concurrency=1))]
    finally:
        slots.release()


@lru_cache(maxsize=256)
def _slots(connection: Connection) -> threading.Semaphore:
    return threading.Semaphore(connection.concurrency)


def _take_turn(work: Work, judge: Judge) -> StepOutcome:
    """Judge a shard's cases from where it stopped. Their results commit with the outcome, so none is kept twice."""
    options, shard = EvaluationOptions.model_validate(work.job.request), work.task.input
    evaluator = Evaluator(judge, cutoffs(options.k, options))
    setup = evaluator.setup.model_dump(mode="json")
    if shard.get("setup", setup) != setup:
        return _JUDGE_CHANGED
    with work.runtime.transaction() as db:
        waiting = uploads.stored_rows(db, UUID(work.job.request["dataset_id"]), *shard["chunks"])[shard["done"] :]
    results = evaluator.results(_while_there_is_time(line for _, line in waiting))
    rows = list(cases.rows_of(work.job.id, zip([position for position, _ in waiting], results, strict=False)))
    rest = {**shard, "done": shard["done"] + len(rows), "setup": setup}
    outcome = Part(setup) if len(rows) == len(waiting) else Next(STEPS[work.task.step], rest)
    return replace(outcome, save=lambda db: db.execute(insert(CaseRow), rows))


def _while_there_is_time(lines: Iterable[bytes]) -> Iterator[Example]:
    until = time.monotonic() + _SECONDS_PER_TURN
    for line in lines:
        yield Example.parse(orjson.loads(line))
        if time.monotonic() > until:
            return


def _report(batch: Sequence[Work]) -> list[StepOutcome]:
    [work] = batch
    job, setups = work.job, {Setup.model_validate(part) for part in work.parts()}
    if len(setups) > 1:
        return [_JUDGE_CHANGED]
    stored = cases.StoredCases(work.runtime, job.id, job.request["total"])
    report = Report.assemble(setups.pop(), stored, EvaluationOptions.model_validate(job.request))
    against = baselines.check(work.runtime, job, report)
    overview = report.overview.model_dump(mode="json")
    headline = Headline(**dict(report.overview), baseline=against).model_dump(mode="json")
    result = overview | _cases_or_address(job, report) | ({"baseline": headline["baseline"]} if against else {})
    record = {name: overview[name] for name in ("outcome", "total", "failed", "errored", "metrics")}
    record |= {"judge": overview["setup"]["judge"], "baseline": against and against.outcome.value}
    fired = _EVENTS.get(against.outcome) if against else None
    events = {fired: {"name": job.request["name"], **headline}} if fired else {}

    def save(db: Session) -> None:
        db.add(Evaluation(job_id=job.id, headline=headline, overview=overview))
        # Only a retry reads them, and a job that is done has none.
        db.execute(delete(Chunk).where(Chunk.job_id == job.id))

    return [Done(result, record, events=events, save=save)]


def _cases_or_address(job: Job, report: Report) -> Json:
    if sum(map(len, report.cases.lines())) > _MOST_BYTES_IN_RESULT:
        return {"report": f"/v1/evaluations/{job.id}/report"}
    return {"cases": list(report.cases)}


_JUDGE_CHANGED = Failed("judge_changed", "Its shards met different models or versions of the judge. Retry the job.")
_SCORE = Step("evaluation.score", Pool.INFERENCE, _score)
# One case may wait out a low rate limit several times.
_ASK = Step("evaluation.ask", Pool.PROVIDERS, _ask, timeout=6 * 3600)
_REPORT = Step("evaluation.report", Pool.INFERENCE, _report)
EVALUATION = Kind(KIND, Step("evaluation.plan", Pool.INFERENCE, _plan))
