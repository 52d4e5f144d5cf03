"""Keep the contexts that a later request to the gateway names."""

import sqlalchemy as sa
from alembic import op

revision = "3f9a6c1d82be"
down_revision = "5be0c4d27a19"


def upgrade() -> None:
    op.create_table(
        "kept_contexts",
        sa.Column("project_id", sa.Uuid(), sa.ForeignKey("projects.id"), primary_key=True),
        sa.Column("digest", sa.LargeBinary(), primary_key=True),
        sa.Column("previous", sa.LargeBinary(), nullable=True),
        sa.Column("job_id", sa.Uuid(), sa.ForeignKey("jobs.id", ondelete="CASCADE"), nullable=True),
        sa.Column("content", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), server_default=sa.text("now()"), nullable=False),
    )
    op.create_index("kept_contexts_job_id_idx", "kept_contexts", ["job_id"])
    op.create_index("kept_contexts_created_at_idx", "kept_contexts", ["created_at"])
    op.create_index(
        "kept_contexts_without_job_idx", "kept_contexts", ["created_at"], postgresql_where=sa.text("job_id IS NULL")
    )
