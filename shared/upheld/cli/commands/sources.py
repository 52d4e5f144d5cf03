"""`upheld sources`."""

from pathlib import Path
from typing import Annotated
from urllib.parse import quote

import typer

from upheld.cli import remote
from upheld.cli.options import JsonOption
from upheld.errors import InputError
from upheld.text_files import read_text

app = typer.Typer(name="sources", help="Manage a project's stored sources.", no_args_is_help=True)
_COLUMNS = ["version", "characters", "content_hash", "created_at"]


@app.command()
def put(
    source_id: str, file: Path, title: Annotated[str | None, typer.Option(help="What it is about.")] = None
) -> None:
    """Store a text file as a source, or as its next version."""
    remote.connect().show("PUT", _path(source_id), {"text": read_text(file), "title": title})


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
