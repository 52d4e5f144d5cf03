"""Marking a verdict right or wrong. A review stands beside the verdict, and changes neither it nor the ledger."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import UTC, datetime
from uuid import UUID

from sqlalchemy import ARRAY, Uuid, any_, literal, select
from sqlalchemy.orm import Session

from upheld.errors import InputError
from upheld.queue.tables import Job
from upheld.server.errors import ConflictError
from upheld.server.views import Page, paginate
from upheld.service.jobs import history
from upheld.service.keys.service import Caller
from upheld.service.reviews.sampling import asked, verdicts_of
from upheld.service.reviews.tables import Review
from upheld.service.reviews.views import ReviewFilter, ReviewForm, ReviewView
from upheld.service.verifications.steps import VERIFICATION


def add(db: Session, caller: Caller, job_id: UUID, form: ReviewForm) -> ReviewView:
    """Add a review, which overrules any earlier one of the claim."""
    job = history.find(db, caller, job_id, lock=True)
    if job.kind != VERIFICATION.name or job.result is None:
        raise ConflictError("Only a verification that is done has verdicts to review.")
    result = verdicts_of(job)
    if form.claim >= len(result.claims):
        raise InputError(f"claim: this answer has {len(result.claims)} claims, which count from 0.")
    earlier = db.scalars(select(Review.claim).where(Review.job_id == job.id, Review.from_queue))
    review = Review(
        project_id=job.project_id,
        job_id=job.id,
        key_id=caller.key_id,
        faithful=result.claims[form.claim].label.passes == form.right,
        completes=form.from_queue and {form.claim, *earlier} >= set(asked(result)),
        created_at=datetime.now(UTC),
        **form.model_dump(),
    )
    db.add(review)
    db.flush()
    return ReviewView.model_validate(review)


def page(db: Session, project_id: UUID, wanted: ReviewFilter) -> Page[ReviewView]:
    """Newest first, overruled ones too."""
    equal = wanted.model_dump(include={"job_id", "right"}, exclude_none=True)
    query = select(Review).filter_by(project_id=project_id, **equal)
    return paginate(db, query, [Review.created_at, Review.id], wanted, ReviewView.model_validate)


def standing(db: Session, jobs: Iterable[Job]) -> defaultdict[UUID, dict[int, Review]]:
    """The latest review of each claim, by job."""
    of_jobs = Review.job_id == any_(literal([job.id for job in jobs], ARRAY(Uuid)))
    found: defaultdict[UUID, dict[int, Review]] = defaultdict(dict)
    for review in db.scalars(select(Review).where(of_jobs).order_by(Review.created_at, Review.id)):
        found[review.job_id][review.claim] = review
    return found


def all_faithful(reviews: dict[int, Review]) -> bool:
    """Whether the standing reviews of an answer found no fault in it."""
    return all(review.faithful for review in reviews.values())
