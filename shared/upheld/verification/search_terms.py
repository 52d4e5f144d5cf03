"""What a passage is found by, and what a claim looks for."""

import threading
from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

from cachetools import LRUCache

from upheld import text_caches
from upheld.interruptions import checkpoint
from upheld.verification.english.words import closed_compounds, terms
from upheld.verification.languages import ENGLISH, Language
from upheld.verification.languages.length import reach
from upheld.verification.passages import Passage, Record
from upheld.verification.reading.sources import read_passages
from upheld.verification.values import Value, find_values, notation_of
from upheld.verification.values.units import MONEY

Query = dict[str, float]
"""Terms and their weights."""

_NEARBY = 0.6
"""The worth of a term in a passage's heading, record or antecedent."""
_NAME_IN_ENGLISH = 0.5
_REMEMBERED_CHARACTERS = 150_000
"""A character takes about 100 bytes once it is read."""


class Searchable(NamedTuple):
    """A passage with its values and terms."""

    passage: Passage
    values: list[Value]
    terms: Query
    antecedent: int | None
    """The position of the sentence that its opening pronoun leans on."""


def search_terms(text: str, values: Iterable[Value], language: Language = ENGLISH) -> Query:
    """A text's stems, their pairs and openings, and its values whatever their spelling."""
    stems = language.terms(text)
    found = {f"{left} {right}": 0.4 for left, right in pairwise(stems)}
    found |= {stem[:5] + "-": 0.25 for stem in stems if len(stem) >= 5}
    if not language.is_english:
        found |= dict.fromkeys(_names_in_english(text), _NAME_IN_ENGLISH)
    found |= {stem: 0.3 if stem.isdigit() else 1.0 for stem in (*stems, *closed_compounds(text))}
    for value in values:
        found |= dict.fromkeys(value.keys, 0.5)
        if value.dimension:
            found[f"#{kind_of(value)}"] = 0.6
    return found


def _names_in_english(text: str) -> list[str]:
    """Each language cuts a name to a stem of its own. In the English one, texts of any two languages meet."""
    return terms(" ".join(word for word in text.split() if word[0].isupper()))


def kind_of(value: Value) -> str:
    """Values of one kind can stand in each other's place. A record seldom names its currency, so money is one kind."""
    return "money" if value.dimension in MONEY else value.dimension


def read(text: str, title: str) -> list[Searchable]:
    """The passages of a text, in order."""
    read_so_far: list[Searchable] = []
    surroundings: dict[tuple[str, Record | None, str, str], Query] = {}
    for passage in read_passages(text):
        checkpoint()
        language = passage.language
        place = (passage.heading, passage.record, passage.author, language.code)
        if place not in surroundings:
            surroundings[place] = dict.fromkeys(language.terms(f"{title} {_surrounding_words(passage)}"), _NEARBY)
        antecedent = _antecedent(passage, read_so_far)
        found = dict(surroundings[place])
        if antecedent is not None:
            found |= dict.fromkeys(language.terms(read_so_far[antecedent].passage.text[:80]), _NEARBY)
        values = (
            find_values(passage.text, notation_of(language.code)) if passage.values is None else list(passage.values)
        )
        found |= dict.fromkeys(_own_terms(passage, values), 1.0)
        read_so_far.append(Searchable(passage, values, found, antecedent))
    return read_so_far


_remembered: LRUCache[tuple[str, str], tuple[int, list[Searchable]]] = LRUCache(
    _REMEMBERED_CHARACTERS, getsizeof=lambda sized: sized[0]
)
_remembering = threading.Lock()


def read_once(text: str, title: str) -> list[Searchable]:
    """As `read`, for a text that will come again: each request of a conversation repeats its earlier turns."""
    with _remembering:
        known = _remembered.get((text, title))
    if known is None:
        known = len(text) + 100, read(text, title)
        if known[0] <= _REMEMBERED_CHARACTERS:
            with _remembering:
                _remembered[text, title] = known
    return known[1]


def _forget() -> None:
    with _remembering:
        _remembered.clear()


text_caches.register(_forget)


def _surrounding_words(passage: Passage) -> str:
    labels = [record.label for record in passage.lineage()[:2]]
    names = [record.name for record in passage.lineage() if record.name]
    # The keys of a name are left out, or "order" would find every field of every order.
    naming_values = [field.partition(": ")[2] or field for name in names[:2] for field in name.split(", ")]
    return " ".join([passage.heading, passage.author, *labels, *naming_values])


def _antecedent(passage: Passage, earlier: list[Searchable]) -> int | None:
    if not earlier or passage.structured or not passage.language.leans_back(passage.text[: reach(passage.text, 24)]):
        return None
    further_back = earlier[-1].antecedent
    return further_back if further_back is not None and len(earlier) - further_back <= 3 else len(earlier) - 1


def _own_terms(passage: Passage, values: list[Value]) -> list[str]:
    # The key "take_out" should be found by "takeout".
    joined_key = " ".join(left + right for left, right in pairwise(passage.key.split()))
    # The label is part of a field's key: "prices" for "economy: 96".
    label = passage.record.label if passage.record and passage.record.parent else ""
    # An English key may have a value in any language.
    key = "" if passage.language.is_english else passage.key
    own = search_terms(passage.text, values, passage.language)
    return [*own, *terms(f"{passage.aliases} {joined_key} {label} {key}")]
