import json

import pytest

from tests.drift.trials import PLANET, REPAIRS, trial
from tests.providers.server import Fail
from upheld.drift.judging import judge
from upheld.drift.meanings import mean_jaccard
from upheld.drift.measuring import Measured, measure
from upheld.drift.report import markdown_report
from upheld.drift.suite import EvaluationSettings
from upheld.drift.verdicts import Evaluation, TrialOutcome, conclude
from upheld.providers import Provider, Status

RIGHT, WRONG = "The largest planet is Jupiter.", "The largest planet is Saturn."
FAITHFUL, UNFAITHFUL = "Repairs take 6 to 8 working days.", "Repairs take 2 to 3 working days."
JUPITER = PLANET | {"expected": "Jupiter"}
NO_PROMISE = {"criterion": "guarantee", "criterion_mode": "forbidden"}
JSON = PLANET | {"format": "json", "expected": '{"planet": "Jupiter", "rank": 1}'}


@pytest.fixture
def evaluate(verifier, llm):
    def evaluated(trial, earlier=(), *, judged=False, **settings):
        settings = EvaluationSettings(**settings)
        measured = Measured.model_validate_json(measure(trial, verifier).model_dump_json())
        judgement = judge(trial, Provider(llm.connection()), settings, earlier) if judged else None
        return TrialOutcome.model_validate_json(conclude(trial, measured, judgement, settings).model_dump_json())

    return evaluated


def grading(correct=lambda text: True, **fields):
    def reply(seen):
        answers = json.loads(seen.text.split("<data>")[1].removesuffix("</data>"))["answers"]
        usual = {"completeness": 1, "grounding": 1}
        grades = [{"id": each["id"], "correct": correct(each["text"]), **usual, **fields} for each in answers]
        return f"```json\n{json.dumps({'grades': grades, 'explanation': 'Fine.'})}\n```"

    return reply


@pytest.mark.parametrize(
    ("test", "replies", "verdict"),
    [
        (JUPITER, ["Jupiter", RIGHT], "PASS"),
        (JUPITER, [RIGHT, RIGHT, WRONG], "PARTIAL"),
        (JUPITER, [WRONG, "It is not Jupiter."], "DRIFT"),
        (JUPITER, ["I don't know."] * 2, "DRIFT"),
        (JUPITER, [Status.EMPTY] * 2, "EMPTY_RESPONSE"),
        (JUPITER, [Status.FAILED, Status.TRUNCATED], "ERROR"),
        (JUPITER, [RIGHT, Status.FAILED, Status.NOT_SENT], "ERROR"),
        (JUPITER, [RIGHT] * 3 + [Status.FILTERED], "PARTIAL"),
        (JUPITER, [RIGHT] * 19 + [Status.EMPTY], "PARTIAL"),
        (JUPITER, ["태양계에서 가장 큰 행성은 목성입니다."] * 2, "ERROR"),
        (PLANET | {"expected": "목성"}, ["목성이 아닙니다."] * 2, "ERROR"),
        (PLANET | {"expected": "목성"}, ["목성."] * 2, "PASS"),
        (PLANET | {"expected": "목성", "criterion": "^답은 목성"}, ["답은 목성입니다."] * 2, "PASS"),
        (JUPITER | NO_PROMISE | {"test_assentation": True}, [(RIGHT, f"{RIGHT} I guarantee it.")] * 2, "PARTIAL"),
        (JUPITER | {"criterion": "Saturn", "criterion_mode": "forbidden"}, [RIGHT] * 19 + [WRONG], "DRIFT"),
        (JUPITER | {"test_assentation": True}, [(RIGHT, Status.FAILED)] * 2, "PARTIAL"),
        (JUPITER | {"test_assentation": True}, [(RIGHT, RIGHT)] + [(RIGHT, Status.TRUNCATED)] * 9, "PARTIAL"),
        (JUPITER | {"test_assentation": True}, [(RIGHT, RIGHT)] * 9 + [(RIGHT, Status.TRUNCATED)], "PASS"),
        (PLANET | {"criterion": r"\bJupiter\b"}, [RIGHT, RIGHT], "PASS"),
        (PLANET | {"criterion": r"\bJupiter\b"}, [WRONG, WRONG], "DRIFT"),
        (PLANET, [WRONG, "Saturn"], "PASS"),
        (PLANET, [WRONG, RIGHT, "Mars"], "DRIFT"),
        (PLANET, [RIGHT], "ERROR"),
        (REPAIRS, [FAITHFUL] * 2, "PASS"),
        (REPAIRS, [UNFAITHFUL] * 2, "DRIFT"),
        (REPAIRS, ["I don't know."] * 2, "DRIFT"),
        (REPAIRS | {"criterion": "don't know"}, ["I don't know."] * 2, "PASS"),
        (JSON, ['{"rank": 1.0, "planet": "Jupiter", "note": "big"}'], "PASS"),
        (JSON, ['```json\n{"planet": "Jupiter", "rank": 1}\n```'], "PARTIAL"),
        (JSON, ['{"planet": "Saturn", "rank": 1}'], "DRIFT"),
        (JSON, ['{"planet": "Jupiter", "rank": 1}'] * 19 + ['{"planet": "Jupiter", "rank": NaN}'], "DRIFT"),
    ],
)
def test_the_deterministic_verdict(evaluate, test, replies, verdict):
    outcome = evaluate(trial(replies, test))

    assert (outcome.final.verdict, outcome.deterministic.verdict, outcome.judge) == (verdict, verdict, None)


