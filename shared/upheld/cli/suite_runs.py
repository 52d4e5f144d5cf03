"""What the commands of suites do around the library: files, progress, messages and exit codes."""

import json
import sys
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import BaseModel

from upheld.cli.exits import Exit
from upheld.cli.output import emit
from upheld.cli.progress import progress
from upheld.drift import running
from upheld.drift.comparison import Comparison
from upheld.drift.folder import Journal, RunFolder, read_run
from upheld.drift.learning import apply_phrase
from upheld.drift.report import markdown_report
from upheld.drift.sheets import comparison_sheet, evaluation_sheet
from upheld.drift.suite_file import SuiteFile
from upheld.drift.trials import CallCount, Run, Sample, Trial
from upheld.drift.verdicts import Evaluation, TrialVerdict, suggestions
from upheld.errors import InputError
from upheld.providers import Budget, Chat, Provider
from upheld.rendering.sheet import Sheet
from upheld.rendering.text import stdout_takes_color

if TYPE_CHECKING:
    from upheld import Verifier


def folder_of(suite: Path, output: Path | None) -> RunFolder:
    return RunFolder(output or suite.parent / "drift-runs" / suite.stem)


def newest_run(folder: RunFolder) -> Path:
    if not (paths := folder.run_paths()):
        raise InputError(f"{folder.path} holds no run. Make one with `upheld drift run`.")
    return paths[0]


def run_before(folder: RunFolder, current: Run) -> Run:
    """The newest that began earlier, which leaves out any that `current` resumed."""
    for run in folder.runs():
        if run.started_at < current.started_at:
            return run
    raise InputError(f"{folder.path} holds no earlier run to compare with. Run the suite again, or name a --baseline.")


def read_baseline(path: Path, current: Run) -> Run:
    if (baseline := read_run(path)).started_at == current.started_at:
        raise InputError(f"{path} would be compared with itself, or with its own replies. Name another --baseline.")
    return baseline


def open_judge(file: SuiteFile, budget: Budget | None) -> Chat | None:
    name = file.suite.evaluation.judge
    return Provider(file.connections.get(name), budget=budget) if name else None


def show_calls(counted: CallCount, budget: int | None = None, *, as_json: bool) -> None:
    if as_json:
        emit(json.dumps(counted.model_dump()))
        return
    for name, count in counted.by_connection.items():
        emit(f"{name}: {count:,} calls")
    judged = f", and about {counted.judge_calls:,} to the judge" if counted.judge_calls else ""
    emit(f"{counted.calls:,} calls in all{judged}. None was made.")
    if budget and budget < counted.calls + counted.judge_calls:
        emit(f"The budget of {budget:,} would run out.")


def collect(planned: Run, providers: dict[str, Provider], file: SuiteFile, folder: RunFolder) -> Run:
    with folder.journal(planned, file.connections) as journal:
        left = sum(trial.calls_left for trial in journal.run.trials)
        if kept := sum(trial.calls_left for trial in planned.trials) - left:
            say(f"Going on with a run that was interrupted, which had made {kept:,} of its calls.")
        fill(journal, providers)
        path = folder.save("run", journal.run)
    for provider in providers.values():
        if provider.stopped:
            say(f"{provider.stopped} What it had answered is kept, and --resume asks for the rest.")
    say(f"Replies: {path}")
    return journal.run


def fill(journal: Journal, providers: dict[str, Provider]) -> None:
    """Make the calls that the journal's run lacks."""
    with progress("Asking", sum(trial.calls_left for trial in journal.run.trials)) as advance:

        def keep(trial: int, repeat: int, sample: Sample) -> None:
            journal.keep(trial, repeat, sample)
            advance(1)

        running.collect(journal.run, providers, keep)


def evaluate(
    trials: Sequence[tuple[Trial, datetime]],
    verifier: "Verifier",
    judge: Chat | None,
    file: SuiteFile,
    suite: Path,
    folder: RunFolder,
    comparison: Comparison | None = None,
) -> Evaluation:
    settings, outcomes = file.suite.evaluation, []
    with progress("Evaluating", len(trials)) as advance:
        for trial, started_at in trials:
            outcomes.append(running.evaluate(trial, started_at, verifier, settings, judge, folder.runs()))
            advance(1)
    evaluation = Evaluation(outcomes=tuple(outcomes))
    say(f"Evaluation: {folder.save('evaluation', evaluation)}")
    say(f"Report: {folder.save('report', markdown_report(evaluation, comparison))}")
    for name, phrase in suggestions(outcomes):
        applied = settings.auto_update_criteria and apply_phrase(suite, name, phrase)
        folder.log_suggestion(name, phrase, applied=applied)
        say(f"The criterion of {name} {'now accepts' if applied else 'could also accept'} {phrase!r}.")
    return evaluation


def show_evaluation(evaluation: Evaluation, fail_on: str, *, as_json: bool) -> Exit:
    _show(evaluation, evaluation_sheet(evaluation), as_json=as_json)
    failing = {TrialVerdict.PARTIAL, TrialVerdict.DRIFT} if fail_on == "partial" else {TrialVerdict.DRIFT}
    if fail_on != "never" and failing & set(evaluation.verdicts):
        return Exit.FAILED
    return Exit.PASSED if all(outcome.measured for outcome in evaluation.outcomes) else Exit.NOT_MEASURED


def show_comparison(comparison: Comparison, *, as_json: bool) -> Exit:
    _show(comparison, comparison_sheet(comparison), as_json=as_json)
    return Exit.FAILED if comparison.drifted else Exit.PASSED if comparison.steady else Exit.NOT_MEASURED


def _show(result: BaseModel, sheet: Sheet, *, as_json: bool) -> None:
    emit(json.dumps(result.model_dump(mode="json")) if as_json else f"\n{sheet.text(color=stdout_takes_color())}")


def say(line: str) -> None:
    print(line, file=sys.stderr)
