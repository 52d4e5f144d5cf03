"""Brings a database up to the tables that this version needs."""

from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from psycopg import sql
from sqlalchemy import URL, Connection, MetaData, func, inspect, select, text

from upheld.errors import InputError

_MIGRATION_LOCK = 0x757068656C64


def upgrade(owner: Connection) -> None:
    """Apply the migrations that are missing. A second caller waits for the first."""
    owner.execute(select(func.pg_advisory_xact_lock(_MIGRATION_LOCK)))
    # A migration that waits for a table makes all traffic wait behind it. Better that it fails.
    owner.execute(text("SET LOCAL lock_timeout = '10s'"))
    if _belongs_to_another_app(owner):
        raise InputError(
            "Another application keeps its migrations in this database's table alembic_version. Give Upheld a database "
            "of its own, or a schema: add ?options=-c%20search_path%3DSCHEMA to both database URLs."
        )
    known = {script.revision for script in ScriptDirectory.from_config(_config(owner)).walk_revisions()}
    if later := _applied(owner) - known:
        raise InputError(f"A later version of Upheld has migrated this database, to {min(later)}. Run that version.")
    command.upgrade(_config(owner), "head")


def is_current(connection: Connection) -> bool:
    """Whether every migration of this version has been applied. Those of a later version do no harm."""
    scripts = ScriptDirectory.from_config(_config(connection))
    earlier = {script.revision for script in scripts.walk_revisions() if not script.is_head}
    return _has_our_tables(connection) and earlier.isdisjoint(_applied(connection))


def _applied(connection: Connection) -> set[str]:
    return set(MigrationContext.configure(connection).get_current_heads())


def _has_our_tables(connection: Connection) -> bool:
    return inspect(connection).has_table("ledger_heads")


def _belongs_to_another_app(connection: Connection) -> bool:
    return inspect(connection).has_table("alembic_version") and not _has_our_tables(connection)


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
    # Every role has these two by default, and none has on a hardened server.
    database, schema = map(sql.Identifier, owner.execute(text("SELECT current_database(), current_schema()")).one())
    statements.append(sql.SQL("GRANT CONNECT ON DATABASE {} TO {}").format(database, role))
    statements.append(sql.SQL("GRANT USAGE ON SCHEMA {} TO {}").format(schema, role))
    statements.append(sql.SQL("GRANT SELECT ON alembic_version TO {}").format(role))
    for table in tables.sorted_tables:
        rights = sql.SQL("SELECT, INSERT" if table.info.get("append_only") else "SELECT, INSERT, UPDATE, DELETE")
        statements.append(sql.SQL("GRANT {} ON {} TO {}").format(rights, sql.Identifier(table.name), role))
    for statement in statements:
        owner.exec_driver_sql(statement.as_string(), execution_options={"no_parameters": True})
    # Postgres only warns when a role grants what it may not.
    if not owner.scalar(select(func.has_schema_privilege(app.username, func.current_schema(), "USAGE"))):
        raise InputError(
            f"Have the schema's owner run: GRANT USAGE ON SCHEMA {schema.as_string()} TO {role.as_string()}"
        )


def _config(connection: Connection, tables: MetaData | None = None) -> Config:
    config = Config(attributes={"connection": connection, "metadata": tables})
    config.set_main_option("script_location", str(Path(__file__).with_name("migrations")).replace("%", "%%"))
    config.set_main_option("file_template", "%%(slug)s_%%(rev)s")
    return config
