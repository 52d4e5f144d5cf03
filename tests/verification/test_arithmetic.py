import json
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from upheld.domain.case import Case
from upheld.verification.checks import Check, read_case

HIRE = "Bikes can be hired for up to 14 days. A day's hire costs $18. Helmets are included."
RETURNS = "Unused items can be returned within 30 days. Orders over $50 ship free."
FARES = "The train costs $47. The ferry costs $28. A room is $120 a night. Tax is 8%."
TABLE = (
    "(in thousands)\n\n| Product | 2031 | 2030 |\n|---|---|---|\n| Flour | 20,032 | 16,812 |\n| Bran | (494) | 310 |"
)
ORDER = {
    "order_id": "K-4100",
    "items": [
        {"name": "Desk lamp", "product_id": "P100", "price": 39.95},
        {"name": "Kettle", "product_id": "P200", "price": 24.3},
        {"name": "Rug", "product_id": "P300", "price": 121.17},
        {"name": "Mirror", "product_id": "P400", "price": 65.48},
    ],
}
KETTLES = {"product_id": "P200", "variants": [{"sku": "V1", "price": 27.85}, {"sku": "V2", "price": 22.1}]}
RUGS = {"product_id": "P300", "variants": [{"sku": "V3", "price": 133.4}, {"sku": "V4", "price": 119.0}]}
BOOKING = {
    "legs": [{"train": "T11", "price": 143}, {"train": "T27", "price": 188}],
    "travellers": [{"name": "Ada"}, {"name": "Bo"}, {"name": "Cy"}],
}
INVOICES = {
    "invoices": [
        {"id": "INV-1", "status": "unpaid", "amount": 410.5, "due": "2031-03-04"},
        {"id": "INV-2", "status": "paid", "amount": 75.0, "due": "2031-01-09"},
        {"id": "INV-3", "status": "unpaid", "amount": 232.25, "due": "2030-12-28"},
    ]
}


def findings(answer, *sources, question=None, history=()):
    """Those of the answer's last claim that have working to show, or that settle something."""
    texts = [source if isinstance(source, str) else json.dumps(source) for source in sources]
    case = Case.parse({"answer": answer, "sources": texts, "question": question, "history": list(history)})
    checks = [item for item in read_case(case) if isinstance(item, Check)]
    return [found for check in checks[-1:] for found in check.findings if found.working or found.values]


def workings(*arguments, **named):
    return [found.working for found in findings(*arguments, **named) if found.holds]


@pytest.mark.parametrize(
    ("answer", "sources", "working"),
    [
        ("Your total is $49.75.", [{"subtotal": 42.5, "tax": 7.25, "currency": "USD"}], "42.50 + 7.25 = 49.75"),
        ("Train and ferry: $47 + $28 = $75.", [FARES], "47 + 28 = 75"),
        ("$47 (train) - $28 (ferry) = $19", [FARES], "47 - 28 = 19"),
        ("The ferry is cheaper by ($47 - $28) / $47 = 40.4%.", [FARES], "(47 - 28) / 47 = 40.4%"),
        ("The room is $120 + 8% = $129.60.", [FARES], "120 × (1 + 8%) = 129.60"),
        ("You have 3 nights at $120 ($360).", [FARES], "120 × 3 = 360"),
        ("Three days cost $54.", [HIRE], "18 × 3 = 54"),
        ("Sales rose by 25% from May to June.", ["Sales were 200 in May and 250 in June."], "(250 - 200) / 200 = 25%"),
        ("The train is $47 and the ferry is $28. The average is $37.50.", [FARES], "(47 + 28) / 2 = 37.50"),
        ("The items come to a total of $250.90.", [ORDER], "39.95 + 24.30 + 121.17 + 65.48 = 250.90"),
        ("You get a refund of $145.47 for the kettle and the rug.", [ORDER], "24.30 + 121.17 = 145.47"),
        ("The total price for all travellers is $993.", [BOOKING], "(143 + 188) × 3 = 993"),
        ("The unpaid invoices total $642.75.", [INVOICES], "410.50 + 232.25 = 642.75"),
        (
            "The new kettle V1 is $27.85. The new rug V3 is $133.40. The price difference is $15.78.",
            [ORDER, KETTLES, RUGS],
            "(27.85 + 133.40) - (24.30 + 121.17) = 15.78",
        ),
        (
            "The kettle costs $24.30. Your gift card balance will be $35.70.",
            [ORDER, {"gift_card": {"balance": 60}}],
            "60 - 24.30 = 35.70",
        ),
        (
            "Your bill comes to $65.78.",
            ["Power costs $0.27 per kWh, plus a fixed fee of $8.", {"kwh": 214}],
            "(0.27 × 214) + 8 = 65.78",
        ),
        ("Flour was $20,032 thousand in 2031.", [TABLE], "20,032 = 20,032 thousand"),
        ("Flour was $16.8 million in 2030.", [TABLE], "16,812 = 16.8 million"),
        ("The change in flour from 2030 to 2031 is $3,220 thousand.", [TABLE], "20,032 - 16,812 = 3,220 thousand"),
        ("You have two unpaid invoices.", [INVOICES], "count of unpaid invoices = 2"),
    ],
)
def test_a_right_value_gets_its_working(answer, sources, working):
    assert working in workings(answer, *sources)


