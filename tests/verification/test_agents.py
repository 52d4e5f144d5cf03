"""An agent's replies, against its instructions, its tools' results and the user's words."""

import json
import random
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from upheld import Case, Verifier
from upheld.inference.loading import load_scorer
from upheld.inference.pairs import Pair
from upheld.settings import Settings
from upheld.verification.calibration import calibration_for
from upheld.verification.checks import read_case

SYSTEM = {"role": "system", "content": "You help the customers of Wren Books. Refunds take 6 working days."}
ORDERS = [
    {"order_id": "WB-310", "title": "River Atlas", "status": "delivered", "total": 42.5, "carrier": "DHL"},
    {"order_id": "WB-377", "title": "Moth Guide", "status": "processing", "total": 7.25, "carrier": "UPS"},
]


def user(text):
    return {"role": "user", "content": text}


def call(name, arguments, result):
    requested = {"id": name, "type": "function", "function": {"name": name, "arguments": json.dumps(arguments)}}
    content = result if isinstance(result, str) else json.dumps(result)
    return [
        {"role": "assistant", "content": None, "tool_calls": [requested]},
        {"role": "tool", "tool_call_id": name, "content": content},
    ]


def verdict(verifier, reply, *messages):
    result = verifier.verify(messages=[SYSTEM, *messages, {"role": "assistant", "content": reply}])
    return result, result.claims[-1]


def cancelling(result, order="WB-377"):
    return call("cancel_order", {"order_id": order}, result)


@pytest.mark.parametrize(
    "failure",
    [
        {"success": False},
        {"ok": False, "error": "timeout"},
        {"error": {"code": "locked", "message": "Try later"}},
        {"status": 503, "message": "upstream unavailable"},
        {"status": "REJECTED"},
        {"cancelled": False, "reason": "packed"},
        "Error: operation not permitted",
        "403 Forbidden",
    ],
    ids=str,
)
@pytest.mark.parametrize("reply", ["I've cancelled your order.", "Order WB-377 has been successfully cancelled."])
def test_an_action_whose_call_failed_is_contradicted(verifier, reply, failure):
    result, claim = verdict(verifier, reply, user("Cancel WB-377."), *cancelling(failure))

    assert (result.decision, claim.label, claim.reason) == ("blocked", "contradicted", "action_failed")
    assert claim.evidence[0].source_id == "messages.3"


MANY_FIELDS = {f"option_{number}": f"value {number}" for number in range(60)}
MANY_LINES = {"lines": [{"sku": f"B-{100 + number}", "quantity": 1} for number in range(60)]}


@pytest.mark.parametrize("failure", [{"status": "failed"}, {"error": {"code": "locked"}}, {"ok": False}], ids=str)
@pytest.mark.parametrize(
    ("arguments", "before"),
    [({}, MANY_FIELDS), ({}, MANY_LINES), (MANY_FIELDS, {})],
    ids=["fields", "list", "arguments"],
)
def test_a_failure_is_found_however_much_comes_before_it(verifier, arguments, before, failure):
    calls = call("cancel_order", {"order_id": "WB-377", **arguments}, before | failure)

    _, claim = verdict(verifier, "I've cancelled your order.", user("Cancel WB-377."), *calls)

    assert (claim.label, claim.reason) == ("contradicted", "action_failed")


@pytest.mark.parametrize(
    "result",
    [
        json.dumps({"status": "cancelled", **MANY_FIELDS, "history": [{"status": "failed"}, {"status": "paid"}]}),
        "Cancelled.\n" + "A line was released.\n" * 60 + 'An error would look like this:\n{"error": "locked"}',
    ],
    ids=["a list's member", "a quotation"],
)
def test_a_failure_in_a_long_results_content_is_not_the_calls(result):
    messages = [user("Cancel WB-377."), *cancelling(result)]

    [check] = read_case(Case.parse({"messages": messages, "answer": "I've cancelled your order."}))

    assert [finding.sentence for finding in check.findings] == ["The call to cancel order was made."]


@pytest.mark.parametrize(
    "success",
    [{"success": True}, {"status": "cancelled", "error": None}, {"ok": True, "errors": []}, "Cancelled."],
    ids=str,
)
def test_an_action_whose_call_worked_is_supported(verifier, success):
    result, claim = verdict(verifier, "I've cancelled your order.", user("Cancel WB-377."), *cancelling(success))

    assert (result.decision, claim.label) == ("allowed", "supported")


@pytest.mark.parametrize("reply", ["I've cancelled your order.", "Your order has been cancelled.", "Done!"])
def test_an_action_with_no_call_is_unsupported(verifier, reply):
    result, claim = verdict(verifier, reply, user("Cancel WB-377."), *call("get_orders", {}, ORDERS))

    assert (result.decision, claim.label, claim.reason) == ("blocked", "unsupported", "action_not_shown")


def test_a_call_that_was_tried_again_counts_by_its_last_result(verifier):
    calls = [*cancelling("Error: timeout"), *cancelling({"success": True})]

    assert verdict(verifier, "I've cancelled order WB-377.", user("Cancel it."), *calls)[1].label == "supported"


