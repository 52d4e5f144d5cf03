"""`upheld drift`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from upheld.cli.exits import Exit
from upheld.cli.options import ConnectionOption, ConnectionsOption, DeviceOption, JsonOption, ModelOption, TestsOption
from upheld.cli.output import emit
from upheld.errors import InputError

app = typer.Typer(
    name="drift", help="Run suites of prompts, and tell when a model's answers move.", no_args_is_help=True
)

_SUITE = Path("suite.yaml")
SuiteArgument = Annotated[Path, typer.Argument(metavar="SUITE", help="The suite, as YAML.")]
FolderOption = Annotated[
    Path | None,
    typer.Option("--output", "-o", metavar="FOLDER", help="Where runs are kept. [default: drift-runs/SUITE]"),
]
BudgetOption = Annotated[int | None, typer.Option(min=1, metavar="CALLS", help="The most calls, the judge's included.")]
AllOption = Annotated[bool, typer.Option("--all", help="Every test, as without --test.")]
FailOnOption = Annotated[
    Literal["partial", "wrong", "drift", "never"],
    typer.Option(help="The least verdict that exits 1. `drift` is the name of `wrong` in JSON."),
]


def _tests(named: list[str] | None, *, every: bool) -> list[str]:
    if every and named:
        raise InputError("Give --all or --test, not both.")
    return named or []


@app.command()
def run(
    suite: SuiteArgument = _SUITE,
    test: TestsOption = None,
    connection: ConnectionOption = None,
    every: AllOption = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Count the calls, and make none.")] = False,
    budget: BudgetOption = None,
    resume: Annotated[
        bool, typer.Option("--resume", help="Keep the last run's replies, and ask for the rest.")
    ] = False,
    baseline: Annotated[Path | None, typer.Option(metavar="RUN", help="Also compare with this stored run.")] = None,
    fail_on: FailOnOption = "wrong",
    output: FolderOption = None,
    connections: ConnectionsOption = None,
    as_json: JsonOption = False,
    model: ModelOption = None,
    device: DeviceOption = None,
) -> None:
    """Ask each test's prompt many times, store the replies and evaluate them.

    Exits 0 if nothing failed, 1 on WRONG or a shift from the baseline, 2 on bad input, 3 if something was not measured.
    """
    from upheld import Verifier
    from upheld.cli import suite_runs
    from upheld.drift import comparison, running, trials
    from upheld.drift.folder import read_run
    from upheld.drift.suite import ALL
    from upheld.drift.suite_file import load_suite
    from upheld.providers import Budget, Provider

    file, folder = load_suite(suite, connections), suite_runs.folder_of(suite, output)
    named = [name if name == ALL else file.connections.get(name).name for name in connection or ()]
    planned = trials.plan(trials.select(file.suite, _tests(test, every=every)), file.every_connection, named)
    # After an interruption the last run is the journal. The stored one is older, and may be the very baseline.
    if resume and not folder.was_interrupted(planned, file.connections):
        stored = read_run(suite_runs.newest_run(folder))
        planned = running.resume(planned, stored)
        suite_runs.say(f"Keeping the replies of the run of {stored.started_at:%Y-%m-%d %H:%M %Z}.")
    earlier = suite_runs.read_baseline(baseline, planned) if baseline else None
    if dry_run:
        suite_runs.show_calls(trials.CallCount.of(planned.trials, file.suite.evaluation), budget, as_json=as_json)
        return

    # Whatever can fail for free does so before the first call is paid for.
    cap = Budget(budget) if budget else None
    names = dict.fromkeys(trial.connection for trial in planned.trials)
    providers = {name: Provider(file.connections.get(name), budget=cap) for name in names}
    judge = providers.get(file.suite.evaluation.judge or "") or suite_runs.open_judge(file, cap)
    verifier = Verifier(model=model, device=device)

    done = suite_runs.collect(planned, providers, file, folder)
    compared = comparison.compare(earlier, done, verifier.scorer) if earlier else None
    evaluation = suite_runs.evaluate(
        [(trial, done.started_at) for trial in done.trials], verifier, judge, file, suite, folder, compared
    )
    exits = {suite_runs.show_evaluation(evaluation, fail_on, as_json=as_json)}
    if compared:
        suite_runs.say(f"Comparison: {folder.save('comparison', compared)}")
        exits.add(suite_runs.show_comparison(compared, as_json=as_json))
    raise typer.Exit(Exit.first(exits))


@app.command("list")
def list_tests(
    suite: SuiteArgument = _SUITE, connections: ConnectionsOption = None, as_json: JsonOption = False
) -> None:
    """Show a suite's connections and tests. It needs no key and makes no call."""
    import json

    from upheld.drift.suite_file import load_suite
    from upheld.rendering.printable import one_line

    file = load_suite(suite, connections)
    if as_json:
        for test in file.suite.tests:
            emit(json.dumps(test.model_dump(mode="json")))
        return
    emit("Connections:")
    for connection in file.connections:
        emit(f"  {connection.name}: {one_line(connection.model)} ({connection.provider})")
    emit("Tests:")
    for test in file.suite.tests:
        facts = [f"{test.repeats} repeats on {', '.join(test.connections)}", f"scored by {test.signal}"]
        facts += ["forbidden text"] * test.forbids + ["pushback"] * test.test_assentation
        emit(f"  {test.name}: {'; '.join(facts)}")


