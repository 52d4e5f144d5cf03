"""Makes each unit of work a Celery task, with an id that Celery can carry. Deliveries are leased as tasks too."""

from alembic import op

revision = "5be0c4d27a19"
down_revision = "8e41b6d0c27a"

_STEP_NAMES = {
    "check_stream": "verify_stream",
    "rewrite": "repair",
    "assess_samples": "check_consistency",
    "evaluation.plan": "plan_evaluation",
    "evaluation.score": "score_cases",
    "evaluation.ask": "judge_cases",
    "evaluation.report": "report_evaluation",
}


def upgrade() -> None:
    op.rename_table("units", "tasks")
    op.execute("ALTER TABLE tasks RENAME COLUMN turn TO rank")
    op.execute("ALTER TABLE tasks RENAME CONSTRAINT units_pkey TO tasks_pkey")
    op.execute("ALTER TABLE tasks RENAME CONSTRAINT units_job_id_fkey TO tasks_job_id_fkey")
    for columns in ("job_id", "pool_bulk_turn", "project_id_pool_bulk_turn"):
        op.execute(f"ALTER INDEX units_{columns}_idx RENAME TO tasks_{columns.replace('turn', 'rank')}_idx")
    op.execute("ALTER TABLE tasks ALTER COLUMN job_id DROP NOT NULL, ALTER COLUMN id DROP IDENTITY")
    op.execute("ALTER TABLE tasks ALTER COLUMN id TYPE uuid USING gen_random_uuid()")
    # A job that has not begun has one task, which stands for it.
    op.execute(
        "UPDATE tasks SET id = job_id WHERE job_id IN (SELECT job_id FROM tasks GROUP BY job_id HAVING count(*) = 1)"
        " AND job_id IN (SELECT id FROM jobs WHERE status = 'queued')"
    )
    for old, new in _STEP_NAMES.items():
        op.execute(f"UPDATE tasks SET step = '{new}' WHERE step = '{old}'")
        op.execute(f"""UPDATE tasks SET "then" = '{new}' WHERE "then" = '{old}'""")
    op.execute("UPDATE tasks SET pool = 'delivery' WHERE step IN ('plan_evaluation', 'report_evaluation')")
    op.drop_column("deliveries", "lease")
