import asyncio
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from upheld import InputError, ModelError, Policy, Verifier
from upheld.domain.policy import halts
from upheld.verification import indexed

SOURCES = ["The team plan costs $4.50 a seat. Repairs are finished in 6 to 8 working days. The shop opens at 9 am."]
TRUE = "The team plan costs $4.50 a seat."
FALSE = "Repairs are finished in 2 to 3 working days."
LATER = "The shop opens at 9 am."
UNREADABLE = "수리는 보통 영업일 기준 이틀에서 사흘이 걸립니다."
ANSWER = f"{TRUE} {FALSE} {LATER}"

FRAGMENTS = [
    *[TRUE, FALSE, LATER, UNREADABLE, "It costs $4.", "50", " ", " ", "\n", "\n\n", "\r\n", "Dr.", "p.m.", "The", "!"],
    *["[1]", "[", "](x)", "(Source 1)", "(see", ")", "- ", "1. ", "# ", "**", "| Plan | Price |\n", "|---|---|\n"],
    *["| team | $4.", "50 |", "```", "```py\n", "🚚", "Thanks!"],
]


def pieces(text, size):
    return [text[i : i + size] for i in range(0, len(text), size)]


def run(guard, chunks):
    return "".join(map(guard.feed, chunks)) + guard.finish()


@pytest.mark.parametrize("size", [1, 7, 500])
def test_a_stream_halts_before_a_false_claim_and_goes_on_checking(verifier, size):
    guard = verifier.stream(SOURCES)
    assert run(guard, pieces(ANSWER, size)) == TRUE
    assert (guard.halted, guard.halted_by.text) == (True, FALSE)
    assert guard.result == verifier.verify(ANSWER, SOURCES)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(FRAGMENTS), max_size=12).map("".join), st.booleans(), st.data())
def test_any_cut_gives_the_verdicts_of_verify_and_shows_all_before_the_halt(verifier, answer, strict, data):
    policy = Policy(halt_on_flagged=strict)
    verifier = Verifier(policy, scorer=verifier.scorer)
    cuts = sorted(data.draw(st.sets(st.integers(0, len(answer)))))
    random_chunks = [answer[a:b] for a, b in zip([0, *cuts], [*cuts, None], strict=True)]
    whole = verifier.verify(answer, SOURCES, "What does it cost?")
    halt = next((claim for claim in whole.claims if halts(claim, policy)), None)

    for chunks in (random_chunks, list(answer)):
        guard = verifier.stream(SOURCES, "What does it cost?")
        assert run(guard, chunks) == (answer[: halt.start].rstrip() if halt else answer)
        assert guard.result == whole


@pytest.mark.parametrize("next_text", [" T", "\n", " [1] T", " (It is.) ", " [Ask](x) "])
def test_a_sentence_is_released_as_soon_as_its_end_is_sure(verifier, next_text):
    guard = verifier.stream(SOURCES)
    assert guard.feed(TRUE) == ""
    assert guard.feed(next_text).startswith(TRUE)


def test_an_opening_initial_is_read_without_regard_to_how_a_chunk_ends(verifier):
    guard = verifier.stream(SOURCES)
    run(guard, ["J. Smith is 4", "0."])
    assert [claim.text for claim in guard.result.claims] == ["J. Smith is 40."]


def test_a_flagged_claim_is_shown_unless_the_policy_halts_on_it(verifier):
    lenient = Policy(block_on=())
    strict = Policy(block_on=(), halt_on_flagged=True)
    assert run(Verifier(lenient, scorer=verifier.scorer).stream(SOURCES), [ANSWER]) == ANSWER
    assert run(Verifier(strict, scorer=verifier.scorer).stream(SOURCES), [ANSWER]) == TRUE


def test_an_unchecked_claim_halts_whatever_the_policy(verifier):
    guard = Verifier(Policy(block_on=(), flag_on=()), scorer=verifier.scorer).stream(SOURCES)
    assert run(guard, [f"{TRUE}\n{UNREADABLE}\n{LATER}"]) == TRUE
    assert (guard.halted_by.label, guard.result.decision) == ("unchecked", "flagged")


def test_the_fallback_takes_the_place_of_the_rest_once(verifier):
    verifier = Verifier(Policy(fallback="Let me ask."), scorer=verifier.scorer)
    assert run(verifier.stream(SOURCES), f"{ANSWER} {FALSE}") == f"{TRUE}\n\nLet me ask."
    assert run(verifier.stream(SOURCES), FALSE) == "Let me ask."
    assert [verifier.verify(answer, SOURCES).fallback for answer in (TRUE, FALSE)] == [None, "Let me ask."]


def test_the_wrappers_skip_none_and_stop_reading_at_a_halt(verifier):
    tokens = [None, *re.findall(r"\s*\S+", ANSWER)]
    rest = iter(tokens)
    assert list(verifier.stream(SOURCES).wrap(rest)) == [TRUE]
    assert "".join(rest) == LATER.removeprefix("The")

    async def chunks(tokens):
        for token in tokens:
            yield token

    async def shown(tokens):
        return [text async for text in verifier.stream(SOURCES).awrap(chunks(tokens))]

    assert asyncio.run(shown(tokens)) == [TRUE]
    assert asyncio.run(shown([f"{TRUE} T", LATER[1:]])) == [TRUE, f" {LATER}"]


def test_an_unfinished_stream_never_reads_as_allowed(verifier):
    guard = verifier.stream(SOURCES)
    guard.feed(f"{TRUE} Repairs are ")
    rest = guard.result.claims[-1]
    assert (guard.result.decision, rest.text, rest.start, rest.label) == ("flagged", "Repairs are", 34, "unchecked")


class Counting:
    fingerprint, broken, pairs = "counting", False, 0

    def __init__(self, scorer):
        self._scorer = scorer

    def score(self, pairs):
        if self.broken:
            raise ModelError("The model could not be run.")
        self.pairs += sum(not pair.hard for pair in pairs)
        return self._scorer.score(pairs)


def test_a_claim_whose_check_raised_is_never_released_by_a_later_one(verifier):
    scorer = Counting(verifier.scorer)
    guard = Verifier(scorer=scorer).stream(SOURCES)
    scorer.broken = True
    with pytest.raises(ModelError):
        guard.feed(f"{FALSE} The")
    scorer.broken = False
    with pytest.raises(ModelError, match="earlier check"):
        guard.feed(" shop opens at 9 am.\n")
    assert (guard.halted, guard.result.decision) == (True, "flagged")


def test_the_sources_are_indexed_once_and_each_claim_is_scored_once(verifier, monkeypatch):
    indexes, index = [], indexed.SourceIndex
    monkeypatch.setattr(indexed, "SourceIndex", lambda *evidence: indexes.append(1) or index(*evidence))
    scorer = Counting(verifier.scorer)
    run(Verifier(scorer=scorer).stream(SOURCES), ANSWER)
    assert (len(indexes), scorer.pairs) == (1, 3)


def test_a_bad_chunk_is_refused_and_loses_nothing(verifier):
    guard = verifier.stream(SOURCES)
    for chunk in (b"bytes", None, "\ud83d"):
        with pytest.raises(InputError, match="A chunk"):
            guard.feed(chunk)
    assert (run(guard, TRUE), guard.finish()) == (TRUE, "")
    with pytest.raises(InputError, match="has finished"):
        guard.feed("More.")
