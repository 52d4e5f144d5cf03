"""What is settled about samples without the model."""

import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from upheld.consistency.clusters import cluster, entropy
from upheld.consistency.entailment import Entailment
from upheld.consistency.samples import read_sample
from upheld.inference.pairs import Score


class Constant:
    """A model that says the same of every pair, and counts them."""

    def __init__(self, entailment):
        self.answer = Score(entailment=entailment, contradiction=0, neutral=1 - entailment)
        self.calls = 0
        self.pairs = []

    def score(self, pairs):
        self.calls += len(pairs)
        self.pairs += pairs
        return [self.answer] * len(pairs)


@pytest.mark.parametrize(
    "texts",
    [
        ["Paris", "paris.", " **Paris**!", "Sure! Paris.", "Ｐａｒｉｓ"],
        ["The Beatles", "Beatles"],
        ["36", "thirty-six", "36.0"],
        ["1,000 metres", "1 km"],
        ["2 September 1945", "September 2, 1945", "1945-09-02"],
    ],
)
def test_one_wording_needs_no_model(texts):
    model = Constant(0)
    assert set(cluster(texts, Entailment(model, "What is it?"))) == {0}
    assert model.calls == 0


@pytest.mark.parametrize(
    "texts",
    [
        ["C", "C++", "C#"],
        ["5", "-5", "0.5", "5%", "$5"],
        ["x < y", "x > y", "x != y", "x = y"],
        ["A) Paris", "B) Paris"],
        ["a week", "week"],
        ["12345678901234567890", "12345678901234567891"],
        ["👍", "👎"],
    ],
)
def test_wordings_that_mean_different_things_stay_apart(texts):
    assert len({read_sample(text).wording for text in texts}) == len(texts)


@pytest.mark.parametrize(
    "texts",
    [
        ["1945", "1946"],
        ["It ended in 1945.", "In 1946"],
        ["5 km", "5 miles"],
        ["$4.50 a seat", "$45 a seat"],
        ["👍", "👎"],
    ],
)
def test_different_values_never_cluster_whatever_the_model_says(texts):
    assert sorted(cluster(texts, Entailment(Constant(1), "What is it?"))) == [0, 1]


@pytest.mark.parametrize(
    ("text", "refuses"),
    [
        ("I don't know.", True),
        ("I’m sorry, but I can’t help with that.", True),
        ("I cannot provide medical advice. Please ask a doctor about the dose.", True),
        ("I'm not sure, but I think it is Paris.", False),
        ("I'm not sure. It may be Paris.", False),
        ("It is Paris. I can't say more.", False),
        ("No.", False),
        ("Hello!", False),
    ],
)
def test_a_refusal_declines_and_gives_no_answer(text, refuses):
    assert read_sample(text).refuses is refuses


@pytest.mark.parametrize(
    ("text", "gist"),
    [
        ("Great question! It is Jupiter, a gas giant. It has rings.", "It is Jupiter"),
        ("In France, the capital is Paris.", "In France, the capital is Paris."),
        ("Yes, with a receipt.", "Yes, with a receipt."),
        ("They are:\n- Red\n- Green\n- Blue", "Red, Green, Blue"),
        ("Twelve threes make 12 + 12 + 12. So the answer is 36.", "So the answer is 36."),
    ],
)
def test_the_gist_is_what_answers_the_question(text, gist):
    assert read_sample(text).gist == gist


def test_calls_grow_in_line_with_the_number_of_different_samples():
    rng, model = random.Random(0), Constant(0)
    texts = ["".join(rng.choices("bcdfgklm", k=9)) for _ in range(100)]
    assert len(set(cluster(texts, Entailment(model, "Name a word.")))) == 100
    assert model.calls <= 12 * 100


def test_entropy_is_in_bits():
    assert (entropy("aaaa"), entropy("abab"), entropy("abcd"), entropy("")) == (0, 1, 2, 0)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(st.text(st.sampled_from("ab 1.,:-*#`|(\n\0é\ud800"), max_size=30), max_size=4))
def test_any_texts_can_be_clustered(texts):
    labels = cluster(texts, Entailment(Constant(1), "What is it?"))
    assert len(labels) == len(texts)
    assert set(labels) == set(range(len(set(labels))))


@pytest.mark.parametrize(
    ("question", "texts", "multilingual"),
    [
        ("¿Cuál es la capital de Francia?", ["París", "Lyon"], True),
        ("What is the capital of France?", ["Paris", "法国的首都是巴黎。"], True),
        ("Which opera has a drinking song?", ["La Traviata", "la boheme"], False),
    ],
)
def test_samples_go_to_the_model_that_reads_their_language(question, texts, multilingual):
    model = Constant(0)
    cluster(texts, Entailment(model, question), question)
    assert {pair.multilingual for pair in model.pairs} == {multilingual}


def test_a_sample_is_read_in_the_language_of_its_question():
    question = "Wie hoch ist die Gebühr?"
    texts = ["1.500 €", "Gerne! 1500 €.", "15,00 €", "Das weiß ich nicht.", "Tut mir leid, ich weiß es nicht."]
    first, same, other, refusal, other_refusal = cluster(texts, Entailment(Constant(1), question), question)
    assert (first, refusal) == (same, other_refusal)
    assert len({first, other, refusal}) == 3