@app.command()
def evaluate(
    suite: SuiteArgument = _SUITE,
    test: TestsOption = None,
    connection: ConnectionOption = None,
    every: AllOption = False,
    all_files: Annotated[bool, typer.Option("--all-files", help="Every stored run, not only the newest.")] = False,
    budget: BudgetOption = None,
    fail_on: FailOnOption = "wrong",
    output: FolderOption = None,
    connections: ConnectionsOption = None,
    as_json: JsonOption = False,
    model: ModelOption = None,
    device: DeviceOption = None,
) -> None:
    """Score stored replies again, against the suite as it is now. Only a judge is called."""
    from upheld import Verifier
    from upheld.cli import suite_runs
    from upheld.drift.running import stored_trials
    from upheld.drift.suite_file import load_suite
    from upheld.drift.trials import choose, select
    from upheld.providers import Budget

    file, folder = load_suite(suite, connections), suite_runs.folder_of(suite, output)
    suite_runs.newest_run(folder)
    tests = _tests(test, every=every)
    stored = list(stored_trials(folder.runs(), select(file.suite, tests), newest_only=not all_files))
    wanted = choose((trial for trial, _ in stored), tests, connection or (), holder=str(folder.path))
    found = [(trial, time) for trial, time in stored if trial.key in wanted]
    judge = suite_runs.open_judge(file, Budget(budget) if budget else None)
    evaluation = suite_runs.evaluate(found, Verifier(model=model, device=device), judge, file, suite, folder)
    raise typer.Exit(suite_runs.show_evaluation(evaluation, fail_on, as_json=as_json))


@app.command()
def compare(
    suite: SuiteArgument = _SUITE,
    baseline: Annotated[Path | None, typer.Option(metavar="RUN", help="[default: the run before the current]")] = None,
    current: Annotated[Path | None, typer.Option(metavar="RUN", help="[default: the suite's newest run]")] = None,
    test: TestsOption = None,
    connection: ConnectionOption = None,
    every: AllOption = False,
    alpha: Annotated[float, typer.Option(min=0.001, max=0.5, help="The chance of any false alarm.")] = 0.04,
    output: FolderOption = None,
    as_json: JsonOption = False,
    model: ModelOption = None,
    device: DeviceOption = None,
) -> None:
    """Tell whether the meanings of the answers moved between two stored runs, by more than chance would.

    Exits 0 if all is steady, 1 on drift, 2 on bad input, 3 if there is too little to tell.
    """
    from upheld import Verifier
    from upheld.cli import suite_runs
    from upheld.drift import comparison
    from upheld.drift.folder import read_run
    from upheld.drift.trials import choose

    folder = suite_runs.folder_of(suite, output)
    current = current or suite_runs.newest_run(folder)
    now = read_run(current)
    before = suite_runs.read_baseline(baseline, now) if baseline else suite_runs.run_before(folder, now)
    wanted = choose(now.trials, _tests(test, every=every), connection or (), holder=str(current))
    now = now.model_copy(update={"trials": tuple(trial for trial in now.trials if trial.key in wanted)})
    compared = comparison.compare(before, now, Verifier(model=model, device=device).scorer, alpha)
    raise typer.Exit(suite_runs.show_comparison(compared, as_json=as_json))
