"""Consistency with the real models, on clear-cut cases."""

import random

import numpy as np
import pytest

from upheld import ConsistencyChecker, InputError, Stability
from upheld.inference.embeddings import load_embedder

CAPITAL = "What is the capital of Australia?"


@pytest.fixture(scope="module")
def checker(verifier):
    return ConsistencyChecker(scorer=verifier.scorer)


def groups(result, samples):
    return sorted(sorted(samples[member] for member in cluster.members) for cluster in result.clusters)


@pytest.mark.parametrize(
    ("question", "meanings"),
    [
        (CAPITAL, [["Canberra", "It's Canberra.", "The capital of Australia is Canberra."], ["Sydney"], ["Perth"]]),
        ("Is it safe to mix them?", [["No.", "No, it is not safe."], ["Yes.", "Yes, it is safe."]]),
        ("Pick A, B or C.", [["A", "The answer is A."], ["B"], ["C"]]),
        ("Is this review positive or negative?", [["Positive", "The review is positive."], ["Negative"]]),
        (
            "What is the largest planet?",
            [
                ["Jupiter", "It is **Jupiter**, a gas giant.", "Jupiter is the largest planet. It has many moons."],
                ["Saturn is the largest planet. It has many moons."],
            ],
        ),
        (
            "Can I return it?",
            [["You can return it. A refund takes 5 days."], ["You can return it. A refund takes 30 days."]],
        ),
        ("Who will win?", [["I don't know.", "Sorry, I can't predict that."], ["Brazil"]]),
    ],
)
def test_samples_cluster_by_meaning_in_any_order(checker, question, meanings):
    samples = [text for meaning in meanings for text in meaning]
    for seed in range(2):
        random.Random(seed).shuffle(samples)
        assert groups(checker.check(samples, question), samples) == sorted(map(sorted, meanings))


@pytest.mark.parametrize(
    ("samples", "verdict", "bits"),
    [
        (["Canberra"] * 4, Stability.STABLE, 0),
        (["Canberra", "Sydney"] * 2, Stability.MIXED, 1),
        (["Canberra", "Sydney", "Perth", "Melbourne"], Stability.SCATTERED, 2),
        (["Canberra", "Canberra", "", " \n"], Stability.TOO_FEW_SAMPLES, 0),
        ([], Stability.TOO_FEW_SAMPLES, 0),
    ],
)
def test_the_verdict_follows_the_largest_cluster(checker, samples, verdict, bits):
    result = checker.check(samples, CAPITAL)
    assert (result.verdict, result.entropy) == (verdict, bits)


def test_stable_says_that_it_is_not_true_and_a_stable_refusal_says_so(checker):
    assert "does not mean true" in checker.check(["Sydney"] * 3, CAPITAL).summary
    refusal = checker.check(["I don't know.", "I have no idea.", "I can't help with that."], CAPITAL)
    assert (refusal.verdict, refusal.refusal) == (Stability.STABLE, True)
    assert "stable refusal" in refusal.summary


def test_the_risk_is_the_answers_own(checker):
    samples = ["Sydney", *["Canberra"] * 9]
    assert checker.check(samples, CAPITAL).risk > 0.8
    assert checker.check(samples, CAPITAL, answer="The capital is Canberra.").risk < 0.3


def test_an_answer_that_nothing_bears_out_never_looks_safe(checker):
    assert checker.check(["Canberra"], CAPITAL).risk == 0.5
    assert checker.check(["Canberra", *["I don't know."] * 4], CAPITAL).risk > 0.9
    assert checker.check(["", *["Canberra"] * 4], CAPITAL).risk > 0.9


def test_a_long_answer_is_compared_claim_by_claim(checker):
    samples = [
        "Mara Lind is a Swedish sculptor. She was born in 1951. She works in bronze.",
        "Born in 1951, Mara Lind is a sculptor from Sweden. She is known for her works in bronze.",
        "Mara Lind, a Swedish sculptor, was born in 1951. She casts in bronze.",
    ]
    answer = "Thanks for asking! 🙂 Mara Lind is a Swedish sculptor. She was born in 1974."

    result = checker.check(samples, answer=answer)

    assert all(answer[claim.start : claim.end] == claim.text for claim in result.claims)
    thanks, true, false = result.claims
    assert thanks.skipped
    assert true.risk < 0.3 < 0.7 < false.risk
    assert (true.supported_by, false.supported_by) == (3, 0)
    assert result.risk > 0.7


