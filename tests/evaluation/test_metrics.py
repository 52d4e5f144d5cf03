from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from upheld import Case, InputError
from upheld.evaluation import Example, evaluate
from upheld.evaluation.judges.lexical import LexicalJudge
from upheld.evaluation.retrieval import grade_ranking
from upheld.verification.answer.claims import split_claims
from upheld.verification.english.smalltalk import asserts_nothing

FILES = Path(__file__).parents[1] / "datasets/files"
REPAIRS = "Repairs are finished in 6 to 8 working days"
SHIPPING = "Orders over $50 ship free"
INVENTED = "Every customer receives a complimentary umbrella"
SOURCES = [{"id": "repairs", "text": f"{REPAIRS}."}, {"id": "shipping", "text": f"{SHIPPING}."}]


def result_of(judge="lexical", **row):
    [case] = evaluate([{"sources": SOURCES, **row}], judge=judge).cases
    return case


@pytest.mark.parametrize("judge", ["lexical", "checker", "embeddings"])
@pytest.mark.parametrize("path", sorted(FILES.iterdir()), ids=lambda path: path.name)
def test_in_every_tools_file_the_first_answer_is_faithful_and_the_second_is_not(path, judge):
    assert [case["metrics"]["faithfulness"] for case in evaluate(path, judge=judge).cases] == [1, 0]


def test_a_repeated_id_counts_once_and_ids_may_be_numbers():
    metrics = evaluate(FILES / "contexts.jsonl", judge="lexical", k=2).metrics
    assert (metrics["mrr"], metrics["recall@2"]) == (0.75, 1)
    assert metrics["ndcg@2"] == pytest.approx(0.8155, abs=1e-4)


def test_citing_a_missing_source_lowers_validity_and_the_score():
    report = evaluate(FILES / "evidence-pack.json", judge="lexical")
    assert [case["metrics"]["score"] for case in report.cases] == [1, 0.25]
    assert (report.metrics["citation_validity"], report.metrics["claim_coverage"]) == (0.5, 1)


@pytest.mark.parametrize(
    ("ranked", "grades", "k", "from_trec_eval"),
    [
        ("abcd", {"b": 3, "d": 1, "z": 2}, 3, [0.5, 0.333333, 0.39749]),
        ("abac", {"c": 2, "a": -1}, 3, [0.333333, 1.0, 0.5]),
        ("ab", {"a": 1, "b": 2, "c": 3, "d": 1}, 2, [1.0, 0.5, 0.530721]),
        ("ab", {"z": 1}, 5, [0.0, 0.0, 0.0]),
        ("cab", {"a": 1, "b": 1, "c": 0}, 10, [0.5, 1.0, 0.693426]),
    ],
)
def test_mrr_recall_and_ndcg_equal_trec_eval(ranked, grades, k, from_trec_eval):
    assert list(grade_ranking(ranked, grades, [k]).values()) == pytest.approx(from_trec_eval, abs=1e-6)


def test_sources_with_ids_are_the_ranking_and_bare_ones_are_not():
    assert result_of(relevant_ids=["shipping"])["metrics"]["mrr"] == 0.5
    assert result_of(sources=["Text."], relevant_ids=["shipping"])["reasons"]["mrr"] == "no ranked ids"


def test_ids_that_happen_to_be_the_positions_are_a_ranking_too():
    named = {"sources": [{"id": 1, "text": "A."}, {"id": 2, "text": "B."}], "relevant_ids": [2]}
    rows = [named, {**named, "sources": ["A.", "B."]}]
    sent_on = [Example.parse(row).fields() for row in rows]

    assert [result_of(**row)["metrics"]["mrr"] for row in rows + sent_on] == [0.5, None] * 2


def test_what_does_not_apply_is_null_with_a_reason_and_outside_the_mean():
    rows = [
        {"ranked_ids": ["a"], "relevant_ids": {"a": 2}, "tags": ["search"]},
        {"ranked_ids": ["a"], "relevant_ids": [], "tags": "search"},
        {"sources": SOURCES, "answer": f"{REPAIRS}. {INVENTED}."},
    ]
    report = evaluate(rows, judge="lexical")

    for case in report.cases:
        assert {name for name, value in case["metrics"].items() if value is None} == case["reasons"].keys()
    assert (report.metrics["mrr"], report.overview.counts["mrr"]) == (1, 1)
    assert (report.metrics["score"], report.overview.counts["score"]) == (0.5, 1)
    assert report.overview.tags["search"].reasons["faithfulness"] == "no answer"


