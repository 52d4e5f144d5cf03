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
        ("1-800-555-0142", "8005550142"),
        ("order W2378156", "#W2378156"),
        ("order #4471", "order id: 4471"),
        ("gift card 5634230", "gift_card_5634230"),
        ("the card ending in 0334", "credit_card_7400334"),
        ("flight UA123", "flight UA 123"),
        ("$12,500,000,000", "revenue: 12500000000"),
        ("0.0001", "weight_decay=1e-4"),
        ("2.5 × 10^6", "2.5 million"),
        ("€12,500", "12 500 EUR"),
        ("€3,500", "3\u202f500 €"),
        ("1 234,50 €", "€1,234.50"),
        ("910", "Revenue 840 910"),
        ("-1,234", "Net income: (1,234)"),
        ("-21.7", "$(21.7)"),
        ("a loss of $21.7", "-$21.7"),
        ("127.9p", "£1.279"),
        ("$50", "50 CAD"),
        ("CHF 20", "20 francs"),
        ("₩5,000", "5000 KRW"),
        ("14 nights", "two weeks"),
        ("one night", "nights: 1"),
        ("$96", "The total is 96 plus tax"),
        ("2 days", "2 more days"),
        ("2 passengers", "2 travellers"),
        ("Q3", "the third quarter"),
        ("May 5", "May 3-5"),
        ("3 May 2026", "3 to 5 May 2026"),
        ("on the 27th", "March 27"),
        ("2 pm EST", "14:00 ET"),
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
        ("1N99U6", "1N99U7"),
        ("59XX6W", "59XY6W"),
        ("#W2378156", "#W2378165"),
        ("gift_card_5634230", "credit_card_5634230"),
        ("BW-41000", "PW-41000"),
        ("9400111899223197428490", "9400111899223197428491"),
        ("the card ending in 0335", "credit_card_7400334"),
        ("USD 50", "$50 CAD"),
        ("€50", "CHF 50"),
        ("5°C", "-5°C"),
        ("-1,234", "the town (1,234) is small"),
        ("2 days", "It is on shelf 2"),
        ("$2", "2 checked bags"),
        ("2 days", "see page 2"),
        ("$2", "the 2nd floor"),
        ("2 bags", "2 days"),
        ("Q3", "Q4"),
        ("2 pm ET", "14:00:00Z"),
        ("March 14, 2026", "in 2026"),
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


@pytest.mark.parametrize(
    "text", ["1N99U6", "59XX6W", "#W2378156", "gift_card_5634230", "P-88", "2024-INV-001", "007731"]
)
def test_an_identifier_is_one_literal(text):
    assert [(value.dimension, value.start, value.end) for value in find_values(f"{text}.")] == [
        ("literal", 0, len(text))
    ]


@pytest.mark.parametrize(
    "text", ["3rd", "4K", "10am", "5G", "2x", "1990s", "COVID-19", "Q3", "9am-6pm", "1920x1080", "100MBPS", "mid-2020"]
)
def test_ordinary_words_with_digits_are_not_identifiers(text):
    assert "literal" not in [value.dimension for value in find_values(text)]


@pytest.mark.parametrize(
    ("text", "zones"),
    [
        ("2027-03-09T14:30:00+01:00", ["+01:00"]),
        ("at 14:30:00.120Z", ["Z"]),
        ("2:30 PM (America/New_York)", ["America/New_York"]),
        ("09:00 UTC+5:30", ["UTC+5:30"]),
        ("09:00-11:00 CET", [None, "CET"]),
    ],
)
def test_a_time_has_the_zone_written_after_it(text, zones):
    assert [value.zone for value in find_values(text) if value.dimension != "date"] == zones


@pytest.mark.parametrize(
    ("source", "claim", "restated"),
    [
        ("Due March 14, 2026.", "Due 14 March.", "Due 14 March, 2026."),
        ("Due March 14.", "Due 14 March 2027.", "Due 14 March."),
        ("Starts 18:30:00Z", "At 2 pm", "Starts 6:30 pm UTC"),
        ("Income: -$21.7", "It was $21.70", "Income: -$21.7"),
        ("For 3 nights", "For 3 days", "For 3 nights"),
    ],
)
def test_restating_neither_adds_nor_drops_a_fact(source, claim, restated):
    assert restate(source, find_values(source), claim, find_values(claim)) == restated


def test_evidence_takes_the_claims_spelling_of_equal_values_only():
    source, claim = "Returns take 14 days and close at 17:30.", "Returns take two weeks and close at 4 pm."
    restated = restate(source, find_values(source), claim, find_values(claim))
    assert restated == "Returns take two weeks and close at 5:30 pm."


@settings(max_examples=400, derandomize=True, deadline=None)
@given(
    st.lists(
        st.sampled_from(
            [
                *"019 .,:-/$%°½kmſİ٣",
                *"'\"hpM€()#_eQZT+",
                " 000",
                "UTC",
                "1:30",
                "pm",
                "May",
                "half",
                "a ",
                "one",
                " days",
                " to ",
                " past ",
            ]
        )
    ).map("".join)
)
def test_values_are_in_order_and_equal_themselves(text):
    values = find_values(text)
    assert all(0 <= value.start < value.end <= len(text) and same(value, value) for value in values)
    assert [value.start for value in values] == sorted(value.start for value in values)
