"""`upheld suites`."""

from pathlib import Path
from typing import Annotated
from urllib.parse import quote
from uuid import UUID

import typer

from upheld.cli import remote
from upheld.cli.commands.drift import FailOnOption
from upheld.cli.exits import Exit
from upheld.cli.options import ConnectionOption, JsonOption, TestsOption
from upheld.cli.output import emit
from upheld.errors import InputError

app = typer.Typer(name="suites", help="Store suites in the service, run them and schedule them.", no_args_is_help=True)
_SECONDS = {"m": 60, "h": 3600, "d": 86_400}


@app.command()
def put(name: str, file: Path) -> None:
    """Store a suite's YAML, with the text of the files that it names. Of its connections, only the names are sent."""
    from upheld.drift.suite_file import read_suite

    suite = read_suite(file)
    remote.connect().show("PUT", _path(name), suite.model_dump(mode="json"))


@app.command("list")
def list_suites(as_json: JsonOption = False) -> None:
    """List the suites."""
    remote.connect().show_list("/suites", ["name", "updated_at", "baseline", "next_run_at"], as_json=as_json)


@app.command()
def get(name: str) -> None:
    """Show a suite, with its baseline and schedule."""
    remote.connect().show("GET", _path(name))


@app.command()
def delete(name: str) -> None:
    """Delete a suite and its schedule. Its runs stay, as jobs."""
    remote.connect().call("DELETE", _path(name))


@app.command()
def connections(as_json: JsonOption = False) -> None:
    """List the connections that this project may use."""
    remote.connect().show_list("/connections", ["name", "provider", "model", "rpm_limit"], as_json=as_json)


@app.command()
def run(
    name: str,
    test: TestsOption = None,
    connection: ConnectionOption = None,
    evaluate_only: Annotated[bool, typer.Option("--evaluate-only", help="Score the newest replies again.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Count the calls, and make none.")] = False,
    fail_on: FailOnOption = "wrong",
    as_json: JsonOption = False,
) -> None:
    """Run a suite in the service and wait for it.

    Exits 0 if nothing failed, 1 on WRONG or a shift from the baseline, 2 on bad input, 3 if something was not measured.
    """
    from upheld.cli.suite_runs import show_calls, show_comparison, show_evaluation
    from upheld.drift.comparison import Comparison
    from upheld.drift.trials import CallCount
    from upheld.drift.verdicts import Evaluation

    if dry_run and evaluate_only:
        raise InputError("Give --dry-run or --evaluate-only, not both. Evaluating calls only the judge.")
    api, choice = remote.connect(), {"tests": test or [], "connections": connection or []}
    if dry_run:
        show_calls(CallCount.model_validate(api.call("GET", f"{_path(name)}/plan", **choice)), as_json=as_json)
        return
    job = api.call("POST", "/consistency-checks", {"suite": name, "evaluate_only": evaluate_only, **choice})
    typer.echo(f"Job {job['id']}", err=True)
    job = api.finished(job, "run")
    exits = {show_evaluation(Evaluation.model_validate(job["result"]["evaluation"]), fail_on, as_json=as_json)}
    if compared := job["result"]["comparison"]:
        exits.add(show_comparison(Comparison.model_validate(compared), as_json=as_json))
    raise typer.Exit(Exit.first(exits))


@app.command()
def runs(name: str, limit: Annotated[int, typer.Option(min=1)] = 20, as_json: JsonOption = False) -> None:
    """List a suite's runs, newest first."""
    columns = ["id", "status", "created_at", "scheduled", "evaluates", "drifted"]
    remote.connect().show_list(f"{_path(name)}/runs", columns, as_json=as_json, limit=limit)


@app.command()
def baseline(name: str, job_id: Annotated[UUID | None, typer.Argument(help="Leave it out for none.")] = None) -> None:
    """Choose the run that later runs are compared with."""
    remote.connect().call("PUT", f"{_path(name)}/baseline", {"job_id": job_id and str(job_id)})


@app.command()
def schedule(
    name: str,
    every: Annotated[str, typer.Option(metavar="INTERVAL", help="Such as 30m, 6h or 1d.")],
    starts_at: Annotated[str | None, typer.Option(metavar="TIME", help="ISO 8601 with a zone. [default: now]")] = None,
    test: TestsOption = None,
    connection: ConnectionOption = None,
) -> None:
    """Run a suite at intervals, and fire drift.detected when it moves from its baseline."""
    if every[-1:] not in _SECONDS or not every[:-1].isdecimal():
        raise InputError("--every is a whole number of minutes, hours or days, such as 30m, 6h or 1d.")
    seconds = int(every[:-1]) * _SECONDS[every[-1]]
    form = {"every_seconds": seconds, "starts_at": starts_at, "tests": test or [], "connections": connection or []}
    emit(f"Next run: {remote.connect().call('PUT', f'{_path(name)}/schedule', form)['next_run_at']}")


@app.command()
def unschedule(name: str) -> None:
    """Stop running a suite at intervals."""
    remote.connect().call("DELETE", f"{_path(name)}/schedule")


def _path(name: str) -> str:
    if not name[:1].isalnum() or "/" in name:
        raise InputError("A suite's name starts with a letter or a digit, and has no slash.")
    return f"/suites/{quote(name, errors='surrogateescape')}"
