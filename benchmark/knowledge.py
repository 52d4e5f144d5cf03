"""What it costs, in accuracy, time and memory, to check answers against 1,000 pages and not their own passages."""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path

import psutil

from benchmark.labelled import Row, read_rows
from benchmark.metrics import measure, outcome
from upheld import Case, KnowledgeBase, Verifier
from upheld.inference.loading import load_scorer
from upheld.settings import Settings

CHARACTERS = 3_000_000
_SHOWN = ("balanced accuracy", "false alarms", "faults blocked", "false blocks")


def haystack(rows: list[Row], unrelated: list[Row]) -> list[Row]:
    """Every row's sources, among news articles and web passages. The rows' own come from several businesses."""
    texts, size = [source["text"] for row in rows for source in row["sources"]], 0
    for row in sorted(unrelated, key=lambda row: row["kind"], reverse=True):
        if size < CHARACTERS:
            texts += [source["text"] for source in row["sources"]]
            size += sum(len(source["text"]) for source in row["sources"])
    return [{"id": f"file-{number}.txt", "text": text} for number, text in enumerate(dict.fromkeys(texts))]


def compare(rows: list[Row], documents: list[Row]) -> None:
    """Each answer is checked both ways in turn, so that other work on the machine weighs on both alike."""
    verifier = Verifier(scorer=load_scorer(Settings.load(cache=False, threads=1)))
    verifier.verify("The model is warm.", ["The model is cold."])
    started = time.process_time()
    knowledge = KnowledgeBase(documents)
    print(f"{knowledge.characters:,} characters in {len(documents):,} documents", end=", ")
    print(f"indexed in {time.process_time() - started:.1f} s of CPU time. Checker {verifier.fingerprint}\n")

    ways = {"Its own sources": None, "The knowledge base": knowledge}
    outcomes, seconds = {way: [] for way in ways}, dict.fromkeys(ways, 0.0)
    for row in rows:
        for way, shared in ways.items():
            case = Case.parse(row | {"sources": []} if shared else row)
            started = time.process_time()
            [result] = verifier.verify_many([case], knowledge=shared)
            seconds[way] += time.process_time() - started
            outcomes[way].append(outcome(row | {"evidence_text": None}, result))

    print(f"| {len(rows)} answers, each against | {' | '.join(_SHOWN)} | CPU ms an answer |\n{'|---' * 6}|")
    for way in ways:
        figures = " | ".join(f"{measure(outcomes[way])[name]:.3f}" for name in _SHOWN)
        print(f"| {way} | {figures} | {1000 * seconds[way] / len(rows):.0f} |")
    alone, buried = seconds.values()
    print(f"\nAn answer costs {buried / alone:.2f} times as much.")


def follow_memory(rows: list[Row], documents: list[Row], answers: int) -> None:
    """Run the command with a report. The shortest answers repeat, so the model's cache serves most and it ends soon."""
    shortest = sorted(rows, key=lambda row: len(row["answer"]))[:20]
    with tempfile.TemporaryDirectory() as scratch:
        folder, logs = Path(scratch, "docs"), Path(scratch, "logs.jsonl")
        folder.mkdir()
        for document in documents:
            (folder / document["id"]).write_text(document["text"], encoding="utf-8")
        lines = (json.dumps({"question": row["question"], "answer": row["answer"]}) + "\n" for row in cycle(shortest))
        logs.write_text("".join(islice(lines, answers)))
        command = ["verify", logs, "--source", folder, "--json", "--html", Path(scratch, "report.html")]
        print("\n| Answers checked | Resident MB |\n|---|---|")
        with subprocess.Popen([sys.executable, "-m", "upheld", *command], stdout=subprocess.PIPE) as process:
            for done, _ in enumerate(process.stdout, 1):
                if done in (answers // 10, answers // 2, answers * 19 // 20):
                    print(f"| {done:,} | {psutil.Process(process.pid).memory_info().rss / 1e6:.0f} |")
        if process.returncode not in (0, 1):
            sys.exit(f"The command exited with {process.returncode}.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("labelled", type=Path, help="Labelled answers with their sources.")
    parser.add_argument("unrelated", type=Path, help="Rows whose sources are the unrelated text.")
    parser.add_argument("--answers", type=int, default=10_000, help="For the run that follows memory. 0 skips it.")
    arguments = parser.parse_args()
    rows = read_rows(arguments.labelled)
    documents = haystack(rows, read_rows(arguments.unrelated))
    compare(rows, documents)
    if arguments.answers:
        follow_memory(rows, documents, arguments.answers)


if __name__ == "__main__":
    main()
