"""Reads the labelled data sets that benchmarks and training share."""

import gzip
import json
from pathlib import Path
from typing import Any

Row = dict[str, Any]


def read_rows(path: Path) -> list[Row]:
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def answer_of(row: Row) -> str:
    """A conversation's answer is its last message."""
    return row["answer"] if "answer" in row else row["messages"][-1]["content"]


def overlaps(spans: list[Row] | None, start: int, end: int) -> bool:
    """Whether any labelled span touches `answer[start:end]`."""
    return any(span["start"] < end and start < span["end"] for span in spans or ())
