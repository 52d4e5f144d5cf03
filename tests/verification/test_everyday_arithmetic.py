import json

import pytest

from tests.verification.test_arithmetic import workings
from upheld.domain.case import Case
from upheld.verification.checks import read_case

YEARS = {"north": {"sales_usd": 91000, "visits": 1300}, "south": {"sales_usd": 117600, "visits": 1400}}
PRINTS = "Posters are $7.25 each. The design fee is $45. Delivery is $16."
TENTS = "The Ridge tent weighs 3.4 kg.\n\nThe Dome tent weighs 5.1 kg."
LEAVE = {"allowance": 28, "carried_over": 4, "taken": 9, "booked": 6}
PLANS = "A desk costs $29 per month billed monthly, or $22 per month billed annually."
SHIFTS = "Hours above 38 in a week are paid at 1.5 times the base rate."
SHEET = {"hours": 45, "base_rate_usd": 26.0}
STOCK = {"item": "Flour", "in_stock": 532, "daily_use": 28}

CASES = [
    ("The average sale was $70 in the north and ${} in the south.", 84, [YEARS], None),
    ("20 posters at $7.25 come to $145. Add the $45 fee and $16 delivery to reach ${}.", 206, [PRINTS], "20 posters?"),
    ("The Ridge tent is {} kg lighter.", 1.7, [TENTS], None),
    ("With the allowance, you have {} days left.", 17, [LEAVE], None),
    ("Annual billing saves you ${} a year.", 504, [PLANS], "We need 6 desks."),
    ("Your overtime is paid at ${} an hour.", 39, [SHIFTS, SHEET], None),
    ("You worked 45 hours, so {} of them are overtime.", 7, [SHIFTS, SHEET], None),
    ("The patio is {} square feet.", 126, ["We lay patios."], "Mine is 9 by 14 feet."),
    ("The flour in stock gives {} days of cover.", 19, [STOCK], None),
    ("The round trip is {} miles.", 134, ["Mileage is repaid."], "I drove 67 miles each way."),
]


@pytest.mark.parametrize(("answer", "right", "sources", "question"), CASES)
def test_the_right_value_is_derived_and_a_wrong_one_is_not(answer, right, sources, question):
    def is_derived(value):
        return any(w.endswith(f"= {value}") or f"= {value} " in w for w in worked(value))

    def worked(value):
        return workings(answer.format(value), *sources, question=question)

    assert is_derived(right)
    assert not is_derived(right + 2)


@pytest.mark.parametrize(("count", "holds"), [("three", True), ("five", False)])
def test_a_tools_whole_result_is_counted_by_the_tools_name(count, holds):
    parcels = [{"id": f"P-{kilos}", "kilos": kilos} for kilos in (14, 27, 31)]
    call = {"id": "c", "type": "function", "function": {"name": "list_parcels", "arguments": "{}"}}
    messages = [
        {"role": "user", "content": "What is on its way?"},
        {"role": "assistant", "content": None, "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "c", "content": json.dumps(parcels)},
        {"role": "assistant", "content": f"You have {count} parcels."},
    ]
    [check] = read_case(Case.parse({"messages": messages}))
    assert any(found.holds for found in check.findings) is holds
