"""The trial with a cut network. `benchmark.faults` runs it in namespaces of its own.

Postgres, Redis and the clients are on a bridge. The API and each worker join it from a network namespace of their own.
"""

import os
import signal
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from uuid import UUID

import httpx2
from redis import Redis

from benchmark.faults_trial import LEASED, Trial, freeze, measure
from benchmark.stack import Stack, eventually, plain_environment, report, run
from upheld.server.settings import ServerSettings
from upheld.service import setup
from upheld.settings import Settings
from upheld.stack import programs, servers
from upheld.stack.folder import State
from upheld.stack.ports import LOOPBACK
from upheld.stack.supervisor import Part, Supervisor

_NETWORK = "10.77.0"
_HUB, _API = f"{_NETWORK}.1", f"{_NETWORK}.2"
_PARTS = {
    "api": ["serve", "--host", _API],
    "worker-cpu": ["worker", "--pool", "cpu"],
    "worker-cpu-2": ["worker", "--pool", "cpu"],
    "worker-cpu-3": ["worker", "--pool", "cpu"],
    "worker-delivery": ["worker", "--pool", "delivery"],
}


def _make_network() -> None:
    """Each part's link to the bridge has the part's name."""
    run("mount -t tmpfs upheld /run")  # For the names of namespaces, which nobody else should see.
    run("ip link set lo up", "ip link add hub up type bridge", f"ip address add {_HUB}/24 dev hub")
    for host, name in enumerate(_PARTS, 2):
        run(f"ip netns add {name}", f"ip link add {name} up master hub type veth peer name uplink netns {name}")
        run(f"ip -n {name} address add {_NETWORK}.{host}/24 dev uplink", f"ip -n {name} link set uplink up")


def _start_servers(supervisor: Supervisor, folder: Path, state: State) -> None:
    binaries = programs.fetch(Settings.load())
    postgres, redis = servers.postgres(binaries, folder, state, 5432), servers.redis(binaries, folder, state, 6379)
    postgres.command = [*postgres.command, "--listen_addresses=*"]
    redis.command = [*redis.command, "--bind", LOOPBACK, _HUB]
    with (folder / "postgres" / "pg_hba.conf").open("a") as rules:
        rules.write(f"host all all {_NETWORK}.0/24 scram-sha-256\n")
    supervisor.start(postgres, redis)
    supervisor.wait_until(lambda: servers.postgres_answers(str(state.owner_database_url)))
    setup.migrate(ServerSettings(**state.model_dump(include={"database_url", "owner_database_url", "api_key"})))


def _start_parts(supervisor: Supervisor, state: State) -> None:
    shared = state.model_dump(include={"database_url", "redis_url", "signing_key"})
    settings = {name: value.replace(LOOPBACK, _HUB) for name, value in shared.items()}
    settings |= {"webhook_allowed_hosts": _HUB, "threads": "1"}
    options = {"env": plain_environment() | {f"UPHELD_{name.upper()}": value for name, value in settings.items()}}
    for name, arguments in _PARTS.items():
        supervisor.start(Part(name, ["ip", "netns", "exec", name, sys.executable, "-m", "upheld", *arguments], options))

    def every_worker_is_ready() -> bool:
        try:
            return bool(httpx2.get(f"{state.url}/ready", trust_env=False).json()["workers"]["cpu"] == 3)
        except (httpx2.TransportError, KeyError):
            return False

    supervisor.wait_until(every_worker_is_ready)


def _cut_off_a_worker(trial: Trial) -> None:
    pids = trial.stack.pids()
    first, *others = pids["worker-cpu"], pids["worker-cpu-2"], pids["worker-cpu-3"]
    # The others stand still for a moment, since a lease does not say whose it is.
    for pid in others:
        freeze(pid)
    held = trial.stop_worker_in_mid_batch("A cut-off worker's jobs end", trial.stack.sql(LEASED))
    run("ip link set worker-cpu nomaster")  # Its packets vanish, and it is not told.
    for pid in (first, *others):
        os.kill(pid, signal.SIGCONT)
    trial.wait_until_ended(held)
    run("ip link set worker-cpu master hub")

    # Now it must do all the work, and take its messages from Redis again.
    for pid in others:
        freeze(pid)
    try:
        trial.wait_until_ended([UUID(sent.result()) for sent in trial.send(20)])
        with Redis.from_url(str(trial.stack.state.redis_url)) as redis:
            eventually(lambda: not redis.llen("cpu.live"))
    finally:
        for pid in others:
            os.kill(pid, signal.SIGCONT)


def main(jobs: int) -> int:
    _make_network()
    with TemporaryDirectory() as temporary, Supervisor(folder := Path(temporary)) as supervisor:
        state = State(url=f"http://{_API}:8000")
        _start_servers(supervisor, folder, state)
        _start_parts(supervisor, state)
        state.write(folder)
        faults = {"A worker is cut off, and joined again": _cut_off_a_worker}
        return report(measure(Stack(folder), state.api_key, jobs, faults, _HUB))
    return 1  # It was interrupted.


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1])))
