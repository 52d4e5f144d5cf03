"""Starts processes, restarts those that die and stops them all."""

import ctypes
import json
import os
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, Self

from upheld.errors import InputError, UpheldError
from upheld.stack.folder import write_private

_TICK_SECONDS = 0.1
_GRACE_SECONDS = 10
_STEADY_SECONDS = 5
_LONGEST_PAUSE_SECONDS = 5
_LOG_BYTES = 50 * 2**20
_PR_SET_PDEATHSIG = 1
_BAD_INPUT = 2


class StopRequested(Exception):
    """SIGINT, SIGTERM or SIGHUP has arrived."""


@dataclass(eq=False)
class Part:
    """A process of the stack."""

    name: str
    command: Sequence[str | Path]
    options: dict[str, Any] = field(default_factory=dict)
    """For `subprocess.Popen`."""
    stop_signal: signal.Signals = signal.SIGTERM
    process: subprocess.Popen[bytes] | None = None
    started: float = 0
    pause: float = 0


class Supervisor:
    """A context manager for the main thread. Parts log to `logs/NAME.log`, and `pids.json` lists their ids."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._tiers: list[Sequence[Part]] = []
        self._stop_requested = self._pids_are_stale = False
        (folder / "logs").mkdir(mode=0o700, exist_ok=True)

    def __enter__(self) -> Self:
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            # Under nohup, SIGHUP is ignored and should stay so.
            if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:
                signal.signal(number, self._request_stop)
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> bool:
        for tier in reversed(self._tiers):
            self._stop(tier)
        (self._folder / "pids.json").unlink(missing_ok=True)
        return kind is StopRequested

    def start(self, *tier: Part) -> None:
        """Start parts that depend on those before them, and so will be stopped first."""
        self._tiers.append(tier)
        for part in tier:
            self._spawn(part)

    def call(self, command: Sequence[str]) -> None:
        """Run a command that shows its progress and errors to the user. If it fails, exit as it did."""
        with subprocess.Popen(
            command, stdout=subprocess.DEVNULL, preexec_fn=_stop_with_parent(signal.SIGTERM)
        ) as child:
            try:
                self.wait_until(lambda: child.poll() is not None)
            finally:
                child.terminate()
        if child.returncode:
            sys.exit(child.returncode)

    def wait_until(self, ready: Callable[[], bool]) -> None:
        """Wait for parts to come up. One that exits meanwhile is an error, with the last words of its log."""
        while not ready():
            for part in self._parts():
                if part.process and (code := part.process.poll()) is not None:
                    lines = self._log(part).read_text(errors="replace").strip().splitlines() or [f"exit code {code}"]
                    kind = InputError if code == _BAD_INPUT else UpheldError
                    raise kind(f"{part.name} did not start: {lines[-1].removeprefix('upheld: ')} See {self._log(part)}")
            self._sleep()

    def run(self) -> None:
        """Keep every part running until a signal says to stop."""
        while True:
            self._sleep()
            for part in self._parts():
                # On a full disk, the parts that still run go on running, and the rest is tried again.
                with suppress(OSError):
                    self._tend(part)
            self._write_pids()

    def _tend(self, part: Part) -> None:
        if part.process is None:
            if time.monotonic() >= part.started + part.pause:
                self._spawn(part)
        elif (code := part.process.poll()) is not None:
            steady = time.monotonic() - part.started > _STEADY_SECONDS
            part.pause = 0 if steady else min(2 * part.pause + 0.25, _LONGEST_PAUSE_SECONDS)
            part.process, part.started = None, time.monotonic()
            print(f"{part.name} exited with code {code}. Restarting it. See {self._log(part)}", file=sys.stderr)
        elif (log := self._log(part)).exists() and log.stat().st_size > _LOG_BYTES:
            try:
                shutil.copyfile(log, log.with_suffix(".old.log"))
            finally:
                os.truncate(log, 0)

    def _spawn(self, part: Part) -> None:
        with self._log(part).open("ab") as log:
            part.process = subprocess.Popen(
                part.command,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                # Out of reach of the terminal's Ctrl-C, so that parts stop in order.
                start_new_session=True,
                preexec_fn=_stop_with_parent(part.stop_signal),
                **part.options,
            )
        part.started = time.monotonic()
        self._pids_are_stale = True
        self._write_pids()

    def _write_pids(self) -> None:
        if self._pids_are_stale:
            pids = {part.name: part.process.pid for part in self._parts() if part.process}
            with suppress(OSError):
                write_private(self._folder / "pids.json", json.dumps(pids))
                self._pids_are_stale = False

    def _stop(self, tier: Sequence[Part]) -> None:
        running = [(part.process, part.stop_signal) for part in tier if part.process]
        for process, number in running:
            process.send_signal(number)
            process.send_signal(signal.SIGCONT)
        deadline = time.monotonic() + _GRACE_SECONDS
        for process, _ in running:
            with suppress(subprocess.TimeoutExpired):
                process.wait(max(deadline - time.monotonic(), 0))
            process.kill()
            process.wait()

    def _parts(self) -> list[Part]:
        return [part for tier in self._tiers for part in tier]

    def _log(self, part: Part) -> Path:
        return self._folder / "logs" / f"{part.name}.log"

    def _sleep(self) -> None:
        time.sleep(_TICK_SECONDS)
        if self._stop_requested:
            raise StopRequested

    def _request_stop(self, *_: object) -> None:
        self._stop_requested = True


def _stop_with_parent(number: signal.Signals) -> Callable[[], object] | None:
    """On Linux, has the kernel stop a part even when the supervisor is killed outright."""
    return partial(ctypes.CDLL(None).prctl, _PR_SET_PDEATHSIG, int(number)) if sys.platform == "linux" else None
