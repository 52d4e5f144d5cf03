"""Puts one claim to a model, and accepts only a ruling whose quotes are in the evidence."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import AfterValidator, BaseModel, Field

from upheld.domain.case import Case
from upheld.domain.result import Claim, Evidence, Label
from upheld.judging.excerpts import SHORTEST_QUOTE, excerpts, locate
from upheld.judging.material import WHAT_IS_EVIDENCE, Excerpt, prompt_fields
from upheld.providers import Chat, Prompt, as_data, ask_json
from upheld.providers.structured import ANY_CASE

_TASK = f"""You check one claim of an answer against its evidence. Use that alone, and none of your own knowledge.
{WHAT_IS_EVIDENCE}
The answer so far explains what the claim means, and is not evidence.
Choose one label:
- supported: the evidence states or clearly implies all of the claim.
- contradicted: the evidence says otherwise, or the call for what the claim says was done failed.
- unsupported: the evidence does not settle it.
For supported and contradicted, copy the deciding passages from the evidence's text word for word, with no ellipsis.
Reply with only this JSON:
{{"quotes": ["PASSAGE"], "explanation": "ONE SHORT SENTENCE", "label": "LABEL"}}"""
_CONTEXT_CHARACTERS = 2_000
_LONGEST_EXPLANATION = 300


class Ruling(NamedTuple):
    label: Label
    evidence: tuple[Evidence, ...]
    explanation: str


class _Reply(BaseModel):
    label: Annotated[Literal["supported", "contradicted", "unsupported"], ANY_CASE]
    quotes: list[Annotated[str, Field(max_length=2_000)]] | None = Field(default=None, max_length=10)
    explanation: str | None = None


def ask(model: Chat, case: Case, claim: Claim, timeout: float) -> Ruling | str:
    """The model's ruling, or why there is none. A reply that cannot be used is asked for once more."""
    shown = excerpts(case, claim)
    if not any(excerpt.is_evidence for excerpt in shown):
        return "There is no passage to show the judge."
    answer_so_far = case.answer[: claim.start][-_CONTEXT_CHARACTERS:]
    data = as_data(**prompt_fields(shown), answer_so_far=answer_so_far, claim=claim.text)
    shape: Any = Annotated[_Reply, AfterValidator(lambda reply: _ruling(reply, shown))]
    asked = ask_json(model, Prompt(system=_TASK, text=data, temperature=0), shape, timeout=timeout)
    return asked.value or asked.error or "The judge gave no ruling."


def _ruling(reply: _Reply, shown: Sequence[Excerpt]) -> Ruling:
    label = Label(reply.label)
    found = [locate(quote, shown) for quote in reply.quotes or () if quote.strip()]
    if label is not Label.UNSUPPORTED:
        if not found:
            raise ValueError(f"the label {label} needs a quote from the evidence")
        if None in found:
            raise ValueError(
                f"quote {found.index(None) + 1} is not {SHORTEST_QUOTE} or more characters of evidence, word for word"
            )
    explanation = "".join(filter(str.isprintable, " ".join((reply.explanation or "").split())))
    return Ruling(label, tuple(dict.fromkeys(filter(None, found))), explanation[:_LONGEST_EXPLANATION])