@pytest.mark.parametrize(
    ("answer", "source"),
    [
        ("Three days cost $64.", HIRE),
        ("Sales rose by 20% from May to June.", "Sales were 200 in May and 250 in June."),
        ("The train is $47 and the ferry is $28. The average is $75.", FARES),
        ("Train and bus: $47 + $31 = $78.", FARES),
        ("The items come to a total of $251.90.", ORDER),
        ("The kettle's price is $25.30.", {"item": "kettle", "price": 24.3, "quantity": 1}),
        ("Flour was $20,032 million in 2031.", TABLE),
        ("The firm has 20 million shops.", "The firm has 20 shops and made $5 million."),
        ("You have three unpaid invoices.", INVOICES),
        ("The kettle costs $24.30. The rug costs $24.30.", ORDER),
    ],
)
def test_a_wrong_value_gets_none(answer, source):
    assert not workings(answer, source)


def test_written_working_with_a_wrong_result_is_refuted():
    [found] = findings("Train and ferry: $47 + $28 = $85.", FARES)

    assert (found.holds, found.working) == (False, "47 + 28 = 75")
    assert [value.amount for value in found.values] == [85]


def test_working_that_may_have_been_misread_is_not_refuted():
    assert all(found.holds is not False for found in findings("2 trains of $47 + $28 = $122.", FARES))


def test_the_model_is_told_the_true_result_of_a_plain_calculation():
    [found] = findings("You pay $74.05: $80.00 minus the $6.95 voucher.", "Boots are $80.00. The voucher is $6.95.")

    assert found.holds is None
    assert found.sentence == "$80.00 minus $6.95 leaves a difference of $73.05."


def test_a_result_does_not_explain_its_own_operand():
    assert workings("Kettle and rug: $24.30 + $121.17 = $145.47.", ORDER) == ["24.30 + 121.17 = 145.47"]


@pytest.mark.parametrize(("last", "holds"), [("Answer: 3,220", True), ("Answer: 3,230", False)])
def test_a_result_may_be_repeated(last, holds):
    answer = f"Flour was $20,032 thousand, up from $16,812 thousand. The increase is $3,220 thousand.\n{last}"

    assert any(found.holds for found in findings(answer, TABLE)) == holds


@pytest.mark.parametrize(("total", "expected"), [("$167", ["120 + 47 = 167"]), ("$177", [])])
def test_an_earlier_reply_is_checked_again_and_not_believed(total, expected):
    history = [
        {"role": "user", "content": "What do I pay?"},
        {"role": "assistant", "content": f"- Room: $120\n- Train: $47\n\nThe total is {total}."},
    ]

    assert workings(f"Your card is charged {total}.", FARES, question="Go ahead.", history=history) == expected


