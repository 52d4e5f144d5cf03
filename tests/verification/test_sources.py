import json

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from upheld.verification.reading.sources import read_passages

seeded = settings(max_examples=300, derandomize=True, deadline=None)


def read(source):
    return [(passage.heading, passage.text) for passage in read_passages(source)]


def test_a_passage_knows_its_title_and_its_lead_in():
    assert read("# Plus plan\nIt is $9.\nWe do not cover:\n- Floods")[1:] == [
        ("Plus plan", "It is $9."),
        ("Plus plan", "We do not cover:"),
        ("Plus plan We do not cover:", "Floods"),
    ]


def test_a_wrapped_line_is_one_sentence():
    source = "Repairs that are booked through the website are never\nfinished on the same day."
    assert read(source) == [("", source.replace("\n", " "))]


@pytest.mark.parametrize(
    ("source", "sentence"),
    [
        ("We repair heating instal-\nlations.", "We repair heating installations."),
        ("The fare is non-\nrefundable.", "The fare is non-refundable."),
        ("A follow-\nup is free. Book a follow-up.", "A follow-up is free."),
        ("You pay the ﬁrst part.", "You pay the first part."),
        ("Claims must be sent to the office of the\nOmbudsman.", "Claims must be sent to the office of the Ombudsman."),
        (
            "We do not pay if it was empty for more than\nAcme Ltd   Form 7\n\fAcme | Page 3 of 9\n60 days.",
            "We do not pay if it was empty for more than 60 days.",
        ),
        (
            "We do not pay for damage that is caused by seal-\n- 4 -\nant.",
            "We do not pay for damage that is caused by sealant.",
        ),
        (
            "Home Policy\nWe pay for damage that is caused by water that escapes\nHome Policy\nfrom a tank.",
            "We pay for damage that is caused by water that escapes from a tank.",
        ),
    ],
)
def test_lines_that_a_pdf_broke_are_joined(source, sentence):
    assert sentence in [text for _, text in read(source)]


def test_a_title_on_a_new_page_is_kept():
    assert ("Refunds", "They take 5 days.") in read("That is all we cover.\nPage 1\n\fRefunds\nThey take 5 days.")


PIECES = [
    *"{}[]()\":,|=>#\n\t\f\\ '",
    *['{"a":', '"b"', "null", "1", "Word.", "\\u12", "- ", "  ", "\n\n", "ab-\ncd", "—", "✓", "é😀", "\r\n"],
    *[
        "<table>",
        "<tr>",
        "<td>",
        "<td colspan=2 rowspan=2>",
        "</table>",
        "f(x=",
        "a: ",
        "\nb: ",
        "\n  c: ",
        "&x ",
        "*x",
    ],
    *["\nTom: I", "\nAnn: ", "From: a@b\n", "On 1 May Al wrote:\n", "Page 2", "\nA B C", "\nx 1 2", "Long words. " * 8],
]
scalars = st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=120)
keys = st.text(max_size=5) | st.sampled_from(["id", "price", "amount_cents", "currency", "created_at", "ttl_ms", "mon"])
records = st.recursive(
    scalars,
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(keys, inner, max_size=4) | inner.map(json.dumps),
    max_leaves=12,
)
written = st.one_of(records.map(write) for write in (json.dumps, repr, yaml.safe_dump))


@settings(seeded, max_examples=600)
@given(st.lists(st.sampled_from(PIECES), max_size=40).map("".join) | written | st.text())
def test_passages_lie_inside_their_source_and_their_records_in_order(source):
    passages = read_passages(source)
    assert [passage.start for passage in passages] == sorted(passage.start for passage in passages)
    for passage in passages:
        assert 0 <= passage.start < passage.end <= len(source)
        assert all(record.start <= passage.start and passage.end <= record.end for record in passage.lineage())
        assert all(0 <= value.start < value.end <= len(passage.text) for value in passage.values or ())


@seeded
@given(
    st.lists(st.text('abé😀" ', max_size=12).map(lambda words: f"The {words} was open."), min_size=8, max_size=12),
    st.sampled_from([json.dumps, repr, yaml.safe_dump, lambda record: json.dumps({"body": json.dumps(record)})]),
)
def test_each_sentence_of_a_long_string_has_its_own_offsets(sentences, write):
    source = write({"id": 1, "note": " ".join(sentences)})
    parts = [source[passage.start : passage.end] for passage in read_passages(source) if passage.key == "note"]
    assert len(parts) == len(sentences)
    assert all(part.startswith("The") and part.endswith("open.") for part in parts)


def size_of(passages):
    return sum(
        len(p.text) + len(p.heading) + len(p.aliases) + (len(p.record.name) if p.record else 0) for p in passages
    )


REPEATED_HEADS = {
    "HTML header": lambda head, n: f"<table><tr><th>{head}</th></tr>{'<tr><td>x</td></tr>' * n}</table>",
    "JSON key": lambda head, n: json.dumps({head: "It is open. " * n}),
    "key of a list": lambda head, n: json.dumps({head: [{"a": 1}] * n}),
    "wide Markdown header": lambda head, n: f"|{head.replace(' ', '|')}|\n|-|-|\n" + "|x|\n" * n,
    "long Markdown header": lambda head, n: f"|{head}|b|\n|-|-|\n" + "|x|y|\n" * n,
    "column name": lambda head, n: json.dumps({"columns": [head], "rows": [[1]] * n}),
    "row label": lambda head, n: "|" + "a|" * n + f"\n|{head}|" + "1|" * n,
    "title": lambda head, n: f"# {head}\n" + "It is open. " * n,
    "sender": lambda head, n: f"From: {head} <a@example.com>\n" + "It is open. " * n,
    "YAML alias": lambda head, n: f"a: &x [{head.replace(' ', ', ')}]\n" + "".join(f"k{i}: *x\n" for i in range(n)),
}


@pytest.mark.parametrize("shape", REPEATED_HEADS)
@settings(seeded, max_examples=5)
@given(st.integers(300, 1500), st.integers(20, 200))
def test_a_longer_header_is_not_paid_for_again_in_every_passage(shape, words, repeats):
    short, long = (REPEATED_HEADS[shape](" ".join(["word"] * count), repeats) for count in (words, 3 * words))
    assert size_of(read_passages(long)) - size_of(read_passages(short)) <= 3 * (len(long) - len(short))


def test_a_huge_header_over_many_rows_is_cut_short():
    source = REPEATED_HEADS["HTML header"]("ab " * 33_000, 5_200)
    passages = read_passages(source)
    assert len(passages) == 5_200
    assert size_of(passages) < 10 * len(source)


def test_a_million_ones_are_a_few_passages():
    assert len(read_passages(json.dumps([1] * 1_000_000))) < 5


def test_yaml_aliases_are_never_expanded():
    levels = [f"l{n}: &l{n} [{', '.join([f'*l{n - 1}'] * 9)}]" for n in range(1, 30)]
    source = "\n".join(["l0: &l0 [x]", *levels])
    assert size_of(read_passages(source)) < 3 * len(source)


@pytest.mark.parametrize("opening", ["[", '{"a":', "a: 1\nb: [", "f(a="])
def test_endless_nesting_is_read_as_prose(opening):
    source = "It is open.\n" + opening + opening[-5:].rpartition(" ")[2] * 5_000
    assert read(source)[0] == ("", "It is open.")
