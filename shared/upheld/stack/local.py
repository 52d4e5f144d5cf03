"""Brings up every part of the service, in order, and keeps them up."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import httpx2
from filelock import FileLock, Timeout
from pydantic import SecretStr

from upheld.errors import InputError
from upheld.inference.runtime import choose_hardware
from upheld.queue.broker import Broker
from upheld.queue.pools import Queue
from upheld.server.settings import ServerSettings
from upheld.service import setup
from upheld.stack import ports, programs, servers
from upheld.stack.folder import State, new_key
from upheld.stack.ports import LOOPBACK
from upheld.stack.supervisor import Part, Supervisor

_UPHELD = (sys.executable, "-P", "-m", "upheld")
_SHARED = ("database_url", "redis_url", "operator_key", "signing_key", "flower_password")
"""Settings that the parts get from the data folder, unless the environment has them."""


def run(folder: Path, port: int, on_ready: Callable[[State], None]) -> None:
    """Run the stack until a signal stops it. `on_ready` gets the addresses and keys in force."""
    settings, folder = ServerSettings.load(), folder.absolute()
    with _exclusive(folder), Supervisor(folder) as supervisor:
        with ports.listen(LOOPBACK, port) as reserved:
            port = reserved.getsockname()[1]
            state = State.read(folder) or State()
            state.write(folder)
            # Here and not in the worker, so that a first download shows its progress. Other languages can wait.
            supervisor.call([*_UPHELD, "models", "pull", "--english-only"])
            postgres_port, redis_port, flower_port = ports.free_ports(3)
            _start_servers(supervisor, settings, folder, state, postgres_port, redis_port)
            settings = _migrate(settings, state)
        state.url, state.flower_url = f"http://{LOOPBACK}:{port}", f"http://{LOOPBACK}:{flower_port}"
        state.write(folder)

        shared = {name: settings.secret(name) for name in _SHARED} | {"flower_url": state.flower_url}
        queues = [
            Queue.GPU if choose_hardware(settings.device) == "cuda" else Queue.CPU,
            Queue.PROVIDERS,
            Queue.DELIVERY,
        ]
        supervisor.start(
            *(_command(f"worker-{queue}", shared, "worker", "--pool", queue) for queue in queues),
            _command("flower", shared, "flower", "--port", str(flower_port)),
        )
        # Last, so that it stops first, while the workers can still finish its streams.
        supervisor.start(_command("api", shared, "serve", "--port", str(port)))
        with httpx2.Client(trust_env=False) as client:
            supervisor.wait_until(lambda: _status(client, f"{state.url}/ready") == httpx2.codes.OK)
            supervisor.wait_until(lambda: _status(client, f"{state.flower_url}/healthcheck") is not None)
        on_ready(state.model_copy(update={**shared, "api_key": settings.secret("api_key")}))
        supervisor.run()


@contextmanager
def _exclusive(folder: Path) -> Iterator[None]:
    lock = FileLock(folder / "stack.lock", blocking=False)
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        lock.acquire()
    except Timeout:
        raise InputError(f"Another `upheld up` is using {folder}. Stop it, or choose another --data-dir.") from None
    except OSError as error:
        raise InputError(f"Cannot use {folder} as the data folder: {error.strerror}.") from None
    try:
        yield
    finally:
        lock.release()


def _start_servers(
    supervisor: Supervisor, settings: ServerSettings, folder: Path, state: State, postgres_port: int, redis_port: int
) -> None:
    state.database_url = state.owner_database_url = state.redis_url = None
    if settings.redis_url is None:
        supervisor.start(servers.redis(programs.fetch(settings), folder, state, redis_port))
        supervisor.wait_until(lambda: servers.redis_answers(str(state.redis_url)))
    elif not Broker(settings.secret("redis_url")).is_up():
        raise InputError("The Redis that UPHELD_REDIS_URL names does not answer, or refuses its password.")
    if settings.database_url is None:
        supervisor.start(servers.postgres(programs.fetch(settings), folder, state, postgres_port))
        supervisor.wait_until(lambda: servers.postgres_answers(str(state.owner_database_url)))


def _migrate(given: ServerSettings, state: State) -> ServerSettings:
    """Prepare the database, and give the settings with the stack's own values filled in."""
    names = [name for name in (*_SHARED, "api_key", "owner_database_url") if getattr(state, name)]
    own = {name: SecretStr(getattr(state, name)) for name in names if getattr(given, name) is None}
    settings = given.model_copy(update=own)
    if setup.migrate(settings):
        return settings
    if given.api_key:
        raise InputError("UPHELD_API_KEY has been revoked. Set another, or unset it to have one generated.")
    state.api_key = new_key()
    return _migrate(given, state)


def _command(name: str, shared: dict[str, str], *arguments: str) -> Part:
    environment = os.environ | {f"UPHELD_{setting.upper()}": value for setting, value in shared.items()}
    return Part(name, [*_UPHELD, *arguments], {"env": environment})


def _status(client: httpx2.Client, url: str) -> int | None:
    try:
        return client.get(url).status_code
    except httpx2.TransportError:
        return None
