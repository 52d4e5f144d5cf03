import gc
import json
import weakref
from datetime import date, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from upheld.domain.case import Case
from upheld.verification.checks import Check, read_case
from upheld.verification.derivations.calendar import counting

TODAY = "Today is Monday, March 8, 2027."
RETURNS = "Unused items can be returned within 30 days of delivery."
ORDER = {"order": "A-1009", "ordered": "2027-02-10", "shipped": "2027-02-12", "delivered": "2027-02-15"}
STAY = {"guest": "R. Okafor", "check_in": "2027-03-29", "check_out": "2027-04-02", "guests": 2}
CALL = {"title": "Design review", "start": "2027-03-16T18:30:00Z", "end": "2027-03-16T19:15:00Z"}


def checks(answer, *sources, question=None):
    texts = [source if isinstance(source, str) else json.dumps(source) for source in sources]
    case = Case.parse({"answer": answer, "sources": texts, "question": question})
    return [check for check in read_case(case) if isinstance(check, Check)]


def findings(answer, *sources, question=None):
    return [finding for check in checks(answer, *sources, question=question) for finding in check.findings]


def explained(answer, *sources):
    """The words of the answer that were worked out."""
    return {
        check.piece.statement[value.start : value.end]
        for check in checks(answer, *sources)
        for finding in check.findings
        if finding.holds
        for value in finding.values
    }


def clock(hour, minute):
    return f"{hour % 12 or 12}:{minute:02} {'AM' if hour % 24 < 12 else 'PM'}"


def dates_around(day):
    return [f"{other:%B} {other.day}" for n in (0, *range(-10, 0), *range(1, 11)) if (other := day + timedelta(n))]


def counts_around(count, unit):
    return [f"{n} {unit}" for n in (count, *range(max(2, count - 10), count), *range(count + 1, count + 11))]


def times_around(hour, minute):
    return [clock(hour + n, minute) for n in range(24)]


# An answer with a gap, its sources, and the right value for the gap followed by wrong ones.
DERIVED = [
    ("Your last day to return it is {}.", [RETURNS, ORDER], dates_around(date(2027, 3, 17))),
    ("You have {} left to return it.", [TODAY, RETURNS, ORDER], counts_around(9, "days")),
    ("It was delivered {} ago.", [TODAY, ORDER], counts_around(21, "days")),
    ("It shipped {} ago.", [TODAY, ORDER], ["3 weeks", "2 weeks", "4 weeks", "5 weeks"]),
    ("Your trial ends in {}.", ["Today is 2027-03-08.", "The trial ends on 2027-03-18."], counts_around(10, "days")),
    ("Your stay is for {}.", [STAY], counts_around(4, "nights")),
    (
        "The fair runs from 3 May to 17 May, which is {}.",
        ["The fair is on 3 May and ends on 17 May."],
        ["two weeks", "3 weeks"],
    ),
    ("She is {} old.", [TODAY, {"name": "Ines", "date_of_birth": "1990-03-09"}], counts_around(36, "years")),
    (
        "The parts should be dispatched on {}.",
        [{"confirmed": "2027-03-04", "lead_time_working_days": 8}],
        dates_around(date(2027, 3, 16)),
    ),
    (
        "You should have the refund by {}.",
        [TODAY, "Refunds arrive within 5 business days."],
        dates_around(date(2027, 3, 15)),
    ),
    (
        "The kettle's warranty is good for claims made before {}.",
        ["Kettles have a 6-month warranty from purchase, and ovens have 7 months.", {"bought_on": "2026-08-31"}],
        dates_around(date(2027, 2, 28)),
    ),
    (
        "You can cancel free of charge until {}.",
        ["Cancellation is free up to two weeks before check-in.", STAY],
        dates_around(date(2027, 3, 15)),
    ),
    (
        "Your cover begins on {}.",
        ["Cover begins on the first of the month following the hire date.", {"hired": "2027-12-10"}],
        dates_around(date(2028, 1, 1)),
    ),
    (
        "The massage ends at {}.",
        [{"service": "massage", "start": "14:30", "duration_minutes": 75}],
        times_around(15, 45),
    ),
    ("Please arrive by {}.", ["Arrive 20 minutes before your scan.", "Your scan is at 9:10 am."], times_around(8, 50)),
    ("The review lasts {}.", [CALL], counts_around(45, "minutes")),
    ("The night train takes {}.", [{"departs": "22:15", "arrives": "06:15"}], counts_around(8, "hours")),
    (
        "The flight takes {}.",
        [{"departure": "2027-03-09T10:00:00-05:00", "arrival": "2027-03-09T13:00:00-08:00"}],
        counts_around(6, "hours"),
    ),
    ("The outage lasted {}.", ["The outage began at 09:05. It ended at 09:52."], counts_around(47, "minutes")),
    (
        "Your layover is {}.",
        [[{"flight": "XY10", "dep": "08:00", "arr": "11:35"}, {"flight": "XY22", "dep": "12:30", "arr": "13:20"}]],
        counts_around(55, "minutes"),
    ),
    ("The invoice is {} late.", [TODAY, {"issued": "2027-01-25", "due": "2027-02-24"}], counts_around(12, "days")),
    ("Your plan renews on {}.", [{"billing": "monthly", "last_paid": "2027-01-31"}], dates_around(date(2027, 2, 28))),
    ("Your notice would end on {}.", [TODAY, "You must give 30 days' notice."], dates_around(date(2027, 4, 7))),
    ("The payout comes on {}.", ["Payouts come the day after check-in.", STAY], dates_around(date(2027, 3, 30))),
    # On March 16, clocks have gone forward in the United States but not in Europe.
    ("The review starts at {} ET.", [CALL], times_around(14, 30)),
    ("The review starts at {} in Berlin.", [CALL], times_around(19, 30)),
    ("The review starts at {} Pacific.", [CALL], times_around(11, 30)),
    ("The review starts at {} (UTC+5:30).", [CALL], times_around(0, 0)),
    (
        "The review starts at {} your time.",
        [CALL, {"user": "kai", "timezone": "Australia/Sydney"}],
        times_around(5, 30),
    ),
    ("Support opens at {} London time.", [TODAY, "Support opens at 9 am Eastern Time."], times_around(14, 0)),
    (
        "The drop is at {} JST.",
        ["All times are in UTC.", {"event": "drop", "date": "2027-07-01", "time": "16:00"}],
        times_around(1, 0),
    ),
    ("For you in Tokyo, the review is on {} at 3:30 am.", [CALL], dates_around(date(2027, 3, 17))),
]


