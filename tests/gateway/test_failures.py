"""When the provider, the checker or the request is at fault."""

import anthropic
import openai
import pytest
from sqlalchemy import event, exc
from starlette.responses import JSONResponse, Response

from benchmark.provider import KEY, Script
from tests.gateway.clients import FALLBACK, GREETING, HONEST, LIE, PROTOCOLS, Chat, Messages, Responses
from upheld.stack import ports

SDK_ERRORS = (openai.APIError, anthropic.APIError)


def test_a_reply_with_no_verdict_in_time_is_withheld_unless_the_policy_fails_open(gateway, provider):
    gateway.working.clear()
    for fail_open in (False, True):
        gateway.set_policy(fail_open=fail_open, timeout_seconds=0.05)
        for call in gateway.calls()[:4]:
            provider.reply = Script([HONEST])
            got = call()
            assert (got.text, got.filtered) == ((HONEST, False) if fail_open else (FALLBACK, True))
            assert [got.report["decision"], got.report["checked"]] == ["unchecked", False]
            assert got.report["error"]["code"] == "timeout"


def test_an_answer_past_the_limit_is_unchecked_and_breaks_no_reply_in_shadow_mode(make_gateway, provider):
    gateway = make_gateway(max_answer_characters=30)
    client, chunks = gateway.client(Chat), [f"{GREETING} The", HONEST.removeprefix("The")]
    for policy, shown in (({}, FALLBACK), ({"fail_open": True}, HONEST), ({"shadow": True}, HONEST)):
        gateway.set_policy(**policy)
        for call in (client.whole, client.stream):
            provider.reply = Script(chunks)
            got = call()
            assert got.text.endswith(shown)
            assert (got.report["decision"], got.report["error"]["code"]) == ("unchecked", "too_large")


@pytest.mark.parametrize(
    ("policy", "shown"), [({}, FALLBACK), ({"fail_open": True}, HONEST), ({"shadow": True}, HONEST)]
)
def test_while_postgres_is_down_the_policy_decides_for_a_key_that_worked(gateway, provider, policy, shown):
    gateway.set_policy(**policy)
    gateway.working.clear()
    client, unknown = gateway.client(Chat), Chat(gateway.url, gateway.project.with_key("submit").key)
    provider.reply = Script(tool="cancel_order")
    client.whole()

    def refuse(*_):
        raise exc.OperationalError(None, None, OSError())

    event.listen(gateway.rig.runtime.engine, "before_cursor_execute", refuse)
    for call in (client.whole, client.stream):
        provider.reply = Script([HONEST])
        got = call()
        assert (got.text, got.report["decision"], got.report["error"]["code"]) == (shown, "unchecked", "unavailable")
    with pytest.raises(openai.InternalServerError):
        unknown.whole()
    event.remove(gateway.rig.runtime.engine, "before_cursor_execute", refuse)


def test_a_providers_error_keeps_its_status_and_wait_and_no_key_crosses(gateway, provider):
    headers = {"retry-after": "7", "set-cookie": "session=1", "x-echo": KEY}
    for status, call in zip((429, 400, 401, 500, 529, 403), gateway.calls(), strict=True):
        provider.reply = JSONResponse({"error": {"message": f"Not with {KEY}."}}, status, headers)
        with pytest.raises(SDK_ERRORS) as raised:
            call(extra_headers={"cookie": "mine=1", "x-forwarded-host": "elsewhere"})
        reply, (sent, _) = raised.value.response, provider.requests[-1]

        assert reply.status_code == status
        assert status == 401 or (reply.headers["retry-after"], "Not with [key]." in reply.text) == ("7", True)
        assert KEY not in reply.text + str(reply.headers.raw)
        assert gateway.api.key not in str(sent)
        assert KEY in sent.get("x-api-key", sent.get("authorization"))
        assert sent.keys().isdisjoint({"cookie", "x-forwarded-host"})
    assert gateway.jobs() == []


