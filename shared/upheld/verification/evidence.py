"""Picks the passages that a claim is judged against."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice

from upheld.domain.conversation import Speaker
from upheld.verification.answer.context import Context
from upheld.verification.english.speech import CORRECTION, PRESENT, WITHDRAWN
from upheld.verification.english.words import related
from upheld.verification.index import Entry, SourceIndex
from upheld.verification.languages import ENGLISH, Language, size
from upheld.verification.search_terms import Query, search_terms
from upheld.verification.subjects import EVERYTHING, Focus
from upheld.verification.values import Value, find_values, notation_of

_MOST_PICKS = 9
_REPEAT = 0.3
"""The worth of a term that an earlier pick has too. Above zero, so that a passage that disagrees gets in."""
_LEAST_GAIN = 0.2
"""What a pick must add, as a share of what the first gave."""
_MOST_ECHOES = 3
"""Picks that bring no new term."""
_FILLED = 300
"""Characters up to which a premise is filled with neighbouring passages."""
_FILLED_IN_CONVERSATION = 480
_FILLED_FROM_TURNS = 560
_WIDER = 420
"""Characters that a second look may add."""
_MOST_FIELDS = 8
_SMALL_RECORD = 260
"""A record of up to this many characters is read whole."""
_VOICES = (None, Speaker.SYSTEM, Speaker.USER)
_SHARES = {True: 0.8, False: 0.45}
"""Of the budget, for the voice with the best passage and for each other."""


@dataclass(frozen=True, slots=True)
class Scope:
    """The passages that may speak for one claim."""

    index: SourceIndex
    focus: Focus = EVERYTHING
    within: Collection[str] = ()
    """The ids of the sources that may, or none if all may."""
    language: Language = ENGLISH
    """The claim's."""
    close_in_meaning: Query = field(default_factory=dict)
    """The handles of the passages that were found by their meaning. English beside English needs none."""

    @property
    def is_multilingual(self) -> bool:
        return bool(self.index.foreign) or not self.language.is_english

    def admits(self, entry: Entry) -> bool:
        is_within = not self.within or entry.source.id in self.within
        return is_within and entry not in self.index.questions and self.focus.admits(entry)

    def candidates(self, query: Query, voice: Speaker | None) -> list[Entry]:
        return self.index.candidates(query, lambda entry: entry.voice is voice and self.admits(entry))


@dataclass(frozen=True, slots=True)
class Selection:
    """Passages for one claim."""

    query: Query
    scope: Scope
    picks: list[Entry]
    """The passages that match the claim, best first."""
    entries: list[Entry]
    """Those and their surroundings, in reading order."""

    @property
    def is_multilingual(self) -> bool:
        """Whether the claim, or any of its passages, needs the model for other languages."""
        return not self.scope.language.is_english or any(map(self._is_foreign, self.entries))

    @property
    def rests_on_unmeasured_language(self) -> bool:
        """Whether the best of its passages that are not the user's is in a language that we do not check."""
        best = next((entry for entry in [*self.picks, *self.entries] if entry.speaker is not Speaker.USER), None)
        return best is not None and self._is_foreign(best) and not best.passage.language.is_checked

    def _is_foreign(self, entry: Entry) -> bool:
        return not entry.passage.language.is_english and entry.source in self.scope.index.foreign

    def including(self, added: Iterable[Entry]) -> "Selection":
        """The same, with further picks."""
        picks = list(dict.fromkeys([*self.picks, *added]))
        return replace(self, picks=picks, entries=_reading_order({*self.entries, *picks}, self.entries + picks))


