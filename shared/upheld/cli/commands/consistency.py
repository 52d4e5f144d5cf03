"""`upheld consistency`."""

import json
import shutil
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from upheld.cli.exits import Exit
from upheld.cli.options import ConnectionsOption, DeviceOption, JsonOption, ModelOption
from upheld.cli.output import emit
from upheld.cli.progress import progress
from upheld.errors import InputError, ModelError, as_input_error

if TYPE_CHECKING:
    from upheld.consistency.checker import ConsistencyChecker
    from upheld.consistency.questions import Question, QuestionReport
    from upheld.consistency.results import Consistency
    from upheld.inference.embeddings import Embedder
    from upheld.providers import Budget, Connections

app = typer.Typer()
Results = Iterable[tuple["Consistency", str | None]]
"""Each with its question."""


@app.command()
def consistency(
    file: Annotated[
        Path | None,
        typer.Argument(metavar="FILE", help="Rows of samples as JSON, JSON Lines or CSV. By default, standard input."),
    ] = None,
    question: Annotated[str | None, typer.Option(help="One question to ask, in place of a file of samples.")] = None,
    connection: Annotated[
        list[str] | None, typer.Option("--connection", "-c", metavar="NAME", help="Whom to ask. Repeatable.")
    ] = None,
    repeats: Annotated[
        int | None, typer.Option("--repeats", "-n", help="Samples from each connection. [default: 10]")
    ] = None,
    temperature: Annotated[float | None, typer.Option(help="By default, the provider's own.")] = None,
    max_tokens: Annotated[int | None, typer.Option(help="A reply that is cut off there is not a sample.")] = None,
    system_prompt: Annotated[str | None, typer.Option(help="Sent before the question.")] = None,
    answer: Annotated[str | None, typer.Option(help="The answer to give a risk. [default: the first sample]")] = None,
    cross_exam: Annotated[
        bool, typer.Option("--cross-exam", help="Experimental: also ask paraphrases, of a second -c too if given.")
    ] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Count the calls, and make none.")] = False,
    budget: Annotated[int | None, typer.Option(min=1, metavar="CALLS", help="The most calls to make.")] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FOLDER", help="Keep the replies here, as a run.")
    ] = None,
    method: Annotated[Literal["entailment", "cosine"], typer.Option(help="How to cluster.")] = "entailment",
    embeddings: Annotated[
        str | None, typer.Option(metavar="NAME", help="For cosine, a connection in place of the local model.")
    ] = None,
    threshold: Annotated[
        float | None, typer.Option(min=0, max=1, help="For cosine, the least that is alike. [default: 0.85]")
    ] = None,
    fail_on: Annotated[
        Literal["mixed", "scattered"] | None, typer.Option(help="The least verdict that exits 1.")
    ] = None,
    max_risk: Annotated[float | None, typer.Option(min=0, max=1, help="A greater risk exits 1.")] = None,
    connections: ConnectionsOption = None,
    as_json: JsonOption = False,
    model: ModelOption = None,
    device: DeviceOption = None,
) -> None:
    """Tell whether a model's samples of an answer mean the same. Stable does not mean true.

    Exits 0 if it measured all, 1 if a gate that was asked for failed, 2 on bad input, 3 if anything was not measured.
    """
    from upheld.providers import Budget, load_connections

    if method != "cosine" and (embeddings or threshold is not None):
        raise InputError("--embeddings and --threshold go with --method cosine.")
    asking: dict[str, Any] = {"connections": connection, "repeats": repeats, "temperature": temperature}
    asking |= {"max_tokens": max_tokens, "system_prompt": system_prompt, "answer": answer}
    asking |= {"cross_exam": cross_exam or None}
    given = {name: value for name, value in asking.items() if value is not None}
    cap = Budget(budget) if budget else None

    def load_checker() -> "ConsistencyChecker":
        from upheld.consistency.checker import ConsistencyChecker
        from upheld.consistency.results import DEFAULT_THRESHOLD

        embedder = _embedder(embeddings, connections, cap) if method == "cosine" else None
        least = DEFAULT_THRESHOLD if threshold is None else threshold
        return ConsistencyChecker(embedder=embedder, threshold=least, model=model, device=device)

    results: Results
    if question is None:
        if given or dry_run or output:
            raise InputError("The options that ask a model go with --question. A file holds its samples already.")
        results = _check_file(file, load_checker)
    else:
        asked, known = _question(question, given, file), load_connections(connections)
        for name in asked.connections:
            known.get(name)
        if dry_run:
            emit(json.dumps({"calls": asked.calls}) if as_json else f"{asked.calls:,} calls in all. None was made.")
            return
        results = [(_ask(asked, known, cap, output, load_checker), question)]
    raise typer.Exit(_show(results, fail_on, max_risk, as_json=as_json))