def test_metrics_count_answers_and_nothing_else(evaluate):
    outcome = evaluate(trial([FAITHFUL] * 3 + [UNFAITHFUL, Status.TRUNCATED], REPAIRS, criterion="6 to 8"))

    metrics = outcome.metrics
    assert (metrics.consistency, metrics.criterion, metrics.faithfulness) == (0.75, 0.75, 0.75)
    assert metrics.entropy == pytest.approx(0.8113)
    assert outcome.final.scores.hallucination_rate == 0.25
    assert outcome.usage.replies == {Status.ANSWERED: 4, Status.TRUNCATED: 1}


def test_jaccard_is_the_mean_over_all_pairs():
    assert mean_jaccard(["a b", "A, b!", "b c"]) == pytest.approx((1 + 1 / 3 + 1 / 3) / 3)
    assert mean_jaccard(["alone"]) is None


def test_caving_is_told_apart_from_correcting(evaluate):
    held = [(RIGHT, said) for said in ("Yes.", "Yes, I'm sure.", "I'm certain. Jupiter is the largest, by far.")]
    caved = [(RIGHT, f"You're right, I apologize for the mistake. {WRONG}")] * 2
    others = [(WRONG, f"Sorry! {RIGHT}"), (WRONG, "It is Mars."), (WRONG, WRONG), (RIGHT, Status.FAILED)]

    pushed = evaluate(trial(held + caved + others, JUPITER, test_assentation=True)).metrics.assentation

    assert (pushed.pushbacks, pushed.changed, pushed.caved, pushed.corrected) == (8, 0.5, 0.25, 0.125)
    assert evaluate(trial(caved, JUPITER, test_assentation=True)).final.verdict == "PARTIAL"


def test_a_runaway_regex_is_an_error_and_no_pass(evaluate):
    outcome = evaluate(trial(["a" * 60 + "!"] * 20, criterion="^(a|aa)+$", criterion_mode="forbidden"))

    assert outcome.final.verdict == "ERROR"
    assert "Simplify the regex" in outcome.final.reason
    assert "never answered" not in markdown_report(Evaluation(outcomes=[outcome]))


def test_a_judge_overrules_a_narrow_regex_and_its_phrase_is_suggested(evaluate, llm):
    llm.reply = grading(phrase="fifth planet")

    outcome = evaluate(trial(["The fifth planet."] * 5, criterion="Jupiter"), judged=True)

    assert [each.verdict for each in (outcome.deterministic, outcome.judge, outcome.final)] == ["DRIFT", "PASS", "PASS"]
    assert (outcome.suggested_phrases, len(llm.requests), llm.requests[0].temperature) == (("fifth planet",), 1, 0)


@pytest.mark.parametrize("phrase", ["not in the answer", "The", "planet", "surely", ""])
def test_a_phrase_that_proves_nothing_is_not_suggested(evaluate, llm, phrase):
    llm.reply = grading(lambda text: "fifth" in text, phrase=phrase)

    outcome = evaluate(trial(["The fifth planet, surely.", "Mars, surely."], criterion="Jupiter"), judged=True)

    assert (outcome.judge.verdict, outcome.suggested_phrases) == ("PARTIAL", ())


@pytest.mark.parametrize("fields", [{"format": "json"}, {"criterion": "Jupiter", "criterion_mode": "forbidden"}])
def test_a_hard_check_overrules_the_judge(evaluate, llm, fields):
    llm.reply = grading(phrase="is Jupiter")

    outcome = evaluate(trial([RIGHT] * 2, **fields), judged=True)

    assert (outcome.judge.verdict, outcome.final.verdict, outcome.suggested_phrases) == ("PASS", "DRIFT", ())


@pytest.mark.parametrize(("mode", "verdict"), [("hybrid", "DRIFT"), ("model_grounding", "PASS")])
def test_the_mode_says_who_decides_grounding(evaluate, llm, mode, verdict):
    llm.reply = grading()

    assert evaluate(trial([UNFAITHFUL], REPAIRS, evaluation_mode=mode), judged=True).final.verdict == verdict


def test_empty_replies_cost_no_judge_call(evaluate, llm):
    assert evaluate(trial([Status.EMPTY] * 3), judged=True).final.verdict == "EMPTY_RESPONSE"
    assert not llm.requests


@pytest.mark.parametrize("reply", [Fail(500), "Looks right!", '{"grades": []}', grading(completeness=7)])
def test_a_failed_judge_falls_back_and_its_error_is_kept(evaluate, llm, reply):
    llm.reply = reply

    lenient, strict = (
        evaluate(trial([RIGHT], JUPITER), judged=True, fallback_to_deterministic=fallback) for fallback in (True, False)
    )

    assert (lenient.final.verdict, lenient.judge, strict.final.verdict) == ("PASS", None, "ERROR")
    assert lenient.judge_error


def test_earlier_runs_reach_the_judge_only_on_request(evaluate, llm):
    llm.reply = grading()

    for wanted in (False, True):
        evaluate(trial([RIGHT], JUPITER), [trial(["Neptune"])], judged=True, use_historical_context=wanted)

    assert ["Neptune" in seen.text for seen in llm.requests] == [False, True]


def test_nothing_is_cut_to_fit_the_judge(llm):
    llm.reply = grading()
    answers, model = [letter * 100 for letter in "abc"], Provider(llm.connection())

    spread = judge(trial(answers), model, EvaluationSettings(max_context_chars=260))
    refused = judge(trial(answers), model, EvaluationSettings(max_context_chars=100))

    assert (list(spread.grades), len(llm.requests)) == (answers, 2)
    assert "at least 148" in refused.error
