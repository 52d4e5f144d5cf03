"""Reads our own model-written corpus, and draws faithful and faulty answers from it. README.md has the format."""

import random
import re
import zlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from benchmark.labelled import Row

_ENTRY = re.compile(r"^(#|[SRQA]:) ?(.*(?:\n(?![SRQA]:|# .*\n[SRQ]:).*)*)", re.M)
_SLOT = re.compile(r"<<(.*?)>>(?!>)", re.S)
_MARKUP = re.compile(rf"{_SLOT.pattern}|\[\[(.*?)\]\]", re.S)
FAULT_LABELS = {"!": "contradicted", "?": "unsupported"}


@dataclass
class Group:
    """Sources, and the answers that were written from them."""

    name: str
    sources: list[str] = field(default_factory=list)
    answers: list[tuple[str | None, str]] = field(default_factory=list)


def read_groups(folder: Path, stored: Mapping[str, str]) -> Iterator[Group]:
    """`stored` has the text of the public sources that the corpus names by id."""
    for path in sorted(folder.glob("*.txt")):
        groups: list[Group] = []
        question = None
        for kind, text in _ENTRY.findall(path.read_text()):
            if kind == "#":
                groups.append(Group(f"{path.name.split('.')[0]}/{text.strip()}"))
            elif kind == "Q:":
                question = text.strip()
            elif kind == "A:":
                groups[-1].answers.append((question, text.strip()))
                question = None
            else:
                groups[-1].sources.append(stored[text.strip()] if kind == "R:" else text.strip())
        yield from groups


def draw(group: Group, question: str | None, template: str, fault_rate: float, rng: random.Random) -> Row:
    """One answer from a template, as a labelled row."""
    answer, spans, idle = draw_text(template, fault_rate, rng)
    labels = {"hallucinated": bool(spans), "spans": spans, "idle": idle}
    return {"group": group.name, "question": question, "sources": group.sources, "answer": answer} | labels


def draw_text(template: str, fault_rate: float, rng: random.Random) -> tuple[str, list[Row], list[Row]]:
    """A text, its faults, and its stretches that assert nothing. Each slot is faulty with the given chance."""
    answer, position = "", 0
    spans, idle = [], []
    for markup in _MARKUP.finditer(template):
        answer += template[position : markup.start()]
        position = markup.end()
        option = _option(markup[1], fault_rate, rng) if markup[1] is not None else f"=[[{without_slots(markup[2])}]]"
        text = re.sub(r"\[\[|\]\]", "", option[1:])
        if option[0] in FAULT_LABELS:
            # A fault of omission has no words of its own, so it falls on the word before.
            start = len(answer) if text.strip() else len(answer.rstrip()) - 1
            spans.append({"start": start, "end": len(answer) + len(text), "label": FAULT_LABELS[option[0]]})
        elif option[1:].strip().startswith("[["):
            idle.append({"start": len(answer), "end": len(answer) + len(text)})
        answer += text
    return answer + template[position:], spans, idle


def without_slots(template: str) -> str:
    """A template with the first option in place of each slot."""
    return _SLOT.sub(lambda slot: slot[1].split("~~")[0], template)


def split_list(text: str, separator: str) -> list[str]:
    """The items of a list that a template file writes on one line."""
    return [part.strip() for part in text.split(separator)]


def is_held_out(group: str) -> bool:
    """One group in sixteen is kept from the encoder, for calibration."""
    return zlib.crc32(group.encode()) % 16 == 0


def _option(slot: str, fault_rate: float, rng: random.Random) -> str:
    """One of a slot's options, with its sign."""
    first, *others = slot.split("~~")
    faults = [option for option in others if option[:1] in FAULT_LABELS]
    if faults and rng.random() < fault_rate:
        return rng.choice(faults)
    return rng.choice([f"={first}", *(option for option in others if option[:1] == "=")])
