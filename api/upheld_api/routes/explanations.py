"""Why an answer got its decision."""

from uuid import UUID

from upheld.service.explanations import service as explanations
from upheld.service.explanations.views import Explanation
from upheld.service.jobs import history
from upheld_api.routing import Member, Service, api_router

router = api_router("verifications")


@router.get("/jobs/{job_id}/explanation")
def get_explanation(job_id: UUID, caller: Member, runtime: Service) -> Explanation:
    """A verified answer's result, with what the gate made of each claim."""
    with runtime.transaction() as db:
        return explanations.show(db, history.find(db, caller, job_id))
