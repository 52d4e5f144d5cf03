"""Lists a record's fields as agents do, with one taken from a sibling or from the field beside it."""

import random
from collections import defaultdict
from collections.abc import Iterator

from benchmark.labelled import Row
from training import corpus
from upheld import Case
from upheld.domain.conversation import Speaker
from upheld.verification.index import Entry, SourceIndex

_LEAD_INS = ("Here are the details for {}:", "**{}**", "### {}", "This is what I found for {}:", "1. **{}**")
_ITEMS = ("- **{key}:** {value}", "- {key}: {value}", "- **{key}**: {value}")
_SENTENCES = ("The {key} of {name} is {value}.", "For {name}, the {key} is {value}.")
_OPPOSITES = {"yes": "no", "no": "yes"}


def listings(group: str, messages: list[Row], rng: random.Random) -> Iterator[Row]:
    """A faithful and a faulty reply about one of the named records in a conversation's tool results."""
    index = SourceIndex((), Case.parse({"messages": messages, "answer": ""}).turns)
    fields = [entry for entry in index.entries if entry.speaker is Speaker.TOOL and _is_listable(entry)]
    by_name = defaultdict(list)
    for entry in fields:
        if name := next((record.name for record in entry.passage.lineage() if record.name), ""):
            by_name[name].append(entry)
    if not by_name:
        return
    name, own = rng.choice(sorted(by_name.items(), key=lambda item: item[0]))
    unnamed = [entry for entry in own if entry.passage.text not in name]
    slots = [slot for entry in rng.sample(unnamed, min(2, len(unnamed))) if (slot := _slot(entry, own, fields, rng))]
    template = _reply(name.split(", ")[0].partition(": ")[2], slots, rng)
    for fault_rate in (0, 1):
        answer, spans, _ = corpus.draw_text(template, fault_rate, rng)
        yield {"group": group, "messages": messages, "answer": answer, "hallucinated": bool(spans), "spans": spans}


def _reply(name: str, slots: list[tuple[str, str]], rng: random.Random) -> str:
    if rng.random() < 0.3:
        return " ".join(rng.choice(_SENTENCES).format(key=key, value=value, name=name) for key, value in slots)
    item = rng.choice(_ITEMS)
    lines = [f"  {item.format(key=key.title(), value=value)}" for key, value in slots]
    return "\n".join([rng.choice(_LEAD_INS).format(name), *lines])


def _is_listable(entry: Entry) -> bool:
    return entry.is_short_field and not entry.is_argument and entry.field_value not in ("unknown", "none", "")


def _slot(entry: Entry, own: list[Entry], fields: list[Entry], rng: random.Random) -> tuple[str, str] | None:
    key, value, record = entry.passage.key, entry.field_value, entry.passage.record
    kinds = [found.dimension for found in entry.values]
    held = {other.field_value for other in own if other.passage.key == key}
    siblings = [other for other in fields if other.passage.key == key]
    beside = [o for o in own if kinds and o.passage.record is record and [v.dimension for v in o.values] == kinds]
    wrong = [_OPPOSITES[value]] if value in _OPPOSITES else sorted({o.field_value for o in siblings + beside} - held)
    if not wrong or record is None:
        return None
    label = record.label if record.parent and record.family is None else ""
    return f"{key} {label}".strip(), f"<<{value}~~!{rng.choice(wrong)}>>"
