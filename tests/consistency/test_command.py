"""`upheld consistency`."""

import json

import pytest

from tests.cli.conftest import upheld  # noqa: F401
from tests.providers.server import KEY, Fail, Say

QUESTION = "What is the capital of France?"
STABLE = {"id": "stable", "question": QUESTION, "samples": ["Paris", "paris", "It is Paris."]}
MIXED = {"id": 2, "question": "When did it end?", "samples": [1945, 1945, 1946, None]}
ONE = {"samples": ["Paris"]}


@pytest.fixture
def run(upheld, llm, tmp_path):  # noqa: F811
    llm.reply = "Paris"
    path = llm.write_connections(tmp_path, llm.fields(), llm.fields("anthropic", name="second"))

    def run(*arguments, rows=None):
        given = ["--question", QUESTION, "-c", "local"] if rows is None else []
        stdin = "\n".join(map(json.dumps, rows or ()))
        return upheld("consistency", *given, "--connections", path, *arguments, stdin=stdin)

    return run


def test_each_row_gives_one_line_in_order(run):
    done = run("--json", rows=[STABLE, MIXED])

    stable, mixed = map(json.loads, done.out.splitlines())
    assert done.code == 0
    assert stable.keys() >= {"id", "verdict", "entropy", "risk", "clusters", "claims"}
    assert [(row["id"], row["verdict"], row["empty"]) for row in (stable, mixed)] == [
        ("stable", "stable", 0),
        ("2", "mixed", 1),
    ]


@pytest.mark.parametrize(
    ("rows", "gate", "code"),
    [
        ([STABLE, MIXED], "--fail-on mixed", 1),
        ([STABLE, MIXED], "--fail-on scattered", 0),
        ([MIXED], "--max-risk 0.3", 1),
        ([ONE], "", 3),
        ([STABLE, ONE], "", 3),
        ([MIXED, ONE], "--fail-on mixed", 1),
        ([STABLE, ONE], "--fail-on mixed", 3),
    ],
)
def test_a_gate_fails_only_when_asked_for_and_never_passes_what_was_not_measured(run, rows, gate, code):
    assert run(*gate.split(), rows=rows).code == code


def test_a_bad_last_row_is_named_before_any_result(run):
    done = run("--json", rows=[STABLE, {"question": QUESTION}])
    assert (done.code, done.out) == (2, "")
    assert "<stdin>:2: no samples" in done.err


def test_a_sample_cannot_repaint_the_terminal(run):
    out = run(rows=[{"id": "a\nSTABLE", "question": "\x1b[2J", "samples": ["x\x1b[32m\nSTABLE"]}]).out
    assert "\x1b" not in out
    assert "\nSTABLE" not in out


def test_replies_that_are_no_answers_are_counted_apart(run, llm):
    llm.queue(Say("Par", "length"), Say("", "filter"), "<think>Lyon?</think>Paris")

    result = json.loads(run("-n", 6, "--json").out)

    assert (result["verdict"], result["samples"]) == ("stable", ["Paris"] * 4)
    assert result["connections"][0]["usage"]["replies"] == {"truncated": 1, "filtered": 1, "answered": 4}


def test_two_models_that_each_hold_their_line_can_disagree(run, llm):
    llm.reply = lambda seen: "Paris" if seen.api == "openai" else "Lyon"
    headings = [line.split("  ")[:2] for line in run("-c", "second").out.splitlines() if "entropy" in line]
    assert headings == [["STABLE", "local"], ["STABLE", "second"], ["MIXED", "all connections together"]]


def test_a_model_that_never_answered_is_not_hidden_by_one_that_did(run, llm):
    llm.reply = lambda seen: "Paris" if seen.api == "openai" else Fail(401)
    assert run("-c", "second").code == 3


def test_a_dry_run_counts_the_calls_and_a_budget_caps_them(run, llm):
    assert json.loads(run("--dry-run", "--json", "--cross-exam").out) == {"calls": 10 + 1 + 6}
    assert llm.requests == []
    assert "budget of 4 calls is spent" in run("--budget", 4).out
    assert len(llm.requests) == 4


def test_a_check_that_lost_most_of_its_calls_does_not_pass(run):
    assert [run("--budget", calls, "--fail-on", "mixed").code for calls in (3, 9)] == [3, 0]


def test_a_bad_key_is_one_call_and_one_line(run, llm):
    llm.reply = Fail(401, f"Bad key {KEY}")
    done = run()
    assert (done.code, done.err, len(llm.requests)) == (3, "upheld: Connection 'local': the key was refused.\n", 1)


def test_an_interrupted_check_keeps_its_samples_and_a_finished_one_does_not(run, llm, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patched:
        patched.setattr("upheld.consistency.questions.conclude", interrupt)
        run()
    assert (run().code, len(llm.requests)) == (0, 10)
    assert (run().code, len(llm.requests)) == (0, 20)


def test_a_cross_exam_is_marked_experimental_and_leaves_the_plain_risk_alone(run, llm):
    reworded = "Which city is the capital of France?"
    llm.queue(json.dumps({"questions": [reworded]}))
    llm.reply = lambda seen: "Lyon" if seen.text == reworded else "Paris"

    result = json.loads(run("--cross-exam", "-n", 3, "--json").out)

    assert (result["verdict"], result["cross_exam"]["experimental"]) == ("stable", True)
    assert result["cross_exam"]["consistency"]["risk"] > result["risk"]


@pytest.mark.parametrize("ending", ["}", "}]", "]", ",]}", "", '], "note": "none"}'])
def test_paraphrases_are_read_however_their_list_is_closed(run, llm, ending):
    reworded = ["Which city is the capital of France?", 'What is the "capital" [city] of France?']
    llm.queue(json.dumps({"questions": reworded}).removesuffix("]}") + ending)

    assert json.loads(run("--cross-exam", "-n", 3, "--json").out)["cross_exam"]["paraphrases"] == reworded


@pytest.mark.parametrize("reply", ['{"questions": ["Which city is', '{"questions": ["Which "city" is it?"]}'])
def test_a_part_of_a_paraphrase_is_never_asked(run, llm, reply):
    llm.reply = lambda seen: reply

    assert (run("--cross-exam").code, len(llm.requests)) == (3, 2)


@pytest.mark.parametrize(
    "arguments", [["-n", 0], ["-n", 500], ["-c", "local"], ["-c", "locl"], ["--threshold", 0.5], ["rows.jsonl"]]
)
def test_bad_options_make_no_call(run, llm, arguments):
    assert (run(*arguments).code, llm.requests) == (2, [])


def test_answers_are_not_stable_if_most_replies_were_empty_filtered_or_cut_off(run, llm):
    llm.queue(*[Say(""), Say("", "filter"), Say("Par", "length")] * 2, Say(""))

    done = run("--json", "--repeats", 10)

    result = json.loads(done.out)
    assert (done.code, result["verdict"]) == (3, "too_few_samples")
    assert result["summary"].startswith("Only 3 of 10 replies were answers")
