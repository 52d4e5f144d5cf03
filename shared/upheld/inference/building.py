"""Writes the files that a fused network loads."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
from rich.console import Console
from rich.progress import Progress

from upheld.errors import ModelError
from upheld.inference.batching import BUDGETS, batches
from upheld.inference.checkpoint import Checkpoint, Floats
from upheld.inference.deberta import Deberta
from upheld.inference.encoding import MAX_TOKENS, plain_text_tokenizer
from upheld.inference.folder import CONFIG, TOKENIZER, WEIGHTS, ModelFolder
from upheld.inference.graph import Graph
from upheld.inference.networks import EMBEDDINGS, FusedNetwork
from upheld.inference.products import FloatProducts, Int8Products
from upheld.inference.reader import Reader
from upheld.inference.samples import TYPICAL


def build(source: ModelFolder, precision: str, target: Path) -> None:
    """Fill `target`, with a progress bar on standard error. An int8 graph has an fp32 one beside it."""
    weights, tuned = Checkpoint(source.path / WEIGHTS, source.adapter), source.adapter is not None
    layers = source.config.num_hidden_layers * (2 if precision == "int8" else 1)
    with Progress(console=Console(stderr=True), redirect_stdout=False, redirect_stderr=False) as progress:
        task = progress.add_task("Preparing a model, once", total=layers)
        (target / CONFIG).write_bytes((source.path / CONFIG).read_bytes())
        (target / TOKENIZER).write_text(plain_text_tokenizer(source.path / TOKENIZER))
        np.save(target / EMBEDDINGS, weights.embeddings("deberta.embeddings.word_embeddings.weight"))

        def write(name: str, products_for: Callable[[Graph], FloatProducts]) -> FloatProducts:
            products = products_for(Graph(target / f"{name}.data"))
            model = Deberta(source.config, weights, products, padded=name == "fp16")
            outputs = model.outputs(tuned=tuned, advance=lambda: progress.advance(task))
            products.graph.save(target / f"{name}.onnx", outputs)
            return products

        name, dtype = ("fp16", np.float16) if precision == "fp16" else ("fp32", np.float32)
        exact = write(name, lambda graph: FloatProducts(graph, dtype))
        if weights.unread:
            raise ModelError(f"{source.adapter} has a tensor that the model does not: {min(weights.unread)!r}.")
        if precision == "int8":
            spreads = _measure(exact, target, tuned=tuned)
            write("int8", lambda graph: Int8Products(graph, spreads))


def _measure(products: FloatProducts, target: Path, *, tuned: bool) -> dict[str, tuple[Floats, Floats]]:
    """The mean and the standard deviation, over typical pairs, of each channel that enters a dense product."""
    reader = Reader((target / TOKENIZER).read_text(), tuned=tuned, max_tokens=MAX_TOKENS)
    # Every position is picked, so that the last layer sees as many tokens as the others.
    pairs = [pair._replace(word_starts=range(1, len(pair.ids))) for pair in filter(None, map(reader.encode, TYPICAL))]
    del reader
    probe = target / "probe.onnx"
    products.graph.save(probe, products.operands)
    network = FusedNetwork(target, probe.stem, "cpu")
    probe.unlink()
    work = batches(dict(enumerate(pairs)), BUDGETS["cpu"], MAX_TOKENS)
    runs = [network.session.run(None, network.inputs(batch)) for batch in work]
    operands = (np.hstack(parts)[0] for parts in zip(*runs, strict=True))
    return {name: (rows.mean(0), rows.std(0)) for name, rows in zip(products.operands, operands, strict=True)}
