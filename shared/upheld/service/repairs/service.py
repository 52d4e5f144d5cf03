"""Shows how the repair of a blocked answer went."""

from sqlalchemy.orm import Session

from upheld.queue.tables import Job
from upheld.server.errors import NotFoundError
from upheld.service.repairs.steps import original_id, read_record
from upheld.service.repairs.tables import RepairRun
from upheld.service.repairs.views import RepairView


def show(db: Session, job: Job) -> RepairView:
    """The repair of a blocked job, or the one that an attempt belongs to."""
    if (run := db.get(RepairRun, original_id(job))) is None:
        raise NotFoundError(f"The job {job.id} has no repair. One starts when a job is blocked, if the policy asks.")
    return RepairView(**dict(read_record(run)), job_id=run.job_id, latest_job_id=run.attempt_id)