def select(scope: Scope, statement: str, claimed: Sequence[Value], context: Context) -> Selection:
    """Cover a statement's terms with passages."""
    index = scope.index
    own = search_terms(statement, claimed, scope.language)
    query = index.by_rarity(_query(scope, own, statement, context)) | scope.close_in_meaning
    search = _Search(scope, query, own, budget=min(300 + 2.6 * size(statement), 820))
    search.pick_from_each_voice()
    search.add_what_holds_now()
    search.add_corrections()
    if index.is_conversation:
        search.add_short_turns()
    # With no word in common, the opening passages are the best guess.
    unaided = all(pick.speaker is Speaker.USER for pick in search.picks)
    anchors = [*search.picks[:1], *_openings(scope), *search.picks[1:]] if unaided else search.picks
    search.fill_around(anchors[:3])
    return Selection(query, scope, search.picks, _reading_order(search.chosen, anchors))


def widen(selection: Selection, doubted: str) -> Selection:
    """Add the passages that speak of some words of the claim."""
    scope, index = selection.scope, selection.scope.index
    own = _terms_of(doubted, scope.language)
    focus = index.by_rarity({other: 0.5 for term in own for other in related(term)} | own)
    focus |= scope.close_in_meaning
    query = {term: 0.15 * weight for term, weight in selection.query.items()} | focus
    chosen = set(selection.entries)
    candidates = [entry for entry in index.candidates(query, scope.admits) if entry not in chosen]
    added = _cover(index, [entry for entry in candidates if entry.match(focus)], query, chosen, _WIDER)
    picks = selection.picks + added
    return replace(selection, picks=picks, entries=_reading_order(chosen, selection.entries + added))


def _terms_of(text: str, language: Language) -> Query:
    return search_terms(text, find_values(text, notation_of(language.code)), language)


def _query(scope: Scope, own: Query, statement: str, context: Context) -> Query:
    index, language = scope.index, scope.language
    # A fragment such as "Yes" says little by itself, so its context leads the search.
    lean = max(0.3, 1 - 0.15 * sum(own.values()))
    query: Query = {}
    for part, most in ((context.earlier, 5), (context.question, 8)):
        found = _terms_of(part, language)
        scale = lean * min(1, most / (sum(found.values()) or 1))
        query |= {term: scale * weight for term, weight in found.items()}
    if language.leans_back(statement[:40]):  # The pronoun most likely stands for how the earlier sentence began.
        query |= dict.fromkeys(language.terms(context.earlier)[:3], 0.8)
    for term in own if language.is_english else ():
        matches = [other for other in related(term) if other in index][:3]
        query |= dict.fromkeys(matches, 0.12 if term in index else 0.45)
    return query | own


def _cover(index: SourceIndex, candidates: list[Entry], query: Query, chosen: set[Entry], budget: float) -> list[Entry]:
    """Greedily pick what adds most to the picks so far. They and what they need beside them join `chosen`."""
    picks: list[Entry] = []
    remaining = dict(query)
    best = spent = echoes = 0.0
    while candidates and len(picks) < _MOST_PICKS:
        gains = [entry.match(remaining) for entry in candidates]
        gain = max(gains)
        entry, best = candidates.pop(gains.index(gain)), best or gain
        if gain < _LEAST_GAIN * best:
            break
        covered = [term for term, weight in entry.terms.items() if weight == 1 and term in query]
        covered += [entry.handle] if entry.handle in query else []
        if picks and entry.is_short_field and not covered:
            continue  # Only its record's name matched, as it does for each of the record's fields.
        is_echo = all(remaining[term] < query[term] for term in covered)
        added = _with_its_company(index, entry, whole_record=not is_echo) - chosen
        cost = sum(new.size for new in added)
        if picks and (spent + cost > budget or (is_echo and echoes == _MOST_ECHOES)):
            continue
        picks.append(entry)
        chosen |= added
        spent, echoes = spent + cost, echoes + (is_echo and bool(added))
        for term in covered:
            remaining[term] *= _REPEAT
    return picks


