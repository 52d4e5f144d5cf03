"""Finds the few sections of a knowledge base that bear on a claim."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np

from upheld.verification.english.words import closed_compounds, related, terms
from upheld.verification.search_terms import Query

Matches = dict[str, tuple[np.ndarray, np.ndarray]]
"""For each term that some section has, those sections in order, and what it adds to the score of each."""

_MOST_SECTIONS = 4
_CANDIDATES = 24
_RIVAL = 0.75
"""A section that scores this share of the best is read too, since it may be the one that is meant or that overrules."""
_LEAST_GAIN = 0.15
"""What a lesser section must add to those already picked, as a share of what the claim's own words gave the best."""
_LEAST_SCORE = 0.3
"""Below this share of the best score, a section has a word of the claim by chance."""
_MUCH, _ON_TOPIC = 0.3, 0.5
"""A section other than the best needs this share of the claim's score, or this of the best score for its context."""
_PAIR = 0.25
_FIGURE = 0.3
"""Some section of a thousand has any figure, so a wrong one must not lead the search there."""
_RELATED = 0.25
_RARITY = 1.5
"""The power of BM25's weight for rarity. Among thousands of sections, several common words meet by chance."""
_SATURATION, _LENGTH_WEIGHT = 0.6, 0.6
"""BM25's k1 and b. The first is low: what counts is how much of a claim a section has, not how often."""


def terms_of(text: str) -> list[str]:
    """A text's stems and their pairs. Its values are left unread, since they are most of the cost of an index."""
    stems = terms(text)
    return [*stems, *closed_compounds(text), *(f"{left} {right}" for left, right in pairwise(stems))]


def query_of(text: str, weight: float = 1.0) -> Query:
    found = terms_of(text)
    query = {other: weight * _RELATED for term in found for other in related(term)[:3]}
    return query | {term: weight * (_PAIR if " " in term else _FIGURE if term.isdigit() else 1) for term in found}


class Postings:
    """For each term, the sections that have it and its BM25 weight in each. It takes 16 bytes for each such pair."""

    def __init__(self, texts: Iterable[str]) -> None:
        hashes, counts = [np.empty(0, np.int64)], [np.empty(0, np.float32)]
        for text in texts:
            counted = Counter(terms_of(text))
            hashes.append(np.fromiter(map(hash, counted), np.int64, len(counted)))
            counts.append(np.fromiter(counted.values(), np.float32, len(counted)))
        self.size = len(hashes) - 1
        lengths = np.array([len(each) for each in hashes[1:]], np.int64)
        sections = np.repeat(np.arange(self.size, dtype=np.int32), lengths)
        relative_lengths = lengths * self.size / max(lengths.sum(), 1)
        damping = _SATURATION * (1 - _LENGTH_WEIGHT + _LENGTH_WEIGHT * relative_lengths).astype(np.float32)
        frequencies, all_hashes = np.concatenate(counts), np.concatenate(hashes)
        order = np.argsort(all_hashes, kind="stable")
        self._hashes, self._sections = all_hashes[order], sections[order]
        self._weights = (frequencies / (frequencies + damping[sections]))[order]

    def matches(self, query: Query) -> Matches:
        hashes = np.fromiter(map(hash, query), np.int64, len(query))
        starts, ends = self._hashes.searchsorted(hashes), self._hashes.searchsorted(hashes, side="right")
        found = {}
        for (term, weight), start, end in zip(query.items(), starts, ends, strict=True):
            if end > start:
                rarity = math.log(1 + self.size / (end - start)) ** _RARITY
                found[term] = self._sections[start:end], weight * rarity * self._weights[start:end]
        return found


def best_sections(postings: Postings, claim: Query, context: Query, among: Sequence[int] | None = None) -> list[int]:
    """The section that fits the claim and its context best, its rivals, and those with the rest of the claim."""
    own = postings.matches(claim)
    around = postings.matches({term: weight for term, weight in context.items() if term not in claim})
    scores = _scores(postings, own | around)
    numbers = np.flatnonzero(scores) if among is None else np.array(among, np.int64)
    ranked = numbers[np.argsort(-scores[numbers], kind="stable")[:_CANDIDATES]]
    ranked = ranked[scores[ranked] >= _LEAST_SCORE * scores[ranked].max(initial=0)]
    if not len(ranked):
        return []
    # Among thousands of sections, some have a few of any claim's words. Those are about something else.
    by_term, in_context = _by_term(own, ranked), _scores(postings, postings.matches(context))
    has_much_of_it = by_term.sum(axis=1) >= _MUCH * _best_possible(own)
    is_on_topic = in_context[ranked] > _ON_TOPIC * in_context.max()
    kept = has_much_of_it | is_on_topic | (ranked == ranked[0])
    ranked, by_term = ranked[kept], by_term[kept]
    picks = [rank for rank in range(min(len(ranked), 3)) if scores[ranked[rank]] >= _RIVAL * scores[ranked[0]]]
    return [int(ranked[rank]) for rank in _covering(by_term, picks)]


def best_section(postings: Postings, query: Query) -> list[int]:
    """The one that fits best, or none if no section has any of the terms."""
    scores = _scores(postings, postings.matches(query))
    return [int(scores.argmax())] if scores.any() else []


def _scores(postings: Postings, matches: Matches) -> np.ndarray:
    scores = np.zeros(postings.size)
    for sections, weights in matches.values():
        scores[sections] += weights
    return scores


def _best_possible(matches: Matches) -> float:
    return sum(float(weights.max()) for _, weights in matches.values())


def _by_term(matches: Matches, candidates: np.ndarray) -> np.ndarray:
    """What each term, a column, adds to the score of each candidate, a row."""
    table = np.zeros((len(candidates), len(matches)))
    for column, (sections, weights) in enumerate(matches.values()):
        places = np.minimum(sections.searchsorted(candidates), len(sections) - 1)
        table[:, column] = np.where(sections[places] == candidates, weights[places], 0)
    return table


def _covering(table: np.ndarray, picks: list[int]) -> list[int]:
    """The picks, and the rows that add enough to them."""
    picks = list(picks)
    while len(picks) < _MOST_SECTIONS:
        gains = table[:, ~table[picks].any(axis=0)].sum(axis=1)
        if gains.max() <= _LEAST_GAIN * table[0].sum():
            break
        picks.append(int(gains.argmax()))
    return picks
