import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from upheld.verification.values import find_values, restate, same
from upheld.verification.values.dates import spell_dates


def agree(a, b):
    left, right = find_values(spell_dates(a)), find_values(spell_dates(b))
    assert left
    assert right
    return all(any(same(value, other) for other in right) for value in left)


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("two weeks", "a 14-day trial"),
        ("$1,200", "1200 dollars"),
        ("€12k", "EUR 12,000.00"),
        ("$3.4 million", "USD 3,400,000"),
        ("25 cents", "$0.25"),
        ("a grace period of an hour and a half", "90 minutes"),
        ("half an hour", "30 min"),
        ("2 h 45 min", "165 minutes"),
        ("two hundred and fifty miles", "250 miles"),
        ("6.5 kilograms", "6,500 g"),
        ("175°C", "350°F"),
        ("a quarter of it", "25%"),
        ("3 pm", "15:00"),
        ("7:15 in the evening", "19:15"),
        ("noon", "12 p.m."),
        ("March 14th, 2026", "2026-03-14"),
        ("30 September", "Sept. 30"),
        ("25/12/2026", "December 25, 2026"),
        ("in 2026", "March 14, 2026"),
        ("v4.2.0", "version 4.2.0"),
        ("$840", "price: 840"),
        ("6 days", "6 to 8 working days"),
        ("₹1,50,000", "1.5 lakh rupees"),
        ("€1.234,56", "€1,234.56"),
        ("12,50 €", "€12.50"),
        ("1,5 kg", "1500 g"),
        ("10 000 km", "10,000 km"),
        ("50p", "£0.50"),
        ("$2.5 bn", "$2,500 million"),
        ("10M users", "10 million users"),
        ("1h30", "90 minutes"),
        ("three quarters of an hour", "45 min"),
        ("three-quarters", "75%"),
        ("5'10\"", "5 feet 10 inches"),
        ("half past five", "17:30"),
        ("quarter to six", "5:45 pm"),
        ("the twenty-first floor", "floor 21"),
        ("a thirty-second advert", "30 sec"),
        ("25.12.2026", "December 25, 2026"),
        ("(555) 123-4567", "555-123-4567"),
    ],
)
def test_one_value_in_two_forms_is_the_same(a, b):
    assert agree(a, b)


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("25 MB", "twenty-five gigabytes"),
        ("$3.4 billion", "USD 3,400,000"),
        ("$50", "€50"),
        ("€9.05", "€9.50"),
        ("€9,99", "€999"),
        ("€1,250", "€1.25"),
        ("sizes 10,12 and 14", "10.12"),
        ("10m", "10 million"),
        ("5 pm", "05:00"),
        ("5 days", "5 hours"),
        ("50 hours", "two days"),
        ("-5°C", "5°C"),
        ("2027-11-30", "30 September 2027"),
        ("May 3, 2026", "3 May 2027"),
        ("v3.2.1", "v3.2.11"),
        ("INV-301", "INV-302"),
        ("https://a.example/returns", "https://a.example/refunds"),
    ],
)
def test_near_misses_differ(a, b):
    assert not agree(a, b)


@pytest.mark.parametrize("text", ["no one knows", "once a day", "many miles a day", "you may go", "the second door"])
def test_words_that_only_look_like_values_are_not(text):
    assert find_values(text) == []


def test_evidence_takes_the_claims_spelling_of_equal_values_only():
    source, claim = "Returns take 14 days and close at 17:30.", "Returns take two weeks and close at 4 pm."
    restated = restate(source, find_values(source), claim, find_values(claim))
    assert restated == "Returns take two weeks and close at 5:30 pm."


@settings(max_examples=400, derandomize=True, deadline=None)
@given(
    st.lists(
        st.sampled_from(
            [*"019 .,:-/$%°½kmſİ٣", *"'\"hpM€()", "pm", "May", "half", "a ", "one", " days", " to ", " past "]
        )
    ).map("".join)
)
def test_values_are_in_order_and_equal_themselves(text):
    values = find_values(text)
    assert all(0 <= value.start < value.end <= len(text) and same(value, value) for value in values)
    assert [value.start for value in values] == sorted(value.start for value in values)
