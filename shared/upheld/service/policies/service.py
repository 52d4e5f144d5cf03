"""A project's policy. Each change is a new version, and a job keeps the version that it was accepted under."""

from functools import lru_cache
from uuid import UUID

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from upheld.queue.runtime import Runtime
from upheld.queue.steps import Work
from upheld.server.errors import NotFoundError
from upheld.server.views import Page, Paging, paginate
from upheld.service.policies.tables import PolicyVersion
from upheld.service.policies.views import PolicyView, ProjectPolicy
from upheld.service.projects.tables import Project


def replace(db: Session, project_id: UUID, policy: ProjectPolicy) -> PolicyView:
    """Store the next version. Jobs accepted from now on use it."""
    bump = update(Project).where(Project.id == project_id).values(policy_version=Project.policy_version + 1)
    version = db.scalars(bump.returning(Project.policy_version)).one()
    row = PolicyVersion(project_id=project_id, version=version, policy=policy.model_dump(mode="json"))
    db.add(row)
    db.flush()
    return PolicyView.model_validate(row)


def lock_version(db: Session, project_id: UUID) -> int:
    """The version in force, which stays so until the transaction ends."""
    return db.scalars(select(Project.policy_version).filter_by(id=project_id).with_for_update(key_share=True)).one()


def get(db: Session, project_id: UUID, version: int) -> PolicyView:
    if (row := db.get(PolicyVersion, (project_id, version))) is None:
        raise NotFoundError(f"The policy has no version {version}.")
    return PolicyView.model_validate(row)


def page(db: Session, project_id: UUID, paging: Paging) -> Page[PolicyView]:
    query = select(PolicyVersion).where(PolicyVersion.project_id == project_id)
    return paginate(db, query, [PolicyVersion.version], paging, PolicyView.model_validate)


@lru_cache(maxsize=1024)
def pinned(runtime: Runtime, project_id: UUID, version: int) -> ProjectPolicy:
    """A version of a policy, read once, since it never changes."""
    with runtime.transaction() as db:
        return get(db, project_id, version).policy


def of(work: Work) -> ProjectPolicy:
    """The policy as it was when a step's job was accepted."""
    return pinned(work.runtime, work.job.project_id, work.job.policy_version)
