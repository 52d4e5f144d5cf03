"""Picks the passages that a claim is judged against."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from upheld.domain.conversation import Speaker
from upheld.verification.answer.context import Context
from upheld.verification.english.speech import CORRECTION, PRESENT, WITHDRAWN
from upheld.verification.english.words import ANAPHOR, related, terms
from upheld.verification.index import Entry, SourceIndex
from upheld.verification.search_terms import Query, search_terms
from upheld.verification.subjects import EVERYTHING, Focus
from upheld.verification.values import Value, find_values

_MOST_PICKS = 9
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
_SMALL_RECORD = 260
"""A record of up to this many characters is read whole."""
_FROM_THE_USER = 240
"""Characters of the user's words that may go beside better evidence."""


@dataclass(frozen=True, slots=True)
class Scope:
    """The passages that may speak for one claim."""

    index: SourceIndex
    focus: Focus = EVERYTHING
    within: Collection[str] = ()
    """The ids of the sources that may, or none if all may."""

    def admits(self, entry: Entry) -> bool:
        is_within = not self.within or entry.source.id in self.within
        return is_within and entry not in self.index.questions and self.focus.admits(entry)

    def candidates(self, query: Query, *, from_the_user: bool) -> list[Entry]:
        def admits(entry: Entry) -> bool:
            return (entry.speaker is Speaker.USER) == from_the_user and self.admits(entry)

        return self.index.candidates(query, admits)


@dataclass(frozen=True, slots=True)
class Selection:
    """Passages for one claim."""

    query: Query
    scope: Scope
    picks: list[Entry]
    """The passages that match the claim, best first."""
    entries: list[Entry]
    """Those and their surroundings, in reading order."""

    def including(self, added: Iterable[Entry]) -> "Selection":
        """The same, with further picks."""
        picks = list(dict.fromkeys([*self.picks, *added]))
        return replace(self, picks=picks, entries=_reading_order({*self.entries, *picks}, self.entries + picks))


def select(scope: Scope, statement: str, claimed: Sequence[Value], context: Context) -> Selection:
    """Cover a statement's terms with passages."""
    index = scope.index
    own = search_terms(statement, claimed)
    query = index.by_rarity(_query(index, own, statement, context))
    budget = min(300 + 2.6 * len(statement), 820)
    chosen: set[Entry] = set()
    picks = _cover(index, scope.candidates(query, from_the_user=False), query, chosen, budget)
    picks += _replacements(scope, query, picks, chosen)
    said = _users_words(scope, query, own, picks, chosen, budget)
    leads = bool(said) and (not picks or said[0].match(query) > picks[0].match(query))
    picks = said + picks if leads else picks + said
    # With no word in common, the opening passages are the best guess.
    anchors = picks or _openings(scope)
    size = sum(entry.size for entry in chosen)
    for entry in filter(scope.admits, _surroundings(index, anchors[:3])):
        if entry not in chosen and (not chosen or size + entry.size <= _FILLED):
            chosen.add(entry)
            size += entry.size
    return Selection(query, scope, picks, _reading_order(chosen, anchors))


def widen(selection: Selection, doubted: str) -> Selection:
    """Add the passages that speak of the words that the model doubted."""
    scope, index = selection.scope, selection.scope.index
    own = search_terms(doubted, find_values(doubted))
    focus = index.by_rarity({other: 0.5 for term in own for other in related(term)} | own)
    query = {term: 0.15 * weight for term, weight in selection.query.items()} | focus
    chosen = set(selection.entries)
    candidates = [entry for entry in index.candidates(query, scope.admits) if entry not in chosen]
    added = _cover(index, [entry for entry in candidates if entry.match(focus)], query, chosen, _WIDER)
    picks = selection.picks + added
    return replace(selection, picks=picks, entries=_reading_order(chosen, selection.entries + added))


def _query(index: SourceIndex, own: Query, statement: str, context: Context) -> Query:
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


def _cover(index: SourceIndex, candidates: list[Entry], query: Query, chosen: set[Entry], budget: float) -> list[Entry]:
    """Greedily pick what adds most to the picks so far. They and what they need beside them join `chosen`."""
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
        added = _with_its_company(index, entry, whole_record=not is_echo) - chosen
        cost = sum(new.size for new in added)
        if picks and (size + cost > budget or (is_echo and echoes == _MOST_ECHOES)):
            continue
        picks.append(entry)
        chosen |= added
        size, echoes = size + cost, echoes + (is_echo and bool(added))
        for term in covered:
            remaining[term] *= _REPEAT
    return picks


