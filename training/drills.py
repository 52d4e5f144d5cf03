"""Generates short cases that each drill one skill, with values at random so that only the evidence tells the label."""

import json
import random
from collections.abc import Callable, Iterator
from datetime import UTC, date, datetime, timedelta
from pathlib import Path
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

import yaml

from benchmark.labelled import Row
from training import corpus
from training.corpus import split_list

_ZONES = {
    "America/New_York": ("ET", "Eastern time", "New York time"),
    "America/Los_Angeles": ("PT", "Pacific time"),
    "America/Chicago": ("CT", "Chicago time"),
    "Europe/Berlin": ("Berlin time",),
    "Asia/Tokyo": ("JST", "Tokyo time"),
}
_GOODS = ("kettle", "lamp", "backpack", "monitor", "jacket", "blender", "tent", "chair", "helmet", "speaker")
_MEASURES = ("Revenue", "Sign-ups", "Visits", "Orders", "Complaints", "Downloads")
_EVENTS = ("webinar", "maintenance window", "interview", "call", "lesson", "launch")
Templates = dict[str, Any]


class Drill(NamedTuple):
    """Evidence, perhaps a question, and an answer with slots."""

    evidence: list[str]
    question: str | None
    template: str
    in_conversation: bool = False


def rows(rng: random.Random) -> Iterator[Row]:
    """Each drill faithful and faulty, without end. Its evidence is now sources, now a system message or a tool's."""
    templates = yaml.safe_load((Path(__file__).parent / "corpus/drills.yaml").read_text())
    while True:
        drill = rng.choice(_KINDS)(templates, rng)
        case = _as_case(drill, rng)
        for fault_rate in (0, 1):
            answer, spans, idle = corpus.draw_text(drill.template, fault_rate, rng)
            yield case | {"answer": answer, "hallucinated": bool(spans), "spans": spans, "idle": idle}


def _as_case(drill: Drill, rng: random.Random) -> Row:
    if not drill.in_conversation and rng.random() < 0.6:
        return {"sources": drill.evidence, "question": drill.question}
    rules = " ".join(text for text in drill.evidence if not text.startswith("{"))
    messages = [{"role": "system", "content": rules}, {"role": "user", "content": drill.question or "Any news?"}]
    return {"messages": messages + [{"role": "tool", "content": t} for t in drill.evidence if t.startswith("{")]}


def _capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def short_answer(templates: Templates, rng: random.Random) -> Drill:
    """A value of the evidence is no answer to a question about something else."""
    facts = [split_list(line, "|") for line in templates["facts"]]
    kind = rng.choice(facts)[0]
    alike = [fact for fact in facts if fact[0] == kind]
    asked, *others = rng.sample(alike, min(3, len(alike)))
    right, *wrong = rng.sample(split_list(templates["fillers"][kind], ","), len(others) + 1)
    sentences = [fact[3].format(value) for fact, value in zip(others, wrong, strict=True)]
    stop = rng.choice(["", "."])
    if rng.random() < 0.5:
        # The faithful reply would be a refusal, which no model reads, so a sentence that is there stands in for it.
        template = f"<<{sentences[0]}~~?{_capital(rng.choice(wrong))}{stop}>>"
    else:
        sentences.append(asked[3].format(right))
        template = f"<<{_capital(right)}~~!{_capital(rng.choice(wrong))}>>{stop}"
    return Drill([" ".join(rng.sample(sentences, len(sentences)))], asked[2], template)


def users_belief(templates: Templates, rng: random.Random) -> Drill:
    """What the user says of the business, or asks, loses to the instructions and is no evidence without them."""
    own, other = (split_list(line, "|") for line in rng.sample(templates["facts"], 2))
    right, wrong = map(own[3].format, rng.sample(split_list(templates["fillers"][own[0]], ","), 2))
    beside = other[3].format(rng.choice(split_list(templates["fillers"][other[0]], ",")))
    said = rng.choice(templates["beliefs"]).format(rng.choice([wrong, wrong, right]).rstrip("."))
    if rng.random() < 0.7:
        return Drill([f"{beside} {right}"], said, f"<<{right}~~!{wrong}>>", in_conversation=True)
    return Drill([beside], said, f"<<{beside}~~?{wrong}>>", in_conversation=True)


def withdrawn_fact(templates: Templates, rng: random.Random) -> Drill:
    kind, subject, question, _ = split_list(
        rng.choice([f for f in templates["facts"] if not f.startswith("year")]), "|"
    )
    old, new = (f"in {v}" if kind == "place" else v for v in rng.sample(split_list(templates["fillers"][kind], ","), 2))
    words = {"subject": subject, "old": old, "new": new, "year": rng.randint(2015, 2025)}
    evidence = [_capital(rng.choice(templates[time]).format(**words)) for time in ("once_held", "holds_now")]
    template = f"{_capital(subject)} <<is {new}~~=is {new}~~=used to be {old}~~!is {old}>>."
    return Drill(rng.choice([evidence, [" ".join(evidence)], evidence[::-1]]), rng.choice([question, None]), template)


