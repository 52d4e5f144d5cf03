import io
import json
import random
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt

from upheld import InputError
from upheld.evaluation import Evaluator, Example, Gates, JudgeError, Report, compare, evaluate
from upheld.evaluation.judges.lexical import LexicalJudge
from upheld.evaluation.junit import write_junit
from upheld.evaluation.sheets import comparison_sheet, report_sheet
from upheld.settings import Settings

SOURCE = "Repairs are finished in 6 to 8 working days."
ANSWERS = {"+": SOURCE, "-": "Repairs are finished in 2 days.", "0": "I don't know.", "!": "Yes."}
ANSWERS["c"] = f"{SOURCE} [1]"


def rows(pattern):
    """A case for each character: right, wrong, abstaining, citing, or one that the lexical judge cannot check."""
    return [
        {"id": f"q{number}", "question": f"Question {number}?", "sources": [SOURCE], "answer": ANSWERS[mark]}
        for number, mark in enumerate(pattern)
    ]


def run(pattern, **gates):
    return evaluate(rows(pattern), judge="lexical", gates=Gates(**gates))


def saved(report):
    report.write(file := io.BytesIO())
    return file.getvalue()


@pytest.mark.parametrize(
    ("pattern", "gates", "outcome"),
    [
        ("+-", {}, "passed"),
        ("+!", {}, "unmeasured"),
        ("+++++++---", {"min_score": 0.7}, "passed"),
        ("+-", {"min_score": 0.51}, "failed"),
        ("00", {"min_score": 0.1}, "failed"),
        ("00", {"fail_under": {"faithfulness": 0}}, "unmeasured"),
        ("+0", {"fail_over": {"abstention_rate": 0.4}}, "failed"),
        ("++", {"fail_under": {"recall@3": 0.5}}, "unmeasured"),
        ("--", {"min_score": 0.5, "fail_under": {"mrr": 0.5}}, "failed"),
        ("+++!", {"min_score": 0.8}, "unmeasured"),
        ("+++!", {"min_score": 0.75}, "passed"),
        ("+-", {"must_pass": ["q0"]}, "passed"),
        ("+-", {"must_pass": ["q1"]}, "failed"),
        ("+!", {"must_pass": ["q1"]}, "unmeasured"),
        ("++", {"must_pass": ["q9"]}, "unmeasured"),
    ],
)
def test_a_gate_passes_only_on_what_was_measured(pattern, gates, outcome):
    assert run(pattern, **gates).overview.outcome == outcome


def test_a_row_can_demand_to_pass_and_the_assertion_shows_why_it_did_not():
    run("+", min_score=1).assert_passed()
    with pytest.raises(AssertionError, match="unsupported: Repairs are finished in 2 days"):
        evaluate([{**rows("-")[0], "must_pass": True}], judge="lexical").assert_passed()


def test_shards_stored_as_json_give_the_same_report():
    data = [{**row, "id": None, "tags": ["a", row["answer"]]} for row in rows("+-0!+-+")]
    evaluator, gates = Evaluator(LexicalJudge()), Gates(min_score=0.4)
    shards = [
        json.dumps([*evaluator.results(map(Example.parse, data[at : at + 3]))], sort_keys=True) for at in (0, 3, 6)
    ]

    joined = Report.assemble(evaluator.setup, (case for shard in shards for case in json.loads(shard)), gates)

    assert json.loads(saved(joined)) == json.loads(saved(evaluate(data, judge="lexical", gates=gates)))


def test_a_saved_report_reads_back_however_it_is_formatted(tmp_path):
    report = run("+-0!", min_score=0.5)
    (tmp_path / "r.json").write_text(json.dumps(json.loads(saved(report)), indent=1, sort_keys=True))
    assert json.loads(saved(Report.load(tmp_path / "r.json"))) == json.loads(saved(report))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda report: {**report, "version": 2}, "another version"),
        (lambda report: {**report, "cases": report["cases"][1:]}, "holds 1 of its 2 cases"),
        (lambda report: {**report, "metrics": {}}, "is not a report"),
        (lambda report: {**report, "counts": {}}, "is not a report"),
        (
            lambda report: {**report, "cases": [{**report["cases"][0], "metrics": {"score": 1e308}}] * 2},
            "metrics.score",
        ),
        (lambda report: {**report, "cases": [{**report["cases"][0], "id": "\ud800"}] * 2}, "is damaged"),
        (lambda report: {**report, "setup": {**report["setup"], "judge": "\ud800"}}, "is damaged"),
        (lambda report: rows("+"), "is not a report"),
    ],
)
def test_anything_but_a_whole_report_is_refused(tmp_path, change, message):
    (tmp_path / "r.json").write_text(json.dumps(change(json.loads(saved(run("+-"))))))
    with pytest.raises(InputError, match=message):
        Report.load(tmp_path / "r.json")


