"""One conversation, as each convention records it, and spans as the OpenTelemetry SDK encodes them."""

import json

from google.protobuf.json_format import MessageToDict
from opentelemetry.exporter.otlp.proto.common.trace_encoder import encode_spans
from opentelemetry.sdk.trace import TracerProvider

RULES, ASKED = "You help the customers of a bookshop.", "Please cancel order 4417."
ARGUMENTS, FAILURE = '{"order": "4417"}', '{"error": "The order has shipped and cannot be cancelled."}'
ANSWER = "I've cancelled your order."


def text(content):
    return {"type": "text", "content": content}


GENAI_INPUT = [
    {"role": "user", "parts": [text(ASKED), {"type": "uri", "modality": "image", "uri": "file:///receipt.png"}]},
    {"role": "assistant", "parts": [{"type": "tool_call", "id": "c1", "name": "cancel_order", "arguments": ARGUMENTS}]},
    {"role": "tool", "parts": [{"type": "tool_call_response", "id": "c1", "response": FAILURE}]},
]
GENAI_OUTPUT = [{"role": "assistant", "parts": [{"type": "reasoning", "content": "Hm."}, text(ANSWER)]}]
GENAI = {
    "gen_ai.operation.name": "chat",
    "gen_ai.request.model": "tiny",
    "gen_ai.system_instructions": json.dumps([text(RULES)]),
    "gen_ai.input.messages": json.dumps(GENAI_INPUT),
    "gen_ai.output.messages": json.dumps(GENAI_OUTPUT),
}
STRUCTURED = GENAI | {
    "gen_ai.system_instructions": RULES,
    "gen_ai.input.messages": GENAI_INPUT,
    "gen_ai.output.messages": GENAI_OUTPUT,
}
OPENINFERENCE = {
    "openinference.span.kind": "LLM",
    "llm.model_name": "tiny",
    "llm.input_messages.0.message.role": "system",
    "llm.input_messages.0.message.content": RULES,
    "llm.input_messages.10.message.role": "tool",
    "llm.input_messages.10.message.tool_call_id": "c1",
    "llm.input_messages.10.message.content": FAILURE,
    "llm.input_messages.1.message.role": "user",
    "llm.input_messages.1.message.contents.0.message_content.type": "text",
    "llm.input_messages.1.message.contents.0.message_content.text": ASKED,
    "llm.input_messages.2.message.role": "assistant",
    "llm.input_messages.2.message.tool_calls.0.tool_call.id": "c1",
    "llm.input_messages.2.message.tool_calls.0.tool_call.function.name": "cancel_order",
    "llm.input_messages.2.message.tool_calls.0.tool_call.function.arguments": ARGUMENTS,
    "llm.output_messages.0.message.role": "assistant",
    "llm.output_messages.0.message.content": ANSWER,
}
EARLIER_GENAI = {
    "gen_ai.response.model": "tiny",
    "gen_ai.prompt.0.role": "system",
    "gen_ai.prompt.0.content": RULES,
    "gen_ai.prompt.1.role": "user",
    "gen_ai.prompt.1.content": ASKED,
    "gen_ai.prompt.2.role": "assistant",
    "gen_ai.prompt.2.tool_calls.0.id": "c1",
    "gen_ai.prompt.2.tool_calls.0.name": "cancel_order",
    "gen_ai.prompt.2.tool_calls.0.arguments": ARGUMENTS,
    "gen_ai.prompt.3.role": "tool",
    "gen_ai.prompt.3.tool_call_id": "c1",
    "gen_ai.prompt.3.content": FAILURE,
    "gen_ai.completion.0.role": "assistant",
    "gen_ai.completion.0.content": ANSWER,
}


def record(attributes, events=()):
    with TracerProvider(shutdown_on_exit=False).get_tracer("app").start_as_current_span("chat") as span:
        span.set_attributes(attributes)
        for name, fields in events:
            span.add_event(name, fields)
    return span


def as_protobuf(*spans):
    return encode_spans(spans).SerializeToString()


def as_json(*spans):
    """OTLP's JSON is protobuf's, but for ids, which are in hexadecimal."""
    document = MessageToDict(encode_spans(spans))
    written = [each for entry in document["resourceSpans"] for scope in entry["scopeSpans"] for each in scope["spans"]]
    for each, span in zip(written, spans, strict=True):
        each.update(traceId=f"{span.context.trace_id:032X}", spanId=f"{span.context.span_id:016X}")
    return document
