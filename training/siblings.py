"""Generates look-alike things with values dealt at random, so that only the sources tell whose value is whose."""

import json
import random
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

import yaml

from training.corpus import Group, split_list

_RANGE = re.compile(r"<(\d+)-(\d+)(?:/(\d+))?>")
_OTHER = {"yes": "no", "no": "yes"}
Answer = tuple[str | None, str]


@dataclass(frozen=True)
class Attribute:
    label: str
    question: str
    values: tuple[str, ...]
    predicates: tuple[str, ...]
    kind: str

    @property
    def binary(self) -> bool:
        return self.kind == "yes, no"


def _expand(spec: str, pools: dict[str, str]) -> list[str]:
    if found := _RANGE.search(spec):
        numbers = range(int(found[1]), int(found[2]) + 1, int(found[3] or 1))
        return [spec.replace(found[0], f"{number:,}") for number in numbers]
    return split_list(pools.get(spec, spec), ",")


def _attribute(line: str, pools: dict[str, str]) -> Attribute:
    label, question, spec, predicates = split_list(line, "|")
    return Attribute(
        label, question, tuple(_expand(spec, pools)), tuple(split_list(predicates, ";")), _RANGE.sub("", spec)
    )


def _cap(text: str) -> str:
    if found := re.match(r"<<(.*?)>>", text):
        return re.sub(r"(<<|~~[!?=])(\w)", lambda m: m[1] + m[2].upper(), found[0]) + text[found.end() :]
    return text[:1].upper() + text[1:]


def _sentences(*clauses: str) -> str:
    return " ".join(f"{_cap(clause)}." for clause in clauses)


def _table(rows: list[list[str]], rng: random.Random) -> str:
    if rng.random() < 0.4:
        rows = [list(column) for column in zip(*rows, strict=True)]
    lines = ["| " + " | ".join(map(_cap, row)) + " |" for row in rows]
    return "\n".join([lines[0], "|" + "---|" * len(rows[0]), *lines[1:]])


