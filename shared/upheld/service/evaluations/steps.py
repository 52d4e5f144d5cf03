"""The steps of an evaluation: cut the dataset into shards, judge each, and join their results into the report."""

from collections.abc import Iterable, Iterator, Sequence
from uuid import UUID

import orjson
from sqlalchemy import delete
from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.orm import Session

from upheld.evaluation import gates
from upheld.evaluation.evaluator import Evaluator, Setup, cutoffs
from upheld.evaluation.example import Example
from upheld.evaluation.judges import local_judge
from upheld.evaluation.judges.llm import LlmJudge
from upheld.evaluation.judges.protocol import Judge
from upheld.evaluation.report import Report
from upheld.interruptions import checkpoint
from upheld.queue.pools import Pool
from upheld.queue.slices import TimeSlice, in_slices
from upheld.queue.steps import LONG_STEP_SECONDS, Done, Failed, FanOut, Kind, Part, Step, StepOutcome, Work
from upheld.queue.tables import Job
from upheld.service.connections import service as connections
from upheld.service.evaluations import baselines, cases, uploads
from upheld.service.evaluations.options import LLM, EvaluationOptions
from upheld.service.evaluations.reports import KIND
from upheld.service.evaluations.tables import CaseRow, Chunk, Evaluation
from upheld.service.evaluations.views import Headline
from upheld.service.webhooks.events import Event
from upheld.store.columns import Json

_LEXICAL_CHUNKS_PER_SHARD = 20
_SLICE_SECONDS = 30
"""Each slice reads its shard again, so most shards should need only one."""
_MOST_BYTES_IN_RESULT = 8 << 20
_EVENTS = {
    gates.GateOutcome.FAILED: Event.EVALUATION_REGRESSED,
    gates.GateOutcome.UNMEASURED: Event.EVALUATION_NOT_COMPARED,
}


def _plan(batch: Sequence[Work]) -> list[FanOut]:
    request = batch[0].job.request
    size = _LEXICAL_CHUNKS_PER_SHARD if request["judge"] == "lexical" else 1
    shards = [{"chunks": [first, first + size]} for first in range(0, request["chunks"], size)]
    return [FanOut(ASK if request["judge"].startswith(LLM) else SCORE, shards, then=REPORT)]


def _score(work: Work, time_slice: TimeSlice) -> StepOutcome:
    return _judge_shard(work, local_judge(work.job.request["judge"], work.runtime.settings, time_slice.scorer()))


def _ask(work: Work, time_slice: TimeSlice) -> StepOutcome:
    chat = connections.SlicedChat(time_slice, work.job.request["judge"].removeprefix(LLM))
    return _judge_shard(work, LlmJudge(chat, LlmJudge.name_of(chat.provider.connection)))


def _judge_shard(work: Work, judge: Judge) -> StepOutcome:
    options = EvaluationOptions.model_validate(work.job.request)
    evaluator = Evaluator(judge, cutoffs(options.k, options))
    with work.runtime.transaction() as db:
        shard = uploads.stored_rows(db, UUID(work.job.request["dataset_id"]), *work.task.input["chunks"])
    results = evaluator.results(_examples(line for _, line in shard))
    rows = list(cases.rows_of(work.job.id, zip([position for position, _ in shard], results, strict=True)))
    # A shard that was under way during an upgrade may have stored some of its results.
    store = insert(CaseRow).on_conflict_do_nothing()
    return Part(evaluator.setup.model_dump(mode="json"), save=lambda db: db.execute(store, rows))


def _examples(lines: Iterable[bytes]) -> Iterator[Example]:
    for line in lines:
        checkpoint()
        yield Example.parse(orjson.loads(line))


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
    events: dict[str, Json] = {fired: {"name": job.request["name"], **headline}} if fired else {}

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
PLAN = Step("plan_evaluation", Pool.DELIVERY, _plan)
SCORE = Step("score_cases", Pool.INFERENCE, in_slices(_score, _SLICE_SECONDS))
ASK = Step("judge_cases", Pool.PROVIDERS, in_slices(_ask), timeout=LONG_STEP_SECONDS)
REPORT = Step("report_evaluation", Pool.DELIVERY, _report)
EVALUATION = Kind(KIND, PLAN)
