"""What the judge sees of the sources and the conversation, and where its quotes lie in them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from upheld import text_caches
from upheld.domain.case import Case
from upheld.domain.conversation import Speaker, Turn
from upheld.domain.result import Claim, Evidence
from upheld.judging.material import Excerpt, source_excerpts, turn_excerpt

MOST_CHARACTERS = 24_000
"""About 6,000 tokens, which small local models also take."""
SHORTEST_QUOTE = 8
"""Characters. A shorter quote is in almost any source, so it shows nothing."""

_MOST_TURNS = 200
_LATEST_TURNS = 6
_TURN_CHARACTERS = 2_000
_TYPOGRAPHY = str.maketrans("‘’“”–—", "''\"\"--")
_END_OF_A_SENTENCE = re.compile(r"[.!?？](?!\w)|\n")

# `re` keeps the patterns that it compiled last, and `locate` makes them of quotes.
text_caches.register(re.purge)


def excerpts(case: Case, claim: Claim) -> list[Excerpt]:
    """The sources and the conversation. If they are too long, the latest turns and what surrounds the local evidence.

    A claim that cites sources stands or falls by them, so the conversation then only explains it.
    """
    turns = case.turns
    sources = [each for each in source_excerpts(case) if not claim.citations or each.source_id in claim.citations]
    latest = [turn_excerpt(_end_of(turn)) for turn in turns[-_LATEST_TURNS:]]
    if claim.citations:
        return _fitted(sources, claim) + [replace(excerpt, is_evidence=False) for excerpt in latest]
    spoken = [*map(turn_excerpt, turns)]
    if len(spoken) <= _MOST_TURNS and _size(sources + spoken) <= MOST_CHARACTERS:
        return sources + spoken
    # Sources that fit are shown whole, however long the conversation is.
    whole, cut = (sources, spoken) if _size(sources) <= MOST_CHARACTERS else ([], sources + spoken)
    windows = _around_evidence(cut, claim, MOST_CHARACTERS - _size(whole))
    return whole + windows + [turn for turn in latest if not any(window.holds(turn) for window in windows)]


def locate(quote: str, shown: Sequence[Excerpt]) -> Evidence | None:
    """Where a quote stands, whatever its case, white space and style of quotation marks. Never inside a word.

    Only evidence can be quoted, so neither an earlier reply nor a user's question can.
    """
    words = quote.translate(_TYPOGRAPHY).split()
    if not words:
        return None
    # Without the edges, "5 days" would be found in "15 days" and in "2.5 days".
    before = r"(?<![a-z0-9])(?<!\d[.,](?=\d))" if words[0][0].isascii() and words[0][0].isalnum() else ""
    after = r"(?![a-z0-9])(?!(?<=\d)[.,]\d)" if words[-1][-1].isascii() and words[-1][-1].isalnum() else ""
    pattern = re.compile(before + r"\s+".join(map(re.escape, words)) + after, re.I)
    evidence = (excerpt for excerpt in shown if excerpt.is_evidence)
    for excerpt in sorted(evidence, key=lambda excerpt: excerpt.speaker is Speaker.USER):
        found = pattern.search(excerpt.text.translate(_TYPOGRAPHY))
        if not found or len(found[0]) < min(SHORTEST_QUOTE, len(excerpt.text.strip())):
            continue
        if excerpt.speaker is not Speaker.USER or not _is_in_a_question(found):
            start, end = (excerpt.start + offset for offset in found.span())
            return Evidence(source_id=excerpt.source_id, start=start, end=end)
    return None


def _is_in_a_question(quote: re.Match[str]) -> bool:
    end = _END_OF_A_SENTENCE.search(quote.string, quote.start())
    return end is not None and end[0] in "?？" and end.end() >= quote.end()


def _end_of(turn: Turn) -> Turn:
    left_out = max(0, len(turn.text) - _TURN_CHARACTERS)
    return replace(turn, text=turn.text[left_out:], offset=turn.offset + left_out)


def _size(shown: Sequence[Excerpt]) -> int:
    return sum(len(excerpt.text) for excerpt in shown)


def _fitted(whole: list[Excerpt], claim: Claim) -> list[Excerpt]:
    return whole if _size(whole) <= MOST_CHARACTERS else _around_evidence(whole, claim, MOST_CHARACTERS)


def _around_evidence(whole: Sequence[Excerpt], claim: Claim, room: int) -> list[Excerpt]:
    """Each passage of the local evidence, with an equal share of the room as its margin."""
    passages = sorted(claim.evidence, key=lambda passage: passage.start)
    margin = max(0, room - sum(passage.end - passage.start for passage in passages)) // (2 * len(passages) or 1)
    return [window for excerpt in whole for window in _windows(excerpt, passages, margin)]


def _windows(excerpt: Excerpt, passages: Sequence[Evidence], margin: int) -> Iterator[Excerpt]:
    spans: list[tuple[int, int]] = []
    for passage in passages:
        if passage.source_id == excerpt.source_id and excerpt.start <= passage.start < excerpt.end:
            start = max(excerpt.start, passage.start - margin)
            if spans and start <= spans[-1][1]:
                start = spans.pop()[0]
            spans.append((start, passage.end + margin))
    for start, end in spans:
        yield replace(excerpt, start=start, text=excerpt.text[start - excerpt.start : end - excerpt.start])
