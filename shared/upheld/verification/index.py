"""An index of the passages of an answer's sources."""

import math
import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from upheld.domain.case import Source
from upheld.domain.result import Evidence
from upheld.verification.english.words import ANAPHOR, closed_compounds, terms
from upheld.verification.passages import Passage
from upheld.verification.reading.sources import read_passages
from upheld.verification.values import Value, find_values

Query = dict[str, float]
"""Terms and their weights."""

_CANDIDATES = 32
_NEARBY = 0.6
"""The worth of a term in a passage's heading or antecedent."""
_TOKEN = re.compile(r"[A-Za-z]{1,12}|\d{1,3}|\S")


@dataclass(frozen=True, slots=True, eq=False)
class Entry:
    """A passage with all that search needs."""

    number: int
    first: int
    """The number of its source's first entry."""
    source: Source
    passage: Passage
    values: list[Value]
    terms: Query
    antecedent: "Entry | None"
    """The sentence that its opening pronoun leans on."""

    @property
    def size(self) -> int:
        """About how many characters of prose it is worth in a premise, where figures and headings cost more."""
        passage = self.passage
        length = max(len(passage.text), 3 * len(_TOKEN.findall(passage.text)))
        return length + (8 + len(passage.heading) // 2 if passage.structured else 0)

    def match(self, query: Query) -> float:
        shared = sum(weight * self.terms[term] for term, weight in query.items() if term in self.terms)
        return shared / (1 + len(self.passage.text) / 600)

    def through(self, last: "Entry") -> Evidence:
        """The stretch of the source from this passage to the end of another."""
        return Evidence(source_id=self.source.id, start=self.passage.start, end=last.passage.end)


def search_terms(text: str, values: Iterable[Value]) -> Query:
    """What a text is found by: its stems, their pairs and openings, and its values whatever their spelling."""
    stems = terms(text)
    found = {f"{left} {right}": 0.4 for left, right in pairwise(stems)}
    found |= {stem[:5] + "-": 0.25 for stem in stems if len(stem) >= 5}
    found |= {stem: 0.3 if stem.isdigit() else 1.0 for stem in (*stems, *closed_compounds(text))}
    for value in values:
        found |= dict.fromkeys(value.keys, 0.5)
        if value.dimension:
            found[f"#{value.dimension}"] = 0.6
    return found


class SourceIndex:
    """The sources of one answer. Their order makes no difference to what is found."""

    def __init__(self, sources: Iterable[Source]) -> None:
        self.entries: list[Entry] = []
        self._holders: dict[str, list[int]] = {}
        self._terms_by_source: defaultdict[int, set[str]] = defaultdict(set)
        self._postings: dict[str, tuple[np.ndarray, np.ndarray]] = {}
        for source in sorted(set(sources), key=lambda source: (source.text, source.id)):
            first = len(self.entries)
            for passage in read_passages(source.text):
                self._add(source, first, passage)

    def __contains__(self, term: str) -> bool:
        return term in self._holders

    def by_rarity(self, query: Query) -> Query:
        """The terms that the sources have, the common ones weighing less."""
        # Not relative to the size of the index, so that irrelevant sources do not change the ranking.
        return {t: weight / (1 + 0.5 * math.log(len(self._holders[t]))) for t, weight in query.items() if t in self}

    def candidates(self, query: Query, within: Collection[str]) -> list[Entry]:
        """The passages worth a closer look, from the sources with these ids or, given none, from all."""
        scores = np.zeros(len(self.entries))
        for term, weight in query.items():
            if term not in self._postings:
                holders = self._holders[term]
                self._postings[term] = np.array(holders), np.array([self.entries[n].terms[term] for n in holders])
            numbers, weights = self._postings[term]
            scores[numbers] += weight * weights
        if within:
            scores *= np.array([entry.source.id in within for entry in self.entries], dtype=bool)
        matching = np.flatnonzero(scores)
        ranked = matching[np.argsort(-scores[matching], kind="stable")]
        # A long claim has parts that the best passages all miss, so each rare term brings its own.
        rare = [n for term in query if len(self._holders[term]) <= 2 for n in self._holders[term] if scores[n]]
        return [self.entries[n] for n in dict.fromkeys([*ranked[:_CANDIDATES].tolist(), *rare])]

    def mentions(self, term: str, beside: Iterable[Entry]) -> bool:
        """Whether a term is anywhere in the sources of these passages."""
        return any(term in self._terms_by_source[entry.first] for entry in beside)

    def quoted(self, statement: str, within: Collection[str]) -> Evidence | None:
        """The passage that is this very statement, word for word. Part of a passage could drop its "not"."""
        equal = self._by_wording[_wording(statement)]
        return next((entry.through(entry) for entry in equal if not within or entry.source.id in within), None)

    @cached_property
    def _by_wording(self) -> defaultdict[str, list[Entry]]:
        entries = defaultdict(list)
        for entry in self.entries:
            entries[_wording(entry.passage.text)].append(entry)
        return entries

    def _add(self, source: Source, first: int, passage: Passage) -> None:
        number, antecedent, nearby = len(self.entries), None, passage.heading
        if number > first and not passage.structured and ANAPHOR.search(passage.text[:24]):
            earlier = self.entries[-1].antecedent
            antecedent = earlier if earlier and number - earlier.number <= 3 else self.entries[-1]
            nearby += f" {antecedent.passage.text[:80]}"
        values = find_values(passage.text) if passage.values is None else list(passage.values)
        found = dict.fromkeys(terms(nearby), _NEARBY)
        found |= dict.fromkeys([*search_terms(passage.text, values), *terms(passage.aliases)], 1.0)
        if passage.structured:  # The key "take_out" should be found by "takeout".
            key = passage.text.partition(":")[0].split()
            found |= dict.fromkeys(terms(" ".join(left + right for left, right in pairwise(key))), 1.0)
        self.entries.append(Entry(number, first, source, passage, values, found, antecedent))
        self._terms_by_source[first].update(found)
        for term in found:
            self._holders.setdefault(term, []).append(number)


def _wording(text: str) -> str:
    return text.casefold().strip(" .!。！।")