def test_an_unchecked_language_is_compared_by_wording_alone_and_says_so(checker):
    assert checker.check(["수도는 파리입니다."] * 3).verdict is Stability.STABLE
    assert checker.check(["수도는 파리입니다.", "파리입니다.", "수도는 리옹입니다."]).verdict is Stability.UNCHECKED


def test_bad_samples_are_an_error_that_names_the_field(checker):
    for samples in ("Canberra", [["Canberra"]], ["a"] * 201, ["\ud800"]):
        with pytest.raises(InputError, match=r"^samples"):
            checker.check(samples)


def test_cosine_joins_paraphrases_but_not_a_changed_number_or_a_negation(verifier):
    same = ["The shop opens at 9 am on weekdays.", "On weekdays the shop opens at 9 am."]
    samples = [*same, "The shop opens at 10 am on weekdays.", "The shop does not open at 9 am on weekdays."]
    result = ConsistencyChecker(scorer=verifier.scorer, embedder=load_embedder()).check(samples)
    assert [cluster.members for cluster in result.clusters if cluster.size > 1] == [(0, 1)]


@pytest.mark.parametrize(
    ("samples", "verdict"), [(["ปารีส", "ลอนดอน", "โตเกียว"], "unchecked"), (["👍", "👎", "🤷"], "scattered")]
)
def test_cosine_does_not_join_what_the_local_model_cannot_read(verifier, samples, verdict):
    result = ConsistencyChecker(scorer=verifier.scorer, embedder=load_embedder()).check(samples)
    assert (result.verdict, len(result.clusters)) == (verdict, 3)


def test_an_embedding_ignores_its_neighbours_and_reads_a_long_text_whole():
    embedder, long = load_embedder(), "The cat sat on the mat. " * 40
    cat, blank, plain, longer = embedder.embed(["A cat", " ", long, long + "Tax law is hard. " * 40])
    assert np.array_equal(cat, embedder.embed(["A cat"])[0])
    assert np.linalg.norm(cat) == pytest.approx(1)
    assert not blank.any()
    assert plain @ longer < 0.95


@pytest.mark.parametrize("spellings", [["Canberra", "canberra"], ["canberra"], ["CANBERRA"], ["it's canberra"]])
def test_letter_case_splits_no_cluster(checker, spellings):
    assert len(checker.check([*spellings, "It's Canberra.", "The capital is Canberra."], CAPITAL).clusters) == 1


@pytest.mark.parametrize(
    "reasoning",
    [
        "<think>The capital is Sydney.</think>",
        "<think> maybe Sydney\n</think>\n\n",
        "<reflection>Sydney is larger.</reflection> ",
        "The capital is Sydney.\n</think>\n",
    ],
)
def test_reasoning_neither_splits_a_cluster_nor_bears_out_an_answer(checker, reasoning):
    samples = [f"{reasoning}Canberra", "Canberra", "<think>Easy.</think>Canberra"]

    result = checker.check(samples, CAPITAL)

    assert [(cluster.text, cluster.size) for cluster in result.clusters] == [("Canberra", 3)]
    assert [(samples[0][claim.start : claim.end], claim.skipped) for claim in result.claims] == [
        (reasoning.strip(), True),
        ("Canberra", False),
    ]
    assert checker.check(samples, CAPITAL, answer="Sydney").claims[0].supported_by == 0


def test_a_sample_that_is_all_reasoning_is_blank(checker):
    result = checker.check(["<think>Canberra.</think>", "<think>Canberra, or", "<reflection>So.</reflection>"], CAPITAL)

    assert (result.verdict, result.empty) == (Stability.TOO_FEW_SAMPLES, 3)


@pytest.mark.parametrize(("blank", "verdict"), [(3, Stability.STABLE), (4, Stability.TOO_FEW_SAMPLES)])
def test_answers_are_not_stable_if_most_samples_are_blank(checker, blank, verdict):
    assert checker.check(["Canberra"] * 3 + [""] * blank, CAPITAL).verdict is verdict