def _with_its_company(index: SourceIndex, entry: Entry, *, whole_record: bool) -> set[Entry]:
    """A passage with its antecedent, or a field with the rest of a small record."""
    if entry.passage.record and entry.is_short_field and whole_record:
        fields = index.fields[entry.source, entry.passage.record]
        is_small = len(fields) <= 8 and sum(field.size for field in fields) <= _SMALL_RECORD
        # Each of a list of flags stands alone.
        if is_small and not all(field.passage.text.endswith((": yes", ": no", ": unknown")) for field in fields):
            return set(fields)
    return {entry, entry.antecedent or entry}


def _replacements(scope: Scope, query: Query, picks: list[Entry], chosen: set[Entry]) -> list[Entry]:
    """Where the best passage tells of what once held, the one that tells what holds now."""
    if not picks or not WITHDRAWN.search(picks[0].passage.text):
        return []
    others = (entry for entry in scope.candidates(query, from_the_user=False) if entry not in chosen)
    present = list(islice((entry for entry in others if PRESENT.search(entry.passage.text)), 1))
    chosen.update(present)
    return present


def _users_words(
    scope: Scope, query: Query, own: Query, picks: list[Entry], chosen: set[Entry], budget: float
) -> list[Entry]:
    """What the user said of the claim. It is searched apart, so that it never crowds out what would overrule it."""
    candidates = scope.candidates(query, from_the_user=True)
    best = picks[0].match(query) if picks else 0
    uncovered = {term: query[term] for term in own if term in query and all(term not in e.terms for e in chosen)}
    telling = [e for e in candidates if e.match(uncovered) >= max(0.25 * best, 0.3) or e.match(query) > best]
    if not scope.index.is_conversation and picks:  # A lone question has the claim's words whether it is right or not.
        telling = [entry for entry in telling if entry.match(uncovered) >= max(0.5 * best, 1)]
    leads = any(entry.match(query) > best for entry in telling)
    said = _cover(scope.index, telling, query, chosen, budget if leads else _FROM_THE_USER)
    corrections = _corrections(scope, said, query)
    chosen.update(corrections)
    return said + corrections


def _corrections(scope: Scope, said: list[Entry], query: Query) -> list[Entry]:
    """The user's later sentences that may take back these, as "make it 55" does with no word in common."""
    if not said:
        return []
    earliest = min(entry.number for entry in said)
    later = [entry for entry in scope.index.users_words[-40:] if entry.number > earliest and entry not in said]
    correcting = [entry for entry in later if CORRECTION.search(entry.passage.text) and scope.admits(entry)]
    return sorted(correcting, key=lambda entry: (-entry.match(query) - 0.5 * bool(entry.values), -entry.number))[:2]


def _openings(scope: Scope) -> list[Entry]:
    """The first passages of the latest tool result, or else of the evidence."""
    results = [entries for document, entries in scope.index.documents.items() if document.speaker is Speaker.TOOL]
    entries = results[-1] if results and not scope.within else scope.index.entries
    return list(islice((e for e in entries if e.speaker is not Speaker.USER and scope.admits(e)), 3))


def _surroundings(index: SourceIndex, anchors: Sequence[Entry]) -> Iterator[Entry]:
    """These passages, the openings of their documents and their neighbours, the most useful first."""
    for reach in range(4):
        for anchor in anchors:
            opening = anchor.number if anchor.speaker is Speaker.SYSTEM else anchor.first
            for number in (anchor.number + reach, anchor.number - reach) if reach else (anchor.number, opening):
                if anchor.first <= number < len(index.entries) and index.entries[number].first == anchor.first:
                    yield index.entries[number]


def _reading_order(entries: set[Entry], ranked: Sequence[Entry]) -> list[Entry]:
    """The best passage's source first, then the turns as they came, and each one's passages as they stand in it."""
    sources = [entry.first for entry in ranked]

    def place(entry: Entry) -> tuple[int, int]:
        return len(sources) if entry.speaker else sources.index(entry.first), entry.number

    return sorted(entries, key=place)
