"""`upheld serve`, `worker`, `flower` and `migrate`: the parts of the service, one at a time.

The API and the worker are found by name, since they import the library and it does not import them.
"""

from pkgutil import resolve_name
from typing import Annotated, Literal

import typer

from upheld.cli.server import HostOption, PortOption, server_extra
from upheld.errors import InputError
from upheld.stack import ports

app = typer.Typer()


@app.command()
def serve(host: HostOption = ports.LOOPBACK, port: PortOption = ports.API) -> None:
    """Run the API."""
    with server_extra():
        run = resolve_name("upheld_api.app:serve")
    with ports.listen(host, port) as listener:
        run(listener)


@app.command()
def worker(
    pool: Annotated[Literal["cpu", "gpu", "providers", "delivery"], typer.Option(help="The work that it takes.")],
) -> None:
    """Run a worker."""
    with server_extra():
        run = resolve_name("upheld_worker.app:run_worker")
    run(pool)


@app.command()
def flower(host: HostOption = ports.LOOPBACK, port: PortOption = 5555) -> None:
    """Run Flower, which shows the workers and their tasks."""
    with server_extra():
        run = resolve_name("upheld_worker.app:run_flower")
    ports.listen(host, port).close()
    run(host, port)


@app.command()
def migrate() -> None:
    """Create or update the tables, the app's database role and the default project."""
    with server_extra():
        from upheld.server.settings import ServerSettings
        from upheld.service import setup

    if not setup.migrate(ServerSettings.load()):
        raise InputError("The database is up to date, but UPHELD_API_KEY has been revoked. Set another, or unset it.")
    typer.echo("The database is up to date.")
