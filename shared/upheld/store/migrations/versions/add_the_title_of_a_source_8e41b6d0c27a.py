"""Add the title of a stored source."""

import sqlalchemy as sa
from alembic import op

revision = "8e41b6d0c27a"
down_revision = "5c0d7e21b9f3"


def upgrade() -> None:
    op.add_column("source_versions", sa.Column("title", sa.Text(), nullable=True))
    # The planner's statistics would keep samples of it after an erasure.
    op.execute("ALTER TABLE source_versions ALTER title SET STATISTICS 0")
