"""Add collections and failed claims."""

import sqlalchemy as sa
from alembic import op

revision = "42324a38f6d5"
down_revision = "3f9a6c1d82be"


def upgrade() -> None:
    op.create_table(
        "collections",
        sa.Column("id", sa.Uuid(), nullable=False),
        sa.Column("project_id", sa.Uuid(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("version", sa.Integer(), nullable=False),
        sa.Column("documents", sa.Integer(), nullable=False),
        sa.Column("characters", sa.Integer(), nullable=False),
        sa.Column("updated_at", sa.DateTime(timezone=True), server_default=sa.text("now()"), nullable=False),
        sa.Column("deleted_at", sa.DateTime(timezone=True), nullable=True),
        sa.ForeignKeyConstraint(["project_id"], ["projects.id"]),
        sa.PrimaryKeyConstraint("id"),
        sa.UniqueConstraint("project_id", "name"),
    )
    op.create_table(
        "collection_members",
        sa.Column("collection_id", sa.Uuid(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("added_in", sa.Integer(), nullable=False),
        sa.Column("removed_in", sa.Integer(), nullable=True),
        sa.Column("source_id", sa.Uuid(), nullable=False),
        sa.Column("source_version", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["collection_id"], ["collections.id"], ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["source_id"], ["sources.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("collection_id", "name", "added_in"),
    )
    op.create_index(
        op.f("collection_members_source_id_source_version_idx"), "collection_members", ["source_id", "source_version"]
    )
    op.create_table(
        "collection_pins",
        sa.Column("job_id", sa.Uuid(), nullable=False),
        sa.Column("collection_id", sa.Uuid(), nullable=False),
        sa.Column("version", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["collection_id"], ["collections.id"], ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["job_id"], ["jobs.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("job_id"),
    )
    op.create_index(op.f("collection_pins_collection_id_version_idx"), "collection_pins", ["collection_id", "version"])
    op.create_table(
        "failed_claims",
        sa.Column("job_id", sa.Uuid(), nullable=False),
        sa.Column("claim", sa.Integer(), nullable=False),
        sa.Column("project_id", sa.Uuid(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("group_id", sa.Uuid(), nullable=False),
        sa.Column("leads", sa.Boolean(), nullable=False),
        sa.Column("label", sa.Text(), nullable=False),
        sa.Column("wording", sa.Text(), nullable=False),
        sa.Column("kind", sa.BigInteger(), nullable=False),
        sa.Column("passage", sa.BigInteger(), nullable=True),
        sa.Column("vector", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(["job_id"], ["jobs.id"], ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["project_id"], ["projects.id"]),
        sa.PrimaryKeyConstraint("job_id", "claim"),
    )
    op.create_index(op.f("failed_claims_group_id_created_at_idx"), "failed_claims", ["group_id", "created_at"])
    op.create_index(op.f("failed_claims_project_id_created_at_idx"), "failed_claims", ["project_id", "created_at"])
    op.create_index(
        op.f("failed_claims_project_id_kind_created_at_idx"),
        "failed_claims",
        ["project_id", "kind", "created_at"],
        postgresql_where=sa.text("leads"),
    )
    op.create_table(
        "ungrouped_jobs",
        sa.Column("job_id", sa.Uuid(), nullable=False),
        sa.Column("project_id", sa.Uuid(), nullable=False),
        sa.ForeignKeyConstraint(["job_id"], ["jobs.id"], ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["project_id"], ["projects.id"]),
        sa.PrimaryKeyConstraint("job_id"),
    )
    op.create_index(op.f("ungrouped_jobs_project_id_idx"), "ungrouped_jobs", ["project_id"])
    # The planner's statistics would keep samples of these after an erasure.
    for table, columns in {
        "collections": ("name",),
        "collection_members": ("name",),
        "failed_claims": ("wording", "kind", "passage", "vector"),
    }.items():
        op.execute(f"ALTER TABLE {table} " + ", ".join(f'ALTER "{column}" SET STATISTICS 0' for column in columns))
