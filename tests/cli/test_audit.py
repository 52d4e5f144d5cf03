import json
import re
import shutil
from pathlib import Path

import pytest

from tests.files import PICTURE, pdf
from upheld import ModelError
from upheld.audit import report

EXAMPLE = Path(__file__).parents[2] / "examples" / "audit"
RIGHT, WRONG = (f"You can return a bike within {days} days of delivery." for days in (30, 60))


@pytest.fixture
def docs(tmp_path):
    (folder := tmp_path / "docs").mkdir()
    shutil.copy(EXAMPLE / "docs" / "returns.pdf", folder)
    return folder


def rows(*answers):
    return "".join(json.dumps({"answer": answer}) + "\n" for answer in answers)


def test_one_command_says_how_often_the_bot_is_wrong_and_about_what(upheld, tmp_path):
    page = tmp_path / "report.html"
    run = upheld("verify", EXAMPLE / "logs.jsonl", "--source", EXAMPLE / "docs", "--html", page, "--json")

    results = [json.loads(line) for line in run.out.splitlines()]
    assert run.code == 1
    assert [result["id"] for result in results] == [f"chat-{number}" for number in range(1, 13)]
    assert results[0]["claims"][0]["evidence"][0].items() >= {"source_id": "returns.pdf", "page": 2}.items()
    body = re.sub(r"</?bdi[^>]*>", "", page.read_text().partition("<body>")[2])
    text = " ".join(re.sub(r"<[^>]*>", " ", body).split())
    shares, contradicted, uncovered = re.split("What the documents", text.partition("The answers")[0])
    assert shares.count("95% interval") == 3
    assert f"3 answers Says “{WRONG}” returns.pdf page 2 {RIGHT}" in contradicted
    assert "2 answers Says “Students get a 15% discount" in uncovered


def test_a_log_or_a_page_in_the_folder_is_no_evidence(upheld, docs):
    (docs / "logs.json").write_text(rows(WRONG))
    (docs / "report.html").write_text(WRONG)
    assert upheld("verify", docs / "logs.json", "--source", docs, "--html", docs / "report.html").code == 1


def test_a_bad_document_or_row_stops_the_run_or_is_listed_and_never_passes(upheld, docs, tmp_path):
    (docs / "scan.pdf").write_bytes(pdf(PICTURE))
    stopped = upheld("verify", "--source", docs, stdin=rows(RIGHT))
    page = tmp_path / "report.html"
    going = upheld("verify", "--source", docs, "--keep-going", "--json", "--html", page, stdin=rows(RIGHT, []))

    assert (stopped.code, stopped.out, "scan.pdf: it has no text" in stopped.err) == (2, "", True)
    assert (going.code, json.loads(going.out)["decision"]) == (2, "allowed")
    for listing in (going.err, page.read_text()):
        assert "scan.pdf: it has no text" in listing
        assert ":2: column" in listing


def test_one_answer_and_a_stream_take_a_folder(upheld, docs):
    assert "[returns.pdf page 2]" in upheld("verify", "--answer", WRONG, "--source", docs).out
    assert upheld("stream", "--source", docs, stdin=RIGHT).out.strip() == RIGHT


def test_without_the_embedding_model_the_page_says_that_it_has_no_groups(upheld, docs, tmp_path, monkeypatch):
    def fail():
        raise ModelError("No network.")

    monkeypatch.setattr(report, "load_embedder", fail)
    run = upheld("verify", "--source", docs, "--html", tmp_path / "a.html", stdin=rows(WRONG, RIGHT))
    assert (run.code, "not grouped. No network." in (tmp_path / "a.html").read_text()) == (1, True)
