"""Prepares a database for the service."""

from sqlalchemy import MetaData
from sqlalchemy.orm import Session

from upheld.discovery import import_all
from upheld.server.settings import ServerSettings
from upheld.service.keys import service as keys
from upheld.service.projects import service as projects
from upheld.store import database, schema
from upheld.store.columns import Base


def tables() -> MetaData:
    """Those of the engine and of every feature."""
    import_all("upheld.service")
    return Base.metadata


def owner_url(settings: ServerSettings) -> str:
    """The URL of the role that owns the tables."""
    return settings.secret("owner_database_url" if settings.owner_database_url else "database_url")


def migrate(settings: ServerSettings) -> bool:
    """Bring the tables, the app's role and the default project up to date. False if UPHELD_API_KEY is revoked."""
    url, app = owner_url(settings), database.parse_url(settings.secret("database_url"))
    # Before the transaction, which Postgres would end if the imports left it idle for long.
    every_table = tables()
    engine = database.connect(url, patience=None)
    try:
        with database.reporting_failure(url), Session(engine) as db, db.begin():
            schema.upgrade(db.connection())
            if app.username != engine.url.username:
                schema.grant(db.connection(), every_table, app)
            project_id = projects.default(db)
            return settings.api_key is None or keys.adopt(db, project_id, settings.secret("api_key"))
    finally:
        engine.dispose()
