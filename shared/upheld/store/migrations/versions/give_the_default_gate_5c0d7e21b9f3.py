"""Give the gate that blocks by risk to each project that never set a policy.

A project's first version is the default that it was created with. Versions never change, so this adds a second.
"""

import sqlalchemy as sa
from alembic import op

from upheld.domain.policy import Policy

revision = "5c0d7e21b9f3"
down_revision = "a17c5e93b0d4"


def upgrade() -> None:
    op.execute(
        sa.text(
            "WITH unset AS (UPDATE projects SET policy_version = 2 WHERE policy_version = 1 RETURNING id) "
            "INSERT INTO policy_versions (project_id, version, policy) "
            "SELECT id, 2, json_build_object('gate', CAST(:gate AS json)) FROM unset"
        ).bindparams(gate=Policy().model_dump_json())
    )
