"""What an erased source leaves in the jobs that used it."""

import json

import pytest

from tests.guard.test_judge import FOREIGN
from tests.service.test_ledger import tables_naming
from tests.service.test_streams import open_socket, say, start, until_done
from upheld.queue.pools import Pool
from upheld.service.jobs import erasure
from upheld.service.sources import erasure as source_erasure

SECRET = "Zebulon's repair takes 6 to 8 working days."
DOUBTFUL = {"answer": FOREIGN, "source_ids": ["private"]}
RULING = json.dumps({"label": "contradicted", "quotes": [SECRET], "explanation": SECRET})


@pytest.fixture
def rig(make_rig, llm, tmp_path, receiver):
    rig = make_rig(connections=llm.write_connections(tmp_path))
    judge, repair = {"connection": "local", "timeout_seconds": 600}, {"connection": "local", "max_runtime_seconds": 600}
    rig.project.ok("PUT", "/v1/policy", {"judge": judge, "repair": repair, "memory": True})
    rig.project.ok("PUT", "/v1/sources/private", {"text": SECRET})
    rig.project.ok("POST", "/v1/webhooks", {"url": receiver.url, "events": ["answer.blocked", "repair.finished"]})
    llm.reply = lambda seen: SECRET if "failed_claims" in seen.text else RULING
    return rig


def erase(rig):
    rig.project.ok("DELETE", "/v1/sources/private", erase=True)


def test_a_judges_words_and_a_repaired_answer_go_and_the_verdicts_stay(rig, monkeypatch):
    monkeypatch.setattr(erasure, "JOBS_PER_TRANSACTION", 1)
    cancelled = rig.project.submit(DOUBTFUL)
    rig.project.ok("POST", f"/v1/jobs/{cancelled['id']}/cancel")
    jobs = [rig.project.ok("POST", f"/v1/jobs/{cancelled['id']}/retry"), rig.verify(DOUBTFUL)]
    assert tables_naming(rig, "Zebulon") >= {"jobs", "deliveries", "repairs", "memories"}

    erase(rig)

    assert tables_naming(rig, "Zebulon") == set()
    for job in map(rig.project.job, jobs):
        assert (job["decision"], job["result"]["claims"][0]["opinion"]["explanation"]) == ("blocked", "(erased)")
    assert rig.project.ok("GET", "/v1/ledger/verify").items() >= {"ok": True, "entries": 5}.items()
    assert rig.sql("SELECT source_id FROM pins UNION SELECT id FROM erased_sources") == []


def test_erasing_a_job_takes_its_judges_words_and_its_repair_with_it(rig):
    job = rig.verify({"answer": FOREIGN, "sources": [SECRET]})
    rig.project.ok("DELETE", "/v1/sources/private")
    assert tables_naming(rig, "Zebulon") >= {"jobs", "deliveries", "repairs"}

    rig.project.ok("DELETE", f"/v1/jobs/{job['id']}")

    assert tables_naming(rig, "Zebulon") == set()
    assert rig.project.get(f"/v1/jobs/{job['id']}/repair").json()["error"]["message"].endswith("was erased.")
    assert "erased" not in rig.operator.new_project().get(f"/v1/jobs/{job['id']}").text


def test_a_ruling_that_arrives_after_the_erasure_is_dropped(rig, llm):
    job = rig.project.submit(DOUBTFUL)
    llm.reply = lambda seen: erase(rig) or RULING
    rig.work()

    assert rig.project.job(job)["error"]["code"] == "invalid_input"
    assert tables_naming(rig, "Zebulon") == set()


def test_an_open_stream_halts_and_a_repair_that_waits_goes(rig):
    rig.project.submit(DOUBTFUL)
    rig.run_batch(Pool.INFERENCE)
    rig.run_batch(Pool.PROVIDERS)
    with open_socket(rig) as socket:
        start(socket, sources=[], source_ids=["private"])
        say(rig, socket, "Hello. Your")
        erase(rig)
        halted, done = until_done(socket.receive_json)

    assert (halted["type"], done["job"]["status"]) == ("halted", "failed")
    assert (tables_naming(rig, "Zebulon"), rig.sql("SELECT step FROM tasks WHERE job_id IS NOT NULL")) == (set(), [])


def test_an_erasure_whose_api_died_is_finished_by_a_periodic_task(rig, monkeypatch):
    rig.verify(DOUBTFUL)
    with monkeypatch.context() as dying:
        dying.setattr(source_erasure, "clear_jobs", lambda *_: None)
        erase(rig)
    assert "jobs" in tables_naming(rig, "Zebulon")

    source_erasure.finish_source_erasures(rig.runtime)

    assert tables_naming(rig, "Zebulon") == set()


def test_a_derivation_and_a_title_go_with_their_source(rig):
    rig.project.ok("PUT", "/v1/policy", {})
    prices = {"title": "Zebulon's quote", "text": "A tyre costs $42.50. A tube costs $7.25."}
    rig.project.ok("PUT", "/v1/sources/private", prices)
    job = rig.verify({"answer": "A tyre and a tube cost $49.75 in total.", "source_ids": ["private"]})
    assert "42.50" in job["result"]["claims"][0]["derivation"]

    erase(rig)

    assert rig.project.job(job)["result"]["claims"][0]["derivation"] == "(erased)"
    assert tables_naming(rig, "Zebulon") == set()
