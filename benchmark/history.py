"""Times the overview and the job list with ten thousand jobs and with a million.

Each size has its own database on a private Postgres. The two take turns, so that a busy machine slows both alike. A
time is the median for a whole request to the app in this process: the key's check, the queries and the JSON.
"""

import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

import structlog
from fastapi.testclient import TestClient
from sqlalchemy import create_engine, select, text
from sqlalchemy.orm import Session

from upheld.queue.runtime import Runtime
from upheld.queue.tables import Job
from upheld.server.settings import ServerSettings
from upheld.service import setup
from upheld.service.overview import traffic
from upheld.service.projects import service as projects
from upheld.service.wiring import WIRING
from upheld.settings import Settings
from upheld.stack import ports, programs, servers
from upheld.stack.folder import State
from upheld.stack.supervisor import Supervisor
from upheld.store import database
from upheld_api.app import create_app

FEW, LIMIT_MS, MOST_SLOWDOWN, REPEATS = 10_000, 300, 3, 21
_LAST_WEEK = (datetime.now(UTC) - timedelta(days=7)).strftime("%Y-%m-%dT%H:%M:%SZ")
REQUESTS = [
    *(f"overview?window={window}" for window in ("hour", "day", "week", "quarter")),
    "overview?window=month&model=model1",
    "jobs",
    f"jobs?until={_LAST_WEEK}",
    "jobs?decision=blocked",
    "jobs?status=failed",
    "jobs?model=model1&prompt=prompt1&decision=blocked",
    "jobs?model=model3&prompt=prompt2",
    "jobs?trace_id=trace7",
    *(f'jobs?metadata={{"customer":{rank}}}' for rank in (1, 30, 3_000)),
    *(f"jobs?search=word{rank}" for rank in (1, 30, 100, 300, 1_000, 20_000)),
    "jobs?search=absent",
    "jobs?search=word10+word20",
    "jobs?search=word30&decision=blocked",
    f"jobs?search=word300&model=model1&until={_LAST_WEEK}",
    "reviews/queue",
]


def fill(url: str, jobs: int) -> None:
    engine = create_engine(database.parse_url(url))  # The service's own engine gives up on statements this slow.
    with Session(engine) as db, db.begin():
        db.execute(text("SET session_replication_role = replica; SET maintenance_work_mem = '512MB'"))
        db.execute(text("SET work_mem = '256MB'; SELECT setseed(0)"))
        # Building the indexes afterwards takes a fraction of the time.
        plain = "SELECT indexname, indexdef FROM pg_indexes WHERE tablename = 'jobs' AND indexname <> 'jobs_pkey'"
        indexes = db.execute(text(plain)).all()
        for name, _ in indexes:
            db.execute(text(f"DROP INDEX {name}"))
        db.execute(
            text(Path(__file__).with_suffix(".sql").read_text()), {"jobs": jobs, "project": projects.default(db)}
        )
        for _, definition in indexes:
            db.connection().exec_driver_sql(definition)
        facts = ("project_id", "kind", "status", "decision", "bulk", "model", "prompt", "created_at", "finished_at")
        ended = select(*(getattr(Job, name) for name in facts)).where(Job.finished_at.is_not(None))
        rows: Any = db.execute(ended.execution_options(yield_per=5_000))
        traffic.count(db, rows)
    with engine.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
        connection.execute(text("VACUUM ANALYZE"))
    engine.dispose()


@contextmanager
def api_with(state: State, jobs: int) -> Iterator[TestClient]:
    with database.connect(str(state.owner_database_url)).connect() as connection:
        connection.execution_options(isolation_level="AUTOCOMMIT").execute(text(f"CREATE DATABASE jobs_{jobs}"))
    values = state.model_dump(include={"api_key", "signing_key", "redis_url"})
    for name in ("database_url", "owner_database_url"):
        values[name] = getattr(state, name).removesuffix("postgres") + f"jobs_{jobs}"
    settings = ServerSettings.load(**values)
    setup.migrate(settings)
    print(f"Storing {jobs:,} jobs.", file=sys.stderr)
    fill(setup.owner_url(settings), jobs)
    with TestClient(
        create_app(Runtime(settings, WIRING)), headers={"Authorization": f"Bearer {state.api_key}"}
    ) as client:
        yield client


def milliseconds(client: TestClient, request: str) -> float:
    started = time.perf_counter()
    client.get(f"/v1/{request}").raise_for_status()
    return (time.perf_counter() - started) * 1000


def compare(few: TestClient, many: TestClient, jobs: int) -> bool:
    print(f"{'GET /v1/':<66}{FEW:>10,}{jobs:>12,}  ratio")
    met = True
    for request in REQUESTS:
        turns = [(milliseconds(few, request), milliseconds(many, request)) for _ in range(REPEATS)]
        small, large = map(median, zip(*turns, strict=True))
        within = large < LIMIT_MS and large <= MOST_SLOWDOWN * small
        print(f"{request:<66}{small:>7.1f} ms{large:>9.1f} ms{large / small:>7.2f}{'' if within else '  MISSED'}")
        met &= within
    return met


def main(jobs: int = 1_000_000) -> bool:
    structlog.configure(logger_factory=structlog.ReturnLoggerFactory())
    with TemporaryDirectory() as name, Supervisor(Path(name)) as supervisor, ExitStack() as cleanup:
        folder, state, binaries = Path(name), State(), programs.fetch(Settings.load())
        postgres_port, redis_port = ports.free_ports(2)
        supervisor.start(
            servers.postgres(binaries, folder, state, postgres_port), servers.redis(binaries, folder, state, redis_port)
        )
        supervisor.wait_until(lambda: servers.postgres_answers(str(state.owner_database_url)))
        few, many = (cleanup.enter_context(api_with(state, size)) for size in (FEW, jobs))
        return compare(few, many, jobs)


if __name__ == "__main__":
    sys.exit(not main(*map(int, sys.argv[1:])))
