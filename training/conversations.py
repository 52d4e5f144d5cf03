"""Reads our model-written conversations, and draws faithful and faulty replies from them. README.md has the format."""

import random
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from benchmark.labelled import Row
from training import corpus

_KINDS = "SYS|USER|CALL|RESULT|FAILED|INSTEAD|S|A"
_ENTRY = re.compile(rf"^(#|(?:{_KINDS}):) ?(.*(?:\n(?!(?:{_KINDS}):|# .*\n(?:SYS|USER|S):).*)*)", re.M)
_DEPENDENT = re.compile(r"«(.*?)»", re.S)
_ROLES = {"SYS:": "system", "USER:": "user", "RESULT:": "tool"}


@dataclass
class Setting:
    """All that comes before a reply."""

    sources: list[str] = field(default_factory=list)
    messages: list[Row] = field(default_factory=list)

    def copy(self) -> "Setting":
        return Setting(list(self.sources), list(self.messages))


@dataclass
class Exchange:
    """A reply's template, and the settings in which it is true and in which its marked words are not."""

    group: str
    setting: Setting
    template: str
    twins: list[tuple[Setting, str]]
    """Each with the label that the marked words then have."""

    def draw(self, fault_rate: float, rng: random.Random) -> Row:
        return _row(self.group, self.setting, _DEPENDENT.sub(r"\1", self.template), fault_rate, rng)

    def draw_twins(self, rng: random.Random) -> Iterator[Row]:
        for setting, label in self.twins if _DEPENDENT.search(self.template) else ():
            parts = _DEPENDENT.split(self.template)
            parts[::2] = [corpus.without_slots(part) for part in parts[::2]]
            parts[1::2] = [f"<<~~{label}{corpus.draw_text(part, 0, rng)[0]}>>" for part in parts[1::2]]
            yield _row(self.group, setting, "".join(parts), 1, rng)


def read_exchanges(folder: Path) -> Iterator[Exchange]:
    for path in sorted(folder.glob("conversations/*.txt")):
        group, setting, twins, last = "", Setting(), [], ""
        for kind, text in ((kind, text.strip()) for kind, text in _ENTRY.findall(path.read_text())):
            if kind == "#":
                group, setting, twins = f"{path.stem}/{text}", Setting(), []
            elif kind == "A:":
                yield Exchange(group, setting.copy(), text, twins)
                reply = corpus.draw_text(_DEPENDENT.sub(r"\1", text), 0, random.Random(0))[0]
                setting.messages.append({"role": "assistant", "content": reply})
                twins = []
            elif kind == "FAILED:":
                twins = _without_success(setting, text)
            elif kind == "INSTEAD:":
                twins = list(_edited(setting, text, is_source=last == "S:"))
            else:
                for each in (setting, *(twin for twin, _ in twins)):
                    _add(each, kind, text)
            last = kind


def _add(setting: Setting, kind: str, text: str) -> None:
    if kind == "S:":
        setting.sources.append(text)
    elif kind == "CALL:":
        name, _, arguments = text.partition(" ")
        call = {"type": "function", "function": {"name": name, "arguments": arguments or "{}"}}
        setting.messages.append({"role": "assistant", "content": None, "tool_calls": [call]})
    else:
        setting.messages.append({"role": _ROLES[kind], "content": text})


def _without_success(setting: Setting, failure: str) -> list[tuple[Setting, str]]:
    """The last call failed, or was never made."""
    failed = Setting(list(setting.sources), [*setting.messages[:-1], {"role": "tool", "content": failure}])
    return [(failed, "!"), (Setting(list(setting.sources), setting.messages[:-2]), "?")]


def _edited(setting: Setting, edit: str, *, is_source: bool) -> Iterator[tuple[Setting, str]]:
    old, _, new = edit.partition(" => ")
    twin = setting.copy()
    if is_source:
        twin.sources[-1] = twin.sources[-1].replace(old, new, 1)
    else:
        twin.messages[-1] = twin.messages[-1] | {"content": (twin.messages[-1]["content"] or "").replace(old, new, 1)}
    if twin != setting:
        yield twin, "!"


def _row(group: str, setting: Setting, template: str, fault_rate: float, rng: random.Random) -> Row:
    answer, spans, idle = corpus.draw_text(template, fault_rate, rng)
    labels = {"hallucinated": bool(spans), "spans": spans, "idle": idle}
    return {"group": group, "sources": setting.sources, "messages": setting.messages, "answer": answer} | labels