def _with_its_company(index: SourceIndex, entry: Entry, *, whole_record: bool) -> set[Entry]:
    """A passage with its antecedent, or a field with the rest of a small record."""
    if entry.speaker is Speaker.TOOL and whole_record and (member := _small_member(index, entry)):
        return member
    if entry.passage.record and entry.is_short_field and whole_record:
        fields = index.fields[entry.source, entry.passage.record]
        is_small = len(fields) <= _MOST_FIELDS and sum(field.size for field in fields) <= _SMALL_RECORD
        # Each of a list of flags stands alone.
        flags = sum(field.passage.text.endswith((": yes", ": no", ": unknown")) for field in fields)
        if is_small and 2 * flags <= len(fields):
            return set(fields)
    return {entry, entry.antecedent or entry}


def _small_member(index: SourceIndex, entry: Entry) -> set[Entry]:
    """A short member of a list, with the objects inside it: a variant's price says little without its options."""
    member = next((record for record in entry.passage.lineage() if record.family is not None), None)
    nearby = index.entries[max(entry.first, entry.number - _MOST_FIELDS) : entry.number + _MOST_FIELDS + 1]
    fields = {other for other in nearby if other.source is entry.source and member in other.passage.lineage()}
    return fields if len(fields) <= _MOST_FIELDS and sum(field.size for field in fields) <= _SMALL_RECORD else set()


class _Search:
    """The steps of one selection."""

    def __init__(self, scope: Scope, query: Query, own: Query, budget: float) -> None:
        self._scope, self._query, self._own, self._budget = scope, query, own, budget
        self._candidates = {voice: scope.candidates(query, voice) for voice in scope.index.voices}
        self.picks: list[Entry] = []
        self.chosen: set[Entry] = set()

    def pick_from_each_voice(self) -> None:
        """A long rule has more of a claim's words than the field that decides it, and the user's may be overruled.

        So the facts, the instructions and the user's words are searched apart, and none crowds out another.
        """
        best = {voice: max(map(self._match, found)) for voice, found in self._candidates.items() if found}
        for voice in sorted(best, key=_VOICES.index):
            leads = best[voice] >= max(best.values()) and not (voice is Speaker.USER and self._only_asked())
            candidates = self._candidates[voice]
            if not leads and voice is not None and (self.picks or voice is Speaker.USER):
                candidates = [entry for entry in candidates if self._adds_enough(entry, max(best.values()))]
            budget = self._budget * (1 if len(best) == 1 or not self._scope.index.is_conversation else _SHARES[leads])
            self.picks += _cover(self._scope.index, list(candidates), self._query, self.chosen, budget)
        foremost = max(self.picks, key=self._match, default=None)
        self.picks.sort(key=lambda entry: entry is not foremost)

    def add_what_holds_now(self) -> None:
        """Where the best passage tells of what once held, add the one that tells what does."""
        if self.picks and WITHDRAWN.search(self.picks[0].passage.text):
            others = (entry for voice in (None, Speaker.SYSTEM) for entry in self._candidates.get(voice, ()))
            self._add(islice((entry for entry in others if PRESENT.search(entry.passage.text)), 1))

    def add_corrections(self) -> None:
        """Add the user's later sentences that may take back a pick, as "make it 55" does with no word in common."""
        said = [entry for entry in self.picks if entry.speaker is Speaker.USER]
        if not said:
            return
        later = [entry for entry in self._scope.index.users_words[-40:] if entry.number > said[0].number]
        correcting = [e for e in later if CORRECTION.search(e.passage.text) and e not in self.chosen]
        ranked = sorted(correcting, key=lambda entry: (-self._match(entry) - 0.5 * bool(entry.values), -entry.number))
        self._add(islice(filter(self._scope.admits, ranked), 2))

    def add_short_turns(self) -> None:
        """A reply puts a tool's codes and a user's shorthand into other words, so search alone would miss them."""
        spent = sum(entry.size for entry in self.chosen if entry.speaker is not Speaker.SYSTEM)
        self._fill(_short_turns(self._scope.index, self.picks), _FILLED_FROM_TURNS - spent)

    def fill_around(self, anchors: Sequence[Entry]) -> None:
        index = self._scope.index
        records = {anchor.passage.record for anchor in anchors} | {None}
        # The record beside one is about something else.
        nearby = (entry for entry in _surroundings(index, anchors) if entry.passage.record in records)
        room = _FILLED_IN_CONVERSATION if index.is_conversation else _FILLED
        self._fill(nearby, room - sum(entry.size for entry in self.chosen))

    def _fill(self, entries: Iterable[Entry], room: float) -> None:
        for entry in filter(self._scope.admits, entries):
            if entry not in self.chosen and (not self.chosen or entry.size <= room):
                self.chosen.add(entry)
                room -= entry.size

    def _match(self, entry: Entry) -> float:
        return entry.match(self._query)

    def _only_asked(self) -> bool:
        """Beside sources, a lone question has the claim's words whether the claim is right or not."""
        return bool(self.picks) and not self._scope.index.is_conversation

    def _adds_enough(self, entry: Entry, best: float) -> bool:
        """Whether a passage has words of the claim that no pick has, or is an instruction that rivals the best."""
        lacking = {
            term: self._query[term]
            for term in self._own
            if term in self._query and term in entry.terms and all(term not in e.terms for e in self.chosen)
        }
        if entry.handle in self._query and entry not in self.chosen:
            lacking[entry.handle] = self._query[entry.handle]
        least = max(0.5 * best, 1) if self._only_asked() else max(0.2 * best, 0.3)
        return entry.match(lacking) >= least or (entry.speaker is Speaker.SYSTEM and self._match(entry) >= 0.6 * best)

    def _add(self, entries: Iterable[Entry]) -> None:
        added = [entry for entry in entries if entry not in self.picks]
        self.picks += added
        self.chosen.update(added)


