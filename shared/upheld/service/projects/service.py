"""Projects. Everything else belongs to one, and no key sees past its own."""

from uuid import UUID

from sqlalchemy import select
from sqlalchemy.dialects.postgresql import insert
from sqlalchemy.orm import Session

from upheld.ledger import chain
from upheld.server.errors import ConflictError, NotFoundError
from upheld.server.preconditions import Precondition
from upheld.server.views import Page, Paging, paginate
from upheld.service.keys import service as keys
from upheld.service.keys.views import KeyForm, Scope
from upheld.service.ledger.tables import LedgerHead
from upheld.service.policies import service as policies
from upheld.service.policies.views import ProjectPolicy
from upheld.service.projects.tables import Project
from upheld.service.projects.views import NewProject, ProjectForm, ProjectView, RetentionForm

DEFAULT_NAME = "default"


def create(db: Session, form: ProjectForm) -> NewProject:
    if (project_id := _add(db, form.name)) is None:
        raise ConflictError("Another project has this name.")
    key = keys.create(db, project_id, KeyForm(name="admin", scope=Scope.ADMIN))
    return NewProject(key=key.key, **dict(get(db, project_id)))


def default(db: Session) -> UUID:
    """The project of UPHELD_API_KEY, made if it is missing."""
    return _add(db, DEFAULT_NAME) or db.scalars(select(Project.id).where(Project.name == DEFAULT_NAME)).one()


def get(db: Session, project_id: UUID) -> ProjectView:
    if (project := db.get(Project, project_id)) is None:
        raise NotFoundError(f"There is no project {project_id}.")
    return ProjectView.model_validate(project)


def page(db: Session, paging: Paging) -> Page[ProjectView]:
    return paginate(db, select(Project), [Project.name], paging, ProjectView.model_validate, descending=False)


def set_retention(db: Session, project_id: UUID, form: RetentionForm, expected: Precondition) -> ProjectView:
    project = db.get_one(Project, project_id, with_for_update={"key_share": True})
    expected.require("The retention", ProjectView.model_validate(project).revision)
    project.retention_days = form.retention_days
    return get(db, project_id)


def _add(db: Session, name: str) -> UUID | None:
    project_id = db.scalar(
        insert(Project).values(name=name, policy_version=0).on_conflict_do_nothing().returning(Project.id)
    )
    if project_id is not None:
        policies.replace(db, project_id, ProjectPolicy())
        db.add(LedgerHead(project_id=project_id, **chain.EMPTY._asdict()))
    return project_id
