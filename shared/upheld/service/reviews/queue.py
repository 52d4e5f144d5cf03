"""The answers that wait for review. Nothing is stored for it: a job's id is random, so id order is a random order."""

from itertools import islice, zip_longest
from uuid import UUID

from sqlalchemy import func, select
from sqlalchemy.orm import Session, undefer

from upheld.domain.result import Evidence
from upheld.queue.tables import Job
from upheld.server.views import Page
from upheld.service.reviews import service as marks
from upheld.service.reviews.sampling import IS_LABELLED, Stratum, asked, verdicts_of
from upheld.service.reviews.tables import Review
from upheld.service.reviews.views import AskedClaim, Passage, QueuedAnswer, QueueFilter, ReviewView
from upheld.service.verifications import service as verifications


def page(db: Session, project_id: UUID, wanted: QueueFilter) -> Page[QueuedAnswer]:
    starts = map(UUID, wanted.cursor.split(".")) if wanted.cursor else [UUID(int=0)] * len(Stratum)
    places = dict(zip(Stratum, starts, strict=True))
    has_claims = func.json_array_length(Job.result["claims"]) > 0
    waiting = select(Job.id).where(*wanted.conditions(project_id), ~IS_LABELLED, has_claims)
    lines = []
    for stratum in [wanted.stratum] if wanted.stratum else Stratum:
        ids = waiting.where(stratum.condition, Job.id > places[stratum]).order_by(Job.id).limit(wanted.limit + 1)
        lines.append([(job_id, stratum) for job_id in db.scalars(ids)])
    turns = (entry for turn in zip_longest(*lines) for entry in turn if entry)
    drawn: dict[UUID, Stratum] = dict(islice(turns, wanted.limit))
    places |= {stratum: job_id for job_id, stratum in drawn.items()}

    query = select(Job).where(Job.id.in_(drawn)).options(undefer(Job.request), undefer(Job.result))
    jobs = {job.id: job for job in db.scalars(query)}
    reviews = marks.standing(db, jobs.values())
    return Page(
        items=[_show(db, jobs[key], stratum, reviews[key]) for key, stratum in drawn.items() if key in jobs],
        next_cursor=".".join(place.hex for place in places.values()) if next(turns, None) else None,
    )


def _show(db: Session, job: Job, stratum: Stratum, reviews: dict[int, Review]) -> QueuedAnswer:
    case, result = verifications.show_case(db, job), verdicts_of(job)
    conversation = case.without_sources()
    texts = {**conversation.texts(), **{source.id: source.text for source in case.sources}}
    titles = {source.id: source.title for source in case.sources}

    def passage(evidence: Evidence) -> Passage:
        name, text = evidence.source_id, texts.get(evidence.source_id)
        return Passage(source_id=name, title=titles.get(name), text=text and text[evidence.start : evidence.end])

    claims = [
        AskedClaim(
            index=index,
            claim=result.claims[index],
            passages=[passage(evidence) for evidence in result.claims[index].evidence],
            review=ReviewView.model_validate(reviews[index]) if index in reviews else None,
        )
        for index in asked(result)
    ]
    return QueuedAnswer(
        job_id=job.id,
        stratum=stratum,
        model=job.model,
        prompt=job.prompt,
        question=conversation.asked,
        history=case.history,
        turns=case.turns,
        answer=case.answer,
        claims=claims,
    )
