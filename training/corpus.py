"""Reads our own model-written corpus, and draws faithful and faulty answers from it. README.md has the format."""

import random
import re
import zlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from benchmark.labelled import Row

_ENTRY = re.compile(r"^(#|[SRQA]:) ?(.*(?:\n(?![SRQA]:|# .*\n[SR]:).*)*)", re.M)
_MARKUP = re.compile(r"<<(.*?)>>(?!>)|\[\[(.*?)\]\]", re.S)
_LABELS = {"!": "contradicted", "?": "unsupported"}


@dataclass
class Group:
    """Sources, and the answers that were written from them."""

    name: str
    sources: list[str] = field(default_factory=list)
    answers: list[tuple[str | None, str]] = field(default_factory=list)

    @property
    def held_out(self) -> bool:
        """One group in sixteen is kept from the encoder, for calibration."""
        return zlib.crc32(self.name.encode()) % 16 == 0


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
    """One answer from a template, as a labelled row. Each slot is faulty with the given chance."""
    answer, position = "", 0
    spans, idle = [], []
    for markup in _MARKUP.finditer(template):
        answer += template[position : markup.start()]
        position = markup.end()
        if markup[1] is None:
            text = _MARKUP.sub(lambda slot: (slot[1] or "").split("~~")[0], markup[2])
            idle.append({"start": len(answer), "end": len(answer) + len(text)})
        else:
            first, *others = markup[1].split("~~")
            faults = [option for option in others if option[:1] in _LABELS]
            if faults and rng.random() < fault_rate:
                fault = rng.choice(faults)
                text = re.sub(r"\[\[|\]\]", "", fault[1:])
                # A fault of omission has no words of its own, so it falls on the word before.
                start = len(answer) if text.strip() else len(answer.rstrip()) - 1
                spans.append({"start": start, "end": len(answer) + len(text), "label": _LABELS[fault[0]]})
            else:
                text = rng.choice([first, *(option[1:] for option in others if option[:1] == "=")])
                if text.strip().startswith("[["):
                    text = re.sub(r"\[\[|\]\]", "", text)
                    idle.append({"start": len(answer), "end": len(answer) + len(text)})
        answer += text
    return {
        "group": group.name,
        "question": question,
        "sources": group.sources,
        "answer": answer + template[position:],
        "hallucinated": bool(spans),
        "spans": spans,
        "idle": idle,
    }