@pytest.mark.parametrize("answer", ["I'm sorry, I don't know.", ""])
@pytest.mark.parametrize("expected", [False, True])
def test_an_abstention_scores_nothing_unless_it_is_expected(answer, expected):
    case = result_of(answer=answer, expected_claims=[REPAIRS], expect_abstention=expected)
    assert (case["metrics"]["score"], case["passed"]) == (expected, expected)
    assert (case["metrics"]["faithfulness"], case["metrics"]["abstention_rate"]) == (None, 1)


def test_a_listed_citation_that_holds_costs_one_call_however_many_claims_there_are():
    class Counting(LexicalJudge):
        calls = 0

        def verify(self, case):
            self.calls += 1
            return super().verify(case)

    facts = [f"Parcel {number} is in depot {number + 50}." for number in range(20)]
    case = result_of(judge := Counting(), sources=facts, answer=" ".join(facts), citations=[*range(1, 21)])
    assert (case["metrics"]["citation_support"], judge.calls) == (1, 1 + 20)


def test_answering_what_should_be_refused_does_not_pass():
    assert result_of(answer=f"{REPAIRS}.", expect_abstention=True)["problems"] == ["It should have abstained."]


@pytest.mark.parametrize(
    ("answer", "listed", "validity", "completeness", "support"),
    [
        (f"{REPAIRS} [repairs]. {SHIPPING}. [2]", None, 1, 1, 1),
        (f"Hello! {REPAIRS} [1]. {SHIPPING}.", None, 1, 0.5, 1),
        (f"{REPAIRS} [2]. {SHIPPING} [2].", None, 1, 1, 0.5),
        (f"{REPAIRS} [1][2].", None, 1, 1, 0.5),
        (f"{REPAIRS}, and {SHIPPING.lower()} [1][2].", None, 1, 1, 1),
        (f"{REPAIRS} [7].", None, 0, 0, None),
        (f"{REPAIRS}. {SHIPPING}.", ["repairs", "gone"], 0.5, 0.5, 1),
        (f"{REPAIRS}.", [], None, 0, None),
        (f"{REPAIRS} [usually].", None, None, None, None),
    ],
)
def test_citations_are_graded(answer, listed, validity, completeness, support):
    metrics = result_of(answer=answer, citations=listed)["metrics"]
    found = [metrics[f"citation_{name}"] for name in ("validity", "completeness", "support")]
    assert found == [validity, completeness, support]


@pytest.mark.parametrize(
    ("source", "right", "wrong"),
    [
        ("维修需要六个工作日，运费由商家承担。", "您好！运费由商家承担。", "运费不由商家承担。"),
        ("修理には6日かかります。送料は無料です。", "修理は6日です。", "修理は8日です。"),
        (
            "Die Reparatur kostet 1.250,50 € und dauert zwei Tage.",
            "Die Reparatur kostet 1250,5 €.",
            "Es sind 125,05 €.",
        ),
        (
            "Los envíos a las islas no son gratis.",
            "El envío a las islas no es gratis.",
            "El envío a las islas es gratis.",
        ),
    ],
)
def test_the_lexical_judge_reads_other_languages(source, right, wrong):
    found = [result_of(sources=[source], answer=answer)["metrics"]["faithfulness"] for answer in (right, wrong)]
    assert found == [1, 0]


def test_the_lexical_judge_cannot_compare_words_across_languages():
    case = result_of(answer="Los pedidos se envían sin coste alguno.")
    assert "not in the language of the sources" in case["error"]


def test_a_refusal_in_another_language_is_an_abstention():
    case = result_of(answer="Lo siento, no tengo esa información.")
    assert case["metrics"]["abstention_rate"] == 1


def test_relevance_and_grounding_need_no_spaces():
    case = result_of(question="运费多少？", sources=["运费由商家承担。"], answer="商家承担运费。")
    assert case["metrics"]["answer_relevance"] > 0
    assert case["metrics"]["answer_grounding"] > 0.5


