"""The job that runs a stored suite: sample, measure and judge each trial, then compare with the baseline."""

from collections import Counter
from collections.abc import Sequence
from functools import partial
from uuid import UUID

from sqlalchemy.orm import Session

from upheld.drift import comparison, judging, measuring, running, trials, verdicts
from upheld.drift.comparison import Finding
from upheld.drift.report import markdown_report
from upheld.drift.suite import EvaluationSettings, Suite
from upheld.drift.trials import Trial
from upheld.ledger import records
from upheld.queue.pools import Pool
from upheld.queue.runtime import Runtime
from upheld.queue.slices import TimeSlice, in_slices
from upheld.queue.steps import LONG_STEP_SECONDS, Done, FanOut, Kind, Next, Part, Step, StepOutcome, Work
from upheld.queue.tables import Job
from upheld.service.connections import service as connections
from upheld.service.sampling import steps as sampling
from upheld.service.sampling.tables import StoredTrial
from upheld.service.suites import history
from upheld.service.suites import service as suites
from upheld.service.suites.tables import StoredSuite, SuiteRun
from upheld.service.suites.views import SuiteBody, SuiteReport
from upheld.service.webhooks.events import Event
from upheld.store.columns import Json


def body_of(job: Job) -> SuiteBody:
    return SuiteBody.model_validate(job.request["body"])


def new_run(job: Job, stored: StoredSuite, settings: Json | None = None) -> SuiteRun:
    facts = {"created_at": job.created_at, "evaluates": body_of(job).run, "scheduled": job.request["scheduled"]}
    return SuiteRun(job_id=job.id, suite_id=stored.id, settings=settings, **facts)


def trials_of(runtime: Runtime, db: Session, stored: StoredSuite, body: SuiteBody) -> Sequence[Trial]:
    if body.run is None:
        return suites.plan(runtime, db, stored, body)
    suite = Suite.model_validate(stored.suite)
    if suite.evaluation.judge:
        connections.require(runtime, db, stored.project_id, [suite.evaluation.judge])
    kept = running.stored_trials([history.replies(db, body.run)], trials.select(suite, body.tests), newest_only=True)
    found = [trial for trial, _ in kept]
    wanted = trials.choose(found, body.tests, body.connections, holder=f"The run {body.run}")
    return [trial for trial in found if trial.key in wanted]


def _begin(batch: Sequence[Work]) -> list[StepOutcome]:
    [work] = batch
    job, body = work.job, body_of(work.job)
    with work.runtime.transaction() as db:
        stored = suites.find(db, job.project_id, body.suite)
        planned = (not body.run and sampling.inherited(db, job)) or trials_of(work.runtime, db, stored, body)
        row = new_run(job, stored, stored.suite["evaluation"])
    return [sampling.collect(job, planned, then=SPREAD, save=lambda db: db.merge(row))]


def _spread(batch: Sequence[Work]) -> list[StepOutcome]:
    [work] = batch
    with work.runtime.transaction() as db:
        done = sampling.load(db, work.job.id)
    return [sampling.silence(done) or FanOut(MEASURE, [{"trial": at} for at in range(len(done))], then=REPORT)]


def _own_trial(work: Work) -> tuple[Trial, SuiteRun, EvaluationSettings]:
    with work.runtime.transaction() as db:
        [trial] = sampling.load(db, work.job.id, StoredTrial.position == work.task.input["trial"])
        run = db.get_one(SuiteRun, work.job.id)
    return trial, run, EvaluationSettings.model_validate(run.settings)


def _measure(work: Work, time_slice: TimeSlice) -> StepOutcome:
    from upheld.verification.verifier import Verifier  # Here, so that only inference workers load ONNX Runtime.

    trial, _, settings = _own_trial(work)
    measured = measuring.measure(trial, Verifier(scorer=time_slice.scorer()))
    if settings.judge and measured.answers:
        return Next(JUDGE, {"trial": work.task.input["trial"], "measured": measured.model_dump(mode="json")})
    return Part(verdicts.conclude(trial, measured, None, settings).model_dump(mode="json"))


