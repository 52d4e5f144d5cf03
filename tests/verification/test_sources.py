import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from upheld.verification.reading.sources import read_passages

seeded = settings(max_examples=300, derandomize=True, deadline=None)


def read(source):
    return [(passage.heading, passage.text) for passage in read_passages(source)]


@pytest.mark.parametrize(
    "table",
    [
        "| Room | Price |\n|---|---|\n| Single | £70 |\n| Double | £105 |",
        "Room,Price\r\nSingle,£70\r\nDouble,£105\r\n",
        "Room\tPrice\nSingle\t£70\nDouble\t£105",
        "<table><tr><th>Room</th><th>Price</th></tr><tr><td>Single<td>£70</tr><tr><td>Double<td>£105</tr></table>",
    ],
)
def test_each_row_of_a_table_has_its_headers(table):
    assert read(table) == [("", "Room: Single"), ("", "Price: £70"), ("", "Room: Double"), ("", "Price: £105")]


def test_null_is_unknown_and_false_is_a_denial():
    assert read('{"freeParking": null, "has_pool": false}') == [("", "free parking: unknown"), ("", "has pool: no")]


def test_a_sentence_inside_json_has_offsets_into_the_escaped_text():
    source = json.dumps({"note": 'The café said "sorry" for the very, very long wait on Monday.\nRefunds take 5 days.'})
    last = read_passages(source)[-1]
    assert source[last.start : last.end] == last.text == "Refunds take 5 days."


def test_a_record_is_found_inside_prose_and_inside_a_string():
    source = "Tool result: " + json.dumps({"id": 7, "tags": [], "body": json.dumps({"paid": False, "due": None})})
    assert ("Tool result:", "paid: no") in read(source)


def test_a_passage_knows_its_title_and_its_lead_in():
    assert read("# Plus plan\nIt is $9.\nWe do not cover:\n- Floods")[1:] == [
        ("Plus plan", "It is $9."),
        ("Plus plan", "We do not cover:"),
        ("Plus plan We do not cover:", "Floods"),
    ]


def test_a_wrapped_line_is_one_sentence():
    source = "Repairs that are booked through the website are never\nfinished on the same day."
    assert read(source) == [("", source.replace("\n", " "))]


PIECES = [
    *"{}[]\":,|\n\t\\ '",
    '{"a":',
    '"b"',
    "null",
    "1",
    "Word.",
    "<table>",
    "<tr>",
    "<td>",
    "</table>",
    "\\u12",
    "- ",
]
records = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=90),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.text(max_size=5), inner, max_size=4),
    max_leaves=12,
)


@seeded
@given(st.lists(st.sampled_from(PIECES), max_size=40).map("".join) | records.map(json.dumps) | st.text())
def test_passages_lie_inside_their_source_in_order(source):
    passages = read_passages(source)
    assert all(0 <= passage.start < passage.end <= len(source) for passage in passages)
    assert [passage.start for passage in passages] == sorted(passage.start for passage in passages)
