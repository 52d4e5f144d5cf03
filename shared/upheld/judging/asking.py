"""Puts one claim to a model."""

from typing import Annotated, Any

from pydantic import AfterValidator

from upheld.domain.case import Case
from upheld.domain.result import Claim
from upheld.judging.excerpts import excerpts
from upheld.judging.material import WHAT_IS_EVIDENCE, prompt_fields
from upheld.judging.rulings import LABELS, QUOTING, Labelled, Ruling, ruling_of
from upheld.providers import Chat, Prompt, as_data, ask_json

_TASK = f"""You check one claim of an answer against its evidence. Use that alone, and none of your own knowledge.
{WHAT_IS_EVIDENCE}
The answer so far explains what the claim means, and is not evidence.
Choose one label:
{LABELS}
{QUOTING}
Reply with only this JSON:
{{"quotes": ["PASSAGE"], "explanation": "ONE SHORT SENTENCE", "label": "LABEL"}}"""
_CONTEXT_CHARACTERS = 2_000


def ask(model: Chat, case: Case, claim: Claim, timeout: float) -> Ruling | str:
    """The model's ruling, or why there is none. A reply that cannot be used is asked for once more."""
    shown = excerpts(case, claim)
    if not any(excerpt.is_evidence for excerpt in shown):
        return "There is no passage to show the judge."
    answer_so_far = case.answer[: claim.start][-_CONTEXT_CHARACTERS:]
    data = as_data(**prompt_fields(shown), answer_so_far=answer_so_far, claim=claim.text)
    shape: Any = Annotated[Labelled, AfterValidator(lambda reply: ruling_of(reply, shown))]
    asked = ask_json(model, Prompt(system=_TASK, text=data, temperature=0), shape, timeout=timeout)
    return asked.value or asked.error or "The judge gave no ruling."
