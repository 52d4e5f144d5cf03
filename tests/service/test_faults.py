"""Parts that crash, freeze or hang."""

import signal
import subprocess
import sys
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
import pytest

from benchmark import faults, faults_trial
from tests.service.stack import ALLOWED, BLOCKED, PATIENCE, eventually
from tests.service.test_machinery import steps_of, submit
from upheld.store import database

HANGING_WORKER = """
import threading
from dataclasses import replace
from upheld.queue.pools import Pool
from upheld.queue.steps import Step
from upheld.service.wiring import WIRING
from upheld_worker.app import run_worker

hanging = Step("test", Pool.PROVIDERS, lambda batch: threading.Event().wait(), timeout=0.1)
run_worker("providers", replace(WIRING, steps=[hanging]))
"""


@contextmanager
def frozen(pid):
    """Stop a process and its children. Their connections stay open, and nothing answers on them."""
    parent = psutil.Process(pid)
    parent.suspend()
    family = [parent, *parent.children()]
    try:
        send(family, signal.SIGSTOP)
        yield
    finally:
        send(family, signal.SIGCONT)


def send(processes, number):
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.send_signal(number)


def test_no_job_is_lost_or_doubled_whichever_part_fails(stack, project):
    figures = faults_trial.measure(stack, project.key, 70, faults.CRASHES)

    untimed = [figure for figure in figures if figure.target != f"{faults_trial.RESUME_SECONDS} s"]
    assert [figure for figure in untimed if not figure.met] == []
    assert untimed[-1].measured != "0"


def test_the_api_answers_503_while_postgres_hangs_and_everything_recovers(stack, project):
    project.finished(project.submit(ALLOWED))

    with frozen(stack.pids()["postgres"]):
        assert project.post("/v1/verifications", BLOCKED).status_code == 503
        assert stack.http.get("/ready").status_code == 503
        assert "upheld_postgres_up 0" in stack.http.get("/metrics").text

    eventually(lambda: stack.http.get("/ready").is_success)
    assert project.finished(project.submit())["decision"] == "blocked"


def test_a_statement_that_gets_no_answer_fails_and_its_connection_is_not_used_again(stack):
    engine = database.connect(stack.state.database_url)

    with engine.connect() as connection:
        connection.connection.driver_connection.patience = 0.05
        with pytest.raises(database.UNREACHABLE):
            connection.exec_driver_sql("SELECT pg_sleep(20)")

    with engine.connect() as connection:
        assert connection.exec_driver_sql("SELECT 7").scalar() == 7
    engine.dispose()


@pytest.mark.parametrize("setting", ["transaction_read_only = on", "idle_in_transaction_session_timeout = 1"])
def test_a_demoted_primary_or_a_stalled_transaction_counts_as_unreachable_and_gets_a_new_connection(rig, setting):
    with rig.runtime.engine.connect() as connection:
        first = connection.connection.driver_connection
        connection.exec_driver_sql(f"SET {setting}")
        with pytest.raises(database.UNREACHABLE):
            eventually(lambda: connection.exec_driver_sql("DELETE FROM tasks").rowcount)

    assert first.closed
    assert rig.verify()["status"] == "done"


def test_the_options_of_a_database_url_hold_beside_our_own_settings(stack):
    engine = database.connect(f"{stack.state.database_url}?options=-c%20search_path%3Dours&connect_timeout={PATIENCE}")
    with engine.connect() as connection:
        names = ("search_path", "idle_in_transaction_session_timeout")
        assert [connection.exec_driver_sql(f"SHOW {name}").scalar() for name in names] == ["ours", "10s"]
    engine.dispose()


def test_a_step_that_hangs_ends_its_worker_and_then_fails_its_job(make_rig, tmp_path):
    rig = make_rig(max_attempts=1)
    [job] = submit(rig, steps_of(lambda batch: []))
    environment = rig.environment(UPHELD_LEASE_SECONDS="2")

    command = [sys.executable, "-c", HANGING_WORKER]
    worker = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True, timeout=PATIENCE)
    rig.skip_ahead()
    rig.work()

    assert worker.returncode == 1
    assert f'"job_ids": ["{job["id"]}"], "step": "test", "event": "step_timed_out"' in worker.stderr
    assert rig.project.job(job)["error"]["code"] == "worker_lost"


LOGGING_TO_A_FULL_DISK = """
from upheld.server import logs
import logging

logs.configure()
logs.log.info("accepted")
logging.getLogger("library").error("failed")
with logs.surviving("failed"):
    raise ValueError
print("alive")
"""


def test_a_log_that_cannot_be_written_ends_nothing():
    with Path("/dev/full").open("w") as full:
        done = subprocess.run([sys.executable, "-c", LOGGING_TO_A_FULL_DISK], stdout=subprocess.PIPE, stderr=full)
    assert (done.returncode, done.stdout) == (0, b"alive\n")


def test_the_stack_restarts_a_part_while_it_cannot_write_its_list_of_processes(stack):
    obstacle, killed = stack.folder / "pids.partial", stack.pids()["worker-providers"]

    def providers():
        children = psutil.Process(stack.process.pid).children()
        with suppress(psutil.Error):
            return [child.pid for child in children if child.pid != killed and "providers" in child.cmdline()]

    obstacle.mkdir()
    try:
        psutil.Process(killed).kill()
        [restarted] = eventually(providers)
    finally:
        obstacle.rmdir()

    eventually(lambda: stack.pids()["worker-providers"] == restarted)