def test_coverage_recall_relevance_and_grounding():
    case = result_of(
        question="Which orders ship free?",
        answer="Orders ship quickly today.",
        expected_claims=[SHIPPING, INVENTED],
        ground_truth=f"{REPAIRS}. {SHIPPING}. {INVENTED}.",
    )
    expected = {
        "claim_coverage": 1 / 2,
        "context_recall": 2 / 3,
        "answer_relevance": 2 / 3,
        "context_relevance": 1 / 2,
        "answer_grounding": 1 / 2,
    }
    assert {name: case["metrics"][name] for name in expected} == expected
    assert case["problems"] == [f"The sources lack: {INVENTED}"]


@pytest.mark.parametrize("judge", ["checker", "embeddings"])
def test_an_answer_that_cannot_be_checked_is_an_error_and_no_score(judge):
    case = result_of(judge, sources=["배송은 무료입니다."], answer="수리는 보통 영업일 기준 이틀에서 사흘이 걸립니다.")
    assert (case["metrics"]["score"], case["passed"]) == (None, None)
    assert "could be checked" in case["error"]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ({"sources": SOURCES}, "rows:1: no answer"),
        ({"answer": "Yes."}, "rows:1: no sources"),
        ({"relevant_ids": ["a"]}, "rows:1: no ranked_ids"),
        ({"question": "How long?", "relevant_ids": ["a"]}, "rows:1: .* --pipeline"),
        ({"ranked_ids": ["a"], "relevant_ids": {"a": "high"}}, "column 'relevant_ids'"),
        ({"ranked_ids": [["a"]], "relevant_ids": ["a"]}, "column 'ranked_ids'"),
    ],
)
def test_a_row_with_nothing_to_measure_is_refused(row, message):
    with pytest.raises(InputError, match=message):
        evaluate([row], judge="lexical")


@pytest.mark.parametrize(
    ("answer", "labels"),
    [
        ("Repairs are finished in 2 to 3 working days.", ["unsupported"]),
        ("The plan costs $1200.5 a year.", ["supported"]),
        ("Repairs are finished in three working days.", ["unsupported"]),
        ("Repairs are finished in six to eight working days.", ["supported"]),
        ("Repairs are finished in 6 to 8 weeks.", ["unsupported"]),
        ("Uploads may hold 25 megabytes.", ["supported"]),
        ("Unused jackets can be returned to Lisbon.", ["unsupported"]),
        ("Uploads may hold 25 GB.", ["unsupported"]),
        ("Unused jackets can be returned to Malmo\u0308.", ["supported"]),
        ("Gift cards can be refunded.", ["contradicted"]),
        ("Gift cards can't be refunded.", ["supported"]),
        ("Unused jackets can be returned.", ["supported"]),
        ("Unused jackets cannot be returned.", ["contradicted"]),
        ("Yes. Unused jackets can be returned. Feel free to ask anything else!", ["skipped", "supported", "skipped"]),
        ("Yes.", ["unchecked"]),
        ("Sure! Unused jackets can be returned.", ["skipped", "supported"]),
        ("Of course.", ["unchecked"]),
    ],
)
def test_the_lexical_judge_sees_numbers_units_names_and_negation(answer, labels):
    source = (
        f"{REPAIRS}. The plan costs $1,200.50 a year. Gift cards cannot be refunded. Unused jackets can be returned. "
        "We are in Malmö. "
        "Uploads may hold 25 MB."
    )
    assert [verdict.label for verdict in LexicalJudge().verify(Case(sources=[source], answer=answer))] == labels


@settings(derandomize=True, deadline=None, max_examples=300)
@given(
    st.lists(
        st.sampled_from(["Repairs", "take", "days.", "Dr.", "Prof.", "4.50", "30.", "in", "free!", "e.g.", "a.", ""])
    )
)
def test_the_lexical_judge_cuts_an_answer_where_the_checker_does(words):
    answer = " ".join(words)
    verdicts = LexicalJudge().verify(Case(sources=[], answer=answer))
    assert [(v.start, v.end) for v in verdicts] == [(piece.start, piece.end) for piece in split_claims(answer)]


PHRASES = "Thanks,|Sorry,|feel free|No problem|oh no|I don't know|unable to answer|the price|but|to ask|it is 4|hi"


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(st.sampled_from(PHRASES.split("|")), min_size=1, max_size=4))
def test_the_lexical_judge_skips_what_the_checker_takes_for_small_talk(phrases):
    answer = " ".join(phrases) + "."
    [verdict] = LexicalJudge().verify(Case(sources=[], answer=answer))
    assert (verdict.label == "skipped") == asserts_nothing(answer)
