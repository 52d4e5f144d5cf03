"""A project's policy."""

from typing import Annotated

from fastapi import Query

from upheld.server.views import Page, Paging, Version
from upheld.service.connections import service as connections
from upheld.service.policies import service as policies
from upheld.service.policies.views import PolicyView, ProjectPolicy
from upheld_api.preconditions import Expected
from upheld_api.routing import Admin, Service, Viewer, api_router

router = api_router("policy")


@router.get("/policy")
def get_policy(caller: Viewer, runtime: Service, version: Version | None = None) -> PolicyView:
    """The policy in force, or an earlier version."""
    with runtime.transaction() as db:
        return policies.get(db, caller.project_id, version or caller.policy_version)


@router.put("/policy")
def replace_policy(policy: ProjectPolicy, expected: Expected, caller: Admin, runtime: Service) -> PolicyView:
    """Store the next version. What is left out takes its default."""
    with runtime.transaction() as db:
        expected.require("The policy", policies.lock_version(db, caller.project_id))
        if names := [section.connection for section in (policy.judge, policy.repair) if section]:
            connections.require(runtime, db, caller.project_id, names)
        return policies.replace(db, caller.project_id, policy)


@router.get("/policy/versions")
def list_policy_versions(paging: Annotated[Paging, Query()], caller: Viewer, runtime: Service) -> Page[PolicyView]:
    """Every version, newest first."""
    with runtime.transaction() as db:
        return policies.page(db, caller.project_id, paging)
