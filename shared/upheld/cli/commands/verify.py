"""`upheld verify`."""

import json
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice, tee
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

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
    read_sources,
)
from upheld.cli.exits import Exit
from upheld.cli.options import ConnectionsOption, DeviceOption, HtmlOption, JsonOption, ModelOption
from upheld.cli.output import check_outputs, emit, writing
from upheld.cli.progress import progress
from upheld.errors import InputError

if TYPE_CHECKING:
    from upheld import Case, Result

app = typer.Typer()


@app.command()
def verify(
    files: Annotated[
        list[Path] | None,
        typer.Argument(metavar="FILE", help="Cases as JSON, JSON Lines or CSV. By default, standard input."),
    ] = None,
    answer: Annotated[str | None, typer.Option(help="One answer to check, in place of a file of cases.")] = None,
    source: Annotated[list[Path] | None, typer.Option(metavar="FILE...", help="Sources for --answer.")] = None,
    question: Annotated[str | None, typer.Option(help="The question that --answer replies to.")] = None,
    as_json: JsonOption = False,
    html: HtmlOption = None,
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
    """Check each claim of each answer against its sources.

    Exits 0 if every answer is allowed, 1 if a fault was found, 2 on bad input, 3 if something could not be checked.
    """
    from upheld import Verifier
    from upheld.rendering.printable import one_line

    policy = policy_from(
        block_on=read_labels(block_on),
        block_at=block_at,
        block_by=block_by,
        flag_on=read_labels(flag_on),
        flag_at=flag_at,
    )
    files, source = files or [], source or []
    check_outputs([html], [*files, *source, connections])
    with _cases(files, answer, source, question) as (cases, total):
        verifier = Verifier(policy, judge=judge_named(judge, connections), model=model, device=device)
        shown, checked = tee(cases)
        decisions: Counter[str] = Counter()
        unheard: Counter[str] = Counter()
        exits, kept = set(), []
        try:
            for result in _printed(shown, verifier.verify_many(checked), total, as_json=as_json):
                decisions[result.decision] += 1
                exits.add(exit_for(result, policy))
                unheard.update(c.opinion.error for c in result.claims if c.opinion and c.opinion.error)
                if html:
                    kept.append(result)
        finally:
            if html and kept:
                _write_page(html, cases, kept, total)
    for reason, count in unheard.most_common(3):
        print(f"Claims that keep their local verdict: {count:,}. {one_line(reason)}", file=sys.stderr)
    if total > 1:
        counts = ", ".join(f"{decisions[name]:,} {name}" for name in ("allowed", "flagged", "blocked"))
        print(f"{total:,} answers: {counts}", file=sys.stderr)
    raise typer.Exit(Exit.first(exits))


@contextmanager
def _cases(
    files: list[Path], answer: str | None, sources: list[Path], question: str | None
) -> Iterator[tuple[Iterable["Case"], int]]:
    """The cases, all of them found valid, and their number."""
    from upheld import Case
    from upheld.datasets import open_dataset

    if answer is not None:
        if not sources:
            raise InputError("--answer needs at least one --source FILE to be checked against.")
        # An option takes one value, so the later files of `--source a b c` arrive as arguments.
        yield [Case.parse({"answer": answer, "question": question, "sources": read_sources(sources + files)})], 1
    elif sources or question is not None:
        raise InputError("--source and --question go with --answer.")
    elif len(files) > 1 or (not files and sys.stdin.isatty()):
        raise InputError("Give one file of cases, or --answer TEXT with --source FILE.")
    else:
        with open_dataset(files[0] if files else "-", Case.parse) as dataset:
            yield dataset, dataset.check()


def _printed(cases: Iterable["Case"], results: Iterable["Result"], total: int, *, as_json: bool) -> Iterator["Result"]:
    from upheld.rendering.text import render_text, stdout_takes_color

    color = stdout_takes_color()
    with progress("Verifying", total) as advance:
        for case, result in zip(cases, results, strict=True):
            emit(json.dumps(result.to_dict()) if as_json else render_text(case, result, color=color) + "\n")
            advance(1)
            yield result


def _write_page(path: Path, cases: Iterable["Case"], results: list["Result"], total: int) -> None:
    from upheld import render_html

    note = f"The run stopped early: {len(results):,} of {total:,} answers were checked." * (len(results) < total)
    page = render_html(islice(cases, len(results)), results, note=note)
    with writing(path) as file:
        file.write(page.encode())
