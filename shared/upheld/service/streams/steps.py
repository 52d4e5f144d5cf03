"""The steps of a stream. It has one task at a time, so its verdicts are stored in order."""

from collections.abc import Collection, Sequence
from enum import StrEnum
from itertools import islice

from sqlalchemy import delete, func, select
from sqlalchemy.orm import Session

from upheld.domain.case import Case
from upheld.domain.result import Claim
from upheld.queue import tasks
from upheld.queue.pools import Pool
from upheld.queue.runtime import Runtime
from upheld.queue.steps import Part, Step, StepOutcome, Work
from upheld.queue.tables import Job, Task
from upheld.queue.tasks import NewTask
from upheld.service.streams import readers
from upheld.service.streams.tables import Stream, StreamClaim
from upheld.service.verifications import judging
from upheld.service.verifications.sizes import is_heavy, is_heavy_answer
from upheld.service.verifications.steps import DROPPED, conclude, load_case
from upheld.store.columns import Json


class StreamEnding(StrEnum):
    FINISHED = "finished"
    DROPPED = "dropped"


def stored_claims(db: Session, job: Job, start: int = 0) -> list[Claim]:
    query = select(StreamClaim.claim).where(StreamClaim.job_id == job.id, StreamClaim.position >= start)
    return judging.CLAIMS.validate_python(db.scalars(query.order_by(StreamClaim.position)).all())


def keep_going(runtime: Runtime, db: Session, job: Job, stream: Stream) -> None:
    """Queue a check if there is something to check and the stream has no task. The job must be locked."""
    has_task = select(select(Task.id).where(Task.job_id == job.id).exists())
    if (stream.ending or stream.ready > stream.checked) and not db.scalar(has_task):
        check = NewTask(job_id=job.id, batched=not is_heavy_answer(stream.text[stream.checked :]))
        tasks.add(runtime, db, CHECK, [check], job.project_id)


def keep_answers(runtime: Runtime, db: Session, jobs: Collection[Job]) -> None:
    """However a stream ends, its job is left like any other: with the answer in its request, ready to be retried."""
    by_id = {job.id: job for job in jobs}
    ended = delete(Stream).where(Stream.job_id.in_(by_id)).returning(Stream.job_id, Stream.text, Stream.ending)
    for job_id, text, ending in db.execute(ended).all():
        job, marks = by_id[job_id], {} if ending == StreamEnding.FINISHED else DROPPED
        job.request = {**job.request, **marks, "case": {**job.request["case"], "answer": text}}
        db.execute(delete(StreamClaim).where(StreamClaim.job_id == job_id))


def _check(batch: Sequence[Work]) -> list[StepOutcome]:
    # Here, so that only inference workers load the checker.
    from upheld.verification.verdicts import settle
    from upheld.verification.verifier import Verifier

    verifier = Verifier(scorer=batch[0].scorer)
    states = [_state(work) for work in batch]
    read = [
        readers.read(work, stream.text, settled=settled, final=stream.ending == StreamEnding.FINISHED)
        for work, (stream, settled, _) in zip(batch, states, strict=True)
    ]
    verdicts = settle([item for items in read for item in items], verifier.scorer)
    outcomes: list[StepOutcome] = []
    for work, (stream, settled, _), items in zip(batch, states, read, strict=True):
        claims = list(islice(verdicts, len(items)))
        place = {"first": settled, "read": len(stream.text), "ending": stream.ending, "checker": verifier.fingerprint}
        outcomes.append(judging.refer(work, claims, JUDGE, place) or _store(work, stream, claims, place))
    return outcomes


def _judge(batch: Sequence[Work]) -> list[StepOutcome]:
    [work] = batch
    stream, _, escalated = _state(work)
    return [_store(work, stream, judging.review(work, _case(work, stream), escalated=escalated), work.task.input)]


def _state(work: Work) -> tuple[Stream, int, int]:
    """The stream, how many of its claims are stored, and how many of those went to the judge."""
    counts = select(func.count(), func.count().filter(StreamClaim.escalated)).where(StreamClaim.job_id == work.job.id)
    with work.runtime.transaction() as db:
        settled, escalated = db.execute(counts).one()
        # Without a row the job has just ended, and the outcome of this step will be dropped.
        return db.get(Stream, work.job.id) or Stream(text=""), settled, escalated


def _case(work: Work, stream: Stream) -> Case:
    return load_case(work).model_copy(update={"answer": stream.text})


def _store(work: Work, stream: Stream, claims: list[Claim], place: Json) -> StepOutcome:
    if place["ending"]:
        with work.runtime.transaction() as db:
            claims = stored_claims(db, work.job) + claims
        dropped = place["ending"] == StreamEnding.DROPPED
        return conclude(work, _case(work, stream), claims, place["checker"], dropped=dropped)

    def save(db: Session) -> None:
        dumped = enumerate(judging.CLAIMS.dump_python(claims, mode="json"), place["first"])
        db.add_all(
            StreamClaim(job_id=work.job.id, position=position, escalated=claim["opinion"] is not None, claim=claim)
            for position, claim in dumped
        )
        latest = db.get_one(Stream, work.job.id)
        latest.checked = place["read"]
        keep_going(work.runtime, db, work.job, latest)

    return Part(save=save)


CHECK = Step("verify_stream", Pool.INFERENCE, _check, batched=True, heavy=is_heavy)
JUDGE = Step("judge_stream", Pool.PROVIDERS, _judge)
