"""A project at a glance."""

from typing import Annotated

from fastapi import Query

from upheld.service.overview import service as overview
from upheld.service.overview.views import Overview, OverviewFilter
from upheld_api.routing import Service, Viewer, api_router

router = api_router("overview")


@router.get("/overview")
def get_overview(wanted: Annotated[OverviewFilter, Query()], caller: Viewer, runtime: Service) -> Overview:
    """Traffic, decisions and latency over time and by label, with the backlog and the workers."""
    with runtime.transaction() as db:
        return overview.show(runtime, db, caller.project_id, wanted)
