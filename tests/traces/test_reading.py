import json
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.traces import spans
from tests.traces.spans import EARLIER_GENAI, GENAI, OPENINFERENCE, STRUCTURED, as_json, as_protobuf, record
from upheld.errors import InputError
from upheld.traces import Span, is_otlp, model_call, spans_from_json, spans_from_protobuf


def call_of(attributes, events=()):
    [span] = spans_from_protobuf(as_protobuf(record(attributes, events)))
    return model_call(span)


@pytest.mark.parametrize("attributes", [GENAI, STRUCTURED, OPENINFERENCE, EARLIER_GENAI])
def test_each_convention_in_each_encoding_gives_the_same_conversation(attributes):
    recorded = record(attributes | {"tokens": 7})
    [span] = spans_from_protobuf(as_protobuf(recorded))
    assert is_otlp(as_json(recorded))
    assert spans_from_json(as_json(recorded)) == [span]

    call = model_call(span)

    assert (call.model, call.case.answer) == ("tiny", spans.ANSWER)
    assert call.case.id == f"{recorded.context.trace_id:032x}-{recorded.context.span_id:016x}"
    said = [(turn.speaker, turn.text) for turn in call.case.turns]
    assert said == [("system", spans.RULES), ("user", spans.ASKED), ("tool", spans.FAILURE)]
    assert (call.case.turns[-1].call.name, call.case.turns[-1].call.arguments) == ("cancel_order", spans.ARGUMENTS)


def test_messages_are_found_in_the_event_of_details():
    assert call_of({}, [("gen_ai.client.inference.operation.details", GENAI)]).case.answer == spans.ANSWER


@pytest.mark.parametrize(
    "attributes",
    [
        {"http.route": "/chat"},
        {"gen_ai.operation.name": "chat"},
        GENAI | {"gen_ai.operation.name": "invoke_agent"},
        GENAI | {"gen_ai.input.messages": "[]"},
        GENAI | {"gen_ai.output.messages": json.dumps([spans.GENAI_INPUT[1]])},
        OPENINFERENCE | {"openinference.span.kind": "CHAIN"},
        OPENINFERENCE | {"llm.input_messages.0.message.content": "__REDACTED__"},
    ],
)
def test_a_span_with_no_reply_to_check_gives_no_case(attributes):
    assert call_of(attributes) is None


def test_messages_that_the_sender_cut_are_refused_with_the_setting_to_raise():
    with pytest.raises(InputError, match=r"span \w{16}: gen_ai.input.messages .*VALUE_LENGTH_LIMIT"):
        call_of(GENAI | {"gen_ai.input.messages": GENAI["gen_ai.input.messages"][:50]})
    with pytest.raises(InputError, match="ATTRIBUTE_COUNT_LIMIT"):
        call_of(OPENINFERENCE | {f"more.{number}": number for number in range(120)})


def test_what_is_not_otlp_is_refused():
    with pytest.raises(InputError, match="protobuf"):
        spans_from_protobuf(b"\xff\xff")
    with pytest.raises(InputError, match="scopeSpans"):
        spans_from_json({"resourceSpans": [{"scopeSpans": 3}]})


WORDS = st.sampled_from(
    [
        *("role", "parts", "type", "content", "text", "assistant", "tool", "tool_call", "tool_call_response", "id"),
        *("resourceSpans", "scopeSpans", "spans", "attributes", "key", "value", "intValue", "arrayValue", "values"),
    ]
)
VALUES = st.recursive(
    st.none() | st.integers() | WORDS, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner)
)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.sampled_from([STRUCTURED, OPENINFERENCE, EARLIER_GENAI]), st.data(), VALUES)
def test_a_damaged_span_gives_a_case_or_nothing_or_an_input_error(attributes, data, value):
    damaged = attributes | {data.draw(st.sampled_from(sorted(attributes))): value}
    with suppress(InputError):
        call = model_call(Span(trace_id="a", span_id="b", attributes=damaged, events={}, dropped_attributes=0))
        assert call is None or call.case.answer.strip()
    with suppress(InputError):
        assert all(isinstance(span, Span) for span in spans_from_json(value))
