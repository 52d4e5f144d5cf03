"""Shows the commonest groups of failed claims, and the jobs in each."""

from datetime import timedelta
from uuid import UUID

from sqlalchemy import exists, func, select
from sqlalchemy.dialects.postgresql import distinct_on
from sqlalchemy.orm import Session, undefer

from upheld.domain.result import Label
from upheld.queue.tables import Job
from upheld.rendering.printable import clipped
from upheld.server.errors import NotFoundError
from upheld.server.views import Page, Paging, paginate
from upheld.service.failures.tables import FailedClaim
from upheld.service.failures.views import Contradiction, FailedClaimView, GroupFilter, GroupView
from upheld.service.verifications import service as verifications

_LONGEST_QUOTE = 600


def commonest(db: Session, project_id: UUID, wanted: GroupFilter) -> Page[GroupView]:
    answers = func.count(FailedClaim.job_id.distinct()).label("answers")
    last_seen = func.max(FailedClaim.created_at).label("last_seen")
    says = func.mode().within_group(FailedClaim.wording).label("says")
    query = select(FailedClaim.group_id.label("id"), FailedClaim.label, says, answers, last_seen)
    query = query.where(
        FailedClaim.project_id == project_id, FailedClaim.created_at > func.now() - timedelta(wanted.days)
    )
    if wanted.label:
        query = query.where(FailedClaim.label == wanted.label)
    query = query.group_by(FailedClaim.group_id, FailedClaim.label).order_by(answers.desc(), last_seen.desc())
    return Page(
        items=[
            GroupView(**row._asdict(), evidence=_evidence(db, row.id) if row.label == Label.CONTRADICTED else None)
            for row in db.execute(query.limit(wanted.limit)).all()
        ]
    )


def claims(db: Session, project_id: UUID, group_id: UUID, paging: Paging) -> Page[FailedClaimView]:
    """Newest first, and one of each job."""
    in_group = (FailedClaim.project_id == project_id, FailedClaim.group_id == group_id)
    if not db.scalar(select(exists().where(*in_group))):
        raise NotFoundError(f"There is no group {group_id}.")
    order = [FailedClaim.created_at, FailedClaim.job_id]
    query = select(FailedClaim).where(*in_group).ext(distinct_on(*order))
    return paginate(db, query, order, paging, FailedClaimView.model_validate)


def _evidence(db: Session, group_id: UUID) -> Contradiction | None:
    latest = select(Job, FailedClaim.claim).join(FailedClaim).where(FailedClaim.group_id == group_id)
    latest = latest.options(undefer(Job.request), undefer(Job.result)).order_by(FailedClaim.created_at.desc())
    found = db.execute(latest.limit(1)).first()
    if found is None or not (evidence := found.Job.result["claims"][found.claim]["evidence"]):
        return None
    passage = evidence[0]
    text = verifications.text_named(db, found.Job, passage["source_id"])
    quote = text and clipped(text[passage["start"] : passage["end"]], _LONGEST_QUOTE)
    return Contradiction(source_id=passage["source_id"], page=passage.get("page"), text=quote)
