"""Requests a job's samples, one task each, and keeps every reply. A retry requests only what is missing."""

from collections.abc import Callable, Sequence
from functools import partial
from uuid import UUID

from sqlalchemy import ColumnElement, exists, select
from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.orm import Session

from upheld.drift.trials import Sample, Trial, next_prompt, unasked
from upheld.providers import Usage
from upheld.queue.pools import Pool
from upheld.queue.steps import LONG_STEP_SECONDS, Failed, FanOut, Next, Part, Step, Work
from upheld.queue.tables import Job
from upheld.service.connections import service as connections
from upheld.service.sampling.tables import StoredSample, StoredTrial


def collect(
    job: Job, trials: Sequence[Trial], then: Step, save: Callable[[Session], object] = lambda db: None
) -> FanOut:
    """The outcome that stores a job's trials and makes the calls that they lack."""

    def store(db: Session) -> None:
        _store(db, job.id, trials)
        save(db)

    return FanOut(SAMPLE, [{"trial": trial, "repeat": repeat} for trial, repeat in unasked(trials)], then, save=store)


def inherited(db: Session, job: Job) -> list[Trial]:
    """The trials of the job that this one retries, without the calls that failed. Empty if there is none."""
    while job.parent_id:
        job = db.get_one(Job, job.parent_id)
        if db.scalar(select(exists().where(StoredTrial.job_id == job.id))):
            return [trial.with_samples(map(Sample.resumed, trial.samples)) for trial in load(db, job.id)]
    return []


def load(db: Session, job_id: UUID, *conditions: ColumnElement[bool]) -> list[Trial]:
    """A job's trials, in order, with every reply so far."""
    chosen = select(StoredTrial).where(StoredTrial.job_id == job_id, *conditions)
    rows = db.scalars(chosen.order_by(StoredTrial.position)).all()
    kept = select(StoredSample).where(StoredSample.job_id == job_id, StoredSample.trial.in_([r.position for r in rows]))
    samples = {(row.trial, row.repeat): row.sample for row in db.scalars(kept)}
    return [
        Trial.model_validate(
            {
                "test": row.test,
                "connection": row.connection,
                "samples": [samples.get((row.position, repeat), {}) for repeat in range(row.repeats)],
            }
        )
        for row in rows
    ]


def silence(trials: Sequence[Trial]) -> Failed | None:
    """The ending of a job on which no model had its say, so that it is heard of as `job.failed`."""
    replies = [reply for trial in trials for reply in trial.replies]
    return None if any(reply.settled for reply in replies) else Failed("no_replies", " ".join(Usage.of(replies).errors))


def _store(db: Session, job_id: UUID, trials: Sequence[Trial]) -> None:
    for position, trial in enumerate(trials):
        facts = {"name": trial.test.name, "connection": trial.connection, "repeats": len(trial.samples)}
        db.add(StoredTrial(job_id=job_id, position=position, test=trial.test.model_dump(mode="json"), **facts))
        db.add_all(
            StoredSample(job_id=job_id, trial=position, repeat=repeat, sample=sample.model_dump(mode="json"))
            for repeat, sample in enumerate(trial.samples)
            if sample.reply
        )


def _keep(key: dict[str, object], sample: Sample, db: Session) -> None:
    content = {"sample": sample.model_dump(mode="json")}
    db.execute(insert(StoredSample).values(key | content).on_conflict_do_update(index_elements=list(key), set_=content))


def _sample(batch: Sequence[Work]) -> list[Next | Part]:
    [work] = batch
    place = {name: work.task.input[name] for name in ("trial", "repeat")}
    key = {"job_id": work.job.id, **place}
    with work.runtime.transaction() as db:
        row, stored = db.get_one(StoredTrial, (work.job.id, place["trial"])), db.get(StoredSample, key)
    trial = Trial.model_validate(
        {"test": row.test, "connection": row.connection, "samples": [stored.sample if stored else {}]}
    )
    prompt = next_prompt(trial.test, trial.samples[0])
    assert prompt, "A task exists only for a sample that lacks a reply."
    reply = connections.ask(work, trial.connection, prompt)
    if isinstance(reply, Next):
        return [reply]
    sample = trial.samples[0].with_reply(reply)
    save = partial(_keep, key, sample)
    return [Next(SAMPLE, place, save=save) if sample.lacks_reply(trial.test) else Part(save=save)]


SAMPLE = Step("sample", Pool.PROVIDERS, _sample, timeout=LONG_STEP_SECONDS)
