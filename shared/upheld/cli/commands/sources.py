"""`upheld sources`."""

import sys
from pathlib import Path
from typing import Annotated
from urllib.parse import quote

import typer

from upheld.cli import remote
from upheld.cli.commands.collections import put_collection
from upheld.cli.documents import read_named
from upheld.cli.options import JsonOption
from upheld.cli.output import emit
from upheld.errors import InputError

app = typer.Typer(name="sources", help="Manage a project's stored sources.", no_args_is_help=True)
_COLUMNS = ["version", "characters", "content_hash", "created_at"]


@app.command()
def put(
    name: Annotated[str, typer.Argument(help="The id of the source, or for a folder the name of the collection.")],
    path: Annotated[Path, typer.Argument(help="A PDF, Word, HTML or text file, or a folder of them.")],
    title: Annotated[str | None, typer.Option(help="What the file is about.")] = None,
) -> None:
    """Store a file as a source, or a folder as a collection. Only what has changed gets a new version."""
    if path.is_dir() and title:
        raise InputError("--title goes with a file, and not with a folder.")
    api, found = remote.connect(), read_named([path]).sources
    if path.is_dir():
        put_collection(api, name, found)
    else:
        api.show("PUT", _path(name), {"text": found[0].text, "title": title})


@app.command()
def read(file: Path) -> None:
    """Print the text that is taken from a file, which evidence has its offsets into. It needs no service."""
    from upheld.rendering.printable import printable

    for source in read_named([file]).sources:
        emit(printable(source.text) if sys.stdout.isatty() else source.text, end="")


@app.command("list")
def list_sources(as_json: JsonOption = False) -> None:
    """List the latest version of each source."""
    remote.connect().show_list("/sources", ["id", *_COLUMNS], as_json=as_json)


@app.command()
def get(source_id: str, version: Annotated[int | None, typer.Option(help="By default, the latest.")] = None) -> None:
    """Show a source with its text."""
    remote.connect().show("GET", _path(source_id), version=version)


@app.command()
def versions(source_id: str, as_json: JsonOption = False) -> None:
    """List a source's versions."""
    remote.connect().show_list(f"{_path(source_id)}/versions", _COLUMNS, as_json=as_json)


@app.command()
def delete(source_id: str) -> None:
    """Delete a source. The versions that jobs pinned stay."""
    remote.connect().call("DELETE", _path(source_id))


@app.command()
def erase(source_id: str) -> None:
    """Remove every version of a source, pinned or not."""
    remote.connect().call("DELETE", _path(source_id), erase=True)


def _path(source_id: str) -> str:
    if not source_id or source_id.startswith(".") or "/" in source_id:
        raise InputError("A source's id is not empty, has no slash and does not start with a dot.")
    return f"/sources/{quote(source_id, errors='surrogateescape')}"
