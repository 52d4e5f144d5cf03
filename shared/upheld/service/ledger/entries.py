"""What a job's ledger entry says of it."""

from upheld.ledger import records
from upheld.queue.tables import Job
from upheld.store.columns import Json


def facts_of(job: Job) -> Json:
    """What the entry of any job that has ended holds, whatever its kind."""
    facts = records.job_record(job.id, job.kind, str(job.status), job.policy_version)
    facts |= {"parent_id": job.parent_id and str(job.parent_id), "request": job.digest}
    return facts | ({"error": job.error["code"]} if job.error else {})
