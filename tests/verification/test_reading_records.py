import json

import pytest

from upheld.verification.reading.sources import read_passages
from upheld.verification.values import find_values, same

ORDERS = [
    {"status": "shipped", "order_id": "K-4100", "item": "desk lamp", "total": 39.5},
    {"status": "pending", "order_id": "K-4101", "item": "kettle", "total": 24},
]


def read(source):
    return read_passages(source if isinstance(source, str) else json.dumps(source))


def texts(source):
    return [passage.text for passage in read(source)]


def names(source):
    return list(dict.fromkeys(passage.record.name for passage in read(source) if passage.record))


def test_each_field_is_a_passage_of_its_own_record():
    source = json.dumps({"orders": ORDERS})
    first, last = read(source)[0], read(source)[-1]
    assert (last.text, last.key, source[last.start : last.end]) == ("total: 24", "total", '"total": 24')
    assert json.loads(source[last.record.start : last.record.end]) == ORDERS[1]
    assert last.record.label == "orders"
    assert first.record.family == last.record.family == source.index('"orders"')
    assert last.record.parent.family is None


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (ORDERS, ["order id: K-4100, item: desk lamp", "order id: K-4101, item: kettle"]),
        (ORDERS[0], ["order id: K-4100, item: desk lamp"]),
        ([{"shop_id": 1, "code": "A"}, {"shop_id": 1, "code": "B"}], ["code: A", "code: B"]),
        ([{"city": "Oslo", "rain": 1}, {"city": "Rome", "rain": 2}], ["city: Oslo", "city: Rome"]),
        ({"basic": {"seats": 1}, "pro": {"seats": 5}}, ["basic", "pro"]),
        ({"card_123": {"id": "card_123", "left": 5}}, ["id: card_123"]),
        ({"ok": True, "zip": "80211"}, [""]),
        ("\n".join(map(json.dumps, ORDERS)), ["order id: K-4100, item: desk lamp", "order id: K-4101, item: kettle"]),
    ],
)
def test_a_record_is_named_by_what_tells_it_apart(source, expected):
    assert names(source) == expected


@pytest.mark.parametrize(
    ("record", "text"),
    [
        ({"freeParking": None}, "free parking: unknown"),
        ({"has_pool": False}, "has pool: no"),
        ({"tags": []}, "tags: none"),
        ({"tags": ["a", "b", "c"]}, "tags: a, b, c"),
        ({"status": "IN_TRANSIT"}, "status: in transit"),
        ({"cabin": "basic_economy"}, "cabin: basic economy"),
        ({"method": "credit_card_123"}, "method: credit_card_123"),
        ({"username": "ana_ruiz"}, "username: ana_ruiz"),
        ({"Saturday": "9-5", "Sunday": "9-5"}, "saturday, sunday (weekends): 9-5"),
        ({"total": "88.5", "currency": "USD"}, "total: $88.50"),
        ({"currency": "GBP", "lines": [{"price": 118.4}]}, "price: £118.40"),
        ({"revenue_usd": 1284310}, "revenue: $1,284,310"),
        ({"amount_cents": 4599, "currency": "usd"}, "amount: $45.99"),
        ({"amount": 4599, "currency": "usd"}, "amount: $45.99"),
        ({"amount": 4599, "currency": "USD"}, "amount: $4,599"),
        ({"cents": 1250}, "amount: 12.50"),
        ({"fee_pence": 250}, "fee: £2.50"),
        ({"amount_minor": 500, "currency": "JPY"}, "amount: ¥500"),
        ({"amount": 200, "unit": "g"}, "amount: 200 g"),
        ({"timeout_ms": 500}, "timeout: 500 ms"),
        ({"wait_min": 5}, "wait: 5 minutes"),
        ({"dataUsedGb": 3.2}, "data used: 3.2 GB"),
        ({"discount_pct": 15}, "discount: 15%"),
        ({"expires_at": 1803859200}, "expires at: March 1, 2027 at 00:00 UTC"),
        ({"timestamp_ms": 1803859200000}, "timestamp: March 1, 2027 at 00:00 UTC"),
        ({"start": "2027-03-09T14:30:00+01:00"}, "start: March 9, 2027 at 14:30 UTC+01:00"),
        ({"departure_time_est": "04:00:00"}, "departure time: 04:00 EST"),
    ],
)
def test_a_field_is_written_for_a_reader(record, text):
    assert text in texts(record)


