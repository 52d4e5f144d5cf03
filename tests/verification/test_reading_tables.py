import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from upheld.verification.reading.sources import read_passages


def rows(source):
    """The cells of each row, without the one that names it."""
    found = {}
    for passage in read_passages(source):
        if passage.record and passage.text != passage.record.name:
            found.setdefault(passage.record.name, []).append(passage.text)
    return found


@pytest.mark.parametrize(
    "table",
    [
        "| Room | Beds | Price |\n|---|---|---|\n| Single | 1 | £70 |\n| Big twin | 2 | £105 |",
        "Room,Beds,Price\r\nSingle,1,£70\r\nBig twin,2,£105\r\n",
        "Room\tBeds\tPrice\nSingle\t1\t£70\nBig twin\t2\t£105",
        "<table><tr><th>Room<th>Beds<th>Price</tr><tr><td>Single<td>1<td>£70<tr><td>Big twin<td>2<td>£105</table>",
        "Room       Beds   Price\n--------   ----   -----\nSingle        1     £70\nBig twin      2    £105",
        "Our rooms\nRoom Beds Price\nSingle 1 £70\nBig twin 2 £105\nAll have a view.",
    ],
)
def test_each_cell_has_its_header_and_its_row(table):
    assert rows(table) == {"Room: Single": ["Beds: 1", "Price: £70"], "Room: Big twin": ["Beds: 2", "Price: £105"]}


def test_an_empty_cell_does_not_shift_its_neighbours():
    assert rows("Name   Home   Work\nAna           Hull\nBo     York   Bath")["Name: Ana"] == ["Work: Hull"]
    merged = "<table><tr><th>Id<th>Zone<th>Size<tr><td>a<td rowspan=2>North<td>1<tr><td>b<td>2</table>"
    assert rows(merged)["Id: b"] == ["Size: 2"]


@pytest.mark.parametrize(
    "source",
    [
        "Total: $295,000\nTo the client: $196,365\nTo lawyers: $49,000",
        "Monday    9am    5pm\nTuesday   9am    5pm\nFriday    9am    3pm",
        "Payment received    400.00 CR\nBrought forward     212.40\nNew charges         538.15",
        "verbose   Prints more\nquiet     Prints less\nhelp      Prints this",
        "It opened late.  Nobody came.\nIt closed early.  Nobody minded.\nThe end.  Really.",
    ],
)
def test_text_that_only_looks_like_a_table_is_prose(source):
    assert rows(source) == {}


def test_ticks_are_yes_and_no():
    table = "| Feature | Free | Team | Plus |\n|-|-|-|-|\n| SSO | — | ❌ | ✔️ |"
    assert rows(table) == {"Feature: SSO": ["Free: no", "Team: no", "Plus: yes"]}


def test_a_header_or_a_label_types_its_cells():
    assert rows("Part,Price ($),Weight (kg)\nBolt,1.5,2") == {"Part: Bolt": ["Price ($): $1.50", "Weight (kg): 2 kg"]}
    assert rows("Model A B\nLoad (kg) 120 250\nWheels 3 4")["Model: Load (kg)"] == ["A: 120 kg", "B: 250 kg"]


def test_header_rows_are_joined_and_a_scale_is_only_noted():
    table = "— | — | Fiscal\n— | 2019 | 2018\n— | (in millions) | —\nCharges: | — | —\nRent | $ 27 | (14)\nTax | 3 | —"
    assert rows(table) == {
        "Rent": ["Fiscal 2019 (in millions): $ 27", "Fiscal 2018 (in millions): -14"],
        "Tax": ["Fiscal 2019 (in millions): 3"],
    }
    assert read_passages(table)[-1].record.label == "Charges"


def test_a_merged_header_stands_over_each_of_its_columns():
    table = "<table><tr><th rowspan=2>Shop<th colspan=2>Sold<tr><th>May<th>June<tr><td>Hull<td>4<td>5</table>"
    assert rows(table) == {"Shop: Hull": ["Sold May: 4", "Sold June: 5"]}


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.lists(st.lists(st.text("ab, 1", max_size=6).map("x{}y".format), min_size=2, max_size=2), min_size=1))
def test_a_cell_has_the_offsets_of_its_own_text(cells):
    written = io.StringIO()
    csv.writer(written).writerows([["one", "two"], *cells])
    source = written.getvalue()
    assert [source[p.start : p.end] for p in read_passages(source)] == [cell for row in cells for cell in row]
