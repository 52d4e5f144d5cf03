"""Repairs of blocked answers."""

import time
from uuid import UUID

from fastapi import Request
from fastapi.concurrency import run_in_threadpool

from upheld.service.jobs import history
from upheld.service.repairs import service as repairs
from upheld.service.repairs.views import RepairView
from upheld_api.routing import Member, Service, api_router
from upheld_api.waiting import Wait, wait_for

router = api_router("repairs")


@router.get("/jobs/{job_id}/repair")
async def get_repair(job_id: UUID, caller: Member, runtime: Service, request: Request, wait: Wait = 0) -> RepairView:
    """The repair of a blocked job, or the one that an attempt belongs to. 404 if there is none."""

    def read() -> RepairView:
        with runtime.transaction() as db:
            return repairs.show(db, history.find(db, caller, job_id))

    until = time.monotonic() + wait
    if wait:
        await wait_for(request, caller, job_id, wait)
    repair, awaited = await run_in_threadpool(read), None
    while repair.stop is None and repair.latest_job_id != awaited and (left := until - time.monotonic()) > 0:
        awaited = repair.latest_job_id
        await wait_for(request, caller, awaited, left)
        repair = await run_in_threadpool(read)
    return repair
