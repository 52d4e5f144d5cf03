"""Repairs of blocked answers."""

import time
from uuid import UUID

from fastapi import Request

from upheld.service.repairs.views import RepairView
from upheld_api.routing import Member, api_router
from upheld_api.waiting import Wait, wait_for, wait_for_repair

router = api_router("repairs")


@router.get("/jobs/{job_id}/repair")
async def get_repair(job_id: UUID, caller: Member, request: Request, wait: Wait = 0) -> RepairView:
    """The repair of a blocked job, or the one that an attempt belongs to. 404 if there is none."""
    until = time.monotonic() + wait
    if wait:
        await wait_for(request, caller, job_id, wait)
    return await wait_for_repair(request, caller, job_id, until - time.monotonic())
