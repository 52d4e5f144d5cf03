import json
import subprocess
import sys

import pytest

from tests.conversations import OPENAI, REPLY
from tests.guard.test_guard import ANSWER, LATER, SOURCES, TRUE
from tests.guard.test_judge import FOREIGN, ruling


@pytest.fixture
def source(tmp_path):
    (tmp_path / "shop.md").write_text(SOURCES[0])
    return tmp_path / "shop.md"


def test_stream_copies_what_passes_and_says_where_it_halted(upheld, source):
    passed = upheld("stream", "--source", source, stdin=f"\ufeff{TRUE}\r\n{LATER}\n")
    halted = upheld("stream", "--source", source, "--fallback", "Let me ask.", stdin=ANSWER)
    assert (passed.code, passed.out, passed.err) == (0, f"{TRUE}\r\n{LATER}\n", "")
    assert (halted.code, halted.out) == (1, f"{TRUE}\n\nLet me ask.")
    assert "Halted at character 34" in halted.err
    assert upheld("stream", "--source", source, stdin=FOREIGN).code == 3
    assert upheld("stream", "--source", source, "--block-on", "none", stdin=ANSWER).out == ANSWER


def test_verify_asks_a_judge_by_the_name_of_its_connection(upheld, source, llm, tmp_path, monkeypatch):
    monkeypatch.setenv("UPHELD_CONNECTIONS", str(llm.write_connections(tmp_path)))
    llm.reply = ruling("contradicted", "6 to 8 working days")
    run = upheld("verify", "--answer", FOREIGN, "--source", source, "--judge", "local", "--json")
    assert (run.code, json.loads(run.out)["claims"][0]["tier"]) == (1, "judge")
    assert upheld("verify", "--answer", FOREIGN, "--source", source, "--judge", "locol").code == 2


def test_the_example_shows_nothing_false(pytestconfig):
    example = pytestconfig.rootpath / "examples" / "streaming.py"
    shown = subprocess.run([sys.executable, example], capture_output=True, text=True, check=True).stdout
    assert "open from 9 am" in shown
    assert "2 to 3" not in shown


def test_a_conversation_stands_in_for_sources(upheld, tmp_path):
    (tmp_path / "chat.json").write_text(json.dumps(OPENAI[:-1]))
    run = upheld("stream", "--messages", tmp_path / "chat.json", stdin=REPLY)
    assert (run.code, run.out) == (0, REPLY)
    assert upheld("stream", stdin=REPLY).code == 2
