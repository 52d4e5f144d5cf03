"""The trial with a full disk. `benchmark.faults` runs it in namespaces of its own."""

import os
import signal
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmark.faults_trial import Trial, measure
from benchmark.stack import report, run, running_stack

_OUTAGE_SECONDS = 70


@contextmanager
def _small_volume(folder: Path, megabytes: int) -> Iterator[Path]:
    folder.mkdir(exist_ok=True)
    run(f"mount -t tmpfs -o size={megabytes}m,mode=0700 upheld {folder}")
    try:
        yield folder
    finally:
        run(f"umount --lazy {folder}")


def _fill(folder: Path) -> None:
    with (folder / "filler").open("ab", buffering=0) as filler, suppress(OSError):
        while True:
            filler.write(bytes(2**20))


def _free(*folders: Path) -> None:
    for folder in folders:
        (folder / "filler").unlink()


def _fill_the_logs(trial: Trial) -> None:
    """Jobs must be accepted meanwhile."""
    _fill(logs := trial.stack.folder / "logs")
    for sent in trial.send(100):
        sent.result()
    _free(logs)


def _fill_everything(trial: Trial) -> None:
    """A worker also dies meanwhile, and `upheld up` must restart it."""
    folders = trial.stack.folder, trial.stack.folder / "logs"
    for second in range(_OUTAGE_SECONDS):
        for folder in folders:
            _fill(folder)
        if second == 0:
            os.kill(trial.stack.pids()["worker-delivery"], signal.SIGKILL)
            sent = trial.send(200)
        time.sleep(1)
    print(f"{sum(not each.done() for each in sent)} of {len(sent)} requests waited for the disk.", file=sys.stderr)
    _free(*folders)


def main(jobs: int) -> int:
    run("ip link set lo up")
    faults = {"The volume of the logs is full": _fill_the_logs, "Every volume is full": _fill_everything}
    with (
        TemporaryDirectory() as temporary,
        _small_volume(Path(temporary), 300) as folder,
        _small_volume(folder / "logs", 20),
        running_stack(folder, UPHELD_WEBHOOK_ALLOWED_HOSTS="127.0.0.1") as stack,
    ):
        return report(measure(stack, stack.state.api_key, jobs, faults))


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1])))
