import json
import signal
import subprocess
import sys
from pathlib import Path
from threading import Event
from unittest.mock import Mock

import pytest
from markdown_it import MarkdownIt

from tests.drift.test_verdicts import JUPITER, RIGHT, WRONG, grading
from tests.drift.trials import PLANET, REPAIRS
from tests.providers.server import KEY, Fail
from tests.service.stack import PATIENCE


def outcomes(ran):
    return [(each["test"], each["connection"], each["final"]["verdict"]) for each in json.loads(ran.out)["outcomes"]]


def test_a_run_puts_models_side_by_side_and_lists_a_silent_one_apart(upheld, suite, llm):
    connections = [
        llm.fields(api, name=model, model=model)
        for api, model in zip(("openai", "google", "anthropic"), "abc", strict=True)
    ]
    folder = suite(JUPITER | {"test_assentation": True}, connections=connections)
    llm.reply = lambda seen: {"a": RIGHT, "b": WRONG, "c": Fail(401)}[seen.model]

    ran = upheld("drift", "run")

    rows = [line.split()[:3] for line in ran.out.splitlines() if line.startswith("planet")]
    assert rows[:3] == [["planet", "a", "PASS"], ["planet", "b", "WRONG"], ["planet", "c", "ERROR"]]
    assert (ran.code, len(llm.requests)) == (1, 17)
    assert "Connection 'c': the key was refused." in ran.err
    scored, silent = next(folder.glob("report-*.md")).read_text().split("## Models that never answered")
    assert ("## `a`" in scored, "## `c`" in scored, "`c`" in silent) == (True, False, True)
    assert "Written by a template" in scored
    assert not any(KEY in path.read_text() for path in folder.iterdir())


def test_a_dry_run_counts_calls_with_no_key_and_makes_none(upheld, suite, llm):
    connections = [llm.fields(name=name, api_key="${NOT_SET}") for name in "ab"]
    folder = suite(JUPITER | {"test_assentation": True, "connection": "a"}, REPAIRS, connections=connections)

    def calls(*options):
        return json.loads(upheld("drift", "run", "--dry-run", "--json", *options).out)["by_connection"]

    assert calls() == calls("--all") == {"a": 12, "b": 4}
    assert calls("-c", "all") == calls("-c", "a", "-c", "b") == {"a": 12, "b": 12}
    assert calls("--test", "planet", "-c", "b") == {"b": 8}
    assert "planet: 4 repeats on a" in upheld("drift", "list").out
    assert (llm.requests, folder.exists()) == ([], False)


def test_a_budget_caps_a_run_and_resume_buys_only_the_rest(upheld, suite, llm):
    suite(JUPITER, repeats=10)
    llm.reply = RIGHT

    capped = upheld("drift", "run", "--budget", 3)
    assert (capped.code, len(llm.requests)) == (3, 3)
    assert "budget of 3 calls is spent" in capped.out
    assert (upheld("drift", "run", "--resume").code, len(llm.requests)) == (0, 10)
    assert (upheld("drift", "run").code, len(llm.requests)) == (0, 20)


def rate_limit(llm):
    return Fail(429, headers={"retry-after": "590"})


def silence(llm):
    return llm.closing.wait() and RIGHT


@pytest.mark.parametrize(
    ("ending", "hindrance"), [(signal.SIGKILL, silence), (signal.SIGINT, silence), (signal.SIGINT, rate_limit)]
)
def test_a_signal_ends_a_run_at_once_and_a_restart_buys_no_reply_again(upheld, suite, llm, ending, hindrance):
    waiting = Event()
    llm.queue(RIGHT, RIGHT, RIGHT, lambda seen: waiting.set() or hindrance(llm))
    llm.reply = RIGHT
    suite(JUPITER, repeats=5, connections=[llm.fields(concurrency=1, max_retries=1, timeout_seconds=3600)])
    with subprocess.Popen([sys.executable, "-m", "upheld", "drift", "run"], stderr=subprocess.PIPE) as process:
        try:
            assert waiting.wait(PATIENCE)
            assert "Another run" in upheld("drift", "run").err
            process.send_signal(ending)
            assert b"Traceback" not in process.communicate(timeout=PATIENCE)[1]
        finally:
            process.kill()

    ran = upheld("drift", "run")

    assert (ran.code, len(llm.requests)) == (0, 6)
    assert "had made 3 of its calls" in ran.err


def test_a_run_that_lost_many_of_its_calls_does_not_exit_0(upheld, suite, llm):
    suite(JUPITER, repeats=10)
    llm.reply = RIGHT

    assert [upheld("drift", "run", "--budget", calls).code for calls in (7, 9)] == [3, 0]


def test_a_resumed_run_is_never_compared_with_its_own_replies(upheld, suite, llm):
    folder = suite(PLANET, repeats=12)
    llm.reply = RIGHT
    upheld("drift", "run")
    llm.reply = WRONG
    upheld("drift", "run", "--budget", 11)
    unfinished = max(folder.glob("run-*"))
    upheld("drift", "run", "--resume")

    assert upheld("drift", "compare").code == 1
    assert "its own replies" in upheld("drift", "compare", "--baseline", unfinished).err


