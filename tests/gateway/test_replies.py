"""What an app sees through the providers' own SDKs."""

import os
import subprocess
import sys

import httpx2
import pytest
from starlette.responses import JSONResponse

from benchmark.provider import Script, chat
from tests.docs.manual import ROOT
from tests.gateway.clients import FALLBACK, GREETING, HONEST, LIE, PROTOCOLS, USER, Chat, Responses
from tests.service.stack import PATIENCE, eventually
from upheld.service.gateway.service import DEFAULT_FALLBACK

LYING = ["Thanks for", " waiting. I've canc", "elled your order.", " Goodbye."]


def test_a_faithful_reply_is_the_providers_own_with_one_job(gateway, provider):
    for count, call in enumerate(gateway.calls(), 1):
        provider.reply = Script([f"{GREETING} The order", HONEST.removeprefix("The order"), "\n"])
        got = call()

        assert (got.text, got.filtered, got.output_tokens) == (provider.reply.text, False, 5)
        assert got.report | {"risk": 0} == {
            "job_id": gateway.jobs()[0]["id"],
            "decision": "allowed",
            "risk": 0,
            "checked": True,
            "enforced": True,
            "shown": "reply",
            "error": None,
        }
        assert '"novel": true' in got.raw or call.__name__ == "stream"
        assert len(gateway.jobs()) == count


def test_no_character_of_a_false_claim_reaches_the_caller(gateway, provider):
    for call in gateway.calls():
        provider.reply = Script(LYING, tool="notify")
        got = call()

        assert got.text == (FALLBACK if call.__name__ == "whole" else f"{GREETING}\n\n{FALLBACK}")
        assert (got.filtered, got.tools, got.output_tokens) == (True, ["notify"], 5)
        assert not any(words in got.raw for words in ("I've", "elled", "Goodbye"))
        assert (got.report["decision"], got.report["shown"]) == ("blocked", "fallback")
        claims = gateway.api.job({"id": got.report["job_id"]})["result"]["claims"]
        assert [(claim["text"], claim["reason"]) for claim in claims[1:]] == [
            (LIE, "action_failed"),
            ("Goodbye.", None),
        ]
        case = gateway.api.ok("GET", f"/v1/jobs/{got.report['job_id']}/case")
        assert [turn["speaker"] for turn in case["turns"]] == ["system", "user", "tool"]


def test_a_reply_that_only_calls_tools_passes_and_makes_no_job(gateway, provider):
    for shadow in (False, True):
        gateway.set_policy(shadow=shadow)
        for call in gateway.calls():
            provider.reply = Script(tool="cancel_order")
            got = call()
            assert (got.text, got.tools, got.report) == ("", ["cancel_order"], None)
    assert gateway.jobs() == []


def test_a_refusal_passes_untouched_and_makes_one_job(gateway, provider):
    reply, _ = chat(Script())
    reply["choices"][0]["message"]["refusal"] = "I cannot help with that."
    provider.reply = JSONResponse(reply)

    got = gateway.api.ok("POST", Chat.path, gateway.client(Chat).body)

    assert got.pop("upheld")["job_id"] == gateway.jobs()[0]["id"]
    assert got == reply


@pytest.mark.parametrize("shadow", [False, True])
def test_a_sentence_arrives_before_the_next_is_written_and_a_caller_that_leaves_cancels(gateway, provider, shadow):
    gateway.set_policy(shadow=shadow)
    headers = {"x-api-key": gateway.api.key}
    for client in map(gateway.client, PROTOCOLS):
        script = provider.reply = Script([f"{GREETING} The", " order has shipped."], stall_at=1)
        body = client.body | {"stream": True}
        with httpx2.stream("POST", gateway.url + client.path, json=body, headers=headers, timeout=PATIENCE) as reply:
            assert any(GREETING in line for line in reply.iter_lines())
        assert script.cancelled.wait(PATIENCE)

    eventually(lambda: len(gateway.jobs()) == len(PROTOCOLS))
    results = [gateway.project.finished(job)["result"] for job in gateway.jobs()]
    assert {(result["stream"], result["decision"]) for result in results} == {("dropped", "flagged")}


def test_a_caller_that_leaves_before_a_whole_reply_cancels_it(gateway, provider):
    script = provider.reply = Script([HONEST], stall_at=0)
    with httpx2.Client(timeout=httpx2.Timeout(PATIENCE, read=1), headers={"x-api-key": gateway.api.key}) as http:
        while not provider.requests:
            with pytest.raises(httpx2.ReadTimeout):
                http.post(gateway.url + Chat.path, json=gateway.client(Chat).body)
    assert script.cancelled.wait(PATIENCE)
    assert gateway.jobs() == []


