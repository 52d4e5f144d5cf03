"""What the checks ask of an NLI model, and what it answers."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol


class Pair(NamedTuple):
    """Does the premise entail the hypothesis?"""

    premise: str
    hypothesis: str
    context: str = ""
    """Text that explains the hypothesis, such as the question that it answers. It is not evidence."""
    hard: bool = False
    """Worth the time of the large model, if the scorer has one."""
    multilingual: bool = False
    """Some of it is not in English, so it goes to the model that reads other languages."""

    @property
    def texts(self) -> tuple[str, str, str]:
        return self.premise, self.hypothesis, self.context


@dataclass(frozen=True, slots=True, kw_only=True)
class Score:
    """Four probabilities that sum to 1."""

    entailment: float
    contradiction: float
    neutral: float
    no_claim: float = 0.0
    """The hypothesis asserts nothing. Always 0 from a model that is not tuned."""
    word_faults: tuple[float, ...] = ()
    """For each word of `hypothesis.split()`, the chance that it is at fault. Empty from a model that is not tuned."""
    weights: str = ""
    """Names Upheld's English models, or its multilingual one, whatever their precision. Empty from any other."""

    @property
    def fault(self) -> float:
        """The chance that the hypothesis asserts something that the premise does not bear out."""
        return self.contradiction + self.neutral


class Scorer(Protocol):
    """An NLI model. Safe to share between threads."""

    @property
    def fingerprint(self) -> str:
        """Names the weights and the precision."""

    def score(self, pairs: Sequence[Pair]) -> list[Score | None]:
        """Score pairs, in order, each as if it were alone. None for one that is too long: nothing is ever cut."""
