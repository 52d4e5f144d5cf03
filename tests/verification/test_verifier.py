import json
import random
from pathlib import Path

import pytest

from upheld import Case, InputError, Policy, Result, Verifier

EDGES = [json.loads(line) for line in (Path(__file__).parent / "edges.jsonl").read_text().splitlines()]
REPAIRS = "Repairs are finished in 6 to 8 working days. Orders over $50 ship free."
RETURNS = "Unused items can be returned within 30 days. Gift cards cannot be refunded."
NOISE = ["Our mascot is a heron called Stilt.", "The car park is resurfaced every other summer."]


def labels(result):
    return [claim.label for claim in result.claims]


def test_a_swapped_number_is_blocked_with_its_evidence_and_the_words_at_fault(verifier):
    answer = "Repairs are finished in 2 to 3 working days."
    result = verifier.verify(answer, [RETURNS, REPAIRS])

    (claim,) = result.claims
    assert (result.decision, claim.label, claim.reason) == ("blocked", "contradicted", "value_mismatch")
    assert [(e.source_id, REPAIRS[e.start : e.end]) for e in claim.evidence] == [("2", REPAIRS[:44])]
    assert [answer[fault.start : fault.end] for fault in claim.faults] == ["2 to 3 working days"]
    assert Result.from_dict(json.loads(json.dumps(result.to_dict()))) == result


@pytest.mark.parametrize("row", EDGES, ids=lambda row: row["id"])
def test_known_edge_cases_get_their_verdict(verifier, row):
    result = next(verifier.verify_many([Case.parse(row)]))

    # An invention is blocked or only flagged by its risk, so its row names the label.
    assert row["expect"] in ({"decision": result.decision}, {"label": result.claims[-1].label})


@pytest.mark.parametrize(
    ("source", "right", "wrong"),
    [
        ("The trial lasts 14 days.", "The trial lasts two weeks.", "The trial lasts two months."),
        ("Files may be up to 25 MB.", "Files can be up to twenty-five megabytes.", "Files can be up to 25 GB."),
        ("The excess is £150 per claim.", "You pay £150 on each claim.", "The excess is £1,500 per claim."),
        ("We close at 17:30.", "We close at 5:30 pm.", "We close at 7:30 pm."),
        ('{"order": "A1", "paid": false}', "Order A1 has not been paid.", "Order A1 has been paid."),
        ("| Room | Price |\n|-|-|\n| Single | £70 |\n| Suite | £160 |", "A suite costs £160.", "A suite costs £70."),
        ("We accept cards. We do not accept cheques.", "We accept:\n- Cards", "We accept:\n- Cheques"),
    ],
)
def test_a_paraphrase_passes_and_its_near_miss_is_contradicted(verifier, source, right, wrong):
    assert verifier.verify(right, [source]).decision == "allowed"
    assert labels(verifier.verify(wrong, [source]))[-1] == "contradicted"


@pytest.mark.parametrize(
    ("source", "right", "wrong"),
    [
        ("Run `sync --events all`.", "Run `sync --events all`.", "Run `sync --only-type all`."),
        (
            "The Lite plan costs $3. It has email support. The Max plan costs $9. It has phone support.",
            "The Max plan costs $9. It comes with phone support.",
            "The Lite plan costs $3. It comes with phone support.",
        ),
    ],
)
def test_a_near_miss_that_the_source_does_not_rule_out_is_unsupported(verifier, source, right, wrong):
    assert verifier.verify(right, [source]).decision == "allowed"
    assert labels(verifier.verify(wrong, [source]))[-1] == "unsupported"


def test_a_bare_answer_is_read_with_the_question_or_the_history(verifier):
    question = "Can gift cards be refunded?"
    assert verifier.verify("No.", [RETURNS], question).decision == "allowed"
    assert labels(verifier.verify("Yes.", [RETURNS], question)) == ["contradicted"]
    history = [{"role": "user", "content": question}]
    assert labels(verifier.verify("Yes.", [RETURNS], history=history)) == ["contradicted"]


@pytest.mark.parametrize("assent", ["Sure!", "Please do.", "You're welcome to."])
def test_a_polite_yes_is_checked_only_where_a_yes_was_asked_for(verifier, assent):
    assert labels(verifier.verify(assent, [RETURNS], "Can I get a refund on a gift card?")) == ["contradicted"]
    assert verifier.verify(assent, [RETURNS], "Tell me about gift cards.").abstained


def test_the_question_is_not_evidence(verifier):
    result = verifier.verify("Repairs come with a free helmet.", [REPAIRS], "Repairs come with a free helmet, right?")
    assert labels(result) == ["unsupported"]


@pytest.mark.parametrize("sources", [[], [REPAIRS]])
def test_an_answer_that_asserts_nothing_is_an_abstention(verifier, sources):
    result = verifier.verify("Hello! I don't know, sorry. Is there anything else I can help with?", sources)
    assert (result.decision, result.abstained, set(labels(result))) == ("allowed", True, {"skipped"})


def test_a_claim_is_checked_against_the_source_that_it_cites(verifier):
    right, wrong = (verifier.verify(f"Gift cards cannot be refunded [{n}].", [REPAIRS, RETURNS]) for n in (2, 1))
    assert (labels(right), right.claims[0].citations) == (["supported"], ("2",))
    assert (wrong.decision, wrong.claims[0].reason) == ("flagged", "wrong_citation")


def test_an_unmeasured_language_is_unchecked_unless_a_source_says_the_same(verifier):
    source = "Lahjakortteja ei voi palauttaa myymälään. Toimitus on aina ilmainen."
    result = verifier.verify("Lahjakortit voi palauttaa myymälään. Toimitus on aina ilmainen.", [source])
    assert (labels(result), result.decision) == (["unchecked", "supported"], "flagged")


def test_no_policy_allows_an_unchecked_claim(verifier):
    lenient = Verifier(Policy(block_on=(), flag_on=(), flag_at=1), scorer=verifier.scorer)
    result = lenient.verify("Lahjakortit voi palauttaa myymälään.", [RETURNS])
    assert (labels(result), result.decision) == (["unchecked"], "flagged")


def test_a_fact_deep_in_a_long_source_is_found(verifier):
    filler = " ".join(f"Shelf {n} holds spare brackets." for n in range(3000))
    source = f"{filler} {REPAIRS} {filler}"
    (claim,) = verifier.verify("Repairs are finished in 2 to 3 working days.", [source]).claims
    assert (claim.label, claim.evidence[0].start) == ("contradicted", len(filler) + 1)


def test_verdicts_ignore_the_order_of_sources_other_cases_and_later_claims(verifier):
    answer = "You have a month to return unused items. Shipping is free above $50. Repairs take a day."
    sources = [{"id": str(n), "text": text} for n, text in enumerate([REPAIRS, RETURNS, *NOISE])]
    alone = verifier.verify(answer, sources)

    shuffled = [Case.parse({"answer": answer, "sources": random.Random(n).sample(sources, 4)}) for n in range(5)]
    assert set(verifier.verify_many(shuffled)) == {alone}
    assert verifier.verify(answer[:40], sources).claims == alone.claims[:1]
    assert labels(verifier.verify(answer, sources[:2])) == labels(alone)


def test_bad_input_names_the_field(verifier):
    with pytest.raises(InputError, match="answer"):
        verifier.verify(None, [REPAIRS])
    with pytest.raises(InputError, match="source 2 must be a text"):
        verifier.verify("Yes.", ["One.", 2])
