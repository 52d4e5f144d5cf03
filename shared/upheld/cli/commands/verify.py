"""`upheld verify`."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import tee
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from upheld.cli.answers import Answers, logged_answers, one_answer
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
from upheld.cli.documents import warn
from upheld.cli.exits import Exit
from upheld.cli.options import ConnectionsOption, DeviceOption, HtmlOption, JsonOption, ModelOption
from upheld.cli.output import check_outputs, emit, writing
from upheld.cli.progress import progress
from upheld.errors import InputError

if TYPE_CHECKING:
    from upheld import Case, Result, Verifier
    from upheld.audit.report import Report

app = typer.Typer()
_INCOMPLETE = "Some of the input could not be read, and was not checked."


@app.command()
def verify(
    files: Annotated[
        list[Path] | None,
        typer.Argument(metavar="FILE", help="Cases or logs as JSON, JSON Lines or CSV. By default, standard input."),
    ] = None,
    answer: Annotated[str | None, typer.Option(help="One answer to check, in place of a file of cases.")] = None,
    source: Annotated[
        list[Path] | None,
        typer.Option(metavar="PATH...", help="Documents or folders of them to check every answer against."),
    ] = None,
    question: Annotated[str | None, typer.Option(help="The question that --answer replies to.")] = None,
    field: Annotated[
        list[str] | None,
        typer.Option(metavar="FIELD=PATH", help="Where a row has a field, as in answer=reply.text. Repeatable."),
    ] = None,
    every_turn: Annotated[
        bool, typer.Option("--every-turn", help="Check every reply of a conversation, and not only the last.")
    ] = False,
    keep_going: Annotated[
        bool, typer.Option("--keep-going", help="List bad rows and documents, check the rest, and exit with 2.")
    ] = False,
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

    policy = policy_from(
        block_on=read_labels(block_on),
        block_at=block_at,
        block_by=block_by,
        flag_on=read_labels(flag_on),
        flag_at=flag_at,
    )
    files, source = files or [], source or []
    check_outputs([html], [*files, *source, connections])
    if answer is not None:
        # An option takes one value, so the later files of `--source a b c` arrive as arguments.
        opened = one_answer(answer, question, source + files, html, keep_going=keep_going)
    elif question is not None:
        raise InputError("--question goes with --answer.")
    else:
        opened = logged_answers(files, source, html, fields=field or [], every_turn=every_turn, keep_going=keep_going)
    with opened as answers, _reporting(html, answers) as report:
        verifier = Verifier(policy, judge=judge_named(judge, connections), model=model, device=device)
        decisions: Counter[str] = Counter()
        unheard: Counter[str] = Counter()
        exits = {Exit.BAD_INPUT} if answers.problems else set()
        for case, result in _printed(_verified(verifier, answers), answers.total, as_json=as_json):
            decisions[result.decision] += 1
            exits.add(exit_for(result, policy))
            unheard.update(c.opinion.error for c in result.claims if c.opinion and c.opinion.error)
            if report:
                report.add(case, result)
    warn(f"Claims that keep their local verdict: {count:,}. {reason}" for reason, count in unheard.most_common(3))
    if answers.total > 1:
        counts = ", ".join(f"{decisions[name]:,} {name}" for name in ("allowed", "flagged", "blocked"))
        warn([f"{answers.total:,} answers: {counts}"])
    if answers.problems:
        warn([_INCOMPLETE])
    raise typer.Exit(Exit.first(exits))


def _verified(verifier: "Verifier", answers: Answers) -> Iterator[tuple["Case", "Result"]]:
    """Each result with its case, to which the documents that it quotes have been added."""
    shown, checked = tee(answers.cases)
    knowledge = answers.knowledge
    for case, result in zip(shown, verifier.verify_many(checked, knowledge=knowledge), strict=True):
        yield knowledge.with_evidence(case, result.claims) if knowledge else case, result


def _printed(
    verified: Iterable[tuple["Case", "Result"]], total: int, *, as_json: bool
) -> Iterator[tuple["Case", "Result"]]:
    from upheld.rendering.text import render_text, stdout_takes_color

    color = stdout_takes_color()
    with progress("Verifying", total) as advance:
        for case, result in verified:
            emit(json.dumps(result.to_dict()) if as_json else render_text(case, result, color=color) + "\n")
            advance(1)
            yield case, result


@contextmanager
def _reporting(path: Path | None, answers: Answers) -> Iterator["Report | None"]:
    """A report that is written when the block ends, even if it ends early."""
    if path is None:
        yield None
        return
    from upheld.audit.report import open_report

    with open_report(alone=answers.total == 1) as report:
        try:
            yield report
        finally:
            if checked := report.counts.total():
                early = f"The run stopped early: {checked:,} of {answers.total:,} answers were checked."
                note = early if checked < answers.total else _INCOMPLETE if answers.problems else ""
                with writing(path) as file:
                    pieces = report.page(note=note, left_out=[*answers.problems, *answers.notes])
                    file.writelines(piece.encode() for piece in pieces)
                warn(filter(None, [report.ungrouped]))
