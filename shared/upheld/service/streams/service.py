"""Opens a stream, stores its text and reads its verdicts. Its job ends whatever becomes of the socket."""

from collections.abc import Sequence
from datetime import timedelta
from typing import NamedTuple
from uuid import UUID

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from upheld.domain.result import Claim, Result
from upheld.queue.runtime import Runtime
from upheld.queue.tables import Job
from upheld.service.jobs import history
from upheld.service.jobs.views import JobView
from upheld.service.keys.service import Caller
from upheld.service.streams import steps as checking
from upheld.service.streams.steps import StreamEnding
from upheld.service.streams.tables import Stream
from upheld.service.streams.views import StreamBody
from upheld.service.verifications import service as verifications
from upheld.service.verifications.views import VerificationBody

HEARTBEAT_SECONDS = 5
"""How often the holder of a socket must call `write`."""
_SILENCE = timedelta(seconds=6 * HEARTBEAT_SECONDS)


class Verdicts(NamedTuple):
    claims: Sequence[Claim]
    ended: JobView | None


def start(runtime: Runtime, caller: Caller, body: StreamBody) -> UUID:
    """Accept the job. Its first check indexes the sources while the answer's first words are being written."""
    with runtime.transaction() as db:
        return accept(runtime, db, caller, body)


def accept(runtime: Runtime, db: Session, caller: Caller, body: VerificationBody) -> UUID:
    """As `start`, within a transaction. The body's answer is empty."""
    [job] = verifications.accept(runtime, db, caller, [body], bulk=False, first=checking.CHECK)
    db.add(Stream(job_id=job.id))
    return job.id


def write(runtime: Runtime, job_id: UUID, text: str, *, ready: int, ending: StreamEnding | None) -> bool:
    """Store all the text so far, which is safe to repeat. False if the stream had already been closed."""
    with runtime.transaction() as db:
        job = db.scalar(select(Job).where(Job.id == job_id).with_for_update(key_share=True))
        stream = db.get(Stream, job_id)
        if job is None or stream is None or stream.ending:
            return False
        stream.text, stream.ready, stream.ending, stream.seen_at = text, ready, ending, func.now()
        checking.keep_going(runtime, db, job, stream)
    return True


def verdicts(runtime: Runtime, caller: Caller, job_id: UUID, known: int) -> Verdicts:
    """The verdicts after the first `known`, and the job if it has ended."""
    with runtime.transaction() as db:
        job = history.find(db, caller, job_id)
        if job.finished_at is None:
            return Verdicts(checking.stored_claims(db, job, known), None)
        claims = Result.from_dict(job.result).claims[known:] if job.result else ()
        return Verdicts(claims, JobView.model_validate(job))


def close_abandoned_streams(runtime: Runtime) -> None:
    """End the streams of an API process that died, on the text that it had stored."""
    silent = select(Job).join(Stream).where(Stream.ending.is_(None), Stream.seen_at < func.now() - _SILENCE)
    with runtime.transaction() as db:
        for job in db.scalars(silent.limit(200).with_for_update(of=Job, skip_locked=True, key_share=True)).all():
            stream = db.get_one(Stream, job.id)
            stream.ending = stream.ending or StreamEnding.DROPPED
            checking.keep_going(runtime, db, job, stream)
