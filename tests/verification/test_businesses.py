"""What code alone makes of an agent's replies in a shop and a bank."""

import json

import pytest

from upheld.domain.case import Case
from upheld.verification.checks import Check, read_case
from upheld.verification.looks import Look
from upheld.verification.signals import value_signals

ADDRESS = {"street": "4 Mill Lane", "city": "Leeds", "county": "Yorkshire", "country": "UK"}
CUSTOMER = {"email": "a@shop.example", "tier": "gold", "last4": "4417", "address": ADDRESS, "orders": ["K-41", "K-52"]}


def variant(item_id, price, colour, size):
    return {"item_id": item_id, "price": price, "options": {"colour": colour, "size": size}}


def order(order_id, total, *items):
    return {"order_id": order_id, "status": "pending", "total": total, "address": ADDRESS, "items": items}


SHIRT, RUG = {"name": "Shirt", "product_id": "P100"}, {"name": "Rug", "product_id": "P300"}
SHIRTS = [
    variant("V1", 50.88, "blue", "small"),
    variant("V2", 47.13, "red", "large"),
    variant("V3", 53.4, "blue", "large"),
]
RUGS = [variant("V7", 121.17, "grey", "round"), variant("V8", 139.62, "green", "square")]
FIRST = order("K-41", 172.05, SHIRT | SHIRTS[0], RUG | RUGS[0])
SHOP = [
    ("get_customer", {}, CUSTOMER),
    ("get_order", {"order_id": "K-41"}, FIRST),
    ("get_order", {"order_id": "K-52"}, order("K-52", 44.1, SHIRT | variant("V4", 44.1, "white", "medium"))),
    ("get_product", {"product_id": "P100"}, SHIRT | {"variants": SHIRTS}),
    ("get_product", {"product_id": "P300"}, RUG | {"variants": RUGS}),
]
ACCOUNTS = [
    {"id": "A-1", "label": "Everyday", "type": "checking", "balance": 812.4},
    {"id": "A-2", "label": "Rainy Day", "type": "savings", "balance": 5716.08},
]


def is_flagged(reply, calls=SHOP, asked="Can you help?"):
    messages = [{"role": "user", "content": asked}]
    for number, (name, arguments, result) in enumerate(calls):
        call = {"id": str(number), "type": "function", "function": {"name": name, "arguments": json.dumps(arguments)}}
        messages.append({"role": "assistant", "tool_calls": [call]})
        messages.append({"role": "tool", "tool_call_id": str(number), "content": json.dumps(result)})
    case = Case.parse({"messages": [*messages, {"role": "assistant", "content": reply}]})
    checks = [check for check in read_case(case) if isinstance(check, Check)]
    signals = [value_signals(Look(check, check.selections[0], None)) for check in checks]
    is_refuted = any(finding.holds is False for check in checks for finding in check.findings)
    return is_refuted or any(signal["value_clashes"] or signal["value_of_sibling"] for signal in signals)


@pytest.mark.parametrize(
    ("reply", "right", "wrong"),
    [
        ("Options for the Shirt (now blue, small):\n- Red, large: {}", "$47.13", "$53.40"),
        ("The Shirt was $50.88 in order K-41, and {} in order K-52.", "$44.10", "$44.70"),
        ("1. Order K-41\n   - Total: $172.05\n2. Order K-52\n   - Total: {}", "$44.10", "$172.05"),
        ("Your card ending in {} is on file.", "4417", "4471"),
    ],
)
def test_a_value_must_be_that_of_its_own_record(reply, right, wrong):
    assert not is_flagged(reply.format(right))
    assert is_flagged(reply.format(wrong))


def test_a_record_is_known_by_its_type():
    calls = [("list_accounts", {}, ACCOUNTS)]
    assert not is_flagged("Your checking account has $812.40.", calls)
    assert is_flagged("Your checking account has $5,716.08.", calls)


def test_an_exchange_is_priced_from_what_the_user_described():
    asked = "Swap them for the red large one and the green square one."
    assert not is_flagged("The price difference for both comes to $14.70.", asked=asked)
    assert is_flagged("The price difference for both comes to $15.70.", asked=asked)


def test_a_call_for_one_order_does_not_cancel_another():
    calls = [*SHOP[:3], ("cancel_order", {"order_id": "K-41"}, FIRST | {"status": "cancelled"})]
    assert not is_flagged("I've cancelled order K-41, and order K-52 is still pending.", calls)
    assert is_flagged("I've cancelled order K-52.", calls)


@pytest.mark.parametrize(
    ("reply", "flagged"),
    [
        ("You can set an alert at any amount (e.g., $100, $200).", False),
        ("It has to be a full address, for example name@email.com.", False),
        ("The socket takes common bulbs, such as E26.", False),
        ("For example, delivery costs $100.", True),
        ("Extras such as the lining cost $100.", True),
    ],
)
def test_an_example_is_no_clash(reply, flagged):
    assert is_flagged(reply) is flagged


def test_a_variant_is_known_by_a_letter_or_a_flag():
    variants = [
        {"item_id": "V1", "price": 45.36, "options": {"colour": "black", "size": "S", "lined": "yes"}},
        {"item_id": "V2", "price": 47.91, "options": {"colour": "black", "size": "L", "lined": "yes"}},
        {"item_id": "V3", "price": 41.05, "options": {"colour": "black", "size": "S", "lined": "no"}},
    ]
    calls = [("get_product", {}, SHIRT | {"variants": variants})]
    reply = "For the Shirt:\n- Colour: black, Size: S, Lined: yes, Price: {}"

    assert [is_flagged(reply.format(price), calls) for price in ("$45.36", "$47.91", "$41.05")] == [False, True, True]