@pytest.mark.parametrize(
    ("answer", "source", "holds", "named"),
    [
        ("The kettle is the cheapest item.", ORDER, True, "Kettle"),
        ("The mirror is the most expensive item.", ORDER, False, "Rug"),
        ("INV-3 is the earliest invoice.", INVOICES, True, "INV-3"),
        ("INV-3 is the smallest unpaid invoice.", INVOICES, True, "INV-3"),
        ("INV-2 is the latest invoice.", INVOICES, False, "INV-1"),
    ],
)
def test_a_superlative_is_compared_with_the_whole_list(answer, source, holds, named):
    [found] = findings(answer, source)

    assert found.holds is holds
    assert named in found.sentence


def test_the_cheapest_is_not_refuted_by_one_that_cannot_be_had():
    rooms = [{"name": "Attic", "price": 60, "available": False}, {"name": "Garden", "price": 85, "available": True}]

    assert not findings("The Garden is the cheapest room.", {"rooms": rooms})


@pytest.mark.parametrize(
    ("question", "source", "sentence"),
    [
        ("I bought it 45 days ago, unused. Can I return it?", RETURNS, "45 days is not within 30 days."),
        ("I bought it two weeks ago, unused. Can I return it?", RETURNS, "Two weeks is within 30 days."),
        ("My basket is $35. Is shipping free?", RETURNS, "$35 is not over $50."),
        ("My basket is $50. Is shipping free?", RETURNS, "$50 is not over $50."),
        ("My basket is $50. Is shipping free?", "Shipping is free at $50 or more.", "$50 is at least $50."),
        (
            "My delay was 40 minutes. Do I get half back?",
            "A delay of 15 to 29 minutes earns 25%, and one of 30 to 59 minutes earns 50%.",
            "40 minutes is between 30 and 59 minutes.",
        ),
    ],
)
def test_the_users_figure_is_held_against_the_limit(question, source, sentence):
    first = findings("Yes, you can.", source, question=question)[0]

    assert (first.sentence, first.holds) == (sentence, None)


def test_invented_whole_amounts_seldom_match_among_many_prices():
    draw = random.Random(7)
    matched = 0
    for _ in range(300):
        orders = [
            {"id": f"K-{n}", "items": [{"sku": f"S{n}{i}", "price": draw.randrange(20, 300)} for i in range(4)]}
            for n in range(3)
        ]
        quoted = " ".join(f"Item {item['sku']} costs ${item['price']}." for item in orders[0]["items"][:2])
        claim = draw.choice(["The total is ${}.", "The price difference is ${}.", "You will be charged ${}."])
        matched += bool(workings(f"{quoted} {claim.format(draw.randrange(20, 900))}", {"orders": orders}))

    assert matched < 0.03 * 300


@given(st.lists(st.integers(1, 99_999), min_size=2, max_size=6), st.integers(1, 5_000))
@settings(max_examples=40, derandomize=True, deadline=None)
def test_a_written_sum_holds_exactly_when_it_is_right(cents, slip):
    amounts = [f"${amount / 100:,.2f}" for amount in cents]
    source = f"The charges are {' and '.join(amounts)}."

    def verdict(result):
        return findings(f"Charges: {' + '.join(amounts)} = ${result / 100:,.2f}", source)[0].holds

    assert verdict(sum(cents)) is True
    assert verdict(sum(cents) + slip) is False


PIECES = [
    *"+-×/()=:",
    "$47",
    "$0",
    "0%",
    "8%",
    "-3",
    "1e400",
    "$28 million",
    "half",
    "total",
    "average",
    "each",
    "cheapest",
]


@given(st.lists(st.sampled_from([*PIECES, "0", "9" * 24, "0.000000000001", "2 items", "rose", "5 kg"]), max_size=12))
@settings(max_examples=150, derandomize=True, deadline=None)
def test_no_jumble_of_numbers_and_signs_gives_a_broken_sentence(pieces):
    for found in findings(f"The price is {' '.join(pieces)}.", FARES, ORDER, "The fee is $0, or 0%."):
        assert found.sentence.endswith(".")
        assert not {"nan", "inf"} & set(found.working.replace("-", "").split())
