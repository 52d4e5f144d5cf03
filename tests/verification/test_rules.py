import pytest

from upheld.verification.answer import citations
from upheld.verification.english.smalltalk import asserts_nothing


@pytest.mark.parametrize(
    "text",
    [
        "Hello!",
        "Thanks for reaching out.",
        "Feel free to ask me anything.",
        "I don't know.",
        "I'm sorry, I couldn't find anything about that in our help pages.",
        "Unable to answer based on given passages.",
        "---",
    ],
)
def test_plain_courtesies_and_refusals_assert_nothing(text):
    assert asserts_nothing(text)


@pytest.mark.parametrize(
    "text",
    [
        "Yes.",
        "No, sorry.",
        "We do!",
        "Thanks for asking, you can.",
        "Happy to say that we do.",
        "Good news, it is!",
        "Good news, we take that!",
        "Thanks for asking, and delivery is free!",
        "I don't know, but refunds are instant.",
        "I couldn't find why our lifetime warranty is missing.",
        "Please ask for your 20% discount.",
    ],
)
def test_anything_that_may_hold_a_fact_goes_to_the_model(text):
    assert not asserts_nothing(text)


def test_a_marker_means_an_id_else_a_position_else_nothing():
    assert citations.cited(["2", "1", "9", "faq"], ["faq", "1", "x"]) == ("1", "faq")
