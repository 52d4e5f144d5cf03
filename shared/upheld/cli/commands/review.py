"""`upheld review`."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal
from uuid import UUID

import typer

from upheld.cli import remote
from upheld.cli.budgets import Confidence, FalseAlarms, FalseBlocks, show_fit
from upheld.cli.checking import read_labels
from upheld.cli.options import JsonOption, ModelLabel, PromptLabel, SinceOption
from upheld.cli.output import check_outputs, emit, writing
from upheld.errors import InputError

if TYPE_CHECKING:
    from upheld.cli.api import Remote

app = typer.Typer(name="review", help="Review verdicts, and fit thresholds to the reviews.", no_args_is_help=True)
_KEYS = "r right, w wrong, s skip this answer, q quit"


@app.command()
def start(model: ModelLabel = None, prompt: PromptLabel = None, since: SinceOption = None) -> None:
    """Go through the queue, marking each verdict right or wrong with one key."""
    if not sys.stdin.isatty():
        raise InputError("This needs a terminal. A program can use `upheld review queue` and `upheld review mark`.")
    api, cursor = remote.connect(), None
    while True:
        page = api.call("GET", "/reviews/queue", model=model, prompt=prompt, since=since, cursor=cursor)
        for answer in page["items"]:
            if _review_answer(api, answer) == "quit":
                return
        if not (cursor := page["next_cursor"]):
            emit("That is the end of the queue.")
            return


@app.command()
def queue(
    model: ModelLabel = None,
    prompt: PromptLabel = None,
    since: SinceOption = None,
    limit: Annotated[int, typer.Option(min=1, max=100, help="The most answers to list.")] = 20,
    as_json: JsonOption = False,
) -> None:
    """List the next answers in the queue. --json has the claims to review."""
    wanted = {"model": model, "prompt": prompt, "since": since}
    columns = ["job_id", "stratum", "answer"]
    remote.connect().show_list("/reviews/queue", columns, as_json=as_json, limit=limit, **wanted)


@app.command()
def mark(
    job_id: UUID,
    claim: Annotated[int, typer.Argument(min=0, help="Its place among the result's claims, from 0.")],
    verdict: Literal["right", "wrong"],
    note: Annotated[str | None, typer.Option(help="Why.")] = None,
    from_queue: Annotated[bool, typer.Option("--from-queue", help="The queue drew it, so a fit may use it.")] = False,
) -> None:
    """Mark the verdict on one claim."""
    form = {"claim": claim, "right": verdict == "right", "note": note, "from_queue": from_queue}
    remote.connect().show("POST", f"/jobs/{job_id}/reviews", form)


@app.command("list")
def list_reviews(
    job_id: Annotated[UUID | None, typer.Option("--job", help="Only this job's.")] = None,
    limit: Annotated[int, typer.Option(min=1, help="The most reviews to list.")] = 50,
    as_json: JsonOption = False,
) -> None:
    """List reviews, newest first."""
    columns = ["created_at", "job_id", "claim", "right", "from_queue", "note"]
    remote.connect().show_list("/reviews", columns, as_json=as_json, limit=limit, job_id=job_id and str(job_id))


@app.command()
def fit(
    false_blocks: FalseBlocks = None,
    false_alarms: FalseAlarms = None,
    confidence: Confidence = None,
    block_on: Annotated[
        list[str] | None, typer.Option(metavar="LABELS", help="Labels that block. [default: the policy's]")
    ] = None,
    model: ModelLabel = None,
    prompt: PromptLabel = None,
    since: SinceOption = None,
    as_json: JsonOption = False,
) -> None:
    """Fit the gate's thresholds to a budget, from the reviews. Nothing is applied.

    Exits 3 if there are too few labels or no threshold keeps the budget.
    """
    from upheld.thresholds.budgets import ReviewFit

    budgets = {"false_blocks": false_blocks, "false_alarms": false_alarms, "confidence": confidence}
    wanted = {"block_on": read_labels(block_on), "model": model, "prompt": prompt, "since": since}
    found = ReviewFit.model_validate(remote.connect().call("GET", "/reviews/fit", **budgets, **wanted))
    if not as_json:
        for part in found.strata:
            emit(f"{part.stratum:<9} {part.labelled:,} of {part.answers:,} reviewed")
        if len(found.checkers) > 1:
            emit(f"These verdicts come from {len(found.checkers)} checkers. --since leaves out the earlier ones.")
    show_fit(found, "replay", as_json=as_json)


@app.command()
def export(file: Path, model: ModelLabel = None, prompt: PromptLabel = None, since: SinceOption = None) -> None:
    """Write the answers with a wrong verdict as JSON Lines, for `upheld evaluate`."""
    check_outputs([file], [])
    with remote.connect().stream("GET", "/reviews/mistakes", model=model, prompt=prompt, since=since) as response:
        lines = response.read()
    with writing(file) as output:
        output.write(lines)
    emit(f"Answers with a wrong verdict: {len(lines.splitlines()):,}")


def _review_answer(api: "Remote", answer: dict[str, Any]) -> Literal["next", "quit"]:
    """Ask about each of its claims that is still to be reviewed, and store each review at once."""
    waiting = [asked for asked in answer["claims"] if not (asked["review"] or {}).get("from_queue")]
    for asked in waiting:
        emit("\n".join(_describe(answer, asked, first=asked is waiting[0])))
        key = _read_key()
        if key == "q":
            return "quit"
        if key == "s":
            return "next"
        form = {"claim": asked["index"], "right": key == "r", "from_queue": True}
        api.call("POST", f"/jobs/{answer['job_id']}/reviews", form)
        emit("Marked right." if key == "r" else "Marked wrong.")
    return "next"


def _read_key() -> str:
    while (key := typer.getchar().lower()) not in ("r", "w", "s", "q"):
        emit(_KEYS)
    return key


def _describe(answer: dict[str, Any], asked: dict[str, Any], *, first: bool) -> Iterator[str]:
    from upheld.rendering.printable import one_line

    if first:
        yield f"\nJob       {answer['job_id']}  (`upheld jobs case` shows its sources and conversation)"
        if answer["question"]:
            yield f"Question  {one_line(answer['question'])}"
        yield f"Answer    {one_line(answer['answer'])}"
    yield f"\nClaim     {one_line(asked['claim']['text'])}"
    for passage in asked["passages"]:
        yield f"Evidence  [{one_line(passage['source_id'])}] {one_line(passage['text'] or '(erased)')}"
    if working := asked["claim"].get("derivation"):
        yield f"Working   {one_line(working)}"
    yield f"Verdict   {asked['claim']['label']}  ({_KEYS})"
