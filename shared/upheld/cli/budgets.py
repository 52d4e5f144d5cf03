"""What `calibrate` and `review fit` share."""

import json
import shlex
from typing import TYPE_CHECKING, Annotated, NoReturn

import typer

from upheld.cli.exits import Exit
from upheld.cli.output import emit

if TYPE_CHECKING:
    from upheld.thresholds.budgets import Fit


def share(text: str) -> float:
    """Reads 0.01 or 1%."""
    return float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)


FalseBlocks = Annotated[
    float | None,
    typer.Option(parser=share, metavar="SHARE", help="Of faithful answers, how many may be blocked. [default: 1%]"),
]
FalseAlarms = Annotated[
    float | None,
    typer.Option(parser=share, metavar="SHARE", help="Of faithful answers, how many may be flagged or blocked."),
]
Confidence = Annotated[
    float | None,
    typer.Option(parser=share, metavar="SHARE", help="The least chance of keeping a budget. [default: 80%]"),
]


def show_fit(fit: "Fit", command: str, *, as_json: bool, with_options: bool = False) -> NoReturn:
    """Print a fit with the `upheld policy` command that takes it further, and exit by whether it is complete.

    `with_options` also prints the gate as options of `upheld verify`, for someone who runs no service.
    """
    if as_json:
        emit(json.dumps(fit.model_dump(mode="json")))
    else:
        emit(f"Labelled answers: {fit.faithful:,} faithful, {fit.unfaithful:,} unfaithful.")
        for threshold in fit.thresholds:
            emit(threshold.message)
        if fit.complete:
            fitted = {"block_on", "block_at", "block_by", "flag_at"}
            fields = fit.gate.model_dump(mode="json", include=fitted, exclude_none=True)
            changes = (
                f"gate.{name}={value if isinstance(value, str) else json.dumps(value)}"
                for name, value in fields.items()
            )
            emit(f"\nupheld policy {command} {shlex.join(changes)}")
            if with_options:
                fields["block_on"] = ",".join(fit.gate.block_on) or "none"
                options = (f"--{name.replace('_', '-')} {value}" for name, value in fields.items())
                emit(f"upheld verify FILE {' '.join(options)}")
    raise typer.Exit(Exit.PASSED if fit.complete else Exit.NOT_MEASURED)
