"""Makes labelled replies from real agents' transcripts and our labels for them. README.md has the format."""

import random
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from benchmark.labelled import Row
from training.corpus import FAULT_LABELS
from upheld.verification.values import find_values

_LINE = re.compile(r"(\d+) ([!?-]) (.+?)(?: => ([!?])(.*))?")


class Mark(NamedTuple):
    """Words of a reply that are at fault or assert nothing, or that a twin has other words for."""

    sign: str
    words: str
    replacement: str | None


def read_marks(folder: Path) -> dict[str, dict[int, list[Mark]]]:
    """By transcript and by the position of the reply. A transcript that is here was read whole."""
    marks: dict[str, dict[int, list[Mark]]] = {}
    for line in (line for path in sorted(folder.glob("*.txt")) for line in path.read_text().splitlines()):
        if line.startswith("# "):
            replies = marks.setdefault(line[2:].strip(), defaultdict(list))
        elif found := _LINE.fullmatch(line.rstrip()):
            replies[int(found[1])].append(Mark(found[4] or found[2], found[3], found[5]))
    return marks


def replies(transcript: Row, marks: dict[int, list[Mark]], rng: random.Random) -> Iterator[tuple[Row, list[Row]]]:
    """Each reply of a transcript as a labelled row, with its twins."""
    messages = transcript["messages"]
    for position, message in enumerate(messages):
        if message["role"] != "assistant" or not (answer := message.get("content")) or position < 2:
            continue
        own = [mark for mark in marks.get(position, ()) if mark.words in answer]
        spans = [_span(answer, mark) for mark in own if mark.replacement is None and mark.sign in FAULT_LABELS]
        idle = [_span(answer, mark) for mark in own if mark.sign == "-"]
        row = {"group": transcript["group"], "messages": messages[:position], "answer": answer}
        edits = [(answer.index(m.words), m.words, m.replacement, m.sign) for m in own if m.replacement is not None]
        twins = [_twin(row, *edit) for edit in [*edits, *_other_value(answer, messages[:position], rng)]]
        yield row | {"hallucinated": bool(spans), "spans": spans, "some_idle": idle}, twins


def _span(answer: str, mark: Mark) -> Row:
    start = answer.index(mark.words)
    return {"start": start, "end": start + len(mark.words), "label": FAULT_LABELS.get(mark.sign)}


def _twin(row: Row, start: int, words: str, replacement: str, sign: str) -> Row:
    answer = row["answer"][:start] + replacement + row["answer"][start + len(words) :]
    span = {"start": start, "end": start + max(len(replacement), 1), "label": FAULT_LABELS.get(sign)}
    return row | {"answer": answer, "hallucinated": True, "spans": [span]}


def _other_value(answer: str, earlier: list[Row], rng: random.Random) -> Iterator[tuple[int, str, str, str]]:
    """One digit of an amount or an identifier changed, so that nothing earlier has the result."""
    values = [value for value in find_values(answer) if value.dimension in ("dollars", "literal")]
    if not values:
        return
    value = rng.choice(values)
    words = answer[value.start : value.end]
    if digits := [place for place, character in enumerate(words) if character.isdigit()]:
        place = rng.choice(digits)
        changed = words[:place] + rng.choice("123456789".replace(words[place], "")) + words[place + 1 :]
        if changed.lstrip("$") not in str(earlier):
            yield value.start, words, changed, ""