def test_resume_after_an_interruption_takes_nothing_from_an_older_run(upheld, suite, llm, monkeypatch):
    suite(JUPITER)
    llm.reply = RIGHT
    upheld("drift", "run")
    llm.reply = WRONG
    with monkeypatch.context() as patch:
        patch.setattr("upheld.drift.running.collect", Mock(side_effect=KeyboardInterrupt))
        upheld("drift", "run")

    assert outcomes(upheld("drift", "run", "--resume", "--json")) == [("planet", "local", "DRIFT")]


def test_an_interrupted_resume_keeps_what_it_started_with(upheld, suite, llm, monkeypatch):
    suite(JUPITER)
    llm.reply = RIGHT
    upheld("drift", "run", "--budget", 3)
    with monkeypatch.context() as patch:
        patch.setattr("upheld.drift.running.collect", Mock(side_effect=KeyboardInterrupt))
        upheld("drift", "run", "--resume")

    assert (upheld("drift", "run", "--resume").code, len(llm.requests)) == (0, 4)


def test_evaluate_scores_stored_replies_against_the_suite_as_it_is_now(upheld, suite, llm):
    suite(PLANET | {"criterion": "Saturn"})
    for llm.reply in (WRONG, RIGHT):
        upheld("drift", "run")
    suite(JUPITER)

    assert outcomes(upheld("drift", "evaluate", "--json", "--all")) == [("planet", "local", "PASS")]
    assert [each[2] for each in outcomes(upheld("drift", "evaluate", "--json", "--all-files"))] == ["PASS", "DRIFT"]
    assert len(llm.requests) == 8


def test_compare_catches_always_a_to_always_b(upheld, suite, llm):
    folder = suite(PLANET, repeats=8)
    llm.reply = RIGHT
    upheld("drift", "run")
    [baseline] = folder.glob("run-*")
    assert upheld("drift", "run", "--baseline", baseline).code == 0
    llm.reply = WRONG
    assert upheld("drift", "run").code == 0

    compared = upheld("drift", "compare")

    assert compared.code == 1
    assert f"0% to 100%: {WRONG}" in compared.out
    assert json.loads(upheld("drift", "compare", "--baseline", baseline, "--json").out)["drifted"]


@pytest.mark.parametrize("automatic", [False, True])
def test_a_phrase_is_logged_and_applied_only_on_request(upheld, suite, llm, automatic):
    evaluation = {"use_rag_model": True, "rag_model": "local", "auto_update_criteria": automatic}
    folder = suite(PLANET | {"criterion": "Jupiter"}, evaluation=evaluation)
    llm.reply = lambda seen: grading(phrase="fifth planet")(seen) if seen.system else "The fifth planet."

    assert upheld("drift", "run").code == 0

    logged = json.loads((folder / "criterion-suggestions.jsonl").read_text())
    assert (logged["phrase"], logged["applied"]) == ("fifth planet", automatic)
    assert ("fifth planet" in Path("suite.yaml").read_text()) == automatic
    assert "The judge wrote this" in next(folder.glob("report-*.md")).read_text()


def test_what_a_model_says_stays_text(upheld, suite, llm):
    folder = suite(PLANET | {"name": "_a_"})
    llm.reply = "```\n\n# Heading\r<script>x</script> [link](http://example.com) \x1b[2J"

    ran = upheld("drift", "run")

    page = MarkdownIt().render(next(folder.glob("report-*.md")).read_text())
    assert "&lt;script&gt;" in page
    assert not any(markup in page + ran.out for markup in ("<script", "<a ", "<h1>Heading", "<em>", "\x1b"))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["run", "--test", "plant"], "Did you mean 'planet'?"),
        (["run", "-c", "locl"], "Did you mean 'local'?"),
        (["run", "--all", "--test", "planet"], "not both"),
        (["run", "gone.yaml"], "No such file"),
        (["run", "--baseline", "suite.yaml"], "not a run"),
        (["run", "--output", "suite.yaml"], "Cannot write"),
        (["run", "--resume"], "holds no run"),
        (["evaluate"], "holds no run"),
        (["compare"], "holds no run"),
    ],
)
def test_bad_usage_is_one_line_and_costs_no_call(upheld, suite, llm, arguments, message):
    suite(PLANET)

    ran = upheld("drift", *arguments)

    assert (ran.code, ran.err.count("\n"), llm.requests) == (2, 1, [])
    assert message in ran.err


def test_the_report_of_a_run_that_drifted_fails_and_quotes_nothing_of_the_baseline(upheld, suite, llm):
    folder = suite(PLANET, repeats=12)
    llm.reply = RIGHT
    upheld("drift", "run")
    [baseline], [first] = folder.glob("run-*"), folder.glob("report-*.md")
    assert "not compared with a baseline" in first.read_text()
    llm.reply = WRONG

    ran = upheld("drift", "run", "--baseline", baseline)

    report = max(folder.glob("report-*.md")).read_text()
    assert (ran.code, "suite: failed" in report, "1 of 1 drifted since" in report) == (1, True, True)
    assert "100% of them moved" in report
    assert "passed" not in report
    assert RIGHT not in report
