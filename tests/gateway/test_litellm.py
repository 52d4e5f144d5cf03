"""The calls that LiteLLM's generic guardrail makes. `make test-peers` has the real proxy make them."""

from tests.gateway.clients import FALLBACK, HONEST, LIE, Chat
from upheld.service.gateway.contexts import drop_old_contexts


def hook(gateway, input_type, call_id="call-1", **fields):
    body = {"input_type": input_type, "litellm_call_id": call_id, "request_data": {}, "model": "tiny", **fields}
    reply = gateway.rig.http.post(
        "/beta/litellm_basic_guardrail_api", json=body, headers={"x-api-key": gateway.api.key}
    )
    return reply.raise_for_status().json()


def test_a_reply_is_checked_against_the_messages_of_its_own_request(gateway):
    assert hook(gateway, "request", structured_messages=gateway.client(Chat).body["messages"])["action"] == "NONE"
    assert hook(gateway, "response", texts=[], tool_calls=[{}])["action"] == "NONE"
    assert gateway.jobs() == []

    honest, lie = (hook(gateway, "response", texts=[text]) for text in (HONEST, LIE))
    assert (honest["action"], honest["upheld"]["decision"]) == ("NONE", "allowed")
    assert (lie["action"], lie["blocked_reason"], lie["upheld"]["decision"]) == ("BLOCKED", FALLBACK, "blocked")


def test_a_reply_whose_request_is_unknown_or_expired_is_unchecked(gateway):
    hook(gateway, "request", structured_messages=gateway.client(Chat).body["messages"])
    gateway.rig.sql("UPDATE kept_contexts SET created_at = now() - interval '25 hours'")
    drop_old_contexts(gateway.rig.runtime)

    for policy, action in (({}, "BLOCKED"), ({"fail_open": True}, "NONE"), ({"shadow": True}, "NONE")):
        gateway.set_policy(**policy)
        got = hook(gateway, "response", texts=[HONEST])
        assert (got["action"], got["upheld"]["decision"]) == (action, "unchecked")
