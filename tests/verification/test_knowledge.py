import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from upheld import Case, Decision, KnowledgeBase, Label, Reason, Source, render_text
from upheld.verification.checks import read_case
from upheld.verification.knowledge.sections import sections_of

RETURNS = "Frames have a warranty.\n\fYou can return a bike within 30 days of delivery.\n\f"
WRONG = "You can return a bike within 60 days of delivery."


def news(count):
    chance = random.Random(0)
    who, what = ["council", "minister", "union", "court", "museum"], ["budget", "bridge", "strike", "ruling", "vote"]
    return [
        {
            "id": f"news-{number}.txt",
            "text": " ".join(
                f"The {chance.choice(who)} put off the {chance.choice(what)} by {chance.randint(2, 90)} days."
                for _ in range(8)
            ),
        }
        for number in range(count)
    ]


@pytest.fixture(scope="module")
def knowledge():
    return KnowledgeBase([*news(400), {"id": "returns.pdf", "text": RETURNS}])


def test_a_wrong_number_among_400_articles_is_judged_as_it_is_alone(verifier, knowledge):
    buried = verifier.verify(WRONG, knowledge=knowledge)

    assert buried == verifier.verify(WRONG, [{"id": "returns.pdf", "text": RETURNS}])
    assert buried.decision is Decision.BLOCKED
    assert [(passage.source_id, passage.page) for passage in buried.claims[0].evidence] == [("returns.pdf", 2)]
    case = knowledge.with_evidence(Case(answer=WRONG, sources=()), buried.claims)
    assert "[returns.pdf page 2] You can return a bike within 30 days" in render_text(case, buried, color=False)


def test_a_stream_and_another_order_of_documents_give_the_same_verdicts(verifier, knowledge):
    answer = "Frames have a warranty. You can return a bike within 30 days of delivery."
    guard = verifier.stream(knowledge=KnowledgeBase(list(knowledge.sources.values())[::-1]))

    assert "".join(guard.wrap(answer)) == answer
    assert guard.result == verifier.verify(answer, knowledge=knowledge)


def test_a_cases_own_chunk_is_told_from_the_document_of_the_same_name(verifier, knowledge):
    own = [{"id": "returns.pdf", "text": "Helmets cost $40."}]
    result = verifier.verify("Helmets cost $40. You can return a bike within 30 days.", own, knowledge=knowledge)
    assert [claim.evidence[0].source_id for claim in result.claims] == ["returns.pdf", "knowledge:returns.pdf"]


@pytest.mark.parametrize(("cited", "reason"), [("returns.pdf", None), ("news-7.txt", Reason.WRONG_CITATION)])
def test_a_claim_is_held_to_the_document_that_it_cites(verifier, knowledge, cited, reason):
    [claim] = verifier.verify(
        f"You can return a bike within 30 days of delivery [{cited}].", knowledge=knowledge
    ).claims
    assert (claim.citations, claim.reason) == ((cited,), reason)


def test_a_claim_with_no_word_in_common_is_not_taken_to_lack_sources(verifier, knowledge):
    [claim] = verifier.verify("Zebras qualify for $500 vouchers.", knowledge=knowledge).claims
    assert claim.label is Label.UNSUPPORTED
    assert claim.reason is not Reason.NO_SOURCES


@pytest.mark.parametrize(
    ("name", "header", "row"),
    [("a.md", "| Part | Price |\n|---|---|\n", "| {} | {} |\n"), ("a.csv", "Part,Price\n", "{},{}\n")],
)
def test_a_row_deep_in_a_long_table_keeps_its_header_and_its_offsets(name, header, row):
    text = header + "".join(row.format(f"Gasket K{number}", f"${number}.50") for number in range(2_000))
    case = Case(answer="Gasket K1500 costs $1500.50.", sources=())

    [check] = read_case(case, KnowledgeBase([{"id": name, "text": text}]))

    [price] = [entry for entry in check.selections[0].entries if "$1500.50" in entry.passage.text]
    passage = price.cite(price.passage.start, price.passage.end)
    assert price.passage.key.lower() == "price"
    assert "$1500.50" in text[passage.start : passage.end]
    assert len(check.index.entries) < 1_000


def test_a_later_section_knows_the_titles_above_it():
    text = "# Plans\n\n## Basic\n\nIt has 5 GB.\n\n## Pro\n\n" + "Support is by phone and by email.\n\n" * 60
    assert [section.title for section in sections_of(Source(id="a.md", text=text))] == ["", "Plans, Pro"]


@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    st.lists(
        st.sampled_from(["It is so. " * 30, "word " * 90, "\n", "\n\n", "\f", "# T\n", "```\n", "- a\n", "Title\n"])
    )
)
def test_sections_cover_their_document_in_order(pieces):
    text = "".join(pieces)
    sections = list(sections_of(Source(id="a.md", text=text)))
    assert all(text[section.offset :].startswith(section.text) for section in sections)
    assert "".join(section.text for section in sections).split() == text.split()
