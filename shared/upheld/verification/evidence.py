"""Picks the passages that a claim is judged against."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, islice

from upheld.domain.result import Evidence
from upheld.verification.answer.context import Context
from upheld.verification.english.words import ANAPHOR, related, terms
from upheld.verification.index import Entry, Query, SourceIndex, search_terms
from upheld.verification.values import Value, find_values, restate

_MOST_PICKS = 8
_REPEAT = 0.3
"""The worth of a term that an earlier pick has too. Above zero, so that a passage that disagrees gets in."""
_LEAST_GAIN = 0.2
"""What a pick must add, as a share of what the first gave."""
_MOST_ECHOES = 3
"""Picks that bring no new term."""
_FILLED = 300
"""Characters up to which a premise is filled with neighbouring passages."""
_WIDER = 420
"""Characters that a second look may add."""
_MOST_EVIDENCE = 600


@dataclass(frozen=True, slots=True)
class Selection:
    """Passages for one claim."""

    query: Query
    within: Collection[str]
    """The ids of the sources that were searched, or none if all were."""
    picks: list[Entry]
    """The passages that match the claim, best first."""
    entries: list[Entry]
    """Those and their surroundings, in reading order."""

    def premise(self, statement: str, claimed: Sequence[Value]) -> str:
        """The passages as one text, with their values written as the statement writes them."""
        sources = []
        for _, entries in groupby(self.entries, lambda entry: entry.first):
            parts: list[str] = []
            shown: tuple[str, ...] = ("",)
            for entry in entries:
                heading, text = entry.passage.heading, restate(entry.passage.text, entry.values, statement, claimed)
                parts += [] if heading in shown else [f"({heading})"]
                parts.append(f"{text}." if text[-1:].isalnum() else text)
                shown = ("", heading, entry.passage.text)
            sources.append(" ".join(parts))
        return " | ".join(sources)

    def evidence(self) -> tuple[Evidence, ...]:
        """The telling picks and their antecedents, with neighbours joined, in few enough characters to read."""
        telling = list(self._telling())
        antecedents = [pick.antecedent for pick in telling[:2] if pick.antecedent]
        # A lesser pick often names the claim's subject, and the sentence after it says what is really so.
        dependents = [entry for entry in self.entries if entry.antecedent in telling[1:]]
        kept: list[Entry] = []
        size = 0
        for entry in dict.fromkeys([*telling[:2], *antecedents, *dependents, *telling[2:]]):
            cost = entry.passage.end - entry.passage.start + 8
            if not kept or size + cost <= _MOST_EVIDENCE:
                kept.append(entry)
                size += cost
        in_order = enumerate(sorted(kept, key=lambda entry: entry.number))
        runs = [
            [entry for _, entry in run] for _, run in groupby(in_order, lambda at: (at[1].number - at[0], at[1].first))
        ]
        return tuple(run[0].through(run[-1]) for run in sorted(runs, key=lambda run: min(map(kept.index, run))))

    def _telling(self) -> Iterator[Entry]:
        """The passages that rival the best, go on from it, or speak of a part of the claim that it leaves out."""
        left = dict(self.query)
        for pick in dict.fromkeys(self.picks and self.picks + self.entries):
            best = self.picks[0]
            follows = (pick.first, pick.number) == (best.first, best.number + 1)
            rivals = pick.match(self.query) >= (0.2 if follows else 0.45) * best.match(self.query)
            if rivals or pick.match(left) >= 0.12 * best.match(self.query):
                yield pick
                left = {term: weight for term, weight in left.items() if term not in pick.terms}


def select(
    index: SourceIndex, statement: str, claimed: Sequence[Value], context: Context, within: Collection[str] = ()
) -> Selection:
    """Cover a statement's terms with passages, from the sources with ids `within` or from all."""
    query = index.by_rarity(_query(index, statement, claimed, context))
    chosen: set[Entry] = set()
    picks = _cover(index.candidates(query, within), query, chosen, min(300 + 2.6 * len(statement), 820))
    # With no word in common, the opening passages are the best guess.
    anchors = picks or list(islice((e for e in index.entries if not within or e.source.id in within), 3))
    size = sum(entry.size for entry in chosen)
    for entry in _surroundings(index, anchors[:3]):
        if entry not in chosen and (not chosen or size + entry.size <= _FILLED):
            chosen.add(entry)
            size += entry.size
    return Selection(query, within, picks, _reading_order(chosen, anchors))


