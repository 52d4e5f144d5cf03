import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from upheld.verification.answer.claims import Splitter, split_claims

FRAGMENTS = [
    *["It costs 3", ".", "5", " ", "  ", "\n", "\n\n", "\r\n", "Dr.", "e.g.", "p.m.", "U.S.", "The", "the", "Yes", "!"],
    *["[1]", "[", "]", "(Source 2)", "(", "【3】", "- ", "1. ", "1", "# ", "**", "|", "| a | b |", "|---|---|", "```"],
    *[
        "```py\n",
        "~~~",
        "维修。",
        "🚚",
        ", and ",
        ";",
        "word " * 30,
        "x" * 300,
        "https://a.example/b.c",
        '"',
        "\t",
        "\0",
    ],
    *[
        "<think>",
        "</think>",
        "<",
        "¹",
        "²",
        "<sup>1</sup>",
        "[2](https://a.example)",
        "[[2]]",
        "【4:0†a.pdf】",
        ")",
        "`",
    ],
]
DATA = [
    *[
        "{",
        "}",
        "[",
        "]",
        ",",
        " ",
        "\n",
        '"id": ',
        '{"a": ',
        '"A-1"',
        '"',
        "\\",
        '\\"',
        "\\n",
        "\\u00e9",
        "\\ud83d",
        "12",
    ],
    *[
        "null",
        "It is. So",
        ".",
        "word " * 90,
        "x" * 500,
        "```json\n",
        "```yaml\n",
        "```",
        "key:",
        "key: ",
        "- ",
        "  ",
        "|",
    ],
    *["| a | b | c |\n", "|-|-|-|\n", "| x | 1 | 2 |", "||", "\r", "\0", "'", "\u2028", " " * 210],
]
openings = st.sampled_from(['{"a": ', '[{"a": "', "a: ", "```yaml\n", "| | b | c |\n|-|-|-|\n"])
data = st.builds(str.__add__, openings, st.lists(st.sampled_from(DATA), max_size=30).map("".join))
answers = st.lists(st.sampled_from(FRAGMENTS), max_size=30).map("".join) | data | st.text(max_size=80)
seeded = settings(max_examples=400, derandomize=True, deadline=None)


@pytest.mark.parametrize(
    "claims",
    [
        ["Call Dr. Okafor at 8:30 a.m. on Monday.", "It costs $4.50."],
        ["We close at 5 p.m.", "Calls in the U.S. are free.", "The U.S. Army pays."],
        ["See https://a.example/v4.2/x.html.", "Mix 0.5 fl. oz. of it, e.g. in a jug."],
        ["It has a motor.[1]", "It is free. [1][2]", "It is red [2].", "It is small (Source 3)."],
        ["We are in Goleta, CA.", "The pool is 27°C.", "Lanes open at 6."],
        ['He said "stop."', "Then he left!", "Did he?"],
    ],
)
def test_prose_is_cut_at_the_ends_of_sentences(claims):
    assert [piece.text for piece in split_claims(" ".join(claims))] == claims


def test_scripts_without_spaces_are_cut_at_their_own_stops():
    assert [piece.text for piece in split_claims("维修需要六天。运费免费。")] == ["维修需要六天。", "运费免费。"]


def test_the_model_reads_no_markup():
    pieces = split_claims("## Fees\n1. **Pickup** is `free` [1, s2].\n- See [the page](https://a.example).", ["s2"])
    assert [piece.statement for piece in pieces] == ["Fees:", "Pickup is free .", "See the page (https://a.example)."]
    assert pieces[1].markers == ("1", "s2")


def test_brackets_that_cite_nothing_are_still_checked():
    assert split_claims("It ships [with a free case].")[0].statement == "It ships [with a free case]."


def test_a_table_row_is_read_with_its_headers():
    header, row = split_claims("| Plan | Price |\n|---|--:|\n| Max | $16 |")
    assert (header.statement, row.statement) == ("", "Plan: Max; Price: $16;")


def test_a_code_block_is_one_claim():
    pieces = split_claims("Run:\n```sh\nsync --all. Now\nexit\n```\nDone.")
    assert [piece.statement for piece in pieces] == ["Run:", "sync --all. Now exit", "Done."]


def assert_every_word_lies_in_one(pieces, answer):
    assert all(piece.text and answer[piece.start : piece.end] == piece.text for piece in pieces)
    assert "".join("".join(piece.text for piece in pieces).split()) == "".join(answer.split())
    assert all(piece.start <= word.start <= word.end <= piece.end for piece in pieces for word in piece.words)
    assert all(len(piece.words) == len(piece.statement.split()) for piece in pieces)


@seeded
@given(answers)
def test_every_word_lies_in_one_claim_at_exact_offsets(answer):
    pieces = split_claims(answer)
    assert_every_word_lies_in_one(pieces, answer)


@seeded
@given(answers, st.sampled_from([1, 2, 3, 7, 50]))
def test_the_claims_are_the_same_however_the_text_arrives(answer, size):
    splitter = Splitter()
    pieces = [piece for i in range(0, len(answer), size) for piece in splitter.feed(answer[i : i + size])]
    assert pieces + splitter.finish() == split_claims(answer)
