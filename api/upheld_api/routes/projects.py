"""Projects, for the operator, and a key's own project."""

from typing import Annotated
from uuid import UUID

from fastapi import Query

from upheld.server.views import Page, Paging
from upheld.service.keys import service as keys
from upheld.service.keys.views import KeyForm, NewKey
from upheld.service.projects import service as projects
from upheld.service.projects.views import NewProject, ProjectForm, ProjectView, RetentionForm
from upheld_api.preconditions import Expected
from upheld_api.routing import Admin, Member, Operator, Service, api_router

router = api_router("projects")


@router.post("/projects", status_code=201)
def create_project(form: ProjectForm, _: Operator, runtime: Service) -> NewProject:
    """Create a project with one admin key."""
    with runtime.transaction() as db:
        return projects.create(db, form)


@router.get("/projects")
def list_projects(paging: Annotated[Paging, Query()], _: Operator, runtime: Service) -> Page[ProjectView]:
    """Every project, by name."""
    with runtime.transaction() as db:
        return projects.page(db, paging)


@router.get("/projects/{project_id}")
def get_project(project_id: UUID, _: Operator, runtime: Service) -> ProjectView:
    """One project."""
    with runtime.transaction() as db:
        return projects.get(db, project_id)


@router.post("/projects/{project_id}/keys", status_code=201)
def create_project_key(project_id: UUID, form: KeyForm, _: Operator, runtime: Service) -> NewKey:
    """Give a project a key, as when it has lost its last admin key."""
    with runtime.transaction() as db:
        return keys.create(db, projects.get(db, project_id).id, form)


@router.get("/project")
def get_own_project(caller: Member, runtime: Service) -> ProjectView:
    """The project of this key."""
    with runtime.transaction() as db:
        return projects.get(db, caller.project_id)


@router.patch("/project")
def set_retention(form: RetentionForm, expected: Expected, caller: Admin, runtime: Service) -> ProjectView:
    """Set how long the project's jobs are kept."""
    with runtime.transaction() as db:
        return projects.set_retention(db, caller.project_id, form, expected)
