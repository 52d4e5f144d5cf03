import json
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests.providers.server import Fail

ROOT = Path(__file__).parents[2]
EXAMPLE = ROOT / "examples/support-bot.jsonl"
SOURCE = "Repairs are finished in 6 to 8 working days."
TRUE = {"sources": [SOURCE], "answer": SOURCE}
FALSE = {"sources": [SOURCE], "answer": "Repairs are finished in 2 to 3 working days."}
UNREADABLE = {"sources": [SOURCE], "answer": "수리는 보통 영업일 기준 이틀에서 사흘이 걸립니다."}


def lines(*rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def test_the_example_is_allowed_flagged_and_blocked_in_order(upheld, tmp_path):
    run = upheld("verify", EXAMPLE, "--json", "--html", tmp_path / "new/page.html")

    assert [json.loads(line)["decision"] for line in run.out.splitlines()] == ["allowed", "flagged", "blocked"]
    assert run.code == 1
    assert SOURCE in (tmp_path / "new/page.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("rows", "options", "code"),
    [
        ([TRUE], [], 0),
        ([TRUE, UNREADABLE], [], 3),
        ([UNREADABLE, FALSE], [], 1),
        ([FALSE], ["--block-on", "none", "--flag-on", "none"], 0),
        ([UNREADABLE], ["--block-on", "none", "--flag-on", "none"], 3),
    ],
)
def test_the_exit_code_tells_a_fault_from_a_failure_to_check(upheld, rows, options, code):
    assert upheld("verify", *options, stdin=lines(*rows)).code == code


def test_one_answer_is_checked_against_several_files(upheld, tmp_path):
    (tmp_path / "shipping.txt").write_text("Orders over $50 ship free.")
    (tmp_path / "repairs.txt").write_text(SOURCE)

    run = upheld("verify", "--answer", FALSE["answer"], "--source", tmp_path / "shipping.txt", tmp_path / "repairs.txt")

    assert run.out.startswith("BLOCKED")
    assert f"[repairs.txt] {SOURCE}" in run.out
    assert "\x1b" not in run.out


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ([], "<stdin>:2: no answer"),
        (["missing.jsonl"], "missing.jsonl: No such file"),
        (["--answer", "Yes."], "--source"),
        (["--block-at", "2"], "block_at"),
        ([EXAMPLE, "--html", EXAMPLE], "named twice"),
        ([EXAMPLE, "--html", EXAMPLE / "page.html"], "Cannot write"),
    ],
)
def test_bad_input_stops_the_run_before_it_starts(upheld, options, message):
    run = upheld("verify", *options, stdin=lines(TRUE, {"sources": []}))
    assert (run.code, run.out) == (2, "")
    assert message in run.err


@pytest.mark.parametrize(("stop", "code"), [("pipe", 141), ("interrupt", 130)])
def test_stopping_early_is_quiet_and_keeps_the_page(tmp_path, stop, code):
    # More output than a pipe holds, so the run cannot end before it is stopped.
    (tmp_path / "cases.jsonl").write_text(lines(*[TRUE] * 2000))
    command = [Path(sys.executable).with_name("upheld"), "verify", "cases.jsonl", "--json", "--html", "page.html"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        assert [json.loads(process.stdout.readline())["decision"] for _ in range(2)] == ["allowed"] * 2
        if stop == "pipe":
            process.stdout.close()
        else:
            process.send_signal(signal.SIGINT)
            process.stdout.read()
        assert "Traceback" not in process.stderr.read()

    assert process.returncode == code
    assert "stopped early" in (tmp_path / "page.html").read_text(encoding="utf-8")


def test_a_judge_that_cannot_rule_is_reported_beside_the_json(upheld, llm, tmp_path):
    connections = llm.write_connections(tmp_path)
    llm.reply = Fail(401)

    run = upheld("verify", "--json", "--judge", "local", "--connections", connections, stdin=lines(UNREADABLE))

    assert run.code == 3
    assert "keep their local verdict: 1. Connection 'local': the key was refused." in run.err