def _judge(work: Work, time_slice: TimeSlice) -> StepOutcome:
    trial, run, settings = _own_trial(work)
    assert settings.judge
    earlier: list[Trial] = []
    if settings.use_historical_context:
        same = (StoredTrial.name == trial.test.name, StoredTrial.connection == trial.connection)
        with work.runtime.transaction() as db:
            asked = db.get_one(Job, run.evaluates or run.job_id).created_at
            before = history.finished(run.suite_id).where(SuiteRun.created_at < asked).limit(judging.HISTORY)
            earlier = [old for job_id in db.scalars(before).all() for old in sampling.load(db, job_id, *same)]
    judgement = judging.judge(trial, connections.SlicedChat(time_slice, settings.judge), settings, earlier)
    measured = measuring.Measured.model_validate(work.task.input["measured"])
    return Part(verdicts.conclude(trial, measured, judgement, settings).model_dump(mode="json"))


def _report(work: Work, time_slice: TimeSlice) -> StepOutcome:
    job, body = work.job, body_of(work.job)
    with work.runtime.transaction() as db:
        run, current = db.get_one(SuiteRun, job.id), history.replies(db, job.id)
        chosen = body.baseline or history.default_baseline(db, run)
        baseline = history.replies(db, chosen) if chosen and chosen != body.run and db.get(Job, chosen) else None
    compared = comparison.compare(baseline, current, time_slice.scorer()) if baseline else None
    evaluation = verdicts.Evaluation.model_validate(
        {"outcomes": [part | {"started_at": current.started_at} for part in work.parts()]}
    )
    report = SuiteReport(
        suite=body.suite,
        evaluation=evaluation,
        baseline=chosen if baseline else None,
        comparison=compared,
        report=markdown_report(evaluation, compared),
    )
    result = report.model_dump(mode="json")
    record = {
        "verdicts": {str(verdict): count for verdict, count in evaluation.verdicts.items()},
        "findings": Counter(str(shift.finding) for shift in (compared.shifts if compared else ())),
        "baseline": result["baseline"],
        "checker": evaluation.outcomes[0].checker,
        "result": records.digest(job.digest_key, result),
    }
    events: dict[str, Json] = {}
    if compared and compared.drifted and not body.evaluate_only:
        shifts = [shift.model_dump(mode="json") for shift in compared.shifts if shift.finding is Finding.DRIFT]
        events[Event.DRIFT_DETECTED] = {"suite": body.suite, "baseline": result["baseline"], "shifts": shifts}
    return Done(result, record, events=events, save=partial(_remember, job.id, report))


def learns(run: SuiteRun) -> bool:
    """Whether the phrases that a run suggests may be added to its suite's criteria."""
    return bool(run.settings and run.settings["auto_update_criteria"])


def _remember(job_id: UUID, report: SuiteReport, db: Session) -> None:
    run, outcomes = db.get_one(SuiteRun, job_id), report.evaluation.outcomes
    # If the baseline has been erased meanwhile, Postgres refuses this and the report is made again without it.
    run.summary, run.baseline = report.figures().model_dump(mode="json"), report.baseline
    if run.suite_id and (stored := db.get(StoredSuite, run.suite_id, with_for_update=True)):
        if learns(run):
            suites.widen_criteria(stored, outcomes)
        # Retention spares a baseline that is chosen, and would move on one that is only the first run.
        if run.scheduled and not stored.baseline and all(outcome.answered for outcome in outcomes):
            stored.baseline = job_id


SPREAD = Step("spread_trials", Pool.PROVIDERS, _spread)
MEASURE = Step("measure_trial", Pool.INFERENCE, in_slices(_measure), timeout=LONG_STEP_SECONDS)
JUDGE = Step("judge_trial", Pool.PROVIDERS, in_slices(_judge), timeout=LONG_STEP_SECONDS)
REPORT = Step("report_suite", Pool.INFERENCE, in_slices(_report), timeout=LONG_STEP_SECONDS)
BEGIN = Step("begin_suite", Pool.PROVIDERS, _begin)
SUITE_RUN = Kind("suite_run", BEGIN)
