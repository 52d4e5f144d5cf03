"""`upheld keys`."""

import json
from typing import Annotated, Literal
from uuid import UUID

import typer

from upheld.cli import remote
from upheld.cli.options import JsonOption
from upheld.cli.output import emit

app = typer.Typer(name="keys", help="Manage a project's API keys.", no_args_is_help=True)


@app.command()
def create(
    name: str,
    scope: Annotated[
        Literal["submit", "read", "review", "admin"], typer.Option(help="What the key may do.")
    ] = "submit",
    rate_limit: Annotated[int | None, typer.Option(help="Requests a minute.")] = None,
    project: Annotated[UUID | None, typer.Option(help="Another project's id. Needs the operator key.")] = None,
) -> None:
    """Create a key and print it, this once."""
    form = {"name": name, "scope": scope, "rate_limit": rate_limit}
    if project:
        remote.connect("operator_key").show("POST", f"/projects/{project}/keys", form)
    else:
        remote.connect().show("POST", "/keys", form)


@app.command("list")
def list_keys(as_json: JsonOption = False) -> None:
    """List the keys, revoked ones too."""
    remote.connect().show_list("/keys", ["id", "name", "scope", "rate_limit", "revoked_at"], as_json=as_json)


@app.command()
def revoke(key_id: UUID) -> None:
    """Stop a key from working."""
    revoked = remote.connect().call("DELETE", f"/keys/{key_id}")
    emit(json.dumps(revoked, indent=2))
    if warning := revoked.get("warning"):
        typer.echo(warning, err=True)
