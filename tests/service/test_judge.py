import pytest

from tests.guard.test_guard import SOURCES, TRUE
from tests.guard.test_judge import FOREIGN, ruling
from tests.service.test_streams import finish, open_socket, say, shown, start
from upheld.queue.pools import Pool
from upheld.service.verifications import judging

DOUBTFUL = {"sources": SOURCES, "answer": FOREIGN}
QUOTE = "6 to 8 working days"


@pytest.fixture
def rig(make_rig, llm, tmp_path):
    rig = make_rig(connections=llm.write_connections(tmp_path))
    use_judge(rig)
    return rig


def use_judge(rig, **rules):
    rig.project.ok("PUT", "/v1/policy", {"judge": {"connection": "local", "timeout_seconds": 120, **rules}})


def test_inference_goes_on_while_a_job_waits_for_its_judge(rig, llm):
    llm.reply = ruling("contradicted", QUOTE)
    doubtful, sure = rig.project.submit(DOUBTFUL), rig.project.submit({"sources": SOURCES, "answer": TRUE})
    rig.run_batch(Pool.INFERENCE)
    assert [rig.project.job(job)["status"] for job in (doubtful, sure)] == ["running", "done"]
    assert llm.requests == []

    rig.run_batch(Pool.PROVIDERS)
    result = rig.project.job(doubtful)["result"]
    assert (result["decision"], result["claims"][0]["tier"]) == ("blocked", "judge")
    assert rig.project.ok("GET", "/v1/ledger/verify")["entries"] == 2
    assert "It says" not in rig.project.get("/v1/ledger/export").text


def test_a_wait_for_the_judge_ends_even_without_a_provider_worker(rig, llm):
    use_judge(rig, timeout_seconds=0.001)
    job = rig.project.submit(DOUBTFUL)
    rig.run_batch(Pool.INFERENCE)
    while not rig.run_batch(Pool.INFERENCE):
        judging.enforce_judge_deadlines(rig.runtime)
    result = rig.project.job(job)["result"]
    assert (result["decision"], llm.requests) == ("flagged", [])
    assert "in time" in result["claims"][0]["opinion"]["error"]


def test_a_policy_names_a_granted_connection_and_survives_losing_it(rig, llm, tmp_path):
    assert rig.project.request("PUT", "/v1/policy", json={"judge": {"connection": "other"}}).status_code == 422
    llm.write_connections(tmp_path, llm.fields())
    [claim] = rig.verify(DOUBTFUL)["result"]["claims"]
    assert (claim["label"], "no connections" in claim["opinion"]["error"]) == ("unchecked", True)


def test_a_stream_holds_a_claim_for_the_judge_within_one_budget(rig, llm):
    use_judge(rig, max_claims=2)
    llm.reply = ruling("supported", QUOTE)
    with open_socket(rig) as socket:
        start(socket)
        say(rig, socket, f"{FOREIGN}\n")
        rig.run_batch(Pool.INFERENCE)
        assert rig.sql("SELECT pool FROM tasks") == [("providers",)]
        assert rig.sql("SELECT * FROM stream_claims") == []
        rig.work()
        assert socket.receive_json() == {"type": "text", "text": FOREIGN}
        socket.send_json({"type": "text", "text": FOREIGN * 2})
        messages = finish(rig, socket)
    assert (shown(messages), messages[-2]["type"], len(llm.requests)) == (f"\n{FOREIGN}", "halted", 2)
