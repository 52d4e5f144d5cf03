"""Other languages: accuracy in each, the same among long sources, and the CPU time against English twins.

A row has its `language`, and may have an `english` twin: the same case with all of its text in English.
"""

import argparse
import random
import time
from collections.abc import Sequence
from pathlib import Path

from benchmark.labelled import Row, read_rows
from benchmark.metrics import Outcome, intervals, measure, outcome
from upheld import Case, KnowledgeBase, Verifier
from upheld.inference.loading import load_scorer
from upheld.settings import Settings

SHOWN = ("false alarms", "faults found", "false blocks", "balanced accuracy", "AUROC")


def judged(rows: Sequence[Row], verifier: Verifier, knowledge: KnowledgeBase | None = None) -> list[Outcome]:
    results = verifier.verify_many(map(Case.parse, rows), knowledge=knowledge)
    return [outcome(row, result) for row, result in zip(rows, results, strict=True)]


def line(name: str, outcomes: Sequence[Outcome]) -> None:
    metrics = measure(outcomes)
    print(f"| {name} | {len(outcomes)} | {' | '.join(f'{metrics[metric]:.3f}' for metric in SHOWN)} |", flush=True)


def heading(title: str) -> None:
    print(f"\n| {title} | Answers | {' | '.join(SHOWN)} |\n|{'---|' * (len(SHOWN) + 2)}")


def accuracy(rows: list[Row], verifier: Verifier) -> None:
    outcomes = judged(rows, verifier)
    for field in ("language", "kind"):
        heading(field.capitalize())
        for value in dict.fromkeys(row.get(field) for row in rows):
            line(str(value), [each for each, row in zip(outcomes, rows, strict=True) if row.get(field) == value])
    line("All", outcomes)
    for metric, (low, high) in intervals(outcomes, [row["group"] for row in rows]).items():
        if metric in SHOWN:
            print(f"95% interval of {metric}: {low:.3f} to {high:.3f}")


def among_long_sources(rows: list[Row], padding: list[str], verifier: Verifier) -> None:
    """Answers in another language than their English sources, which lie among other English text."""
    rows = [row for row in rows if row["kind"] == "cross"]
    heading(f"English sources, among {sum(map(len, padding)):,} characters")
    line("Alone", judged(rows, verifier))
    line("In one long source", judged([_buried(row, padding) for row in rows], verifier))
    knowledge = KnowledgeBase([*padding, *dict.fromkeys(source["text"] for row in rows for source in row["sources"])])
    line("In a knowledge base", judged([row | {"sources": []} for row in rows], verifier, knowledge))


def _buried(row: Row, padding: list[str]) -> Row:
    paragraphs = [*padding, *(source["text"] for source in row["sources"])]
    random.Random(row["group"]).shuffle(paragraphs)
    return row | {"sources": ["\n\n".join(paragraphs)]}


def cost(rows: list[Row]) -> None:
    """Each answer and its twin take turns on one thread, with the score cache off. The first two warm it up."""
    verifier = Verifier(scorer=load_scorer(Settings.load(device="cpu", threads=1, cache=False)))
    twins = [(row, row["english"]) for row in rows if "english" in row]
    seconds = [[_cpu_seconds(verifier, case) for case in pair] for pair in twins]
    foreign, english = (sum(column) / len(column) for column in zip(*seconds[2:], strict=True))
    print(f"\nCPU-seconds an answer: {foreign:.3f}, and {english:.3f} in English: {foreign / english:.1f} times")


def _cpu_seconds(verifier: Verifier, row: Row) -> float:
    start = time.process_time()
    list(verifier.verify_many([Case.parse(row)]))
    return time.process_time() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", type=Path)
    parser.add_argument("--padding", type=Path, help="English rows, whose sources make the others long")
    arguments = parser.parse_args()
    rows, verifier = read_rows(arguments.rows), Verifier()
    print(f"Checker {verifier.fingerprint}")
    accuracy(rows, verifier)
    if arguments.padding:
        texts = (source["text"] for row in read_rows(arguments.padding) for source in row["sources"])
        among_long_sources(rows, list(dict.fromkeys(texts)), verifier)
    if any("english" in row for row in rows):
        cost(rows)


if __name__ == "__main__":
    main()
