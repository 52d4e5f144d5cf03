"""Chooses the stretches of the sources and messages that a verdict shows as its evidence."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from upheld.domain.result import Evidence
from upheld.verification.evidence import Selection
from upheld.verification.index import Entry

_MOST_EVIDENCE = 600
_WHOLE_RECORD = 240
"""A field of a record up to this long is shown with the rest, since alone it may not say whose it is."""


def cite(selection: Selection, deciding: Sequence[Entry] = ()) -> tuple[Evidence, ...]:
    """The passages that decided a finding, then the telling ones, with neighbours joined and short enough to read."""
    telling = list(_telling(selection))
    antecedents = [pick.antecedent for pick in telling[:2] if pick.antecedent]
    # A lesser pick often names the claim's subject, and the sentence after it says what is really so.
    dependents = [entry for entry in selection.entries if entry.antecedent in telling[1:]]
    kept: dict[Evidence, Entry] = {}
    size = 0
    for entry in [*deciding, *telling[:2], *antecedents, *dependents, *telling[2:]]:
        stretch = _stretch(entry)
        cost = stretch.end - stretch.start + 8
        if stretch not in kept and (not kept or size + cost <= _MOST_EVIDENCE):
            kept[stretch] = entry
            size += cost
    return _joined(kept)


def _telling(selection: Selection) -> Iterator[Entry]:
    """The passages that rival the best, go on from it, or speak of a part of the claim that it leaves out."""
    query, picks = selection.query, selection.picks
    left = dict(query)
    for pick in dict.fromkeys(picks and picks + selection.entries):
        best = picks[0]
        follows = (pick.first, pick.number) == (best.first, best.number + 1)
        rivals = pick.match(query) >= (0.2 if follows else 0.45) * best.match(query)
        if rivals or pick.match(left) >= 0.12 * best.match(query):
            yield pick
            left = {term: weight for term, weight in left.items() if term not in pick.terms}


def _stretch(entry: Entry) -> Evidence:
    passage, record = entry.passage, entry.passage.record
    if entry.is_argument:  # A call's arguments are in no message's text, so the start of its result stands for them.
        return entry.cite(0, min(len(entry.source.text), _WHOLE_RECORD))
    if record and record.end - record.start <= _WHOLE_RECORD:
        return entry.cite(record.start, record.end)
    return entry.cite(passage.start, passage.end)


def _joined(kept: dict[Evidence, Entry]) -> tuple[Evidence, ...]:
    """One stretch for those that overlap or follow one another, in the order of each one's best."""
    ranks = {stretch: rank for rank, stretch in enumerate(kept)}
    runs: list[tuple[int, Evidence, Entry]] = []
    for stretch, entry in sorted(kept.items(), key=lambda item: (item[1].first, item[0].start)):
        rank = ranks[stretch]
        if runs and _touches(*runs[-1][1:], stretch, entry):
            earlier_rank, earlier, _ = runs.pop()
            rank = min(rank, earlier_rank)
            stretch = replace(earlier, end=max(earlier.end, stretch.end))
        runs.append((rank, stretch, entry))
    return tuple(stretch for _, stretch, _ in sorted(runs, key=lambda run: run[0]) if stretch.end > stretch.start)


def _touches(earlier: Evidence, earlier_entry: Entry, stretch: Evidence, entry: Entry) -> bool:
    follows = entry.number == earlier_entry.number + 1
    return entry.first == earlier_entry.first and (follows or stretch.start <= earlier.end)
