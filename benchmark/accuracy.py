"""Accuracy on every labelled set of a split, with default settings, beside simpler checkers in the same run."""

import argparse
import json
import math
import random
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from benchmark import baselines
from benchmark.labelled import Row, answer_of, read_rows
from benchmark.metrics import Outcome, intervals, measure, outcome
from upheld import Case, Verifier

SETS = (
    "ragtruth",
    "everyday",
    "pitfalls",
    "summedits",
    "faithbench",
    "wice",
    "halueval_qa",
    "agents",
    "conversations",
    "traffic",
    "tatqa",
    "languages",
    "jhars",
    "memerag",
)
BRIEF = ("F1", "balanced accuracy", "false alarms", "AUROC")


def table(title: str, rows: Mapping[str, Sequence[Outcome]]) -> None:
    print(f"\n| {title} | Answers | {' | '.join(BRIEF)} |\n|{'---|' * (len(BRIEF) + 2)}")
    for name, outcomes in rows.items():
        metrics = measure(outcomes)
        cells = ("n/a" if math.isnan(metrics[metric]) else f"{metrics[metric]:.3f}" for metric in BRIEF)
        print(f"| {name} | {len(outcomes)} | {' | '.join(cells)} |")


def at_threshold(rows: Sequence[Row], risks: Sequence[float], threshold: float) -> list[Outcome]:
    return [Outcome(row["hallucinated"], risk >= threshold, risk) for row, risk in zip(rows, risks, strict=True)]


def at_its_best(rows: Sequence[Row], baseline: baselines.Baseline) -> list[Outcome]:
    """A baseline has no threshold of its own, so it gets the best one for the very rows scored, which flatters it."""
    risks = [baseline(row) for row in rows]
    choices = (at_threshold(rows, risks, threshold) for threshold in np.quantile(risks, np.linspace(0, 1, 41)))
    return max(choices, key=lambda outcomes: measure(outcomes)["balanced accuracy"])


def report(name: str, rows: list[Row], verifier: Verifier, sample: int, keep: Path | None) -> None:
    results = list(verifier.verify_many(map(Case.parse, rows)))
    for row, result in zip(rows, results, strict=True):
        assert all(answer_of(row)[claim.start : claim.end] == claim.text for claim in result.claims), row["id"]
    if keep:
        (keep / f"{name}.jsonl").write_text("".join(json.dumps(result.to_dict()) + "\n" for result in results))
    ours = [outcome(row, result) for row, result in zip(rows, results, strict=True)]

    print(f"\n## {name}\n\n| Metric | Upheld | 95% interval |\n|---|---|---|")
    for metric, (low, high) in intervals(ours, [row["group"] for row in rows]).items():
        print(f"| {metric} | {measure(ours)[metric]:.3f} | {low:.3f} to {high:.3f} |")
    tiers = Counter(f"{claim.tier} {claim.label}" for result in results for claim in result.claims)
    print("\nClaims by tier and label:", ", ".join(f"{tier} {count}" for tier, count in sorted(tiers.items())))
    kinds = sorted({row["kind"] for row in rows})
    table("Kind", {kind: [o for o, row in zip(ours, rows, strict=True) if row["kind"] == kind] for kind in kinds})
    if sample and "sources" in rows[0]:
        table("Checker", beside_others(rows, ours, sample))


def beside_others(rows: list[Row], ours: list[Outcome], sample: int) -> dict[str, list[Outcome]]:
    """The simpler checkers read only sources, so they have no figures for conversations."""
    checkers = {
        "Upheld": ours,
        "Small model alone, at 0.5": at_threshold(rows, [baselines.one_model(row, large=False) for row in rows], 0.5),
        "Word overlap, at its best": at_its_best(rows, baselines.word_overlap),
    }
    for peer in rows[0].get("peers", ()):
        scored = [row for row in rows if row["peers"].get(peer) is not None]
        checkers[f"{peer}, stored"] = at_threshold(scored, [1 - row["peers"][peer] for row in scored], 0.5)
    drawn = random.Random(0).sample(range(len(rows)), min(sample, len(rows)))
    few = [rows[number] for number in drawn]
    return checkers | {
        "Sample: Upheld": [ours[number] for number in drawn],
        "Sample: large model alone, at 0.5": at_threshold(
            few, [baselines.one_model(row, large=True) for row in few], 0.5
        ),
        "Sample: embedding cosine, at its best": at_its_best(few, baselines.embedding_cosine),
        "Sample: stock NLI on the top five, at 0.5": at_threshold(few, list(map(baselines.stock_nli, few)), 0.5),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds SET.jsonl.gz for some of the sets")
    parser.add_argument("--sets", nargs="+", default=SETS)
    parser.add_argument(
        "--sample", type=int, default=50, help="answers of each set for the slow baselines; 0 runs no baseline"
    )
    parser.add_argument("--keep", type=Path, help="a folder to write our results to")
    arguments = parser.parse_args()
    paths = [path for name in arguments.sets if (path := arguments.folder / f"{name}.jsonl.gz").exists()]
    if not paths:
        parser.error(f"{arguments.folder} has none of {', '.join(arguments.sets)} as .jsonl.gz")
    verifier = Verifier()
    print(f"Checker {verifier.fingerprint}")
    for path in paths:
        report(path.name.split(".")[0], read_rows(path), verifier, arguments.sample, arguments.keep)


if __name__ == "__main__":
    main()