class Scene:
    """A few things of one family, with their values."""

    def __init__(self, rng: random.Random, noun: str, names: dict[str, str], attributes: list[Attribute]) -> None:
        self.rng, self.noun, self.names = rng, noun, names
        self.things = rng.sample(list(names), rng.choice([2, 2, 3]))
        self.attributes = rng.sample(attributes, rng.choice([2, 3, 3, 4]) if len(self.things) == 2 else 2)
        self.facts: dict[tuple[str, Attribute], str] = {}
        self.used: set[str] = set()
        self.complete = True
        for attribute in self.attributes:
            free = [value for value in attribute.values if value not in self.facts.values()]
            pool = ["yes", "no", rng.choice(["yes", "no"])] if attribute.binary else free
            for thing, value in zip(self.things, rng.sample(pool, len(self.things)), strict=True):
                self.facts[thing, attribute] = value

    def shuffled(self, items: list[Any]) -> list[Any]:
        return self.rng.sample(items, len(items))

    def known(self, thing: str) -> list[Attribute]:
        return self.shuffled([attribute for attribute in self.attributes if (thing, attribute) in self.facts])

    def slot(self, thing: str, attribute: Attribute) -> str:
        value = self.facts[thing, attribute]
        if attribute.binary:
            return f"<<{value}~~!{_OTHER[value]}>>"
        near = [(other == attribute, v) for (_, other), v in self.facts.items() if other.kind == attribute.kind]
        wrong = [v for same, v in near if v != value for _ in range(2 if same else 1)]
        if not wrong or self.rng.random() < 0.1:
            wrong = [v for v in attribute.values if v != value]
        return f"<<{value}~~{'?' if attribute.kind.startswith('some ') else '!'}{self.rng.choice(wrong)}>>"

    def predicate(self, thing: str, attribute: Attribute, slotted: bool = False) -> str:
        """Answers mostly take a wording that the sources did not."""
        fresh = [wording for wording in attribute.predicates if wording not in self.used]
        wording = self.rng.choice(fresh if slotted and fresh and self.rng.random() < 0.8 else attribute.predicates)
        if not slotted:
            self.used.add(wording)
        value = self.facts[thing, attribute]
        if attribute.binary:
            right, wrong = wording.split("/")[:: 1 if value == "yes" else -1]
            return f"<<{right}~~!{wrong}>>" if slotted else right
        return wording.replace("_", self.slot(thing, attribute) if slotted else value)

    def follow_up(self, thing: str, attribute: Attribute, slotted: bool = False) -> str:
        if not attribute.binary and not attribute.kind.startswith("some ") and self.rng.random() < 0.35:
            value = self.slot(thing, attribute) if slotted else self.facts[thing, attribute]
            return f"{self.rng.choice(['the', 'its'])} {attribute.label} is {value}"
        subject = self.rng.choice(["it", "it", "it", f"this {self.noun}", f"the {self.noun}"])
        return f"{subject} {self.predicate(thing, attribute, slotted)}"

    def paragraph(self, thing: str, titled: bool = False) -> str:
        first, *rest = self.known(thing)
        if titled:
            title = self.rng.choice(["@\n", "## @\n", "@. ", "@: ", "**@**\n", "Title: @\n"])
            body = _sentences(*(self.follow_up(thing, attribute) for attribute in [first, *rest]))
            return title.replace("@", _cap(thing.removeprefix("the "))) + body
        opening = f"{thing} {self.predicate(thing, first)}"
        if rest and self.rng.random() < 0.3:
            opening += f" and {self.predicate(thing, rest.pop())}"
        return _sentences(opening, *(self.follow_up(thing, attribute) for attribute in rest))

    def contrast(self, attribute: Attribute, slotted: bool = False) -> str:
        things = self.shuffled([thing for thing in self.things if (thing, attribute) in self.facts])
        values = [self.slot(t, attribute) if slotted else self.facts[t, attribute] for t in things]
        roll = 1.0 if attribute.binary or attribute.kind.startswith("some ") else self.rng.random()
        if roll < 0.07 and len(things) == 2:
            pair, both = " and ".join(things), " and ".join(values)
            return f"For {pair}, the {attribute.label} is {both} respectively."
        if roll < 0.4:
            lead, joint = f"the {attribute.label} is ", " and "
            parts = [f"{value} for {thing}" for value, thing in zip(values, things, strict=True)]
        else:
            differ = len({self.facts[thing, attribute] for thing in things[-2:]}) == 2
            lead, joint = "", self.rng.choice([", and ", "; ", *([", while ", ", whereas ", ", but "] * differ)])
            parts = [f"{thing} {self.predicate(thing, attribute, slotted)}" for thing in things]
        if len(parts) == 3 and not lead:
            return _sentences(parts[0], joint.join(parts[1:]))
        return _sentences(lead + joint.join(filter(None, [", ".join(parts[:-1]), parts[-1]])))

    def bullets(self, thing: str, slotted: bool = False) -> str:
        style = self.rng.choice(["- {}: {}", "- **{}:** {}", "* {}: {}", "", ""])
        lines = []
        for attribute in self.known(thing):
            value = self.slot(thing, attribute) if slotted else self.facts[thing, attribute]
            fragment = "- " + _cap(self.predicate(thing, attribute, slotted))
            lines.append(style.format(_cap(attribute.label), value) if style else fragment)
        return "\n".join(lines)

    def table(self, slotted: bool = False) -> str:
        columns = self.shuffled(self.attributes)
        cell = self.slot if slotted else lambda thing, attribute: self.facts[thing, attribute]
        rows = [[self.names[thing], *(cell(thing, a) for a in columns)] for thing in self.shuffled(self.things)]
        return _table([[self.noun, *(attribute.label for attribute in columns)], *rows], self.rng)

    def record(self, thing: str) -> dict[str, str | bool]:
        flags: dict[str, str | bool] = {"yes": True, "no": False}
        values = {a.label.replace(" ", "_"): self.facts[thing, a] for a in self.known(thing)}
        return {self.noun: self.names[thing]} | {key: flags.get(value, value) for key, value in values.items()}

    def sources(self) -> list[str]:
        things, roll = self.shuffled(self.things), self.rng.random()
        if roll < 0.38:
            return [self.paragraph(thing, titled=roll < 0.19) for thing in things]
        if roll < 0.54:
            return [" ".join(map(self.paragraph, things))]
        if roll < 0.74:
            parts = [self.contrast(attribute) for attribute in self.attributes]
            return parts if roll < 0.59 else [" ".join(parts)]
        if roll < 0.83:
            return ["\n\n".join(f"## {_cap(self.names[thing])}\n{self.bullets(thing)}" for thing in things)]
        if roll < 0.93 and self.complete:
            return [self.table()]
        return [json.dumps([self.record(thing) for thing in things], ensure_ascii=False)]

    def answer(self) -> Answer:
        rng = self.rng
        thing, sibling = rng.sample(self.things, 2)
        first, *rest = self.known(thing)
        asked = first.question.replace("@", thing)
        about = rng.choice(["Tell me about @.", "What should I know about @?", "Details on @?"]).replace("@", thing)
        predicate, roll = self.predicate(thing, first, True), rng.random()
        if roll < 0.2:
            if rest and roll < 0.07:
                predicate += f" and {self.predicate(thing, rest[0], True)}"
            return rng.choice([asked, None]), _sentences(f"{thing} {predicate}")
        if roll < 0.42 and rest:
            tail = [self.follow_up(thing, attribute, True) for attribute in rest[:2]]
            return rng.choice([about, None]), _sentences(f"{thing} {self.predicate(thing, first)}", *tail)
        if roll < 0.54:
            return asked, _sentences(self.follow_up(thing, first, True))
        if roll < 0.62:
            return asked, _sentences(self.slot(thing, first))
        if roll < 0.66 and not first.binary and not first.kind.startswith("some "):
            return self.yes_or_no(thing, first)
        if roll < 0.78:
            lead = rng.choice(["Here's what I found on @:", "About @:", "Key details for @:", "For @:"])
            return rng.choice([about, None]), f"[[{lead.replace('@', thing)}]]\n{self.bullets(thing, True)}"
        return self.comparison(thing, sibling, first, roll)

    def yes_or_no(self, thing: str, attribute: Attribute) -> Answer:
        holder = self.rng.choice([t for t in self.things if (t, attribute) in self.facts])
        question = f"Is it true that {thing} {self.predicate(holder, attribute)}?"
        return question, "<<Yes~~!No>>." if holder == thing else "<<No~~!Yes>>."

    def comparison(self, thing: str, sibling: str, attribute: Attribute, roll: float) -> Answer:
        """An answer that involves several things. `roll` is the draw that chose this kind, and picks its form."""
        if roll < 0.85 and self.complete:
            question = f"Compare {', '.join(self.things[1:])} and {self.things[0]}."
            return self.rng.choice([question, None]), self.table(True)
        if roll < 0.9 and self.facts.get((sibling, attribute)) != self.facts[thing, attribute]:
            return None, self.swapped_subject(thing, sibling, attribute)
        return self.rng.choice(["How do they differ?", None]), self.contrast(attribute, True)

    def swapped_subject(self, thing: str, sibling: str, attribute: Attribute) -> str:
        mark = "!" if (sibling, attribute) in self.facts and not attribute.kind.startswith("some ") else "?"
        return _sentences(f"<<{thing}~~{mark}{sibling}>> {self.predicate(thing, attribute)}")

    def with_gap(self) -> tuple[list[str], list[Answer]]:
        """The sources give one attribute for the sibling only."""
        thing, sibling = self.rng.sample(self.things, 2)
        attribute = self.rng.choice(self.attributes)
        del self.facts[thing, attribute]
        self.complete = False
        sources, (stated, *others) = self.sources(), self.known(thing)
        borrowed, true = self.predicate(sibling, attribute), self.predicate(thing, stated)
        if others:
            text = _sentences(f"{thing} {true}", f"it <<{self.predicate(thing, others[0])}~~?{borrowed}>>")
        else:
            text = _sentences(f"{thing} <<{true}~~?{borrowed}>>")
        return sources, [(None, text), (None, self.swapped_subject(sibling, thing, attribute)), self.answer()]

    def two_hop(self, links: list[str]) -> tuple[list[str], list[Answer]]:
        thing, sibling = self.rng.sample(self.things, 2)
        link, subject, asker = split_list(self.rng.choice(links), "|")
        sources = self.sources()
        sources.insert(self.rng.choice([0, len(sources)]), link.format(thing=thing, other=sibling, noun=self.noun))
        subject, asker = subject.format(noun=self.noun), asker.format(noun=self.noun)
        answers: list[Answer] = []
        for attribute in self.known(thing)[:3]:
            named = _sentences(f"{subject} {self.predicate(thing, attribute, True)}")
            text = named if self.rng.random() < 0.8 else _sentences(self.slot(thing, attribute))
            answers.append((attribute.question.replace("@", asker), text))
        return sources if self.rng.random() < 0.6 else ["\n".join(sources)], answers