class Counting(LexicalJudge):
    cacheable = True
    concurrency = 3

    def __init__(self, fingerprint="counting:1"):
        self.fingerprint, self.asked = fingerprint, []

    def verify(self, case):
        self.asked.append(case.answer)
        if "fail" in case.answer:
            raise JudgeError("the judge is down")
        return super().verify(case)


def test_only_what_changed_or_failed_is_judged_again(tmp_path):
    data = [{**row, "answer": f"Repairs take {number} days."} for number, row in enumerate(rows("+" * 30))]
    data[0]["answer"] = "Repairs fail."

    def asked(judge, cache=True):
        report = evaluate(data, judge=judge, settings=Settings(cache_dir=tmp_path, cache=cache))
        return sorted(judge.asked), saved(report)

    first = asked(Counting())
    assert asked(Counting()) == (["Repairs fail."], first[1])
    assert asked(Counting(), cache=False) == first
    assert asked(Counting("counting:2"))[0] == first[0]
    data[7]["sources"] = ["Repairs take 7 days."]
    assert asked(Counting())[0] == ["Repairs fail.", "Repairs take 7 days."]


def test_ctrl_c_gives_up_the_judges_calls():
    class Interrupted(Counting):
        def verify(self, case):
            raise KeyboardInterrupt

        def interrupt(self):
            self.asked.append("to stop")

    with pytest.raises(KeyboardInterrupt):
        evaluate(rows("+"), judge=(judge := Interrupted()))
    assert judge.asked == ["to stop"]


def test_a_damaged_cache_costs_no_result(tmp_path):
    (tmp_path / "evaluation").mkdir()
    (tmp_path / "evaluation/v1.sqlite").write_text("not a database" * 100)
    assert evaluate(rows("+-"), judge=Counting(), settings=Settings(cache_dir=tmp_path)).metrics["score"] == 0.5


def test_a_pipeline_replaces_old_answers_and_its_failures_stay_with_their_cases():
    replies = iter([{"response": SOURCE, "contexts": [SOURCE]}, (SOURCE, []), SOURCE, None, {"answer": [5]}])

    async def pipeline(question):
        return next(replies, None) if question != "Question 5?" else 1 / 0

    cases = list(evaluate(rows("------"), judge="lexical", pipeline=pipeline).cases)

    assert [case["metrics"]["score"] for case in cases] == [1, 0, 1, None, None, None]
    assert cases[5]["error"].startswith("the pipeline raised ZeroDivisionError")


def test_a_pipelines_failure_names_the_last_line_of_its_own_code():
    def pipeline(question):
        return json.loads("")

    [case] = evaluate(rows("+"), judge="lexical", pipeline=pipeline).cases

    assert f"JSONDecodeError at test_runs.py:{pipeline.__code__.co_firstlineno + 1}: Expecting value" in case["error"]


@pytest.mark.parametrize(
    ("reply", "advice"),
    [
        (SOURCE, "return (answer, sources)"),
        (([SOURCE], SOURCE), "return (answer, sources)"),
        ((SOURCE, [io.StringIO(SOURCE)]), 'source 1 must be a text or {"id", "text"}, not StringIO'),
    ],
)
def test_a_pipeline_that_returns_the_wrong_shape_is_told_the_right_one(reply, advice):
    [case] = evaluate(
        [{"question": "How long?", "relevant_ids": ["a"]}], judge="lexical", pipeline=lambda _: reply
    ).cases
    assert advice in case["error"]


@pytest.mark.parametrize(
    ("baseline", "current", "options", "outcome"),
    [
        ("++++", "+++-", {}, "passed"),
        ("++++", "+++-", {"max_regression": 0.2}, "failed"),
        ("++++++++++", "+++++++---", {"max_regression": 0.3}, "passed"),
        ("++++", "+++-", {"max_regression": 0.2, "significant_only": True}, "passed"),
        ("+" * 20, "+-" * 10, {"max_regression": 0.2, "significant_only": True}, "failed"),
        ("++--", "--++", {"max_regression": 0}, "passed"),
        ("++", "00", {"max_regression": 0.5}, "failed"),
        ("+-", "+0", {"max_regression": 0, "metrics": ["abstention_rate"]}, "failed"),
        ("++++", "+++!", {"max_regression": 0.1}, "unmeasured"),
        ("+!!!", "+---", {"max_regression": 0.1}, "unmeasured"),
        ("+!!!", "++++", {"max_regression": 0}, "passed"),
        ("cccc", "c+++", {"max_regression": 0.1}, "unmeasured"),
        ("c+++", "cccc", {"max_regression": 0}, "passed"),
        ("++++", "+++0", {"max_regression": 0, "metrics": ["faithfulness"]}, "passed"),
        ("++", "++", {"max_regression": 0.1, "metrics": ["mrr"]}, "unmeasured"),
    ],
)
def test_a_comparison_fails_past_its_tolerance(baseline, current, options, outcome):
    assert compare(run(current), run(baseline), **options).outcome == outcome


