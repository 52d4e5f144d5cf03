import pytest

from upheld.verification.answer.claims import split_claims
from upheld.verification.answer.context import Discourse

DOCUMENT = "The tenant shall keep the interior in repair.\n" * 30


def last_context(answer):
    discourse = Discourse([])
    return [discourse.follow(piece, asserts=True) for piece in split_claims(answer)][-1]


@pytest.mark.parametrize(
    "layout",
    [
        "1. **Flight:** {}\n   - **Seats:** 3\n   - **Price:** $146\n",
        "1. **Flight {}**\n- Seats: 3\n- Price: $146\n",
        "- **Flight:** {}\n- **Seats:** 3\n- **Price:** $146\n",
        "Flight: {}\nSeats: 3\nPrice: $146\n",
        "### Flight {}\n**Economy**\n- Price: $146\n",
        "- {}\n  - Economy\n    - Saver\n      - Price: $146\n",
        "Flight {} leaves at noon and has plenty of room. The price of a seat in economy is $146.\n\n",
    ],
)
def test_an_item_is_told_which_thing_it_is_about(layout):
    earlier = last_context(layout.format("HAT100") + layout.format("HAT266")).earlier
    assert "HAT266" in earlier
    assert "HAT100" not in earlier


def test_a_run_of_fields_keeps_its_first_identifier():
    answer = "- Booking: HXD4BJ\n- Flights:\n  - HAT085\n- Payment: card_6941833\n- Insurance: Yes"
    assert last_context(answer).earlier == "Booking: HXD4BJ."


def test_peers_in_a_list_are_not_about_each_other():
    assert last_context("Free bags:\n- Economy: 2\n- Business: 3").earlier == "Free bags:"


def test_reasoning_gives_no_context():
    assert last_context("<think>Order A-17 costs $25.</think>It costs $18.") == ("", "", ())


def test_the_trail_is_the_same_block_nearest_first():
    context = last_context("We are open.\n\nYour order:\n- Lamp\n- Rug\n- Desk")
    assert context.trail == ("Rug", "Lamp", "Your order:")
    assert "Rug" not in context.text


@pytest.mark.parametrize(
    ("turns", "question"),
    [
        (["Cancel order A-17.", "Yes, please go ahead."], "Cancel order A-17."),
        (["What does Pro cost?", "And Team?"], "What does Pro cost? And Team?"),
        ([f"Summarise this lease:\n{DOCUMENT}"], "Summarise this lease:"),
        ([f"{DOCUMENT}\nWho repairs the roof?"], "Who repairs the roof?"),
        ([DOCUMENT], ""),
        (["True or false: the shop is open on Sundays."], "Is it true that the shop is open on Sundays?"),
    ],
)
def test_the_question_is_the_part_that_asks(turns, question):
    assert Discourse(turns).question == question
