"""`upheld models`."""

from pathlib import Path
from typing import Annotated

import typer

from upheld.cli.options import DeviceOption, ModelOption

app = typer.Typer(name="models", help="Fetch, prepare and convert models.", no_args_is_help=True)


@app.command()
def pull(
    embeddings: Annotated[
        bool, typer.Option("--embeddings", help="Also the model for --judge embeddings and --method cosine (90 MB).")
    ] = False,
    english_only: Annotated[
        bool, typer.Option("--english-only", help="Leave out the models for other languages (1 GB).")
    ] = False,
    model: ModelOption = None,
    device: DeviceOption = None,
) -> None:
    """Fetch and prepare the checker's models now, so that nothing needs a network later. Prints their fingerprint."""
    from upheld.inference.embeddings import load_embedder
    from upheld.inference.loading import load_scorer, prepare_multilingual
    from upheld.settings import Settings

    settings = Settings.load(model=model, device=device)
    typer.echo(load_scorer(settings).fingerprint)
    if not english_only:
        prepare_multilingual(settings)
    if embeddings:
        load_embedder()
        typer.echo("The checker's models and the embedding model are ready.", err=True)
    else:
        typer.echo(
            "The checker's models are ready. `upheld models pull --embeddings` fetches the embedding model too.",
            err=True,
        )


@app.command()
def export(
    hub_id: Annotated[str, typer.Argument(metavar="HUB_ID", help="An NLI cross-encoder on the hub, or its folder.")],
    output: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="Where it goes. By default, models/ and the model's name.")
    ] = None,
) -> None:
    """Convert another NLI model into a folder for --model, and print the folder.

    The first use installs PyTorch and optimum, some gigabytes, in an environment of their own.
    """
    from upheld.inference.export import export_model
    from upheld.settings import Settings

    output = output or Path("models", Path(hub_id).name)
    export_model(hub_id, output, Settings.load())
    typer.echo(output)
    typer.echo("Use that folder with --model or UPHELD_MODEL.", err=True)
