"""A real `upheld up`, for the benchmarks and the tests of the service."""

import json
import os
import shlex
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import httpx2
import psutil
import psycopg

from upheld.stack.folder import State

T = TypeVar("T")
PATIENCE = 120
"""Seconds to wait for what should take one, so that a loaded machine fails nothing."""


def eventually(probe: Callable[[], T]) -> T:
    """The first value of `probe()` that is true."""
    deadline = time.monotonic() + PATIENCE
    while not (value := probe()):
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.1)
    return value


class Stack:
    """A running `upheld up`."""

    def __init__(self, folder: Path, process: subprocess.Popen[bytes] | None = None) -> None:
        state = State.read(folder)
        assert state
        self.folder, self.process, self.state, self.url = folder, process, state, str(state.url)
        self.http = self.client()

    def client(self, key: str | None = None) -> httpx2.Client:
        headers = {"Authorization": f"Bearer {key}"} if key else None
        return httpx2.Client(base_url=self.url, headers=headers, timeout=PATIENCE + 10, trust_env=False)

    def pids(self) -> dict[str, int]:
        """By part: postgres, redis, api, worker-cpu, worker-providers, worker-delivery, flower."""
        return dict(json.loads((self.folder / "pids.json").read_text()))

    def log(self, part: str) -> str:
        return (self.folder / "logs" / f"{part}.log").read_text()

    def sql(self, query: str, *values: object) -> list[Any]:
        """The first column of what a query gives to the owner of the tables."""
        with psycopg.connect(str(self.state.owner_database_url)) as connection:
            return [row[0] for row in connection.execute(query.encode(), values)]

    @contextmanager
    def second_worker(self, part: str = "worker-cpu") -> Iterator[int]:
        """Run a copy of a worker, from when it is ready. Gives its process id."""
        first, log = psutil.Process(self.pids()[part]), self.folder / "logs" / "second-worker.log"
        with _running(first.cmdline(), first.environ(), log, "worker_started") as process:
            yield process.pid


@contextmanager
def running_stack(folder: Path, *arguments: str, **settings: str) -> Iterator[Stack]:
    """Start `upheld up`, deaf to the developer's own UPHELD_* settings but for where the model is cached."""
    command = [sys.executable, "-m", "upheld", "up", "--data-dir", str(folder), "--port", "0", *arguments]
    with _running(command, plain_environment() | settings, folder / "up.log", "Upheld is running") as process:
        stack = Stack(folder, process)
        with stack.http:
            yield stack


def run(*commands: str) -> None:
    for command in commands:
        subprocess.run(shlex.split(command), check=True)


def plain_environment() -> dict[str, str]:
    return {k: v for k, v in os.environ.items() if not k.startswith("UPHELD_") or k == "UPHELD_CACHE_DIR"}


@contextmanager
def _running(
    command: Sequence[str], environment: dict[str, str], log: Path, ready: str
) -> Iterator[subprocess.Popen[bytes]]:
    with log.open("w") as output:
        process = subprocess.Popen(command, cwd=log.parent, env=environment, stdout=output, stderr=output)
    try:
        while ready not in log.read_text():
            assert process.poll() is None, log.read_text()
            time.sleep(0.2)
        yield process
    finally:
        process.send_signal(signal.SIGTERM)
        process.send_signal(signal.SIGCONT)
        process.wait(PATIENCE)


class Figure(NamedTuple):
    """Something measured, beside its target."""

    name: str
    measured: str
    target: str
    met: bool


def report(figures: Sequence[Figure]) -> int:
    """Print a table, and give the exit code: 1 if a target was missed."""
    print("\n| | Measured | Target | |\n|---|---|---|---|")
    for name, measured, target, met in figures:
        print(f"| {name} | {measured} | {target} | {'met' if met else 'MISSED'} |")
    return int(not all(figure.met for figure in figures))
