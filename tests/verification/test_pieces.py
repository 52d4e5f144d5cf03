import pytest

from upheld.verification.answer.claims import Shape, Splitter, split_claims


def statements(answer, source_ids=()):
    return [piece.statement for piece in split_claims(answer, source_ids) if piece.words]


@pytest.mark.parametrize("tag", ["think", "Thinking", "reasoning"])
def test_reasoning_is_one_piece_without_words(tag):
    reasoning, claim = split_claims(f"<{tag}>Is it $25?\n\n| a |\n``` No.</{tag}>- It is $18.")
    assert (reasoning.shape, reasoning.words) == (Shape.REASONING, ())
    assert (claim.shape, claim.statement) == (Shape.ITEM, "It is $18.")


@pytest.mark.parametrize(
    "answer",
    [
        "<think>Let me see. The fee is $99.",
        "<think>Hmm.</thinking>\nThe fee is $99.",
        "Models write <think> first. The fee is $99. They end with </think>.",
        "<think> opens it. The fee is $99. </think> ends it.",
        "`<think>` opens it. The fee is $99. `</think>` ends it.",
        "```\n<think>\n```\nThe fee is $99.\n</think>",
    ],
)
def test_a_tag_that_is_open_or_only_mentioned_hides_nothing(answer):
    assert "The fee is $99." in statements(answer)


def test_a_stream_gives_reasoning_as_soon_as_it_closes():
    splitter = Splitter()
    pieces = [piece for character in "<think>" + "So. " * 50_000 + "</think>" for piece in splitter.feed(character)]
    assert [piece.shape for piece in pieces] == [Shape.REASONING]


@pytest.mark.parametrize(
    "wrapping", ["{}", "```json\n{}\n```", "Here is the JSON:\n```\n{}\n```", "<think>A</think>{}"]
)
def test_a_json_answer_is_read_field_by_field(wrapping):
    data = '{"invoice_number": "AT-20931", "po": null, "tags": ["caf\\u00e9", "-"], "notes": [], "total": 12.5}'
    assert statements(wrapping.format(data))[-3:] == ["invoice number: AT-20931", "tags: café", "total: 12.5"]


@pytest.mark.parametrize(
    "answer",
    [
        '{"items": [{"name": "lamp", "qty": 2}, {"name": "rug", "size": {"width": 3}}], "paid": false}',
        "items:\n- name: lamp\n  qty: 2\n- name: 'rug'\n  size:\n    width: 3\npaid: false",
        "```yaml\nitems:\n  - name: lamp\n    qty: 2\n  - name: rug\n    size:\n      width: 3\npaid: false\n```",
    ],
)
def test_a_field_knows_whose_it_is(answer):
    assert {piece.statement: piece.path for piece in split_claims(answer) if piece.words} == {
        "name: lamp": ("items",),
        "quantity: 2": ("items", "name: lamp"),
        "name: rug": ("items",),
        "width: 3": ("items", "name: rug", "size"),
        "paid: false": (),
    }


def test_a_long_value_is_read_sentence_by_sentence():
    answer = '{"answer": "It is \\"red\\". It costs $5.\\nIt ships.", "sources": ["faq"]}'
    assert statements(answer, ["faq"]) == ['It is "red".', "It costs $5.", "It ships."]


@pytest.mark.parametrize(
    "answer", ['{"a": 1, oops. The fee is $99.', '{"a": 1}\nThe fee is $99.', "a: 1\nThe fee is $99."]
)
def test_what_follows_data_or_breaks_it_is_still_read(answer):
    assert statements(answer)[-1].endswith("The fee is $99.")


@pytest.mark.parametrize("lead_in", ["Add this to the file:", "Here is an example:"])
def test_an_example_among_prose_stays_code(lead_in):
    _, block = split_claims(f"{lead_in}\n```yaml\nport: 80\nhost: a\n```")
    assert (block.shape, block.language) == (Shape.CODE, "yaml")


def test_a_comparison_is_read_cell_by_cell():
    _, team, enterprise = split_claims("| Feature | Team | Enterprise |\n|-|-|-|\n| SSO [1] | ❌ | ✅ |", ["a"])
    assert (team.text, team.statement) == ("| SSO [1] | ❌ |", "Team does not have SSO.")
    assert (enterprise.text, enterprise.statement, enterprise.markers) == ("✅ |", "Enterprise has SSO.", ("1",))


def test_a_table_of_fields_and_values_reads_as_fields():
    assert statements("| Field | Value |\n|-|-|\n| Strength | 5 mg |") == ["Strength: 5 mg"]


@pytest.mark.parametrize("after", ["", "\n", "\n\n---", "\n| | |"])
def test_headers_with_no_rows_are_checked(after):
    assert statements(f"| Never refunded | No returns |\n|-|-|{after}")[0] == "Never refunded; No returns;"


@pytest.mark.parametrize(
    ("marker", "name"),
    [
        ("【4:0†hire.pdf】", "hire.pdf"),
        ("【2†source】", "2"),
        ("¹", "1"),
        ("²", "2"),
        ("<sup>2</sup>", "2"),
        ("[2](https://a.example/b)", "2"),
        ("[[2]](https://a.example/b)", "2"),
        ("[^2]", "2"),
    ],
)
@pytest.mark.parametrize("form", ["Hire costs $18{}. It is red.", "Hire costs $18.{} It is red."])
def test_every_style_of_citation_is_a_marker(form, marker, name):
    pieces = split_claims(form.format(marker), ["hire.pdf", "hours.md"])
    assert [(piece.statement, piece.markers) for piece in pieces] == [("Hire costs $18.", (name,)), ("It is red.", ())]


@pytest.mark.parametrize(
    ("answer", "statement"),
    [
        ("Refunds take [90] days.", "Refunds take 90 days."),
        ("Refunds take [2] days.", "Refunds take 2 days."),
        ("The fee is $[99].", "The fee is $99."),
        ("We have [45] branches.", "We have 45 branches."),
        ("Read rows[0] or sys.argv[1].", "Read rows[0] or sys.argv[1]."),
        ("Read `rows[1]`.", "Read rows[1]."),
        ("It has 40 m² and 10⁶ cells.", "It has 40 m² and 10⁶ cells."),
    ],
)
def test_a_figure_an_index_or_a_power_is_no_citation(answer, statement):
    assert [(piece.statement, piece.markers) for piece in split_claims(answer, ["a", "b"])] == [(statement, ())]


def test_true_and_false_read_as_yes_and_no():
    assert statements("False. True") == ["No.", "Yes"]