def _openings(scope: Scope) -> list[Entry]:
    """The first passages of the latest tool result, or else of the evidence."""
    results = [entries for document, entries in scope.index.documents.items() if document.speaker is Speaker.TOOL]
    entries = results[-1] if results and not scope.within else scope.index.entries
    return list(islice((e for e in entries if e.speaker is not Speaker.USER and scope.admits(e)), 3))


def _short_turns(index: SourceIndex, picks: Sequence[Entry]) -> Iterator[Entry]:
    """All of each short tool result that has a pick, or else of the latest. With no results, the user's turns."""
    picked = list(dict.fromkeys(pick.source for pick in picks))
    results, said = ([d for d in index.documents if d.speaker is who] for who in (Speaker.TOOL, Speaker.USER))
    documents = [document for document in picked if document.speaker is Speaker.TOOL] or results[-1:]
    if not results:
        documents += [document for document in picked if document.speaker is Speaker.USER] + said[:-4:-1]
    for document in documents:
        entries = index.documents[document]
        if len(entries) <= 40 and sum(size(entry.passage.text) for entry in entries) <= _FILLED_FROM_TURNS:
            yield from sorted(entries, key=lambda entry: entry.is_argument)


def _surroundings(index: SourceIndex, anchors: Sequence[Entry]) -> Iterator[Entry]:
    """These passages, the openings of their documents and their neighbours, the most useful first."""
    for reach in range(4):
        for anchor in anchors:
            opening = anchor.number if anchor.speaker is Speaker.SYSTEM else anchor.first
            for number in (anchor.number + reach, anchor.number - reach) if reach else (anchor.number, opening):
                if anchor.first <= number < len(index.entries) and index.entries[number].first == anchor.first:
                    yield index.entries[number]


def _reading_order(entries: set[Entry], ranked: Sequence[Entry]) -> list[Entry]:
    """The best passage's source first, then other sources, instructions, the user's words and tools' results."""
    sources = [entry.first for entry in (*ranked, *sorted(entries, key=lambda entry: entry.number))]

    def place(entry: Entry) -> tuple[int, int]:
        rank = len(sources) + list(Speaker).index(entry.speaker) if entry.speaker else sources.index(entry.first)
        return rank, entry.number

    return sorted(entries, key=place)
