"""The job engine: Celery tasks, with their record, lease and fair order in Postgres. It knows no feature."""
