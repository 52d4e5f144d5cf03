"""What the commands that run the checker share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from upheld.cli.exits import Exit
from upheld.errors import as_input_error

if TYPE_CHECKING:
    from upheld import Judge, Policy, Result

JudgeOption = Annotated[
    str | None, typer.Option("--judge", metavar="CONNECTION", help="Ask this LLM about the claims that are doubtful.")
]
BlockOnOption = Annotated[
    list[str] | None,
    typer.Option(metavar="LABELS", help="Labels that block, or none. [default: contradicted,unsupported]"),
]
BlockAtOption = Annotated[float | None, typer.Option(help="The least risk that blocks.")]
BlockByOption = Annotated[
    str | None, typer.Option(metavar="risk|confidence", help="What --block-at is a threshold of. [default: risk]")
]
FlagOnOption = Annotated[
    list[str] | None,
    typer.Option(metavar="LABELS", help="Labels that flag, or none. [default: contradicted,unsupported]"),
]
FlagAtOption = Annotated[float | None, typer.Option(help="Flag by risk, from this value up, and not by label.")]


def read_labels(given: list[str] | None) -> list[str] | None:
    return given and [label for value in given for label in value.replace(",", " ").split() if label != "none"]


def policy_from(**given: Any) -> "Policy":
    from upheld import Policy

    with as_input_error("Bad policy option"):
        return Policy(**{name: value for name, value in given.items() if value is not None})


def judge_named(connection: str | None, connections: Path | None = None) -> "Judge | None":
    if connection is None:
        return None
    from upheld import Judge
    from upheld.providers import load_connections

    return Judge(load_connections(connections).get(connection))


def exit_for(result: "Result", policy: "Policy") -> Exit:
    from upheld.domain.policy import decide
    from upheld.domain.result import Decision, Label

    if result.decision is Decision.ALLOWED:
        return Exit.PASSED
    checked = decide((claim for claim in result.claims if claim.label is not Label.UNCHECKED), policy)
    return Exit.NOT_MEASURED if (result.decision, checked) == (Decision.FLAGGED, Decision.ALLOWED) else Exit.FAILED