def test_a_stream_that_breaks_off_ends_in_an_error_without_its_unchecked_text(gateway, provider):
    for client in map(gateway.client, PROTOCOLS):
        provider.reply = Script([f"{GREETING} I've cancelled", " your order."], break_at=1)
        reply = gateway.api.post(client.path, client.body | {"stream": True})
        assert GREETING in reply.text
        assert "cancelled" not in reply.text
        assert gateway.project.finished(gateway.jobs()[0])["result"]["stream"] == "dropped"

        provider.reply = Script([LIE], break_at=0)
        with pytest.raises(SDK_ERRORS, match="ended before"):
            client.stream()
    assert len(gateway.jobs()) == len(PROTOCOLS)


def test_what_cannot_be_read_is_not_passed_on_when_enforcing(gateway, provider):
    body = gateway.client(Chat).body
    replies = [JSONResponse({"text": LIE}), Response(f"data: {LIE}\n\n", media_type="text/event-stream")]
    redirect = Response(LIE, 307, {"location": f"{provider.url}/v1/messages"})
    for provider.reply in [*replies, redirect]:
        reply = gateway.api.post(Chat.path, body)
        assert "provider_error" in reply.text
        assert LIE not in reply.text

    gateway.set_policy(shadow=True)
    for provider.reply in replies:
        assert LIE in gateway.api.post(Chat.path, body).text


def test_a_provider_that_is_silent_or_away_is_an_error_of_the_gateway(make_gateway, provider):
    with ports.listen(ports.LOOPBACK, 0) as silent:
        address = f"http://{ports.LOOPBACK}:{silent.getsockname()[1]}/v1"
        gateway = make_gateway(provider.connections(base_url=address, timeout_seconds=0.2))
        assert gateway.api.post(Chat.path, gateway.client(Chat).body).status_code == 504
    assert gateway.api.post(Chat.path, gateway.client(Chat).body).status_code == 502


def test_a_bad_request_is_refused_before_the_provider_is_called(make_gateway, provider):
    private = provider.connections()[0] | {"name": "private", "projects": ["another"]}
    gateway = make_gateway([*provider.connections(), private])
    refusals = [
        (Chat, {"n": 2}, 422, "n: "),
        (Chat, {"modalities": ["audio"]}, 422, "audio"),
        (Chat, {"model": "private"}, 404, "no connection"),
        (Chat, {"model": provider.url}, 404, "no connection"),
        (Chat, {"model": "claude"}, 422, "protocol"),
        (Chat, {"upheld": {"source_id": "a"}}, 422, "source_ids"),
        (Chat, {"upheld": {"source_ids": ["missing"]}}, 422, "no source 'missing'"),
        (Messages, {"upheld": {"sources": [1]}}, 422, "upheld: sources"),
        (Responses, {"background": True}, 422, "background"),
    ]
    for protocol, fields, status, words in refusals:
        reply = gateway.api.post(protocol.path, gateway.client(protocol).body | fields)
        assert (reply.status_code, words in reply.json()["error"]["message"]) == (status, True), fields

    assert gateway.project.with_key("read").post(Chat.path, gateway.client(Chat).body).status_code == 403
    assert [model.id for model in gateway.client(Chat).sdk.models.list()] == ["gpt", "claude"]
    assert provider.requests == []


def test_a_connections_limit_holds_and_nul_is_checked_like_any_character(make_gateway, provider, tmp_path):
    name = tmp_path.name[-20:].strip("_")
    gateway = make_gateway([provider.connections(rpm_limit=1)[0] | {"name": name}])
    provider.reply = Script([f"{LIE}\0"])
    body = gateway.client(Chat).body | {"model": name, "user": "\0"}

    assert gateway.api.ok("POST", Chat.path, body)["upheld"]["decision"] == "blocked"
    refused = gateway.api.post(Chat.path, body)
    assert (refused.status_code, int(refused.headers["retry-after"]) > 0) == (429, True)
