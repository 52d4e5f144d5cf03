"""`upheld stream`."""

import codecs
import io
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, cast

import orjson
import typer

from upheld.cli.checking import (
    BlockAtOption,
    BlockByOption,
    BlockOnOption,
    FlagAtOption,
    FlagOnOption,
    JudgeOption,
    exit_for,
    judge_named,
    policy_from,
    read_labels,
)
from upheld.cli.documents import for_one_answer, read_named
from upheld.cli.options import ConnectionsOption, DeviceOption, ModelOption
from upheld.cli.output import emit
from upheld.errors import InputError
from upheld.text_files import read_text

app = typer.Typer()


@app.command()
def stream(
    source: Annotated[list[Path] | None, typer.Option(metavar="FILE...", help="The sources of the answer.")] = None,
    # An option takes one value, so the later files of `--source a b c` arrive as arguments.
    more_sources: Annotated[list[Path] | None, typer.Argument(metavar="FILE", help="More sources.")] = None,
    question: Annotated[str | None, typer.Option(help="The question that the answer replies to.")] = None,
    messages: Annotated[Path | None, typer.Option(metavar="FILE", help="The conversation so far, as JSON.")] = None,
    halt_on_flagged: Annotated[bool, typer.Option("--halt-on-flagged", help="Halt at a flagged claim too.")] = False,
    fallback: Annotated[str | None, typer.Option(help="Text to print in place of the rest, after a halt.")] = None,
    block_on: BlockOnOption = None,
    block_at: BlockAtOption = None,
    block_by: BlockByOption = None,
    flag_on: FlagOnOption = None,
    flag_at: FlagAtOption = None,
    judge: JudgeOption = None,
    connections: ConnectionsOption = None,
    model: ModelOption = None,
    device: DeviceOption = None,
) -> None:
    """Copy an answer from standard input as each sentence is checked, and halt before one that blocks it.

    Flagged claims are printed, unless they are unchecked. The exit codes are those of `verify`.
    """
    from upheld import Verifier
    from upheld.rendering.printable import printable
    from upheld.rendering.view import explain

    gate = {
        "block_on": read_labels(block_on),
        "block_at": block_at,
        "block_by": block_by,
        "flag_on": read_labels(flag_on),
        "flag_at": flag_at,
    }
    policy = policy_from(**gate, halt_on_flagged=halt_on_flagged, fallback=fallback)
    if not (source or messages):
        raise InputError("Give --source FILE or --messages FILE for the answer to be checked against.")
    paths = (source or []) + (more_sources or [])
    sources, knowledge = for_one_answer(paths, read_named(paths))
    conversation = _read_messages(messages) if messages else ()
    verifier = Verifier(policy, judge=judge_named(judge, connections), model=model, device=device)
    guard = verifier.stream(sources, question, messages=conversation, knowledge=knowledge)
    for text in guard.wrap(_chunks()):
        emit(printable(text) if sys.stdout.isatty() else text, end="")
    if claim := guard.halted_by:
        why = ": ".join(filter(None, [claim.label, explain(claim)]))
        print(f"\nHalted at character {claim.start:,}. The claim there is {why}.", file=sys.stderr)
    raise typer.Exit(exit_for(guard.result, policy))


def _read_messages(path: Path) -> Any:
    try:
        return orjson.loads(read_text(path))
    except orjson.JSONDecodeError as error:
        raise InputError(f"{path}:{error.lineno}: this is not a list of messages in JSON.") from None


def _chunks() -> Iterator[str]:
    """Standard input as it arrives, without waiting for the end of a line."""
    try:
        yield from codecs.iterdecode(iter(cast(io.BufferedReader, sys.stdin.buffer).read1, b""), "utf-8-sig")
    except UnicodeDecodeError:
        raise InputError("Standard input is not UTF-8 text.") from None
