"""Trains the adapter for one pass over a file of pairs."""

import argparse
import json
import multiprocessing
import random
import time
from collections import defaultdict
from itertools import count
from multiprocessing.sharedctypes import Synchronized
from pathlib import Path
from typing import NamedTuple

import torch
from safetensors.torch import load_file, save_file
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from training.examples import CLASSES
from training.network import Network
from upheld.inference.encoding import plain_text_tokenizer
from upheld.inference.folder import TOKENIZER, WEIGHTS, Config
from upheld.inference.hub import LARGE, MULTILINGUAL, SMALL
from upheld.inference.pairs import Pair
from upheld.inference.reader import Reader

MODELS = {
    "small": (SMALL, {"rank": 32, "frozen_layers": 2}),
    "large": (LARGE, {"rank": 16, "frozen_layers": 4}),
    "multilingual": (MULTILINGUAL, {"rank": 16, "frozen_layers": 4}),
}
"""The adapters ship in the package, so each stays under 5 MB."""
LONGEST = 320
TOKENS_AT_ONCE = 1200
"""Small enough to stay in the processor's cache. A step sums several such batches, of different lengths."""
BATCHES_PER_STEP = 3
WARM_UP_STEPS = 30


class Example(NamedTuple):
    ids: torch.Tensor
    read: torch.Tensor
    classes: torch.Tensor
    faults: torch.Tensor
    """1 or 0 for each position in `read`, and -1 where unknown."""
    set: str


def load_examples(path: Path, reader: Reader) -> list[Example]:
    examples = []
    for row in map(json.loads, path.read_text().splitlines()):
        if encoded := reader.encode(Pair(row["premise"], row["hypothesis"], row["context"])):
            ids, starts, _ = encoded
            faults = torch.tensor([-1.0, *(row["faults"] or [-1] * len(starts))])
            classes = torch.tensor([name in row["classes"] for name in CLASSES])
            examples.append(Example(torch.tensor(ids), torch.tensor([0, *starts]), classes, faults, row["set"]))
    return examples


def batches(examples: list[Example], rng: random.Random) -> list[list[Example]]:
    """Examples of like length together, in random order."""
    grouped: list[list[Example]] = [[]]
    for example in sorted(rng.sample(examples, len(examples)), key=lambda example: -(-len(example.ids) // 8)):
        if (len(grouped[-1]) + 1) * len(example.ids) > TOKENS_AT_ONCE:
            grouped.append([])
        grouped[-1].append(example)
    return rng.sample(grouped, len(grouped))


def losses(network: Network, batch: list[Example]) -> tuple[torch.Tensor, torch.Tensor]:
    """For each example, the loss on its class and on its words."""
    ids = pad_sequence([example.ids for example in batch], batch_first=True)
    read = pad_sequence([example.read for example in batch], batch_first=True)
    faults = pad_sequence([example.faults for example in batch], batch_first=True, padding_value=-1)
    class_logits, fault_logits = network(functional.pad(ids, (0, -ids.shape[1] % 8)), read)
    chances = class_logits.softmax(-1)
    right = (chances * torch.stack([example.classes for example in batch])).sum(-1)
    known = faults >= 0
    by_word = functional.binary_cross_entropy_with_logits(fault_logits, faults.clamp(min=0), reduction="none")
    # A fault is often one word in twenty. The root keeps a long claim from drowning it.
    return -right.clamp(min=1e-6).log(), (by_word * known).sum(-1) / known.sum(-1).clamp(min=1).sqrt()


def train(network: Network, work: list[list[Example]], taken: Synchronized, arguments: argparse.Namespace) -> None:
    """Take steps until none is left. Several processes do this at once, on one adapter in shared memory."""
    optimizer = torch.optim.AdamW(network.adapter.values(), betas=(0.9, 0.98), weight_decay=0.01, fused=True)
    steps, (first, last), started = len(work) // BATCHES_PER_STEP, arguments.rates, time.monotonic()
    recent = defaultdict(list)
    for own_step in count(1):
        with taken.get_lock():
            step, taken.value = taken.value, taken.value + 1
        if step >= steps:
            return
        for batch in work[step * BATCHES_PER_STEP : (step + 1) * BATCHES_PER_STEP]:
            on_class, on_words = losses(network, batch)
            ((on_class + 0.7 * on_words).sum() / 24).backward()
            for example, loss in zip(batch, on_class.tolist(), strict=True):
                recent[example.set].append(loss)
        torch.nn.utils.clip_grad_norm_(network.adapter.values(), 2.0)
        optimizer.param_groups[0]["lr"] = min(1, own_step / WARM_UP_STEPS) * (first + (last - first) * step / steps)
        optimizer.step()
        optimizer.zero_grad()
        if own_step % 40 == 0:
            means = " ".join(f"{name} {sum(seen) / len(seen):.3f}" for name, seen in sorted(recent.items()))
            print(f"step {step + 1}/{steps} {time.monotonic() - started:.0f}s {means}", flush=True)
            recent.clear()
            save(network, arguments.output)


def save(network: Network, path: Path) -> None:
    save_file({name: tensor.detach().half() for name, tensor in network.adapter.items()}, path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", choices=MODELS)
    parser.add_argument("pairs", type=Path)
    parser.add_argument("output", type=Path)
    parser.add_argument("--resume", type=Path, help="an adapter to go on from")
    parser.add_argument("--rates", type=float, nargs=2, default=(6e-4, 0), metavar=("FIRST", "LAST"))
    parser.add_argument("--processes", type=int, default=1, help="one core each")
    parser.add_argument("--dtype", choices=("bfloat16", "float32"), default="bfloat16", help="as the processor has it")
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    torch.manual_seed(0)

    pinned, shape = MODELS[arguments.model]
    folder = pinned.fetch()
    labels = Config.read(folder).labels
    network = Network(load_file(folder / WEIGHTS), labels, getattr(torch, arguments.dtype), **shape)
    resumed = load_file(arguments.resume) if arguments.resume else {}
    for name, tensor in network.adapter.items():
        tensor.share_memory_().data.copy_(resumed.get(name, tensor))
    reader = Reader(plain_text_tokenizer(folder / TOKENIZER), tuned=True, max_tokens=LONGEST)
    work = batches(load_examples(arguments.pairs, reader), random.Random(0))

    forking = multiprocessing.get_context("fork")
    shared = (network, work, forking.Value("i", 0), arguments)
    trainers = [forking.Process(target=train, args=shared) for _ in range(arguments.processes)]
    for trainer in trainers:
        trainer.start()
    for trainer in trainers:
        trainer.join()
    save(network, arguments.output)


if __name__ == "__main__":
    main()
