"""What the service costs beside the library, on the same cases and cores, with the score cache off.

The clients, the API, Postgres, Redis and Flower share those cores, so all their work counts against the service.
It needs a quiet machine with at least two cores.
"""

import argparse
import random
import statistics
import sys
import time
from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from benchmark.stack import PATIENCE, Figure, Stack, report, running_stack
from upheld import Case, Verifier
from upheld.datasets import open_dataset
from upheld.inference.loading import load_scorer
from upheld.settings import Settings

_CLIENTS = 4
_PAUSE_SECONDS = 0.05
_SETTINGS = {"UPHELD_CACHE": "off", "UPHELD_DEVICE": "cpu"}


def support_case(chance: random.Random) -> Case:
    """A support bot's answer: four claims, none a copy of its source, and now and then a false one."""
    days, fee, months, limit = (chance.randint(2, 60) for _ in range(4))
    sources = [
        f"Repairs are finished within {days} working days of the bike reaching our workshop. We send a text message "
        "when it is ready for collection, and store it free of charge for a further week.",
        f"An inspection costs ${fee}, which is taken off the bill if you go ahead with the repair. A mechanic will "
        f"call you first if the parts and labour together come to more than ${limit * 10}.",
        f"All workshop labour is guaranteed for {months} months. The guarantee does not cover punctures, worn brake "
        "pads or damage from an accident.",
    ]
    answer = (
        f"Once we have your bike, the repair takes up to {days + (chance.random() < 0.2)} working days. You will get a "
        f"text when you can pick it up. We charge ${fee} to inspect it, and deduct that if you have it repaired. "
        f"Our work comes with a guarantee of {months} months, apart from punctures."
    )
    return Case.parse({"question": "What happens if I bring my bike in?", "sources": sources, "answer": answer})


