"""Inputs that need no data folder: a depot's facts, and answers that reword them, one claim in four wrongly."""

import json
from collections.abc import Callable
from itertools import product
from random import Random
from typing import Any, NamedTuple

from upheld import Claim, Decision, Label, Result, Tier

Row = dict[str, Any]
Shape = Callable[[list["Fact"]], list[str]]
"""Writes facts as the texts of sources."""

_SYLLABLES = ["ar", "bel", "cor", "dun", "el", "fen", "gal", "hol", "kel", "mar", "nor", "pen", "ton"]
_TOWNS = ["".join(parts).title() for parts in product(_SYLLABLES, repeat=4)]
_GOODS = ["lamps", "kettles", "bicycles", "blankets", "printers", "helmets", "tents", "clocks"]


class Fact(NamedTuple):
    town: str
    goods: str
    days: int

    def stated(self) -> str:
        return f"The {self.town} depot ships {self.goods} within {self.days} days."

    def reworded(self, rng: Random, wrong: float = 0.25) -> str:
        return f"{self.goods.title()} leave the {self.town} depot within {self.days + (rng.random() < wrong)} days."


def facts(rng: Random, count: int) -> list[Fact]:
    return [Fact(town, rng.choice(_GOODS), rng.randint(2, 40)) for town in rng.sample(_TOWNS, count)]


def prose(known: list[Fact]) -> list[str]:
    return [" ".join(map(Fact.stated, known))]


def unbroken(known: list[Fact]) -> list[str]:
    return [" ".join(fact.stated()[:-1].lower() for fact in known)]


def tiny_sources(known: list[Fact]) -> list[str]:
    return [*map(Fact.stated, known)]


def record(known: list[Fact]) -> list[str]:
    return [json.dumps({f"{town.lower()}_depot_days_to_ship_{goods}": days for town, goods, days in known})]


def table(known: list[Fact]) -> list[str]:
    rows = [("Depot", "Goods", "Days to ship"), ("---",) * 3, *known]
    return ["\n".join(f"| {' | '.join(map(str, row))} |" for row in rows)]


def case(rng: Random, *, claims: int = 3, known: int = 30, wrong: float = 0.25, shape: Shape = prose) -> Row:
    stated = facts(rng, known)
    answer = " ".join(fact.reworded(rng, wrong) for fact in rng.sample(stated, claims))
    return {"question": "How soon do the depots ship?", "sources": shape(stated), "answer": answer}


def in_german(rng: Random, *, known: int = 30) -> Row:
    """An answer of three claims in German, from English prose."""
    stated = facts(rng, known)
    claims = (
        f"Das Lager {town} verschickt innerhalb von {days + (rng.random() < 0.25)} Tagen."
        for town, _, days in rng.sample(stated, 3)
    )
    return {"question": "Wie schnell verschicken die Lager?", "sources": prose(stated), "answer": " ".join(claims)}


def conversation(rng: Random, *, known: int) -> Row:
    """An agent's reply of three claims, after a tool has listed the depots."""
    stated = facts(rng, known)
    call = {"id": "1", "type": "function", "function": {"name": "list_depots", "arguments": "{}"}}
    result = [{"depot": town, "goods": goods, "days_to_ship": days} for town, goods, days in stated]
    messages = [
        {"role": "user", "content": "How soon do the depots ship?"},
        {"role": "assistant", "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "1", "content": json.dumps(result)},
        {"role": "assistant", "content": " ".join(fact.reworded(rng) for fact in rng.sample(stated, 3))},
    ]
    return {"messages": messages}


def samples(rng: Random, count: int) -> list[str]:
    """Two meanings, in four wordings of each."""
    [fact] = facts(rng, 1)
    return [rng.choice(["", "I think that ", "As a rule, ", "In short: "]) + fact.reworded(rng) for _ in range(count)]


def labelled(rng: Random) -> tuple[Row, Result]:
    """A labelled answer of one claim, and a result for it that is mostly right."""
    row, wrong = case(rng, claims=1, known=1), rng.random() < 0.3
    risk = rng.betavariate(*((6, 1) if wrong else (1, 6)))
    label = Label.CONTRADICTED if risk > 0.5 else Label.SUPPORTED
    span = {"text": row["answer"], "start": 0, "end": len(row["answer"])}
    claim = Claim(**span, label=label, confidence=max(risk, 1 - risk), risk=risk, tier=Tier.NLI)
    decision = Decision.ALLOWED if label.passes else Decision.FLAGGED
    result = Result(id=None, decision=decision, risk=risk, abstained=False, checker="generated", claims=(claim,))
    return {**row, "hallucinated": wrong}, result