def _embedder(name: str | None, connections: Path | None, budget: "Budget | None") -> "Embedder":
    """That of the named connection, or else the local model."""
    from upheld.consistency.cosine import ConnectionEmbedder
    from upheld.inference.embeddings import load_embedder
    from upheld.providers import Provider, load_connections

    if not name:
        return load_embedder()
    return ConnectionEmbedder(Provider(load_connections(connections).get(name), budget=budget))


def _check_file(file: Path | None, load_checker: Callable[[], "ConsistencyChecker"]) -> Results:
    from upheld.consistency.results import SampleSet
    from upheld.datasets import open_dataset

    if file is None and sys.stdin.isatty():
        raise InputError("Give a file of samples, or --question TEXT with -c CONNECTION.")
    with open_dataset(file or "-", SampleSet.parse) as dataset:
        total, checker = dataset.check(), load_checker()
        with progress("Checking", total) as advance:
            for row in dataset:
                yield checker.check_set(row), row.question
                advance(1)


def _question(text: str, given: dict[str, Any], file: Path | None) -> "Question":
    from upheld.consistency.questions import Question

    if file or "connections" not in given:
        raise InputError("--question takes -c CONNECTION, and no file.")
    with as_input_error("Bad option"):
        return Question(question=text, **given)


def _ask(
    question: "Question",
    connections: "Connections",
    budget: "Budget | None",
    output: Path | None,
    load_checker: Callable[[], "ConsistencyChecker"],
) -> "QuestionReport":
    from upheld.cli.suite_runs import fill
    from upheld.consistency.questions import conclude, paraphrase
    from upheld.drift.folder import RunFolder, plan_digest
    from upheld.drift.questions import ask_at_once, batch_replies, plan_question
    from upheld.providers import Provider, Usage
    from upheld.settings import Settings

    # Whatever can fail for free does so before the first call is paid for.
    providers = {name: Provider(connections.get(name), budget=budget) for name in question.connections}
    checker = load_checker()
    paraphrases = paraphrase(question.question, providers[question.connections[-1]]) if question.cross_exam else []
    # The journal leaves out the paraphrases, which differ each time.
    planned = plan_question(question)
    folder = RunFolder(output or Settings.load().cache_dir / "questions" / plan_digest(planned, connections))
    with folder.journal(planned, connections) as journal:
        fill(journal, providers)
        reworded = plan_question(question, paraphrases).trials[len(question.connections) :]
        trials = [*journal.run.trials, *(ask_at_once(trial, providers[trial.connection]) for trial in reworded)]
        report = conclude(question, batch_replies(trials), checker)
        if output:
            run = journal.run.model_copy(update={"trials": tuple(trials)})
            print(f"Replies: {folder.save('run', run)}", file=sys.stderr)
    if not output:
        shutil.rmtree(folder.path, ignore_errors=True)
    if not any(reply.settled for trial in trials for reply in trial.replies):
        raise ModelError(" ".join(Usage.of(reply for trial in trials for reply in trial.replies).errors))
    return report


def _show(results: Results, fail_on: str | None, max_risk: float | None, *, as_json: bool) -> Exit:
    from upheld.consistency.questions import QuestionReport
    from upheld.consistency.text import render_consistency
    from upheld.rendering.text import stdout_takes_color

    color, failed, measured = stdout_takes_color(), False, set[bool]()
    for result, question in results:
        emit(json.dumps(result.to_dict()) if as_json else render_consistency(result, question, color=color) + "\n")
        reports = result.connections if isinstance(result, QuestionReport) else ()
        measured.update(not report.usage.lost_many for report in reports)
        for part in (result, *(report.consistency for report in reports)):
            measured.add(part.verdict.measured)
            failed |= fail_on is not None and part.verdict in (fail_on, "scattered")
            failed |= max_risk is not None and part.verdict.measured and part.risk > max_risk
    if failed:
        return Exit.FAILED
    return Exit.PASSED if measured == {True} else Exit.NOT_MEASURED
