"""What an LLM may say of a claim. A ruling is accepted only if its quotes are in the evidence."""

from collections.abc import Sequence
from typing import Annotated, Literal, NamedTuple

from pydantic import BaseModel, Field

from upheld.domain.result import Evidence, Label
from upheld.judging.excerpts import SHORTEST_QUOTE, locate
from upheld.judging.material import Excerpt
from upheld.providers.structured import ANY_CASE

LABELS = """- supported: the evidence states or clearly implies all of the claim.
- contradicted: the evidence says otherwise, or the call for what the claim says was done failed.
- unsupported: the evidence does not settle it."""
QUOTING = (
    "For supported and contradicted, copy the deciding passages from the evidence's text word for word, "
    "with no ellipsis."
)
_LONGEST_EXPLANATION = 300


class Ruling(NamedTuple):
    label: Label
    evidence: tuple[Evidence, ...]
    explanation: str


class Quoted(BaseModel):
    """A model's words on one claim. A subclass says which labels it may give."""

    label: str
    quotes: list[Annotated[str, Field(max_length=2_000)]] | None = Field(default=None, max_length=10)
    explanation: str | None = None


class Labelled(Quoted):
    label: Annotated[Literal["supported", "contradicted", "unsupported"], ANY_CASE]


def ruling_of(reply: Quoted, shown: Sequence[Excerpt]) -> Ruling:
    """Raises a ValueError, with words for the model, if a label lacks the quotes that it needs."""
    label = Label(reply.label)
    found = [locate(quote, shown) for quote in reply.quotes or () if quote.strip()]
    if label in (Label.SUPPORTED, Label.CONTRADICTED):
        if not found:
            raise ValueError(f"the label {label} needs a quote from the evidence")
        if None in found:
            raise ValueError(
                f"quote {found.index(None) + 1} is not {SHORTEST_QUOTE} or more characters of evidence, word for word"
            )
    explanation = "".join(filter(str.isprintable, " ".join((reply.explanation or "").split())))
    return Ruling(label, tuple(dict.fromkeys(filter(None, found))), explanation[:_LONGEST_EXPLANATION])