def test_an_answer_that_went_missing_does_not_pass_a_gate_on_the_others():
    data = [{**row, "relevant_ids": ["a"], "ranked_ids": ["a"]} for row in rows("++")]
    replies = iter([SOURCE, None])

    def pipeline(_):
        return {"answer": next(replies), "ranked_ids": ["a"]}

    assert evaluate(data, judge="lexical", pipeline=pipeline, gates=Gates(min_score=1)).overview.outcome == "unmeasured"
    current, baseline = (evaluate(some, judge="lexical") for some in ([data[0], {**data[1], "answer": None}], data))
    assert compare(current, baseline, max_regression=0.1).outcome == "unmeasured"


def test_cases_are_paired_by_question_and_only_new_failures_are_listed():
    def report(data):
        return evaluate([{**row, "id": None} for row in data], judge="lexical")

    comparison = compare(report(rows("--++")[::-1]), report(rows("+--+")))

    assert (comparison.fixed, comparison.broken) == (1, 1)
    assert [(case["question"], case["failed_claims"][0]["text"]) for case in comparison.cases] == [
        ("Question 0?", ANSWERS["-"])
    ]


def test_the_interval_agrees_with_the_normal_one_for_many_cases():
    marks = random.Random(1).choices("+-", weights=[4, 1], k=900)
    fall = marks.count("-") / 900
    margin = 1.96 * (fall * (1 - fall) / 900) ** 0.5
    interval = compare(run(marks), run("+" * 900)).metrics["score"].interval
    assert interval == pytest.approx((-fall - margin, -fall + margin), abs=0.003)


@pytest.mark.parametrize(
    ("other", "reason"),
    [
        (lambda: run("+++"), r"1 \('q2'\) only in the current report, none only in the baseline"),
        (lambda: evaluate(rows("++"), judge="lexical", k=3), r"k \[3\]"),
        (lambda: evaluate(rows("++"), judge=Counting(), settings=Settings(cache=False)), "judges differ"),
    ],
)
def test_unlike_reports_are_refused_with_the_reason(other, reason):
    with pytest.raises(InputError, match=reason):
        compare(other(), run("++"))


def test_users_text_stays_text_in_every_output():
    text = "<img src=x> ``` | @team [link](http://x) \x1b[2J \x00\n# 99"
    row = {"id": text, "question": text, "tags": [text], "sources": [SOURCE], "must_pass": True}
    report, baseline = (evaluate([{**row, "answer": answer}], judge="lexical") for answer in (text, SOURCE))

    for sheet in report_sheet(report), comparison_sheet(compare(report, baseline)):
        comment = MarkdownIt().enable("table").render(sheet.markdown())
        assert not any(tag in comment + sheet.html() for tag in ("<img", "<a ", "<h1>99", "\x1b"))
        assert "&lt;img src=x&gt; ``` | @team" in comment
        assert sheet.text().replace("\n", "").isprintable()
    write_junit(report, file := io.BytesIO())
    assert [suite.get("failures") for suite in ElementTree.fromstring(file.getvalue())] == ["1", "1"]


def test_a_comment_fits_on_a_pull_request_however_much_failed():
    row = {"sources": [SOURCE], "answer": f"Repairs take 99 {'long ' * 80}days. " * 15, "must_pass": True}
    data = [{**row, "id": str(number) * 300, "tags": [str(number) * 300]} for number in range(60)]
    assert len(report_sheet(evaluate(data, judge="lexical")).markdown()) < 65_536


@pytest.fixture
def large_file(tmp_path, monkeypatch):
    monkeypatch.setattr("upheld.evaluation.run._LARGE_FILE", 0)

    def write(data):
        (tmp_path / "cases.jsonl").write_text("".join(json.dumps(row) + "\n" for row in data))
        return tmp_path / "cases.jsonl"

    return write


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_several_processes_give_the_report_and_the_first_error_that_one_does(large_file):
    data = rows("+-0!" * 200)
    assert saved(evaluate(large_file(data), judge="lexical", processes=2)) == saved(run("+-0!" * 200))

    data[300]["answer"], data[700]["id"] = [4], "q0"
    with pytest.raises(InputError, match=r"cases.jsonl:301: column 'answer'"):
        evaluate(large_file(data), judge="lexical", processes=2)


def test_a_judge_that_takes_batches_gets_one_with_only_what_the_cache_lacks(tmp_path):
    class Batching(LexicalJudge):
        cacheable, sizes = True, []

        def verify_many(self, cases):
            self.sizes.append(len(cases))
            return [self.verify(case) for case in cases]

    for pattern in "+-0+", "+-0-":
        report = evaluate(rows(pattern), judge=Batching(), settings=Settings(cache=True, cache_dir=tmp_path))
        assert saved(report) == saved(run(pattern))
    assert Batching.sizes == [4, 1]