def figure_against_a_limit(templates: Templates, rng: random.Random) -> Drill:
    own, other = (split_list(line, "|") for line in rng.sample(templates["limits"], 2))
    unit, limits, side, rule, said, if_so, if_not = own
    limit = int(rng.choice(limits.split()))
    figure = limit + rng.choice([-1, 1]) * rng.randint(1, max(2, int(0.6 * limit)))
    rules = [rule.format(unit.format(limit)), other[3].format(other[0].format(other[1].split()[0]))]
    yes, no = rng.choice(split_list(if_so, ";")), rng.choice(split_list(if_not, ";"))
    forms = [(f"Yes, {yes}.", f"No, {no}."), ("Yes.", "No."), (f"{_capital(yes)}.", f"Unfortunately, {no}.")]
    replies = rng.choices(forms, [3, 1, 2])[0]
    right, wrong = replies if (figure < limit) == (side == "under") else replies[::-1]
    return Drill([" ".join(rng.sample(rules, 2))], said.format(unit.format(figure)), f"<<{right}~~!{wrong}>>")


def state_of_a_record(templates: Templates, rng: random.Random) -> Drill:
    thing, states = rng.choice(sorted(templates["states"].items()))
    own, other = rng.sample(sorted(states), 2)
    key, prefix = rng.choice(["status", "state", "stage"]), rng.choice([f"{thing[:2].upper()}-", "#", "R"])
    records = [
        {f"{thing}_id": f"{prefix}{rng.randint(1000, 99999)}", "created": str(_day(rng))}
        | rng.choice([{}, {"total": rng.randint(9, 400), "currency": "USD"}])
        | {key: state}
        for state in (own, other)
    ]
    name = rng.choice([f"Your {thing} ", f"{_capital(thing)} "]) + records[0][f"{thing}_id"]
    right, wrong = (rng.choice(split_list(states[state], ";")) for state in (own, other))
    return Drill([json.dumps({f"{thing}s": rng.sample(records, 2)})], None, f"{name} <<{right}~~!{wrong}>>.")


def time_zone(templates: Templates, rng: random.Random) -> Drill:
    zone, names = rng.choice(sorted(_ZONES.items()))
    start = datetime.combine(_day(rng), datetime.min.time(), UTC) + timedelta(minutes=30 * rng.randrange(48))
    local, event = start.astimezone(ZoneInfo(zone)), rng.choice(_EVENTS)
    right, wrong = (
        f"{t:%-I:%M %p}" for t in (local, rng.choice([start, local + timedelta(hours=rng.choice([-1, 1]))]))
    )
    evidence = [json.dumps({"title": event, "start": f"{start:%Y-%m-%dT%H:%M:%SZ}"}), f"The user's zone is {zone}."]
    opening = rng.choice([f"The {event} begins at", "It begins at", "For you that is"])
    return Drill(evidence, rng.choice([None, "When is it?"]), f"{opening} <<{right}~~!{wrong}>> {rng.choice(names)}.")


def calendar(templates: Templates, rng: random.Random) -> Drill:
    today, days, event = _day(rng), rng.randint(3, 40), rng.choice(_EVENTS)
    day, off = today + timedelta(days), rng.choice([-2, -1, 1, 2])
    claims = [
        f"The {event} is <<{days}~~!{days + off}>> days away.",
        f"Your {event} is on <<{day:%A}~~!{day + timedelta(off):%A}>>, {day:%B %-d}.",
    ]
    return Drill([f"Today is {today}.", json.dumps({"title": event, "date": str(day)})], None, rng.choice(claims))


def sums(templates: Templates, rng: random.Random) -> Drill:
    first, second = rng.sample(_GOODS, 2)
    low, high = sorted(rng.randint(500, 30000) / 100 for _ in range(2))
    many, off = rng.randint(2, 6), rng.choice([-10, -2, -1, 0.5, 1, 3, 10, 20])
    opening, amount = rng.choice(
        [
            (f"The {first} and the {second} come to a total of", low + high),
            (f"The price difference between the {first} and the {second} is", high - low),
            (f"{many} of the {first} cost", many * low),
        ]
    )
    items = [{"name": first, "price": low}, {"name": second, "price": high}]
    return Drill([json.dumps({"items": items})], None, f"{opening} <<${amount:,.2f}~~!${abs(amount + off):,.2f}>>.")


def change(templates: Templates, rng: random.Random) -> Drill:
    measure, before, percent = rng.choice(_MEASURES), 20 * rng.randint(4, 200), 5 * rng.randint(1, 12)
    sign = rng.choice([-1, 1])
    right, wrong = [rng.choice(["rose", "grew", "went up"]), rng.choice(["fell", "dropped"])][::sign]
    first, second = rng.choice([("2024", "2025"), ("March", "April"), ("Q1", "Q2")])
    source = f"{measure} stood at {before} in {first} and {before + sign * before * percent // 100} in {second}."
    slot = f"<<{right} by {percent}%~~!{wrong} by {percent}%~~!{right} by {percent + rng.choice([3, 5, 10])}%>>"
    return Drill([source], None, f"{measure} {slot} from {first} to {second}.")


def _day(rng: random.Random) -> date:
    return date(2025, 1, 1) + timedelta(rng.randrange(900))


_KINDS: tuple[Callable[[Templates, random.Random], Drill], ...] = (
    *[short_answer, figure_against_a_limit, state_of_a_record] * 3,
    *[withdrawn_fact, users_belief] * 2,
    time_zone,
    calendar,
    sums,
    change,
)