class Service:
    """The default project of a stack."""

    def __init__(self, stack: Stack) -> None:
        self._stack, self._api = stack, stack.client(stack.state.api_key)

    def submit(self, case: Case, wait: float = 0) -> dict[str, str]:
        reply = self._api.post("/v1/verifications", content=case.model_dump_json(), params={"wait": wait})
        return dict(reply.raise_for_status().json())

    def verify(self, case: Case) -> None:
        assert self.submit(case, PATIENCE)["status"] == "done"

    def drain(self, cases: Sequence[Case]) -> None:
        """Post each case by itself, without waiting, and return when all are done."""
        with ThreadPoolExecutor(_CLIENTS) as clients:
            jobs = list(clients.map(self.submit, cases))
        self._wait(jobs[-1]["id"])
        for status in ("queued", "running"):
            for job in self._list(status):
                self._wait(job)

    def submit_bulk(self, cases: Sequence[Case]) -> None:
        for start in range(0, len(cases), 1000):
            batch = [case.model_dump(mode="json") for case in cases[start : start + 1000]]
            self._api.post("/v1/verifications/batch", json={"cases": batch}).raise_for_status()

    def count(self, status: str) -> int:
        return int(self._stack.sql("SELECT count(*) FROM jobs WHERE status = %s", status)[0])

    def cpu_milliseconds(self) -> Counter[str]:
        """So far, by part, with the processes that each has started."""
        spent: Counter[str] = Counter()
        for part, pid in self._stack.pids().items():
            for process in (parent := psutil.Process(pid), *parent.children()):
                with suppress(psutil.NoSuchProcess):
                    spent[part] += round(sum(process.cpu_times()[:4]) * 1000)
        return spent

    def megabytes(self) -> dict[str, int]:
        pids = self._stack.pids().items()
        return {part: psutil.Process(pid).memory_info().rss // 10**6 for part, pid in pids if part != "postgres"}

    def stored_bytes(self) -> int:
        return int(self._stack.sql("SELECT pg_database_size(current_database())")[0])

    def _list(self, status: str) -> list[str]:
        return [job["id"] for job in self._api.get("/v1/jobs", params={"status": status}).json()["items"]]

    def _wait(self, job_id: str) -> None:
        assert self._api.get(f"/v1/jobs/{job_id}", params={"wait": PATIENCE}).json()["status"] == "done"


class Bench:
    """Each phase takes about `seconds`, however fast the machine is."""

    def __init__(self, cases: Sequence[Case], seconds: float) -> None:
        self._cases, self._seconds = cases, seconds
        self._verifier = Verifier(scorer=load_scorer(Settings.load(device="cpu", cache=False)))
        self._library(cases[:2])
        self._seconds_each = _timed(partial(self._library, self._take(12))) / 12

    def beside_the_library(self, stack: Stack) -> list[Figure]:
        service = Service(stack)
        for case in self._take(10):
            service.verify(case)
        singles = self._take(max(int(self._seconds / (self._seconds_each + _PAUSE_SECONDS)), 10))
        added, idle = self._idle(service, singles)
        return [self._throughput(service), added, self._during_bulk(service, singles, idle)]

    def scaling(self, stack: Stack) -> Figure:
        service, cases = Service(stack), self._lasting(self._seconds * 1.5 / (psutil.cpu_count() or 1))
        service.drain(self._take(8))
        one = len(cases) / _timed(partial(service.drain, cases))
        with stack.second_worker():
            service.drain(self._take(16))
            two = 2 * len(cases) / _timed(partial(service.drain, cases * 2))
        measured = f"{two / one:.2f} times: {two:.1f} against {one:.1f} jobs/s"
        return Figure("Two one-thread workers against one", measured, "at least 1.6 times", two / one >= 1.6)

    def _idle(self, service: Service, cases: Sequence[Case]) -> tuple[Figure, list[float]]:
        """The two take turns at each case, so that a change in the machine's speed is the same for both."""
        before, own_cpu, direct, served = service.cpu_milliseconds(), 0.0, [], []
        for case in cases:
            start = time.process_time()
            direct.append(_after_a_pause(partial(self._library, [case])))
            own_cpu += time.process_time() - start
            served.append(_after_a_pause(partial(service.verify, case)))
        _show_cpu("when idle", own_cpu, service.cpu_milliseconds() - before, len(cases))
        ours, theirs = statistics.median(served) * 1000, statistics.median(direct) * 1000
        measured = f"{ours - theirs:.1f} ms: {ours:.1f} against {theirs:.1f} ms, over {len(cases)} jobs"
        return Figure("Added to the median when idle", measured, "at most 25 ms", ours - theirs <= 25), served

    def _throughput(self, service: Service) -> Figure:
        cases, start = self._lasting(self._seconds), time.process_time()
        theirs = len(cases) / _timed(partial(self._library, cases))
        own_cpu, before, stored = time.process_time() - start, service.cpu_milliseconds(), service.stored_bytes()
        ours = len(cases) / _timed(partial(service.drain, cases))
        _show_cpu("under backlog", own_cpu, service.cpu_milliseconds() - before, len(cases))
        print(f"Stored: {(service.stored_bytes() - stored) / len(cases) / 1000:.1f} kB a job")
        print("Memory in MB:", ", ".join(f"{part} {size}" for part, size in service.megabytes().items()))
        measured = f"{ours / theirs:.0%}: {ours:.1f} against {theirs:.1f} jobs/s, over {len(cases)} jobs"
        return Figure("Throughput under backlog, of the library's", measured, "at least 90%", ours / theirs >= 0.9)

    def _during_bulk(self, service: Service, cases: Sequence[Case], idle: Sequence[float]) -> Figure:
        done = service.count("done")
        service.submit_bulk(self._lasting(self._seconds * 3) + self._take(40))
        busy = [_after_a_pause(partial(service.verify, case)) for case in cases]
        assert service.count("queued"), "The bulk work ended before the live jobs did."
        bulk_done = service.count("done") - done - len(cases)
        ours, theirs = (statistics.quantiles(times, n=20, method="inclusive")[-1] * 1000 for times in (busy, idle))
        measured = f"{ours / theirs:.2f} times: {ours:.0f} against {theirs:.0f} ms, while {bulk_done} bulk jobs ended"
        return Figure("Live p95 during bulk work, of idle", measured, "at most 1.3 times", ours <= 1.3 * theirs)

    def _library(self, cases: Sequence[Case]) -> None:
        list(self._verifier.verify_many(cases))

    def _lasting(self, seconds: float) -> list[Case]:
        return self._take(max(int(seconds / self._seconds_each), 16))

    def _take(self, count: int) -> list[Case]:
        return list(islice(cycle(self._cases), count))


def _timed(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def _after_a_pause(action: Callable[[], object]) -> float:
    time.sleep(_PAUSE_SECONDS)
    return _timed(action)


def _show_cpu(when: str, library: float, parts: Counter[str], jobs: int) -> None:
    spent = ", ".join(f"{name} {milliseconds / jobs:.1f}" for name, milliseconds in parts.most_common())
    print(f"CPU in ms a job, {when}: {spent}; the library alone {library / jobs * 1000:.1f}", flush=True)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", nargs="?", type=Path, help="your own cases, in place of a support bot's")
    parser.add_argument("--seconds", type=float, default=12, help="about how long each phase takes")
    arguments = parser.parse_args()
    chance = random.Random(0)
    if arguments.file:
        with open_dataset(arguments.file, Case.parse) as dataset:
            cases = list(dataset)
        chance.shuffle(cases)
    else:
        cases = [support_case(chance) for _ in range(1000)]
    bench = Bench(cases, arguments.seconds)
    with TemporaryDirectory() as folder, running_stack(Path(folder), **_SETTINGS) as stack:
        figures = bench.beside_the_library(stack)
    with TemporaryDirectory() as folder, running_stack(Path(folder), **_SETTINGS, UPHELD_THREADS="1") as stack:
        figures.append(bench.scaling(stack))
    return report(figures)


if __name__ == "__main__":
    sys.exit(main())
