"""Why an answer got its decision, claim by claim."""

from sqlalchemy.orm import Session

from upheld.domain.policy import gate
from upheld.domain.result import Result
from upheld.queue.tables import Job
from upheld.rendering.view import explain, opinion
from upheld.server.errors import NotFoundError
from upheld.service.explanations.views import Effect, Explanation
from upheld.service.policies import service as policies


def show(db: Session, job: Job) -> Explanation:
    if job.decision is None or job.result is None:
        raise NotFoundError(f"The job {job.id} has no decision to explain.")
    result = Result.from_dict(job.result)
    policy = policies.get(db, job.project_id, job.policy_version).policy.gate
    effects = [
        Effect(decision=gate(claim, policy), why=explain(claim), ruling=opinion(claim)) for claim in result.claims
    ]
    return Explanation(result=result, effects=effects)