def _relation(rng: random.Random, data: dict[str, Any]) -> tuple[list[str], list[Answer]]:
    sources, answers = [], list[Answer]()
    pool = rng.choice(list(data["relations"]))
    names = rng.sample(_expand(pool, data["pools"]), 4)
    for line, pair in zip(rng.sample(data["relations"][pool], 2), (names[:2], names[2:]), strict=True):
        wordings = split_list(line, ";")
        sources.append(_sentences(rng.choice(wordings).format(*pair)))
        right, wrong = rng.choice(wordings).format(*pair), rng.choice(wordings).format(*pair[::-1])
        answers.append((None, _sentences(f"<<{right}~~!{wrong}>>")))
    return [" ".join(sources)], answers


def _rule(rng: random.Random, data: dict[str, Any]) -> tuple[list[str], list[Answer]]:
    sources, answers = [], list[Answer]()
    for line in rng.sample(data["rules"], 2):
        outcomes, conditions, question = split_list(line, "|")
        granted, denied = zip(*(pair.split("/") for pair in split_list(outcomes, ";")), strict=True)
        met, unmet = zip(*(pair.split("/") for pair in split_list(conditions, ";")), strict=True)
        # Either branch may be the one that grants the outcome, so common sense cannot tell.
        if rng.random() < 0.4:
            met, unmet = unmet, met
        yes, no, when, unless = (rng.choice(options) for options in (granted, denied, met, unmet))
        forms = [f"{yes} only if {when}", f"{yes}, unless {unless}", f"{yes}, except when {unless}"]
        forms += [f"{no} unless {when}", f"if {when}, {yes}. Otherwise, {no}", f"{yes}, but only when {when}"]
        sources.append(_sentences(rng.choice(forms)))
        yes, no, when, unless = (rng.choice(options) for options in (granted, denied, met, unmet))
        link = rng.choice(["if", "as long as", "provided that", "when"])
        forms = [f"{yes} <<{link} {when}~~=unless {unless}~~!{link} {unless}~~!even if {unless}~~!in every case>>"]
        forms += [f"if {unless}, <<{no}~~!{yes}>>", f"<<{yes}~~!{no}>> {link} {when}"]
        answers.append((rng.choice([question, None]), _sentences(rng.choice(forms))))
        case, right, wrong = rng.choice([(when, f"yes, {yes}", f"no, {no}"), (unless, f"no, {no}", f"yes, {yes}")])
        answers.append((f"{_sentences(case)} {question}", _sentences(f"<<{right}~~!{wrong}>>")))
    return sources, rng.sample(answers, 3)


def groups(rng: random.Random) -> Iterator[Group]:
    """An endless stream of short sources, each with two or three answer templates."""
    data = yaml.safe_load((Path(__file__).parent / "corpus" / "families.yaml").read_text(encoding="utf-8"))
    attributes = {key: _attribute(line, data["pools"]) for key, line in data["attributes"].items()}
    for number in count():
        roll = rng.random()
        if roll < 0.15:
            sources, answers = (_relation if roll < 0.075 else _rule)(rng, data)
        else:
            noun, pattern, pool, keys = split_list(rng.choice(data["families"]), "|")
            names = {(pattern or f"the _ {noun}").replace("_", name): name for name in _expand(pool, data["pools"])}
            scene = Scene(rng, noun, names, [attributes[key] for key in keys.split()])
            if roll < 0.28:
                sources, answers = scene.two_hop(data["links"])
            elif roll < 0.4:
                sources, answers = scene.with_gap()
            else:
                sources, answers = scene.sources(), [scene.answer() for _ in range(3)]
        yield Group(f"siblings/{number}", sources, answers)
