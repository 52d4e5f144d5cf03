"""Makes replies of what a provider sent: without reasoning, fit to store, and saying why if they are no answers."""

import re

from upheld.providers.adapting import ignores_temperature
from upheld.providers.cut_prompts import was_cut
from upheld.providers.messages import Reply, Status
from upheld.providers.protocols import Request, Response

UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]+")
WHY_NO_ANSWER = {
    Status.FILTERED: "The provider's content filter withheld the reply.",
    Status.TRUNCATED: "The reply was cut off at the token limit.",
    Status.EMPTY: "The reply was empty.",
    Status.FAILED: "The provider broke off the reply.",
}

_PROMPT_WAS_CUT = (
    "The server read only {tokens:,} tokens, which is part of the prompt. "
    "Give the model a longer context (in Ollama, OLLAMA_CONTEXT_LENGTH)."
)
_UNSTORABLE = re.compile(r"[\x00\ud800-\udfff]")
_BLOCK = re.compile(r"^[ \t]*<(think|thinking|thought|reasoning)>.*?(?:</\1>|\Z)", re.DOTALL | re.MULTILINE | re.I)


def replies_of(request: Request, response: Response, model: str, seconds: float) -> list[Reply]:
    """At least one, and no more than were asked for. `model` is the one that was asked."""
    choices = response.choices[: request.count] or [(Status.EMPTY, "")]
    if was_cut(request.prompt, response.input_tokens):
        error = _PROMPT_WAS_CUT.format(tokens=response.input_tokens)
        replies = [Reply(status=Status.FAILED, error=error)] * len(choices)
    else:
        replies = [_reply(status, raw) for status, raw in choices]

    served = response.model and UNPRINTABLE.sub("", response.model)
    adaptations, temperature = request.adaptations, request.prompt.temperature
    if temperature is not None and ignores_temperature(served or model):
        adaptations += (f"temperature {temperature:g} is ignored by this model, so its default was used",)
    shared = {"model": served, "seconds": round(seconds, 3), "adaptations": adaptations}
    tokens = {"input_tokens": response.input_tokens or 0, "output_tokens": response.output_tokens or 0}
    first, *others = (dict(reply) | shared for reply in replies)
    return [Reply(**first | tokens), *(Reply(**fields) for fields in others)]


def _reply(status: Status, raw: str) -> Reply:
    text = without_reasoning(_UNSTORABLE.sub("\ufffd", raw))
    if status is Status.ANSWERED and not text:
        status = Status.EMPTY
    return Reply(status=status, text=text, error=WHY_NO_ANSWER.get(status))


def without_reasoning(text: str) -> str:
    """The reply alone. A block that is never closed runs to the end, and a tag inside a line is only text."""
    text = _BLOCK.sub("", text).strip()
    # Some chat templates open the block in the prompt, so the reply has only its end. JSON may be quoting the tag.
    if "<think>" not in text and not text.startswith(("{", "[", "```")):
        text = text.split("</think>", 1)[-1]
    return text.strip()
