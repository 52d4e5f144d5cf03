"""Brings a database up to the tables that this version needs."""

from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from psycopg import sql
from sqlalchemy import URL, Connection, MetaData, func, select, text

_MIGRATION_LOCK = 0x757068656C64


def upgrade(owner: Connection) -> None:
    """Apply the migrations that are missing. A second caller waits for the first."""
    owner.execute(select(func.pg_advisory_xact_lock(_MIGRATION_LOCK)))
    # A migration that waits for a table makes all traffic wait behind it. Better that it fails.
    owner.execute(text("SET LOCAL lock_timeout = '10s'"))
    command.upgrade(_config(owner), "head")


def is_current(connection: Connection) -> bool:
    """Whether every migration of this version has been applied. Those of a later version do no harm."""
    scripts = ScriptDirectory.from_config(_config(connection))
    earlier = {script.revision for script in scripts.walk_revisions() if not script.is_head}
    applied = MigrationContext.configure(connection).get_current_heads()
    return bool(applied) and earlier.isdisjoint(applied)


def draft(owner: Connection, tables: MetaData, message: str) -> None:
    """Write a migration from the difference between an up-to-date database and the tables in the code."""
    command.revision(_config(owner, tables), message, autogenerate=True)


def grant(owner: Connection, tables: MetaData, app: URL) -> None:
    """Let the role of this URL use the tables without owning them. The role is made if it is missing."""
    assert app.username
    role = sql.Identifier(app.username)
    statements = []
    if not owner.scalar(text("SELECT count(*) FROM pg_roles WHERE rolname = :name"), {"name": app.username}):
        statements.append(sql.SQL("CREATE ROLE {} LOGIN PASSWORD {}").format(role, app.password))
    statements.append(sql.SQL("GRANT SELECT ON alembic_version TO {}").format(role))
    for table in tables.sorted_tables:
        rights = sql.SQL("SELECT, INSERT" if table.info.get("append_only") else "SELECT, INSERT, UPDATE, DELETE")
        statements.append(sql.SQL("GRANT {} ON {} TO {}").format(rights, sql.Identifier(table.name), role))
    for statement in statements:
        owner.exec_driver_sql(statement.as_string(), execution_options={"no_parameters": True})


def _config(connection: Connection, tables: MetaData | None = None) -> Config:
    config = Config(attributes={"connection": connection, "metadata": tables})
    config.set_main_option("script_location", str(Path(__file__).with_name("migrations")).replace("%", "%%"))
    config.set_main_option("file_template", "%%(slug)s_%%(rev)s")
    return config
