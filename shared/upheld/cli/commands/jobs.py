"""`upheld jobs`."""

from itertools import islice
from pathlib import Path
from typing import Annotated, Any
from uuid import UUID

import typer

from upheld.cli import remote
from upheld.cli.options import JsonOption, ModelLabel, PromptLabel, SinceOption
from upheld.cli.output import emit

app = typer.Typer(name="jobs", help="Submit, find, cancel, retry and erase a project's jobs.", no_args_is_help=True)
_CASES_PER_REQUEST = 25


@app.command()
def submit(
    file: Annotated[Path, typer.Argument(help="Cases as JSON, JSON Lines or CSV.")],
    source_id: Annotated[list[str] | None, typer.Option(help="A stored source to check each answer against.")] = None,
    collection: Annotated[str | None, typer.Option(help="A collection to check each answer against.")] = None,
    model: ModelLabel = None,
    prompt: PromptLabel = None,
) -> None:
    """Queue each case of a file as a bulk job, and print the ids of the jobs in order."""
    from upheld import Case
    from upheld.datasets import open_dataset

    def body(row: Any) -> dict[str, Any]:
        case = Case.parse({"sources": [], **row} if source_id or collection else row)
        stored = {"source_ids": source_id or [], "collection": collection}
        return {**case.model_dump(mode="json"), **stored, "model": model, "prompt": prompt}

    api = remote.connect()
    with open_dataset(file, body) as dataset:
        dataset.check()
        cases = iter(dataset)
        while some := list(islice(cases, _CASES_PER_REQUEST)):
            for job in api.call("POST", "/verifications/batch", {"cases": some})["jobs"]:
                emit(job["id"])


@app.command("list")
def list_jobs(
    status: Annotated[str | None, typer.Option(help="queued, running, done, failed or cancelled.")] = None,
    decision: Annotated[str | None, typer.Option(help="allowed, flagged or blocked.")] = None,
    kind: Annotated[str | None, typer.Option(help="Such as verification.")] = None,
    model: ModelLabel = None,
    prompt: PromptLabel = None,
    trace_id: Annotated[str | None, typer.Option(help="The trace id that it was submitted with.")] = None,
    metadata: Annotated[str | None, typer.Option(metavar="JSON", help="An object that the metadata contains.")] = None,
    search: Annotated[str | None, typer.Option(metavar="WORDS", help="In the question or the answer.")] = None,
    since: SinceOption = None,
    until: Annotated[str | None, typer.Option(metavar="TIME", help="Exclusive.")] = None,
    limit: Annotated[int, typer.Option(min=1, help="The most jobs to list.")] = 50,
    as_json: JsonOption = False,
) -> None:
    """List jobs, newest first."""
    labels = {"model": model, "prompt": prompt, "trace_id": trace_id, "metadata": metadata, "search": search}
    wanted = {"status": status, "decision": decision, "kind": kind, "since": since, "until": until, **labels}
    columns = ["id", "created_at", "kind", "status", "decision", "model", "prompt"]
    remote.connect().show_list("/jobs", columns, as_json=as_json, limit=limit, **wanted)


@app.command()
def get(job_id: UUID, wait: Annotated[float, typer.Option(min=0, help="Seconds to wait for it to end.")] = 0) -> None:
    """Show a job with its result."""
    remote.connect().show("GET", f"/jobs/{job_id}", wait=wait)


@app.command()
def case(job_id: UUID) -> None:
    """Show the answer, the sources and the conversation that a job verified."""
    remote.connect().show("GET", f"/jobs/{job_id}/case")


@app.command()
def cancel(job_id: UUID) -> None:
    """End a job that has not ended."""
    remote.connect().show("POST", f"/jobs/{job_id}/cancel")


@app.command()
def retry(job_id: UUID) -> None:
    """Run a failed or cancelled job again, as a new job."""
    remote.connect().show("POST", f"/jobs/{job_id}/retry")


@app.command()
def erase(job_id: UUID) -> None:
    """Remove every copy of a job's text, with its parent and children. Their ledger entries stay."""
    remote.connect().call("DELETE", f"/jobs/{job_id}")