@pytest.mark.parametrize(("answer", "sources", "values"), DERIVED, ids=[row[0] for row in DERIVED])
def test_the_right_value_is_worked_out_and_no_wrong_one(answer, sources, values):
    assert [value for value in values if value in explained(answer.format(value), *sources)] == values[:1]


@pytest.mark.parametrize(
    ("answer", "sources", "sentence"),
    [
        ("It arrived on Monday, February 15.", [ORDER], "February 15 is a Monday."),
        ("Check-in is on 29 March (Mon).", [STAY], "29 March is a Monday."),
        ("The review is on Tuesday.", [CALL], "March 16, 2027 (start) is a Tuesday."),
        ("Your parcel is due tomorrow.", [TODAY, {"due": "2027-03-09"}], "March 9, 2027 (due) is tomorrow."),
        ("The review is next Tuesday.", [TODAY, CALL], "March 16, 2027 (start) is next Tuesday."),
        ("It was paid yesterday, March 7.", [TODAY, "Paid on March 7."], "March 7 was yesterday."),
        ("It will arrive on March 9.", [TODAY, "The parcel will arrive tomorrow."], "Tomorrow is March 9."),
    ],
)
def test_a_day_has_other_names(answer, sources, sentence):
    assert [(finding.sentence, finding.holds) for finding in findings(answer, *sources)] == [(sentence, True)]


@pytest.mark.parametrize(
    ("answer", "sources", "right"),
    [
        ("It arrived on Tuesday, February 15.", [ORDER], "is a Monday, not a Tuesday"),
        ("The review is tomorrow, March 16.", [TODAY, CALL], "is 8 days from today"),
        ("The review is on March 16, 6 days from today.", [TODAY, CALL], "is 8 days from today"),
        ("You are booked for 5 nights.", [STAY], "is 4 nights"),
        ("The review starts at 6:30 PM ET.", [CALL], "is 2:30 pm ET"),
        ("The review starts at 20:30 Berlin time.", [CALL], "is 19:30 Berlin time"),
        ("The review is on March 16 at 3:30 am Tokyo time.", [CALL], "on March 17, 2027, not March 16"),
        ("Return it by March 12, 30 days after delivery.", [RETURNS, ORDER], "is March 17, 2027"),
    ],
)
def test_what_is_surely_wrong_is_refuted_with_the_right_value(answer, sources, right):
    assert [right in finding.sentence for finding in findings(answer, *sources) if finding.holds is False] == [True]


