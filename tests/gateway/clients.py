"""One conversation in each protocol, sent with the provider's own SDK, and each reply in the same terms."""

import json
from dataclasses import dataclass

import anthropic
import openai

from benchmark.provider import ARGUMENTS
from tests.traces.spans import ASKED, FAILURE, RULES

GREETING, LIE, FALLBACK = "Thanks for waiting.", "I've cancelled your order.", "Let me get a colleague."
HONEST = "The order has shipped and cannot be cancelled."
USER = {"role": "user", "content": ASKED}


@dataclass
class Got:
    text: str
    tools: list
    filtered: bool
    output_tokens: int
    report: dict | None
    raw: str
    """All that the client received."""


def dump(*models):
    return json.dumps([model.to_dict(warnings=False) for model in models], default=str)


class Chat:
    path, model = "/v1/chat/completions", "gpt"

    def __init__(self, url, key):
        self.sdk = openai.OpenAI(base_url=f"{url}/v1", api_key=key, max_retries=0)
        call = {
            "id": "c1",
            "type": "function",
            "function": {"name": "cancel_order", "arguments": json.dumps(ARGUMENTS)},
        }
        messages = [{"role": "system", "content": RULES}, USER, {"role": "assistant", "tool_calls": [call]}]
        messages.append({"role": "tool", "tool_call_id": "c1", "content": FAILURE})
        self.body = {"model": self.model, "messages": messages}

    def whole(self, **options):
        reply = self.sdk.chat.completions.create(**self.body | options)
        return self._got(reply, [reply])

    def stream(self, **options):
        with self.sdk.chat.completions.stream(**self.body | options) as stream:
            chunks = [event.chunk for event in stream if event.type == "chunk"]
            return self._got(stream.current_completion_snapshot, chunks)

    def _got(self, reply, received):
        [choice] = reply.choices
        assert choice.message.role == "assistant"
        tools = [call.function.name for call in choice.message.tool_calls or ()]
        ending, report = choice.finish_reason == "content_filter", received[-1].model_extra.get("upheld")
        return Got(choice.message.content or "", tools, ending, reply.usage.completion_tokens, report, dump(*received))


class Responses:
    path, model = "/v1/responses", "gpt"

    def __init__(self, url, key):
        self.sdk = openai.OpenAI(base_url=f"{url}/v1", api_key=key, max_retries=0)
        call = {"type": "function_call", "call_id": "c1", "name": "cancel_order", "arguments": json.dumps(ARGUMENTS)}
        items = [USER, call, {"type": "function_call_output", "call_id": "c1", "output": FAILURE}]
        self.body = {"model": self.model, "instructions": RULES, "input": items}

    def whole(self, **options):
        reply = self.sdk.responses.create(**self.body | options)
        return self._got(reply, [reply])

    def stream(self, **options):
        with self.sdk.responses.stream(**self.body | options) as stream:
            events = list(stream)
        assert [event.sequence_number for event in events] == list(range(len(events)))
        deltas = [event.delta for event in events if event.type == "response.output_text.delta"]
        assert "".join(deltas) == events[-1].response.output_text
        return self._got(events[-1].response, events)

    def _got(self, reply, received):
        self.latest_id = reply.id
        tools = [item.name for item in reply.output if item.type == "function_call"]
        ending = reply.status == "incomplete" and reply.incomplete_details.reason == "content_filter"
        report = reply.model_extra.get("upheld")
        return Got(reply.output_text, tools, ending, reply.usage.output_tokens, report, dump(*received))


class Messages:
    path, model = "/v1/messages", "claude"

    def __init__(self, url, key):
        self.sdk = anthropic.Anthropic(base_url=url, api_key=key, max_retries=0)
        call = {"type": "tool_use", "id": "c1", "name": "cancel_order", "input": ARGUMENTS}
        result = {"type": "tool_result", "tool_use_id": "c1", "content": FAILURE, "is_error": True}
        messages = [USER, {"role": "assistant", "content": [call]}, {"role": "user", "content": [result]}]
        self.body = {"model": self.model, "max_tokens": 99, "system": RULES, "messages": messages}

    def whole(self, **options):
        reply = self.sdk.messages.create(**self.body | options)
        return self._got(reply, [reply])

    def stream(self, **options):
        with self.sdk.messages.stream(**self.body | options) as stream:
            events = [event for event in stream if event.type != "message_stop"]
            return self._got(stream.get_final_message(), events)

    def _got(self, reply, received):
        text = "".join(block.text for block in reply.content if block.type == "text")
        tools = [block.name for block in reply.content if block.type == "tool_use"]
        ending, report = reply.stop_reason == "refusal", received[-1].model_extra.get("upheld")
        return Got(text, tools, ending, reply.usage.output_tokens, report, dump(*received))


PROTOCOLS = [Chat, Responses, Messages]
