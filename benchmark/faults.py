"""Sends jobs through one fault after another, with default settings, and counts what was lost or doubled.

The trials with a full disk and with a cut network need root. Each runs in mount and network namespaces of its own.
"""

import argparse
import os
import signal
import subprocess
import sys
import time
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from redis import Redis

from benchmark.faults_trial import LEASED, Fault, Trial, freeze, measure
from benchmark.stack import eventually, report, running_stack

_OUTAGE_SECONDS = 3
_ISOLATED = {"A full disk": "benchmark.faults_disk", "A cut network": "benchmark.faults_network"}


def _fail_receiver(trial: Trial) -> None:
    trial.receiver.failing = True
    trial.send(4)
    eventually(lambda: trial.receiver.refusals >= 2)
    time.sleep(_OUTAGE_SECONDS)
    trial.receiver.failing = False


def _restart(part: str, number: signal.Signals, trial: Trial) -> None:
    os.kill(pid := trial.stack.pids()[part], number)
    eventually(lambda: trial.stack.pids().get(part, pid) != pid)


def _empty_redis(trial: Trial) -> None:
    with Redis.from_url(str(trial.stack.state.redis_url)) as redis:
        redis.flushall()
    _restart("redis", signal.SIGKILL, trial)


def _kill_worker(trial: Trial) -> None:
    trial.stop_worker_in_mid_batch("A killed worker's jobs end", [])
    _restart("worker-cpu", signal.SIGKILL, trial)


def _freeze_worker(trial: Trial) -> None:
    with trial.stack.second_worker() as second:
        # The second stands still for a moment, since a lease does not say whose it is.
        freeze(second)
        held = trial.stop_worker_in_mid_batch("A frozen worker's jobs end", trial.stack.sql(LEASED))
        try:
            os.kill(second, signal.SIGCONT)
            trial.wait_until_ended(held)
        finally:
            # It now tries to commit jobs that have ended.
            os.kill(trial.stack.pids()["worker-cpu"], signal.SIGCONT)


CRASHES: dict[str, Fault] = {
    "The receiver fails": _fail_receiver,
    "kill -9 of the delivery worker": partial(_restart, "worker-delivery", signal.SIGKILL),
    "kill -9 of the inference worker": _kill_worker,
    "kill -9 of the API": partial(_restart, "api", signal.SIGKILL),
    "Redis is emptied, then killed": _empty_redis,
    "The inference worker freezes": _freeze_worker,
    "Postgres crashes and restarts": partial(_restart, "postgres", signal.SIGQUIT),
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=int, default=2_000, help="for the crashes; each other trial takes a fifth")
    jobs = parser.parse_args().jobs
    print("Crashes", flush=True)
    with TemporaryDirectory() as folder, running_stack(Path(folder), UPHELD_WEBHOOK_ALLOWED_HOSTS="127.0.0.1") as stack:
        codes = [report(measure(stack, stack.state.api_key, jobs, CRASHES))]
    for name, module in _ISOLATED.items():
        if os.geteuid() == 0:
            print(f"\n{name}", flush=True)
            codes.append(subprocess.call(["unshare", "--mount", "--net", sys.executable, "-m", module, str(jobs // 5)]))
        else:
            print(f"\n{name}: NOT MEASURED, since it needs root.")
    return int(any(codes))


if __name__ == "__main__":
    sys.exit(main())
