"""Tells which spans are calls of a language model, and what each was asked and answered."""

from dataclasses import dataclass
from typing import Any

from upheld.domain.case import Case
from upheld.domain.fields import first_of
from upheld.errors import InputError
from upheld.traces import flattened, genai
from upheld.traces.span import Attributes, Span

_CHAT_OPERATIONS = (None, "chat", "text_completion", "generate_content")
_DETAILS_EVENT = "gen_ai.client.inference.operation.details"
_FLATTENED = (("llm.input_messages", "llm.output_messages"), ("gen_ai.prompt", "gen_ai.completion"))
_HIDDEN = "__REDACTED__"
"""What OpenInference writes in place of a text that it was told to hide."""

_Messages = list[dict[str, Any]]


@dataclass(frozen=True, slots=True, kw_only=True)
class ModelCall:
    """A reply with text, and the conversation that it answered."""

    case: Case
    """Its id is `TRACE_ID-SPAN_ID`."""
    model: str | None
    response_id: str | None


def model_call(span: Span) -> ModelCall | None:
    """None unless the span is a model's, has its messages, and its reply has text. Of several choices, the first.

    Raises an InputError that names the span if its messages are damaged, since missing evidence raises false alarms.
    """
    attributes = {**span.events.get(_DETAILS_EVENT, {}), **span.attributes}
    if not _is_a_models(attributes):
        return None
    try:
        case = _case(span, attributes)
    except InputError as error:
        raise InputError(f"span {span.span_id[:32]}: {error}") from None
    if case is None:
        return None
    model = first_of(attributes, "gen_ai.response.model", "gen_ai.request.model", "llm.model_name")
    return ModelCall(case=case, model=_text(model), response_id=_text(attributes.get("gen_ai.response.id")))


def _is_a_models(attributes: Attributes) -> bool:
    """The span of an agent or a chain repeats the reply of a model's span inside it."""
    if kind := attributes.get("openinference.span.kind"):
        return str(kind).upper() == "LLM"
    return attributes.get("gen_ai.operation.name") in _CHAT_OPERATIONS


def _case(span: Span, attributes: Attributes) -> Case | None:
    inputs, outputs = _messages(span, attributes)
    # The replies are read alone first, so that each choice does not cost a reading of the whole conversation.
    reply = next((output for output in outputs if Case.parse({"messages": [output]}).answer.strip()), None)
    if reply is None or not inputs:
        return None
    case = Case.parse({"id": f"{span.trace_id}-{span.span_id}", "messages": [*inputs, reply]})
    is_hidden = _HIDDEN in (case.answer, *(message.content for message in case.messages))
    return None if is_hidden else case


def _messages(span: Span, attributes: Attributes) -> tuple[_Messages, _Messages]:
    if genai.OUTPUT in attributes:
        return genai.inputs(attributes), genai.outputs(attributes)
    for inputs, outputs in _FLATTENED:
        if replies := flattened.messages(attributes, outputs):
            if span.dropped_attributes:
                raise InputError(
                    f"the sender dropped {span.dropped_attributes:,} attributes, so messages may be missing. "
                    "Raise its OTEL_SPAN_ATTRIBUTE_COUNT_LIMIT."
                )
            return flattened.messages(attributes, inputs), replies
    return [], []


def _text(value: object) -> str | None:
    return value if isinstance(value, str) else None