def widen(index: SourceIndex, selection: Selection, doubted: str) -> Selection:
    """Add the passages that speak of the words that the model doubted."""
    own = search_terms(doubted, find_values(doubted))
    focus = index.by_rarity({other: 0.5 for term in own for other in related(term)} | own)
    query = {term: 0.15 * weight for term, weight in selection.query.items()} | focus
    chosen = set(selection.entries)
    candidates = [entry for entry in index.candidates(query, selection.within) if entry not in chosen]
    added = _cover([entry for entry in candidates if entry.match(focus)], query, chosen, _WIDER)
    picks = selection.picks + added
    return replace(selection, picks=picks, entries=_reading_order(chosen, selection.entries + added))


def _query(index: SourceIndex, statement: str, claimed: Sequence[Value], context: Context) -> Query:
    own = search_terms(statement, claimed)
    # A fragment such as "Yes" says little by itself, so its context leads the search.
    lean = max(0.3, 1 - 0.15 * sum(own.values()))
    query: Query = {}
    for part, most in ((context.earlier, 5), (context.question, 8)):
        found = search_terms(part, find_values(part))
        scale = lean * min(1, most / (sum(found.values()) or 1))
        query |= {term: scale * weight for term, weight in found.items()}
    if ANAPHOR.search(statement[:40]):  # The pronoun most likely stands for how the earlier sentence began.
        query |= dict.fromkeys(terms(context.earlier)[:3], 0.8)
    for term in own:
        matches = [other for other in related(term) if other in index][:3]
        query |= dict.fromkeys(matches, 0.12 if term in index else 0.45)
    return query | own


def _cover(candidates: list[Entry], query: Query, chosen: set[Entry], budget: float) -> list[Entry]:
    """Greedily pick what adds most to the picks so far. They and their antecedents join `chosen`."""
    picks: list[Entry] = []
    remaining = dict(query)
    best = size = echoes = 0.0
    while candidates and len(picks) < _MOST_PICKS:
        gains = [entry.match(remaining) for entry in candidates]
        gain = max(gains)
        entry, best = candidates.pop(gains.index(gain)), best or gain
        if gain < _LEAST_GAIN * best:
            break
        covered = [term for term, weight in entry.terms.items() if weight == 1 and term in query]
        is_echo = all(remaining[term] < query[term] for term in covered)
        added = {entry, entry.antecedent or entry} - chosen
        cost = sum(new.size for new in added)
        if picks and (size + cost > budget or (is_echo and echoes == _MOST_ECHOES)):
            continue
        picks.append(entry)
        chosen |= added
        size, echoes = size + cost, echoes + is_echo
        for term in covered:
            remaining[term] *= _REPEAT
    return picks


def _surroundings(index: SourceIndex, anchors: Sequence[Entry]) -> Iterator[Entry]:
    """These passages, the openings of their sources and their neighbours, the most useful first."""
    for reach in range(4):
        for anchor in anchors:
            for number in (anchor.number + reach, anchor.number - reach) if reach else (anchor.number, anchor.first):
                if anchor.first <= number < len(index.entries) and index.entries[number].first == anchor.first:
                    yield index.entries[number]


def _reading_order(entries: set[Entry], ranked: Sequence[Entry]) -> list[Entry]:
    """The best passage's source first, and each source's passages as they stand in it."""
    sources = [entry.first for entry in ranked]
    return sorted(entries, key=lambda entry: (sources.index(entry.first), entry.number))
