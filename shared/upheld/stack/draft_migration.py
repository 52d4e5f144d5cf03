"""Writes a migration for the changes to any `tables.py`, against a Postgres that lasts only as long.

Run `python -m upheld.stack.draft_migration "What it adds"`, then read and format what it wrote.
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from upheld.service import setup
from upheld.settings import Settings
from upheld.stack import ports, programs, servers
from upheld.stack.folder import State
from upheld.stack.supervisor import Supervisor
from upheld.store import database, schema


def main(message: str) -> None:
    with TemporaryDirectory() as folder, Supervisor(Path(folder)) as supervisor:
        state = State()
        supervisor.start(servers.postgres(programs.fetch(Settings.load()), Path(folder), state, *ports.free_ports(1)))
        url = str(state.owner_database_url)
        supervisor.wait_until(lambda: servers.postgres_answers(url))
        tables = setup.tables()
        with database.connect(url).begin() as owner:
            schema.upgrade(owner)
            schema.draft(owner, tables, message)


if __name__ == "__main__":
    main(*sys.argv[1:])
