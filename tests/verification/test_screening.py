import pytest

from upheld.domain.case import Case
from upheld.verification.answer.claims import split_claims
from upheld.verification.answer.screening import Screen

SOURCES = [{"id": "hire.pdf", "text": "Hire costs $18. See https://a.example/hire for more."}]


def checked(answer, question="What about the $1400 fee?"):
    screen = Screen(Case(question=question, sources=SOURCES, answer=answer))
    return [piece.text for piece in split_claims(answer, ["hire.pdf"]) if screen.asserts(piece)]


@pytest.mark.parametrize(
    "answer",
    [
        "Could you please provide your user ID and the reservation ID?",
        "Please share the last 4 digits of your card.",
        "Would you like me to look for other options?",
        "If you need anything else, just let me know!",
        "Sure, I can help you with that. Let me check your order history.",
        "I'm the shop's virtual assistant, and I can answer questions about bike hire.",
        "I can't give legal advice.",
        "I can't confirm the $1,400 figure from the documents I have.",
        "I cannot verify that the fee was $1,400.",
        "Here are the details:",
        "I'll need the following:\n1. Your full name\n2. Date of birth",
    ],
)
def test_what_only_keeps_the_conversation_going_is_skipped(answer):
    assert checked(answer) == []


@pytest.mark.parametrize(
    "answer",
    [
        "Done!",
        "That's all taken care of.",
        "Please provide a payment method for the $155 difference.",
        "Would you like me to cancel order BW-41000?",
        "Would you like to use your free upgrade?",
        "Did you know that we deliver abroad?",
        "Your order shipped, would you like the tracking number?",
        "Please provide your user ID, and shipping takes ages.",
        "Let me know if you need more, the shop closes early.",
        "Let me know if you want the receipt for the order I've cancelled.",
        "I'll check that and send you a new one.",
        "I'll refund you.",
        "I'll look into it by Friday.",
        "I can help with that, as all repairs are covered.",
        "I'm a virtual assistant, and helmets cost extra.",
        "I can't confirm the $900 figure.",
        "I can't confirm the $1,400 figure, but the fee is waived.",
        "I don't see any charges on your card.",
        "Here are the details of your cancelled booking:",
    ],
)
def test_a_value_a_promise_or_a_smuggled_fact_is_checked(answer):
    assert checked(answer) == [answer]


def test_assent_is_a_claim_where_a_yes_or_a_no_was_asked_for():
    assert checked("Of course, just let me know.", "Can I bring my dog?")
    assert not checked("Of course!", "Yes, please go ahead.")


def test_facts_among_requested_details_are_checked():
    assert checked("Please provide:\n- Your name\n- The fee is $5\n- Cabin: Economy") == [
        "- The fee is $5",
        "- Cabin: Economy",
    ]


@pytest.mark.parametrize(
    "references",
    [
        "Sources: hire.pdf, p. 3",
        "**References**\n1. [Bike Hire Guide](https://a.example/hire)\n2. Returns policy (2024)",
        "## Sources\n[1] hire.pdf\n[2] Opening hours",
        "[^1]: hire.pdf",
    ],
)
def test_a_list_of_references_is_skipped(references):
    assert checked(f"Hire costs $18.\n\n{references}\n\nWe close early.") == ["Hire costs $18.", "We close early."]


@pytest.mark.parametrize("item", ["- hire.pdf: deposits of $50", "- Helmets are extra", "- https://a.example/fees"])
def test_a_reference_with_a_fact_or_an_unknown_address_is_checked(item):
    assert checked(f"Hire costs $18.\n\nSources:\n{item}")[1:] == [item]


def test_sources_that_are_the_answer_are_checked():
    assert checked("Sources:\n- Coal\n- Gas") == ["- Coal", "- Gas"]