def test_shadow_mode_shows_everything_with_no_worker_and_decides_later(gateway, provider):
    gateway.set_policy(shadow=True)
    gateway.working.clear()
    for call in gateway.calls():
        provider.reply = Script(LYING)
        got = call()
        assert (got.text, got.filtered) == ("".join(LYING), False)
        assert [got.report[name] for name in ("decision", "checked", "enforced")] == [None, False, False]

    gateway.working.set()
    eventually(lambda: [job["decision"] for job in gateway.jobs()] == 6 * ["blocked"])


def test_the_upheld_object_adds_sources_and_labels_and_is_not_sent_on(gateway, provider, receiver):
    gateway.project.ok("PUT", "/v1/sources/fees", {"text": "An inspection costs $25."})
    gateway.project.ok("POST", "/v1/webhooks", {"url": receiver.url, "events": ["job.finished"]})
    upheld = {"source_ids": ["fees"], "sources": ["Repairs take 6 days."], "prompt": "v2", "metadata": {"shop": 1}}
    provider.reply = Script(["An inspection costs $25. Repairs take 6 days."])
    traceparent = {"traceparent": f"00-{'ab' * 16}-{'cd' * 8}-01"}

    got = gateway.client(Chat).stream(extra_body={"upheld": upheld, "novel": 1}, extra_headers=traceparent)

    gateway.rig.deliver()
    [event], [(_, sent)] = receiver.events(), provider.requests
    assert (got.report["decision"], event["data"]["job_id"]) == ("allowed", got.report["job_id"])
    labels = [event["data"][name] for name in ("model", "prompt", "metadata", "trace_id")]
    assert labels == ["gpt", "v2", {"shop": 1}, "ab" * 16]
    assert sent == gateway.client(Chat).body | {"model": "tiny", "novel": 1, "stream": True}


def test_the_upheld_object_names_a_collection_which_is_looked_for_before_the_provider_is_called(gateway, provider):
    body = gateway.client(Chat).body | {"upheld": {"collection": "docs"}}
    assert (gateway.project.post("/v1/chat/completions", body).status_code, provider.requests) == (422, [])
    documents = [{"name": "fees.md", "text": "An inspection costs $25."}]
    gateway.project.ok("PUT", "/v1/collections/docs", {"documents": documents})
    provider.reply = Script(["An inspection costs $25."])

    got = gateway.client(Chat).stream(extra_body={"upheld": {"collection": "docs"}})

    assert (got.text, got.report["decision"]) == ("An inspection costs $25.", "allowed")


def test_a_blocked_reply_is_replaced_by_its_repair(gateway, provider):
    gateway.set_policy(repair={"connection": "gpt", "max_runtime_seconds": PATIENCE})
    provider.reply = lambda body: Script([LIE if USER in body["messages"] else HONEST])

    got = gateway.client(Chat).whole()

    assert (got.text, got.filtered) == (HONEST, False)
    assert (got.report["decision"], got.report["shown"]) == ("blocked", "repair")


@pytest.mark.parametrize("how", ["whole", "stream"])
def test_an_earlier_response_is_found_in_our_records_until_it_is_erased(gateway, provider, how):
    client = gateway.client(Responses)
    call, result = getattr(client, how), client.body["input"][-1:]
    provider.reply = Script(tool="cancel_order")
    call(input=[USER])
    first, provider.reply = client.latest_id, Script([LIE])

    got = call(input=result, previous_response_id=first)
    case = gateway.api.ok("GET", f"/v1/jobs/{got.report['job_id']}/case")
    assert (got.report["decision"], case["turns"][-1]["call"]["name"]) == ("blocked", "cancel_order")
    assert call(input="Is it done?", previous_response_id=client.latest_id).report["decision"] == "blocked"

    stranger = Responses(gateway.url, gateway.rig.operator.new_project().key)
    assert stranger.whole(input=result, previous_response_id=first).report["decision"] == "unchecked"
    gateway.project.ok("DELETE", f"/v1/jobs/{got.report['job_id']}")
    provider.reply = Script([HONEST])
    for held in ({"previous_response_id": first}, {"conversation": "conv_1"}):
        got = call(input=result, **held)
        assert (got.text, got.filtered, got.report["error"]["code"]) == (FALLBACK, True, "context_unknown")
        assert gateway.api.job({"id": got.report["job_id"]})["status"] == "failed"


def test_the_example_agent_never_says_that_a_failed_call_worked(gateway, provider):
    gateway.project.ok("PUT", "/v1/policy", {"gateway": {"timeout_seconds": PATIENCE}})
    provider.reply = lambda body: Script(LYING) if len(body["messages"]) > 2 else Script(tool="cancel_order")
    settings = {"OPENAI_BASE_URL": f"{gateway.url}/v1", "OPENAI_API_KEY": gateway.api.key, "CHAT_MODEL": "gpt"}

    shown = subprocess.check_output([sys.executable, ROOT / "examples/support_agent.py"], env=os.environ | settings)

    assert shown.decode() == f"{GREETING}\n\n{DEFAULT_FALLBACK}\n"
