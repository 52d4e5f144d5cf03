"""Sends jobs while faults strike, then counts what was lost or doubled.

Clients repeat a request that fails under the same Idempotency-Key, as real ones should. A worker is struck only
while it holds a lease, and its jobs count as resumed when they have ended.
"""

import os
import signal
import sys
import threading
import time
from collections import Counter
from collections.abc import Callable, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import cycle
from socketserver import TCPServer
from typing import Any
from uuid import UUID

import httpx2
import orjson
from standardwebhooks import Webhook

from benchmark.stack import Figure, Stack, eventually

RESUME_SECONDS = 30
_CLIENTS = 4
LEASED = "SELECT job_id FROM tasks WHERE step = 'verify' AND lease IS NOT NULL"


class Receiver(ThreadingHTTPServer):
    """Answers 500 or hangs up while it is `failing`. Otherwise it checks the signature and notes the job."""

    def __init__(self, address: str) -> None:
        super().__init__((address, 0), _Handler)
        self.secret, self.failing, self.refusals = "", False, 0
        self.heard: list[str] = []

    def server_bind(self) -> None:
        # HTTPServer's own would look up the address's name, and a private network has no one to ask.
        TCPServer.server_bind(self)
        self.server_port = self.server_address[1]


class _Handler(BaseHTTPRequestHandler):
    server: Receiver

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers["content-length"]))
        if self.server.failing:
            self.server.refusals += 1
            if self.server.refusals % 2:
                self.send_error(500)
            return
        self.server.heard.append(Webhook(self.server.secret).verify(body, dict(self.headers))["data"]["job_id"])
        self.send_response(204)
        self.end_headers()

    def log_message(self, *_: Any) -> None:
        pass