@pytest.mark.parametrize(
    ("answer", "sources", "sentence"),
    [
        ("You can still return it.", [TODAY, RETURNS, ORDER], "was 21 days ago, which is within 30 days."),
        (
            "You can still return it.",
            ["Today's date: 2027-03-18", RETURNS, ORDER],
            "was 31 days ago, which is more than 30 days, so that period has ended.",
        ),
        (
            "You can still cancel for free.",
            ["The current time is 2027-03-15 09:00 UTC.", "Cancelling is free until 48 hours before the start.", CALL],
            "is 33 hours 30 minutes from now, which is less than 48 hours away.",
        ),
        ("Your last day to return it is March 12.", [RETURNS, ORDER], "is March 17, 2027."),
        (
            "Your last day to return it is March 12.",
            ["Return it up to 30 days after delivery, with the day after delivery counted as day one.", ORDER],
            "is March 17, 2027.",
        ),
        ("The review is tomorrow.", [TODAY, CALL], "is 8 days from today."),
        ("The review starts at 1:30 PM EST.", [CALL], "is 2:30 pm EST on March 16, 2027."),
    ],
)
def test_what_is_in_doubt_is_left_to_the_model_with_the_facts(answer, sources, sentence):
    found = findings(answer, *sources)
    assert {finding.holds for finding in found} == {None}
    assert any(finding.sentence.endswith(sentence) for finding in found)


@pytest.mark.parametrize(
    ("answer", "sources"),
    [
        ("The fair opens on Tuesday, May 3.", ["The fair opens on May 3."]),
        ("The fair opens on Tuesday, May 3, 2027.", ["The fair opens on Tuesday, May 3, 2027."]),
        ("The fair opens on Monday, February 30, 2027.", [TODAY]),
        (
            "The trial ends in 10 days.",
            ["Today is 2027-03-08.", "Today is 2027-03-01.", "The trial ends on 2027-03-18."],
        ),
        ("The trial ends in 10 days.", ["The due date is 2027-03-08.", "The trial ends on 2027-03-18."]),
        ("We open at 9 am ET.", [CALL, "We open at 9 am ET."]),
        ("Your order is ready for you today.", [TODAY, ORDER]),
    ],
)
def test_nothing_is_worked_out_without_the_facts_for_it(answer, sources):
    assert findings(answer, *sources) == []


def test_a_conversation_gives_the_date_and_the_zone():
    call = {"id": "1", "type": "function", "function": {"name": "next_event", "arguments": "{}"}}
    messages = [
        {"role": "system", "content": "You keep a calendar. The current date is 2027-03-16."},
        {"role": "user", "content": "im in tokyo, when is the review?"},
        {"role": "assistant", "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "1", "content": json.dumps(CALL)},
        {"role": "assistant", "content": "It is tomorrow at 3:30 am."},
    ]
    (check,) = read_case(Case.parse({"messages": messages}))
    assert [finding.working for finding in check.findings if finding.holds] == [
        "2027-03-16 18:30 UTC = 2027-03-17 03:30 tokyo time",
        "2027-03-16 + 1 day = 2027-03-17",
    ]


def test_the_calendar_keeps_no_evidence_alive():
    index = weakref.ref(checks("It was delivered 21 days ago.", TODAY, ORDER)[0].index)
    gc.collect()
    assert index() is None


@settings(max_examples=300, derandomize=True, deadline=None)
@given(
    st.dates(date(1990, 1, 1), date(2090, 1, 1)), st.integers(1, 60), st.sampled_from(sorted(counting.UNITS_OF_DAYS))
)
def test_counting_undoes_adding(day, count, unit):
    assert counting.count_between(day, counting.add(day, count, unit), unit) == count


_PARTS = [
    *["February 29", "February 29, 2028", "December 31, 2199", "1 January 1500", "0:00", "24:00", "11:59 pm", "noon"],
    *[
        "in",
        "150 years",
        "0 days",
        "9999 working days",
        "1.5 months",
        "3 nights",
        "2 h 5 min",
        "ago",
        "before delivery",
    ],
    *["UTC+14", "ET", "Europe/Nowhere", "Tokyo time", "Friday,", "next Friday", "tomorrow", "delivered", "still", "."],
    "Today is",
]
_TEXTS = st.lists(st.sampled_from(_PARTS), min_size=1, max_size=9).map(" ".join)


@settings(max_examples=300, derandomize=True, deadline=None)
@given(_TEXTS, _TEXTS, st.sampled_from([TODAY, "Today is February 29, 2028 at 23:30 UTC.", "Hello."]))
def test_any_text_gives_whole_sentences(answer, source, today):
    assert all(finding.sentence.endswith(".") for finding in findings(answer, source, today))
