"""What the API accepts and shows for repairs."""

from uuid import UUID

from upheld.repair.record import Repair


class RepairView(Repair):
    job_id: UUID
    """The blocked job."""
    latest_job_id: UUID
    """The last attempt, or the one that is running and is not yet among `attempts`."""
