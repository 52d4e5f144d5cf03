"""`upheld collections`."""

import hashlib
from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated
from urllib.parse import quote

import typer

from upheld.cli import remote
from upheld.cli.options import JsonOption
from upheld.errors import InputError

if TYPE_CHECKING:
    from upheld import Source
    from upheld.cli.api import Remote

app = typer.Typer(
    name="collections", help="Manage the collections that `sources put` makes of folders.", no_args_is_help=True
)


@app.command("list")
def list_collections(as_json: JsonOption = False) -> None:
    """List the latest version of each collection."""
    columns = ["name", "version", "documents", "characters", "updated_at"]
    remote.connect().show_list("/collections", columns, as_json=as_json)


@app.command()
def documents(
    name: str,
    version: Annotated[int | None, typer.Option(help="By default, the latest.")] = None,
    as_json: JsonOption = False,
) -> None:
    """List a collection's documents."""
    columns = ["name", "source_id", "version", "characters"]
    remote.connect().show_list(f"{_path(name)}/documents", columns, as_json=as_json, version=version)


@app.command()
def delete(name: str) -> None:
    """Delete a collection with its sources. The versions that jobs pinned stay."""
    remote.connect().call("DELETE", _path(name))


@app.command()
def erase(name: str) -> None:
    """Remove every version of every source that a collection has had, pinned or not."""
    remote.connect().call("DELETE", _path(name), erase=True)


def put_collection(api: "Remote", name: str, found: Sequence["Source"]) -> None:
    """Send the text of what the collection lacks, and only the hash of the rest."""
    from upheld import RefusedError

    try:
        stored = {(each["name"], each["content_hash"]) for each in api.call("GET", f"{_path(name)}/documents")["items"]}
    except RefusedError as error:
        if error.status != 404:
            raise
        stored = set()
    sent = []
    for source in found:
        digest = hashlib.sha256(source.text.encode()).hexdigest()
        content = {"content_hash": digest} if (source.id, digest) in stored else {"text": source.text}
        sent.append({"name": source.id, **content})
    api.show("PUT", _path(name), {"documents": sent})


def _path(name: str) -> str:
    if not name[:1].isalnum() or "/" in name:
        raise InputError("A collection's name starts with a letter or a digit, and has no slash.")
    return f"/collections/{quote(name, errors='surrogateescape')}"