class Trial:
    """One project's jobs, and the faults that they meet."""

    def __init__(self, stack: Stack, api: httpx2.Client, receiver: Receiver, clients: ThreadPoolExecutor) -> None:
        self.stack, self._api, self.receiver, self._clients = stack, api, receiver, clients
        self._project = self._get("/v1/project").json()["id"]
        self._sent: list[Future[str]] = []
        self._struck: dict[str, tuple[datetime, list[UUID]]] = {}
        hook = {"url": f"http://{receiver.server_address[0]}:{receiver.server_port}", "events": ["answer.blocked"]}
        receiver.secret = api.post("/v1/webhooks", json=hook).raise_for_status().json()["secret"]

    def run(self, jobs: int, faults: Mapping[str, "Fault"]) -> list[Figure]:
        for place, (name, strike) in enumerate(faults.items(), 1):
            share = self.send(max(jobs * place // len(faults) - len(self._sent), 1))
            share[len(share) // 3].result()
            print(f"{name}, at job {sum(sent.done() for sent in self._sent)}.", file=sys.stderr)
            strike(self)
            share[-1].result()
        return self._audit([sent.result() for sent in self._sent])

    def send(self, count: int) -> list[Future[str]]:
        share = [self._clients.submit(self._submit, len(self._sent) + number) for number in range(count)]
        self._sent += share
        return share

    def _submit(self, number: int) -> str:
        # No two are alike, so none is answered from a cache, and every other one is false.
        answer = f"Order {number} ships in {3 + number % 2 * 4} days."
        case = {"sources": [f"Order {number} will ship in 3 days."], "answer": answer}
        reply = self._insist("POST", "/v1/verifications", json=case, headers={"Idempotency-Key": str(number)})
        return str(reply.json()["id"])

    def _get(self, path: str) -> httpx2.Response:
        return self._insist("GET", path)

    def _insist(self, method: str, path: str, **options: Any) -> httpx2.Response:
        replies = []

        def answered() -> bool:
            with suppress(httpx2.TransportError):
                replies.append(self._api.request(method, path, **options))
                return replies[-1].status_code not in (429, 503)
            return False

        eventually(answered)
        return replies[-1].raise_for_status()

    def stop_worker_in_mid_batch(self, name: str, not_its: list[UUID]) -> list[UUID]:
        """Gives the jobs that it holds."""
        pid = self.stack.pids()["worker-cpu"]

        # Short bursts catch it on a quick machine, and long ones let it get anywhere on a busy one.
        bursts = cycle((0.01, 0.03, 0.1, 0.3, 1))

        def caught() -> list[UUID]:
            if not self.stack.sql(
                "SELECT id FROM tasks WHERE project_id = %s AND step = 'verify' AND lease IS NULL", self._project
            ):
                self.send(8)[-1].result()
            os.kill(pid, signal.SIGCONT)
            time.sleep(next(bursts))
            freeze(pid)
            return self.stack.sql(f"{LEASED} AND project_id = %s AND job_id <> ALL(%s)", self._project, not_its)

        held = eventually(caught)
        self._struck[name] = datetime.now(UTC), held
        return held

    def wait_until_ended(self, job_ids: list[UUID]) -> None:
        eventually(lambda: not self.stack.sql("SELECT id FROM tasks WHERE job_id = ANY(%s)", job_ids))

    def _audit(self, accepted: list[str]) -> list[Figure]:
        def jobs(condition: str) -> list[str]:
            return self.stack.sql(f"SELECT id::text FROM jobs WHERE project_id = %s AND {condition}", self._project)

        def delivered() -> bool:
            return not self._get("/v1/deliveries?status=pending&limit=1").json()["items"]

        # Whatever has not happened when patience runs out is counted as lost.
        with suppress(AssertionError):
            self._get("/ready")
            eventually(lambda: not jobs("finished_at IS NULL"))
            eventually(delivered)
        lines = map(orjson.loads, self._get("/v1/ledger/export").content.splitlines())
        entries = Counter(line["entry"]["job_id"] for line in lines if "entry" in line)
        audit, total = self._get("/v1/ledger/verify").json(), len(accepted)
        blocked, heard = set(jobs("decision = 'blocked'")), self.receiver.heard
        counts = [
            ("Accepted jobs that are done", len(set(accepted) & set(jobs("status = 'done'"))), total),
            ("Jobs that no client was told of", len(set(jobs("true")) - set(accepted)), 0),
            ("Jobs with exactly one ledger entry", sum(entries[job] == 1 for job in accepted), total),
            ("Entries in a chain that verifies", audit["entries"] if audit["ok"] else 0, total),
            ("Blocked answers whose webhook arrived", len(blocked & set(heard)), len(blocked)),
        ]
        figures = [Figure(name, f"{found:,}", f"{wanted:,}", found == wanted) for name, found, wanted in counts]
        for name, (struck, held) in self._struck.items():
            [last] = self.stack.sql("SELECT max(coalesce(finished_at, now())) FROM jobs WHERE id = ANY(%s)", held)
            seconds = (last - struck).total_seconds()
            found = f"{len(held)} within {seconds:.1f} s"
            figures.append(Figure(name, found, f"{RESUME_SECONDS} s", seconds <= RESUME_SECONDS))
        again = len(heard) - len(set(heard))
        print(f"The receiver refused {self.receiver.refusals} attempts, and heard {again} twice.", file=sys.stderr)
        return figures


def freeze(pid: int) -> None:
    os.kill(pid, signal.SIGSTOP)
    time.sleep(0.1)  # For a statement that is already on its way.


Fault = Callable[[Trial], object]


def measure(stack: Stack, key: str, jobs: int, faults: Mapping[str, Fault], address: str = "127.0.0.1") -> list[Figure]:
    """Send at least this many jobs with an admin key of a project that has none. Webhooks come to `address`."""
    with stack.client(key) as api, Receiver(address) as receiver, ThreadPoolExecutor(_CLIENTS) as clients:
        threading.Thread(target=receiver.serve_forever, daemon=True).start()
        try:
            return Trial(stack, api, receiver, clients).run(jobs, faults)
        finally:
            clients.shutdown(cancel_futures=True)
            receiver.shutdown()
