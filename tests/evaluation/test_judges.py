import json

import pytest

from tests.providers.server import Fail
from upheld.evaluation import evaluate
from upheld.settings import Settings

ROW = {
    "question": "When do I get my bike back?",
    "sources": ["Bicycle repairs are finished in 6 to 8 working days.", "Gift cards are valid for 2 years."],
    "answer": "Hello! Fixing a bicycle takes 6 to 8 business days. The moon is made of cheese.",
}


def verdicts(*labels, quotes=("6 to 8 working days",)):
    entries = [{"claim": number, "label": label, "quotes": quotes} for number, label in enumerate(labels, 1)]
    return json.dumps({"verdicts": entries})


GOOD_VERDICTS = verdicts("skipped", "Supported", "UNSUPPORTED")
GOOD_SCORES = '```json\n{"scores": [1, 0, 0.75]}\n```'


def replying(on_claims=GOOD_VERDICTS, on_relevance=GOOD_SCORES):
    return lambda prompt: on_claims if '"claims"' in prompt else on_relevance


def test_a_function_can_be_the_judge():
    metrics = evaluate([ROW], judge=replying()).metrics
    assert (metrics["faithfulness"], metrics["context_relevance"], metrics["answer_relevance"]) == (0.5, 0.5, 0.75)


@pytest.mark.parametrize(
    "judge",
    [
        replying(on_claims="All of it is supported."),
        replying(on_claims=GOOD_VERDICTS[:-10]),
        replying(on_claims=verdicts("supported", "supported")),
        replying(on_claims=verdicts("supported", "supported", "probably")),
        replying(on_claims=verdicts("skipped", "supported", "supported", quotes=[])),
        replying(on_claims=verdicts("skipped", "supported", "supported", quotes=["The moon is made of cheese."])),
        replying(on_relevance='{"scores": [1, 0, 7]}'),
        replying(on_relevance='{"scores": [1, 0, NaN]}'),
        replying(on_relevance='{"scores": [1, 0, true]}'),
        replying(on_relevance='{"scores": [1]}'),
        lambda prompt: None,
        lambda prompt: 1 / 0,
    ],
)
def test_an_unusable_reply_is_an_error_and_never_a_score(judge):
    report = evaluate([ROW], judge=judge)
    assert set(report.metrics.values()) == {None}
    assert (report.overview.errored, report.overview.outcome) == (1, "unmeasured")


def test_a_connection_is_asked_again_only_for_the_case_that_failed(llm, tmp_path):
    connections = llm.write_connections(tmp_path, llm.fields(concurrency=1))
    llm.reply = lambda seen: replying()(seen.text)
    llm.queue(Fail(500))
    rows = [ROW, {**ROW, "question": "How long is a repair?"}]

    def scores():
        report = evaluate(
            rows, judge="llm:local", settings=Settings(cache_dir=tmp_path, cache=True, connections=connections)
        )
        return [case["metrics"]["score"] for case in report.cases], len(llm.requests)

    assert scores() == ([None, 0.5], 3)
    assert scores() == ([0.5, 0.5], 5)


def test_embeddings_see_a_paraphrase_and_an_invention():
    [case] = evaluate([ROW], judge="embeddings").cases
    assert [claim["text"] for claim in case["failed_claims"]] == ["The moon is made of cheese."]
    assert case["metrics"]["answer_relevance"] > case["metrics"]["context_relevance"] > 0


@pytest.mark.parametrize("apostrophe", ["'", "’"])
@pytest.mark.parametrize("answer", ["I don't know.", "I'm sorry, I can't find that.", "The documents don't say."])
def test_the_lexical_judge_knows_a_refusal_with_either_apostrophe(answer, apostrophe):
    row = {"sources": ["We open at 9."], "answer": answer.replace("'", apostrophe), "expect_abstention": True}
    metrics = evaluate([row], judge="lexical").metrics
    assert (metrics["abstention_rate"], metrics["score"]) == (1, 1)
