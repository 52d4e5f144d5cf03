"""Remembers which parameters a model refuses, and leaves them out from then on."""

import re

from upheld.providers.connections import Api
from upheld.providers.messages import Prompt
from upheld.providers.protocols import Request

_MAX_TOKENS = re.compile(r"max_?(completion_|output_?)?tokens", re.IGNORECASE)
_SEVERAL = re.compile(r"""['"`]n['"`]|\bn\b ?(=|>|must|is|should)|candidate|completion choice|n_cmpl""", re.IGNORECASE)
_ROOM_TO_THINK = 16_000
"""Anthropic's protocol requires a limit on the reply, and a model's thinking counts against it."""
_GEMINI_VERSION = re.compile(r"gemini-(?P<major>\d+)(?:\.(?P<minor>\d+))?-")


def ignores_temperature(model: str) -> bool:
    """From 3.5 Flash-Lite and 3.6 on, Gemini accepts a temperature and does nothing with it."""
    found = _GEMINI_VERSION.search(model)
    if found is None:
        return False
    return (int(found["major"]), int(found["minor"] or 0)) >= (3, 6) or "gemini-3.5-flash-lite" in model


class Adaptations:
    """What is known of one model. Refusals are kept by value, since a model may take 0.5 and refuse 1.5."""

    def __init__(self, api: Api) -> None:
        self.several = api != "anthropic"
        """Whether one request can give several answers."""
        self._renames = api == "openai"
        self._default_limit = _ROOM_TO_THINK if api == "anthropic" else None
        self._default_refused = False
        self._temperatures: set[float] = set()
        self._renamed: set[int] = set()
        self._dropped: set[int] = set()

    def request(self, prompt: Prompt, count: int) -> Request:
        """The request to send for up to `count` answers."""
        notes = []
        if prompt.temperature in self._temperatures:
            notes.append(f"temperature {prompt.temperature:g} was refused, so the model's default was used")
            prompt = prompt.model_copy(update={"temperature": None})
        if prompt.max_tokens in self._dropped:
            notes.append(f"max_tokens {prompt.max_tokens} was refused, so the default was used")
            prompt = prompt.model_copy(update={"max_tokens": None})
        if renamed := prompt.max_tokens in self._renamed:
            notes.append("max_tokens was refused under one of its two names, so the other was used")
        default_limit = None if prompt.max_tokens or self._default_refused else self._default_limit
        return Request(prompt, count if self.several else 1, renamed, tuple(notes), default_limit)

    def learn(self, request: Request, refusal: str) -> bool:
        """Take note if the refusal names a parameter that was sent. True if so: the next request will differ."""
        prompt = request.prompt
        if prompt.temperature is not None and "temperature" in refusal.lower():
            self._temperatures.add(prompt.temperature)
        # A prompt that overflows the context window is the prompt's fault, though the message names max_tokens.
        elif prompt.max_tokens is not None and _MAX_TOKENS.search(refusal) and "context" not in refusal.lower():
            (self._renamed if self._renames and not request.renamed else self._dropped).add(prompt.max_tokens)
        elif request.default_limit and _MAX_TOKENS.search(refusal):
            self._default_refused = True
        elif request.count > 1 and _SEVERAL.search(refusal):
            self.several = False
        else:
            return False
        return True

    def forget(self, prompt: Prompt) -> None:
        """A prompt was refused however it was adapted. Some errors quote the whole request, so nothing was learnt."""
        self._temperatures -= {prompt.temperature}
        self._renamed -= {prompt.max_tokens}
        self._dropped -= {prompt.max_tokens}
        self._default_refused = False