@pytest.mark.parametrize(
    ("record", "right", "wrong"),
    [
        ({"amount": 128.5}, "$128.50", "$950"),
        ({"price_cents": 1299}, "€12.99", "€1,299"),
        ({"prices": {"economy": 96}}, "$96", "96 kg"),
        ({"currency": "CHF", "price": 20}, "CHF 20", "$20"),
        ({"start_time": "10:30"}, "10:30 am", "10:30 pm"),
        ({"order_id": 7788123}, "7788123", "7788124"),
    ],
)
def test_a_typed_value_equals_what_a_sentence_would_say(record, right, wrong):
    (stated,) = read(record)[-1].values
    assert same(find_values(right)[0], stated)
    assert not same(find_values(wrong)[0], stated)


@pytest.mark.parametrize(
    "record",
    [
        {"results": [], "total": 3},
        {"price": 5, "total_bags": 2},
        {"fees": {"count": 2}},
        {"exp_year": 2027},
        {"logins_last_30_days": 4},
        {"discount_pct": 0.15},
        {"version_minor": 12},
        {"views": 1803859200},
        {"revenue_millions": 12},
    ],
)
def test_a_number_in_doubt_stays_bare(record):
    last = read(record)[-1]
    assert last.values is None
    assert last.text.rpartition(": ")[2].replace(".", "").isdecimal()


@pytest.mark.parametrize(
    "source",
    [
        'Tool result: {"order": {"paid": false, "due": "2027-03-09"}}',
        '```json\n{"order": {"paid": false, "due": "2027-03-09"}}\n```',
        json.dumps({"order": json.dumps({"paid": False, "due": "2027-03-09"})}),
        json.dumps(json.dumps({"order": {"paid": False, "due": "2027-03-09"}})),
        "{'order': {'paid': False, 'due': datetime.date(2027, 3, 9)}}",
        "[order(paid=False, due='2027-03-09')]",
        "order:\n  paid: false\n  due: 2027-03-09\n",
        "It is as follows.\n\n```yaml\norder: {paid: false, due: 2027-03-09}\nother: {}\n```",
        '{"order": {"paid": false, "due": "2027-03-09", "total": 12... [truncated]',
    ],
)
def test_every_way_to_write_a_record_reads_the_same(source):
    fields = [p.text for p in read(source) if p.record and p.record.label == "order"]
    assert fields == ["paid: no", "due: March 9, 2027"]


@pytest.mark.parametrize(
    "source",
    [
        "Note: bring a towel.\nWarning: the floor is wet.",
        "- price: low\n- size: large",
        "tip: arrive early\ntip: bring cash",
        "We sell: hats\nand: [gloves",
    ],
)
def test_prose_with_colons_is_not_yaml(source):
    assert not any(passage.structured for passage in read(source))


def test_a_comment_in_yaml_is_kept():
    assert texts("retries: 3  # per request\nmode: fast") == ["retries: 3", "per request", "mode: fast"]


def test_rows_beside_their_column_names_are_records():
    source = {"header": ["name", "floor"], "data": [["Unit A", 3], ["Unit B", 9]]}
    assert [(p.record.name, p.text) for p in read(source) if p.key == "floor"] == [
        ("name: Unit A", "floor: 3"),
        ("name: Unit B", "floor: 9"),
    ]


def test_keyword_arguments_are_fields_and_their_line_stays():
    line = "opt = SGD(model.parameters(), lr=3e-4, momentum=0.9)"
    assert texts(line) == [line, "learning rate: 0.0003", "momentum: 0.9"]
    assert read(line)[-1].record.label == "SGD"


def test_a_long_list_is_split_and_loses_nothing():
    parts = texts({"tags": [f"tag{n}" for n in range(300)]})
    assert len(parts) > 1
    assert ", ".join(part.removeprefix("tags: ") for part in parts).split(", ") == [f"tag{n}" for n in range(300)]
