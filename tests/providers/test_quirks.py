"""Where a provider behaves in a way of its own."""

import json

import pytest

from tests.providers.server import APIS, KEY, Fail, Raw, Say
from upheld.providers import Budget, Prompt, Provider, Status, Usage, as_data

OUT_OF_TOKENS = "Could not finish the message because max_tokens or model output limit was reached."
TOO_LARGE = "Request too large for tiny on tokens per min (TPM): Limit 30000, Requested 38324."
SENTENCE = "The team plan renews every month, and you can cancel it online. "
SENTENCE_TOKENS = 14


def test_reasoning_that_takes_every_token_is_a_truncated_reply_and_the_limit_stays(llm):
    llm.queue(Fail(400, OUT_OF_TOKENS))
    provider, prompt = Provider(llm.connection()), Prompt(text="Largest?", max_tokens=5)

    cut_off, later = list(provider.sample(prompt, 3)), provider.chat(prompt)

    assert Usage.of(cut_off).replies == {Status.TRUNCATED: 3}
    assert (later.status, later.adaptations) == (Status.ANSWERED, ())
    assert [seen.body["max_tokens"] for seen in llm.requests] == [5, 5]


def test_gemini_is_not_asked_to_continue_a_reply(llm):
    unfinished = {"finishReason": "CONTINUATION", "continuationToken": "YWJj", "content": {"parts": [{"text": "Ju"}]}}
    llm.queue(Raw(json.dumps({"candidates": [unfinished]})))

    reply = Provider(llm.connection("google"), budget=Budget(1)).chat("Largest?")

    assert (reply.status, len(llm.requests)) == (Status.TRUNCATED, 1)


def test_an_invalid_prompt_is_a_filtered_one(llm):
    llm.reply = Fail(400, "Invalid prompt: your prompt was flagged.", error={"code": "invalid_prompt"})

    assert Provider(llm.connection()).chat("Largest?").status is Status.FILTERED


def test_a_request_above_the_rate_limit_is_not_retried_and_is_no_outage(llm):
    llm.queue(*[Fail(429, TOO_LARGE, {"retry-after": "20"}, {"code": "rate_limit_exceeded"})] * 4)
    provider = Provider(llm.connection(max_retries=3))

    replies = [provider.chat("Largest?") for _ in range(5)]

    assert [reply.status for reply in replies] == [Status.FAILED] * 4 + [Status.ANSWERED]
    assert "larger than the account's rate limit" in replies[0].error
    assert len(llm.requests) == 5


@pytest.mark.parametrize("ending", ["", "/", "/chat/completions"])
def test_an_azure_address_keeps_its_version(llm, ending):
    base_url = f"{llm.url}/openai/deployments/tiny{ending}?api-version=2024-10-21"

    assert Provider(llm.connection(base_url=base_url)).chat("Largest?").answered

    [seen] = llm.requests
    assert seen.path.endswith("/openai/deployments/tiny/chat/completions?api-version=2024-10-21")
    assert seen.headers["api-key"] == KEY


@pytest.mark.parametrize("api", APIS)
def test_a_query_in_the_address_comes_after_the_path(llm, api):
    provider = Provider(llm.connection(api, base_url=llm.fields(api)["base_url"] + "?team=a"))

    assert provider.chat("Largest?").answered
    assert llm.requests[0].path.endswith(("/completions?team=a", "/messages?team=a", ":generateContent?team=a"))


def test_a_connections_limit_holds_where_the_prompt_sets_none(llm):
    provider = Provider(llm.connection("anthropic", max_tokens=40_000))

    replies = [provider.chat("Largest?"), provider.chat(Prompt(text="Largest?", max_tokens=50))]

    assert all(reply.answered for reply in replies)
    assert [seen.body["max_tokens"] for seen in llm.requests] == [40_000, 50]


@pytest.mark.parametrize(
    "refusal", ["max_tokens: 16000 > 8192, which is the maximum allowed", "max_tokens exceeds the context length"]
)
def test_anthropic_gets_room_to_think_unless_the_model_refuses_it(llm, refusal):
    llm.queue(Fail(400, refusal))
    provider = Provider(llm.connection("anthropic"))

    assert all(provider.chat("Largest?").answered for _ in range(2))
    assert [seen.body["max_tokens"] for seen in llm.requests] == [16_000, 4096, 4096]


@pytest.mark.parametrize(
    ("sentences", "tokens_read", "status"),
    [
        (300, 2050, Status.FAILED),
        (350, 4096, Status.FAILED),
        (900, 3000, Status.FAILED),
        (140, 2050, Status.ANSWERED),
        (900, 900 * SENTENCE_TOKENS, Status.ANSWERED),
        (900, 0, Status.ANSWERED),
    ],
)
def test_a_reply_to_part_of_a_prompt_is_no_answer(llm, sentences, tokens_read, status):
    llm.reply = Say("All is supported.", prompt_tokens=tokens_read)

    reply = Provider(llm.connection(max_retries=2)).chat(as_data(source=SENTENCE * sentences))

    assert (reply.status, reply.input_tokens, len(llm.requests)) == (status, tokens_read, 1)
    assert ("OLLAMA_CONTEXT_LENGTH" in (reply.error or "")) == (status is Status.FAILED)


@pytest.mark.parametrize("api", ["google", "openai"])
@pytest.mark.parametrize(
    ("model", "ignores"),
    [
        ("gemini-2.5-pro", False),
        ("gemini-3.5-flash", False),
        ("gemini-3.5-flash-lite", True),
        ("gemini-3.10-flash", True),
        ("gemini-4-pro", True),
    ],
)
def test_a_temperature_that_gemini_ignores_is_recorded(llm, api, model, ignores):
    provider = Provider(llm.connection(api, model=model))

    notes = provider.chat(Prompt(text="Largest?", temperature=0)).adaptations

    assert notes == ("temperature 0 is ignored by this model, so its default was used",) * ignores
    assert provider.chat("Largest?").adaptations == ()
