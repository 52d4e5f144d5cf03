"""The versions of each project's policy."""

from sqlalchemy.orm import Mapped, mapped_column

from upheld.store.columns import APPEND_ONLY, Base, Json, Now, ProjectId


class PolicyVersion(Base):
    __tablename__ = "policy_versions"
    __table_args__ = APPEND_ONLY

    project_id: Mapped[ProjectId] = mapped_column(primary_key=True)
    version: Mapped[int] = mapped_column(primary_key=True)
    policy: Mapped[Json]
    created_at: Mapped[Now]
