import pytest

from upheld.verification.answer import citations
from upheld.verification.english.smalltalk import asserts_nothing
from upheld.verification.language import is_readable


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


@pytest.mark.parametrize(
    "text",
    [
        "Les réparations sont terminées en deux jours.",
        "Die Reparatur dauert zwei Werktage.",
        "El envío es gratis para todos los pedidos.",
        "De reparatie is binnen twee dagen klaar.",
        "Die Lieferung ist also für alle Bestellungen kostenlos.",
        "Ремонт занимает два дня.",
        "维修需要两天",
    ],
)
def test_other_languages_are_not_readable(text):
    assert not is_readable(text)


@pytest.mark.parametrize(
    "text",
    [
        "Paris",
        "Café gift cards expire.",
        "Chile verde, carne asada and al pastor",
        "Costs $1,290",
        "Use 5 µg of β-blocker",
    ],
)
def test_english_with_foreign_words_is_readable(text):
    assert is_readable(text)


def test_a_marker_means_an_id_else_a_position_else_nothing():
    assert citations.cited(["2", "1", "9", "faq"], ["faq", "1", "x"]) == ("1", "faq")


@pytest.mark.parametrize(
    ("text", "passage", "readable"),
    [
        ("Run kubectl rollout undo.", "To go back to the last release, run kubectl rollout undo.", True),
        ("Try the crème brûlée.", "Our best dessert is the crème brûlée, made fresh every day.", True),
        ("Versand kostet 5 Euro.", "Der Versand kostet 7 Euro und dauert drei Tage.", False),
        ("Tienes 30 días.", "Puedes devolver el producto en un plazo de 14 días.", False),
        ("La livraison est gratuite.", "Delivery is free for all orders that are placed online.", False),
    ],
)
def test_a_passage_with_the_same_strange_words_shows_their_language(text, passage, readable):
    assert is_readable(text, passage) is readable
