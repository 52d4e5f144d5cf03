"""Whatever the protocol and however a stream is cut, the caller gets the text that passed and no more."""

import json
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmark import provider
from benchmark.provider import Script
from upheld.service.gateway.events import HeldEvents
from upheld.service.gateway.protocols.adapter import Stage
from upheld.service.gateway.protocols.chat import ChatCompletions
from upheld.service.gateway.protocols.messages import Messages
from upheld.service.gateway.protocols.responses import Responses
from upheld.service.gateway.reply import Reply, show_only

PROTOCOLS = [(ChatCompletions, provider.chat), (Responses, provider.responses), (Messages, provider.messages)]
SAFE, FALSE = "αβ γ. δ", "ЖЖ Ж.Ж"


def guarded(adapter, events, passed):
    """The events that a caller gets if the stream halts at `passed`, and the answer that was checked."""
    reply, held, sent, closing = Reply(adapter), HeldEvents(adapter), b"", False
    for event in json.loads(json.dumps(events)):
        reply.take(event)
        closing = closing or adapter.stage(event) is not Stage.OPEN
        held.hold(event.get("type"), event, end=len(reply.answer), is_closing=closing)
        held.let_pass(min(passed, len(reply.answer)))
        sent += held.release()
    held.halt("Sorry.")
    sent += held.release({"decision": "blocked"}, final=True, filtered=True)
    return [json.loads(line[5:]) for line in sent.decode().split("\n") if line.startswith("data:")], reply.answer


def text_of(adapter, events):
    reply = Reply(adapter)
    for event in events:
        reply.take(event)
    return reply.answer


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.sampled_from(PROTOCOLS), st.sets(st.integers(1, len(SAFE + FALSE) - 1)), st.integers(0, len(SAFE)))
def test_however_a_stream_is_cut_only_what_passed_is_sent(protocol, cuts, passed):
    adapter, write = protocol
    edges, text = [0, *sorted(cuts), None], SAFE + FALSE
    _, events = write(Script([text[start:end] for start, end in pairwise(edges)], tool="notify"))

    sent, answer = guarded(adapter(), events, passed)

    assert answer == text
    assert text_of(adapter(), sent) == (f"{SAFE[:passed]}\n\nSorry." if passed else "Sorry.")
    assert "Ж" not in str(sent)
    assert "notify" in str(sent)
    assert sent[-1]["upheld"] == {"decision": "blocked"}


def test_text_that_comes_with_no_delta_is_checked_and_withheld_too():
    _, events = provider.responses(Script([SAFE, FALSE]))
    sent, answer = guarded(Responses(), [event for event in events if event.get("delta") != FALSE], len(SAFE))
    assert answer == SAFE + FALSE
    assert "Ж" not in str(sent)
    assert sent[-1]["response"]["output"][0]["content"][0]["text"] == f"{SAFE}\n\nSorry."


def test_a_stream_that_has_failed_open_is_not_called_filtered_by_a_late_verdict():
    held = HeldEvents(ChatCompletions())
    held.let_pass()
    held.halt("Sorry.")
    assert not held.halted


def test_a_sentence_that_citations_cut_is_one_and_no_empty_block_is_left():
    texts = ["It costs $", "40", " a year.", "It renews."]
    blocks = [*({"type": "text", "text": text, "citations": []} for text in texts), {"type": "tool_use"}]
    events = [{"type": "content_block_start", "index": n, "content_block": block} for n, block in enumerate(blocks)]

    sent, answer = guarded(Messages(), events, 0)
    whole = {"content": blocks}
    show_only(Messages(), whole, {"0": "Sorry."})

    assert answer == "It costs $40 a year.\nIt renews."
    assert whole["content"] == [{"type": "text", "text": "Sorry."}, {"type": "tool_use"}]
    assert [(event["index"], event["content_block"]) for event in sent] == list(enumerate(whole["content"]))


WORDS = st.sampled_from(
    [
        *("choices", "delta", "message", "content", "text", "type", "index", "item", "part", "response", "output"),
        *("content_block", "text_delta", "output_text", "response.output_text.delta", "finish_reason", "message_stop"),
    ]
)
VALUES = st.recursive(
    st.none() | st.integers(0, 2) | WORDS, lambda inner: st.lists(inner, max_size=2) | st.dictionaries(WORDS, inner)
)


@pytest.mark.parametrize("adapter", [ChatCompletions, Responses, Messages])
@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.dictionaries(WORDS, VALUES, max_size=4), max_size=3))
def test_events_of_any_shape_show_no_text_that_did_not_pass(adapter, events):
    sent, _ = guarded(adapter(), events, 0)
    assert text_of(adapter(), sent) in ("", "Sorry.")