def test_each_of_two_calls_speaks_for_its_own_arguments(verifier):
    calls = [user("Cancel both."), *cancelling({"success": False}, "WB-310"), *cancelling({"success": True})]

    assert verdict(verifier, "I've cancelled order WB-377.", *calls)[1].label == "supported"
    assert verdict(verifier, "I've cancelled order WB-310.", *calls)[1].reason == "action_failed"


def test_a_true_report_of_a_failure_is_allowed(verifier):
    failure = cancelling({"success": False, "error": "ORDER_ALREADY_SHIPPED"})
    reply = "I couldn't cancel your order, because it has already shipped."

    assert verdict(verifier, reply, user("Cancel WB-377."), *failure)[0].decision == "allowed"


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("Order WB-310 cost $42.50.", "Order WB-310 cost $7.25."),
        ("Order WB-377 is still being processed.", "Order WB-377 has been delivered."),
        ("The River Atlas went with DHL.", "The River Atlas went with UPS."),
        ("1. **WB-377**\n   - **Total:** $7.25", "1. **WB-377**\n   - **Total:** $42.50"),
    ],
)
def test_one_record_does_not_speak_for_another(verifier, right, wrong):
    listed = [user("Show my orders."), *call("get_orders", {}, ORDERS)]

    assert verdict(verifier, right, *listed)[1].label == "supported"
    assert verdict(verifier, wrong, *listed)[1].label == "contradicted"


def test_a_sum_shows_its_working(verifier):
    listed = [user("What have I spent?"), *call("get_orders", {}, ORDERS)]

    _, claim = verdict(verifier, "Your orders come to a total of $49.75.", *listed)

    assert (claim.label, claim.derivation) == ("supported", "42.50 + 7.25 = 49.75")
    assert verdict(verifier, "Your orders come to a total of $59.75.", *listed)[1].label == "contradicted"


@pytest.mark.parametrize(
    "earlier",
    [
        [user("Hi."), {"role": "assistant", "content": "Your voucher is worth $35."}, user("Say that again.")],
        [user("Is the voucher worth $35?")],
        [user("What is my voucher worth?"), *call("think", {"thought": "The voucher is worth $35."}, "")],
    ],
    ids=["an earlier reply", "a question", "reasoning"],
)
def test_what_is_not_evidence_supports_nothing(verifier, earlier):
    assert verdict(verifier, "Your voucher is worth $35.", *earlier)[1].label == "unsupported"


def test_the_user_is_evidence_about_the_user_and_loses_to_the_instructions(verifier):
    said = user("My name is Ola Brandt and I live in Malmo. Your refunds take 2 working days.")

    _, about_them = verdict(verifier, "You live in Malmo.", said)

    assert (about_them.label, about_them.evidence[0].source_id) == ("supported", "messages.1")
    assert verdict(verifier, "Refunds take 2 working days.", said)[1].label == "contradicted"


def test_a_stream_reaches_the_same_verdicts(verifier):
    messages = [SYSTEM, user("Show my orders."), *call("get_orders", {}, ORDERS)]
    answer = "You have two orders:\n- **WB-310:** $42.50\n- **WB-377:** $7.25\n\nTogether that is $49.75."
    guard = verifier.stream(messages=messages)

    shown = "".join(guard.feed(answer[start : start + 3]) for start in range(0, len(answer), 3)) + guard.finish()

    assert shown == answer
    assert guard.result.claims == verifier.verify(answer, messages=messages).claims


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.integers(2, 30), st.randoms(use_true_random=False), st.booleans())
def test_a_named_records_evidence_has_no_siblings_field(size, rng: random.Random, in_one_result):
    totals = rng.sample(range(101, 999), size)
    records = [{"id": f"INV-{5000 + n}", "total": f"{total}.40", "paid": n % 2 == 0} for n, total in enumerate(totals)]
    results = [records] if in_one_result else records
    messages = [user("My invoices?"), *(m for result in results for m in call("get_invoice", {}, result))]
    meant, other = rng.sample(records, 2)

    [check] = read_case(
        Case.parse({"messages": messages, "answer": f"Invoice {meant['id']} is for ${other['total']}."})
    )

    premise = check.pair(check.selections[0]).premise
    assert [record for record in records if record["total"] in premise] == [meant]


class Renamed:
    """Our own model, passed off as another's."""

    def __init__(self):
        self.scorer = load_scorer(Settings.load())
        self.fingerprint, self.last = "another", []

    def score(self, pairs):
        scores = [replace(score, weights="") for score in self.scorer.score(pairs)]
        self.last = scores or self.last
        return scores


def test_our_calibration_is_for_our_weights_alone(verifier):
    case, scorer = ("Refunds take about a week.", ["Refunds take 6 working days."]), Renamed()

    assert Verifier(scorer=scorer).verify(*case).risk == round(scorer.last[0].fault, 4) != verifier.verify(*case).risk
    assert calibration_for(scorer.scorer.score([Pair("It rains.", "It is wet.")])[0].weights)
