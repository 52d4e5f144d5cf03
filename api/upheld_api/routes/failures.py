"""What a project's answers get wrong most often."""

from typing import Annotated
from uuid import UUID

from fastapi import Query

from upheld.server.views import Page, Paging
from upheld.service.failures import service as failures
from upheld.service.failures.views import FailedClaimView, GroupFilter, GroupView
from upheld_api.routing import Service, Viewer, api_router

router = api_router("failed claims")


@router.get("/failed-claims")
def list_failed_claim_groups(
    wanted: Annotated[GroupFilter, Query()], caller: Viewer, runtime: Service
) -> Page[GroupView]:
    """Contradicted and unsupported claims, grouped by meaning, the commonest first. Grouping lags a little."""
    with runtime.transaction() as db:
        return failures.commonest(db, caller.project_id, wanted)


@router.get("/failed-claims/{group_id}/jobs")
def list_failed_claim_jobs(
    group_id: UUID, paging: Annotated[Paging, Query()], caller: Viewer, runtime: Service
) -> Page[FailedClaimView]:
    """The jobs whose answers have a claim of this group, newest first."""
    with runtime.transaction() as db:
        return failures.claims(db, caller.project_id, group_id, paging)
