"""Pairs per CPU-second: Upheld beside PyTorch fp32 and optimum's export, all with the stock model on one thread.

The pairs are those that the verifier asks about for a sample of the cases given. The engines take turns at each
round of pairs, so that a busy machine slows them alike. Tokenising is timed; loading and warming up are not.
"""

import argparse
import json
import random
import statistics
import subprocess
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import numpy as np

from upheld import Case, Verifier
from upheld.datasets import open_dataset
from upheld.inference.encoding import MAX_TOKENS, plain_text_tokenizer
from upheld.inference.export import export_model, export_python
from upheld.inference.folder import TOKENIZER, Config
from upheld.inference.hub import SMALL
from upheld.inference.loading import load_scorer
from upheld.inference.pairs import Pair, Score, Scorer
from upheld.inference.reader import Reader
from upheld.settings import Settings

Engine = Callable[[Sequence[Pair]], tuple[float, list[list[float]]]]
"""Gives the CPU-seconds that some pairs took, and each one's chances in the model's order of labels."""

ROUND = 64
REFERENCE = "PyTorch fp32, batches of 8"


class Recorder:
    """A scorer that only notes what it is asked."""

    fingerprint = "recorder"

    def __init__(self) -> None:
        self.pairs: list[Pair] = []

    def score(self, pairs: Sequence[Pair]) -> list[Score | None]:
        self.pairs += [Pair(pair.premise, f"{pair.context} {pair.hypothesis}".strip()) for pair in pairs]
        return [None] * len(pairs)


def sample_pairs(files: Sequence[Path], count: int, stock: Path) -> dict[Pair, int]:
    """Up to `count` pairs that fit, with their lengths in tokens."""
    cases: list[Case] = []
    for file in files:
        with open_dataset(file, Case.parse) as dataset:
            cases += dataset
    chance, recorder = random.Random(0), Recorder()
    list(Verifier(scorer=recorder).verify_many(chance.sample(cases, min(count // 2, len(cases)))))
    chance.shuffle(recorder.pairs)
    reader = Reader(plain_text_tokenizer(stock / TOKENIZER), tuned=False, max_tokens=MAX_TOKENS)
    return {pair: len(encoded.ids) for pair in recorder.pairs[:count] if (encoded := reader.encode(pair))}


def with_scorer(scorer: Scorer, labels: Sequence[str], pairs: Sequence[Pair]) -> tuple[float, list[list[float]]]:
    start = time.process_time()
    scores = scorer.score(pairs)
    return time.process_time() - start, [[getattr(score, label) for label in labels] for score in scores]


def with_torch(child: subprocess.Popen[str], size: int, pairs: Sequence[Pair]) -> tuple[float, list[list[float]]]:
    assert child.stdin
    assert child.stdout
    print(json.dumps([size, [pair[:2] for pair in pairs]]), file=child.stdin, flush=True)
    seconds, chances = json.loads(child.stdout.readline())
    return seconds, chances


def compare(engines: dict[str, Engine], pairs: Sequence[Pair]) -> None:
    """Print a table. The pairs come in order of length, so that PyTorch's batches waste next to nothing on padding."""
    seconds = dict.fromkeys(engines, 0.0)
    chances: dict[str, list[list[float]]] = {name: [] for name in engines}
    for engine in engines.values():
        engine(pairs[-8:])
    for start in range(0, len(pairs), ROUND):
        for name, engine in engines.items():
            spent, scored = engine(pairs[start : start + ROUND])
            seconds[name] += spent
            chances[name] += scored
    reference = np.array(chances[REFERENCE])
    print("| Engine | Pairs per CPU-second | Times PyTorch | Labels equal | Mean, largest change in a chance |")
    print("|---|---|---|---|---|")
    for name in engines:
        equal = (np.argmax(chances[name], 1) == reference.argmax(1)).mean()
        change = abs(reference - chances[name]).max(1)
        speed = f"{len(pairs) / seconds[name]:.1f} | {seconds[REFERENCE] / seconds[name]:.2f}"
        print(f"| {name} | {speed} | {equal:.1%} | {change.mean():.4f}, {change.max():.4f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path, help="cases, in any format that `upheld verify` reads")
    parser.add_argument("--pairs", type=int, default=500, help="how many to score, at most")
    arguments = parser.parse_args()

    stock = SMALL.fetch()
    settings = Settings.load(device="cpu", threads=1, cache=False)
    exported = settings.cache_dir / f"optimum-{SMALL.revision}"
    if not exported.is_dir():
        export_model(str(stock), exported, settings)
    lengths = sample_pairs(arguments.files, arguments.pairs, stock)
    print(f"{len(lengths)} pairs of {statistics.mean(lengths.values()):.0f} tokens on average\n")

    def ours(folder: Path) -> Engine:
        scorer = load_scorer(settings.model_copy(update={"model": folder}))
        return partial(with_scorer, scorer, Config.read(stock).labels)

    command = [export_python(settings.cache_dir), Path(__file__).with_name("pairs_torch.py"), stock]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as child:
        engines: dict[str, Engine] = {
            REFERENCE: partial(with_torch, child, 8),
            "PyTorch fp32, one at a time": partial(with_torch, child, 1),
            "optimum's export, one at a time": ours(exported),
            "Upheld": ours(stock),
        }
        compare(engines, sorted(lengths, key=lengths.__getitem__))


if __name__ == "__main__":
    main()
