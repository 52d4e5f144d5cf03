"""Asks the NLI model what one sample says of a statement of another."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from upheld.consistency.samples import ASIDE, Sample
from upheld.inference.pairs import Pair, Score, Scorer
from upheld.verification.answer.context import Context, Discourse
from upheld.verification.english.words import terms, words
from upheld.verification.evidence import Scope, select
from upheld.verification.languages import detect
from upheld.verification.premise import write_premise
from upheld.verification.values import find_values, near, same

_FRAME = "The answer is"
_FRAGMENT_WORDS = 4
_SUBJECT_WORDS = 4
_QUESTION_CHARACTERS = 1_000
_WORD = re.compile(r"\w+")


class Statement(NamedTuple):
    text: str
    context: Context


class Stance(NamedTuple):
    """Chances that sum to at most 1. The rest is the chance that the sample is silent on the statement."""

    supports: float = 0.0
    contradicts: float = 0.0


def values_clash(source: str, statement: str, question: str = "") -> bool:
    """Whether the statement has a value that the source lacks, and the source has another of that kind."""
    stated, claimed, asked = find_values(source), find_values(statement), find_values(question)
    missing = [a for a in claimed if not any(same(a, b) or near(a, b) for b in (*stated, *asked))]
    spare = [b for b in stated if not any(same(a, b) for a in (*claimed, *asked))]
    return any(a.dimension == b.dimension for a in missing for b in spare)


class Stances:
    """For the samples of one question. It scores each pair of texts once."""

    def __init__(self, scorer: Scorer, question: str | None) -> None:
        self._scorer = scorer
        self.question = (question or "")[-_QUESTION_CHARACTERS:]
        """The end of the question, which is all that the model is shown."""
        self._scores: dict[Pair, Score | None] = {}

    @property
    def calls(self) -> int:
        """How many pairs the model has been given."""
        return len(self._scores)

    def statements(self, sample: Sample) -> list[Statement]:
        """Each claim of a sample, with what it needs to be understood."""
        discourse, claims = self._discourse(), set(sample.claims)
        followed = [(piece, discourse.follow(piece, asserts=piece in claims)) for piece in sample.pieces]
        return [Statement(piece.statement, _trimmed(context)) for piece, context in followed if piece in claims]

    def gist(self, sample: Sample) -> Statement:
        """What a sample answers. Nothing supports that of a refusal, which is empty."""
        return Statement(sample.gist if sample.claims else "", Context(self._discourse().question, ""))

    def _discourse(self) -> Discourse:
        return Discourse([self.question] if self.question else [])

    def take(self, asked: Sequence[tuple[Sample, Statement]]) -> list[Stance]:
        """The stance of each sample on its statement. A refusal, and text that the model cannot read, is silent."""
        pairs = [_pair(sample, statement) for sample, statement in asked]
        fresh = list(dict.fromkeys(pair for pair in pairs if pair and pair not in self._scores))
        self._scores |= zip(fresh, self._scorer.score(fresh) if fresh else (), strict=True)
        return [_stance(pair, self._scores[pair]) if pair else Stance() for pair in pairs]


def _trimmed(context: Context) -> Context:
    """An earlier claim is there to name the subject. The rest of it is often what a sample contradicts."""
    if context.earlier.endswith(":"):
        return context
    return context._replace(earlier=" ".join(ASIDE.sub("", context.earlier).split()[:_SUBJECT_WORDS]))


def _pair(sample: Sample, statement: Statement) -> Pair | None:
    if sample.refuses or not (sample.readable and detect(statement.text).is_english):
        return None
    if not (words(sample.gist) and words(statement.text)):  # The model reads one emoji as any other.
        return None
    values = find_values(statement.text)
    passages = select(Scope(sample.index), statement.text, values, statement.context).entries
    evidence = write_premise(passages, statement.text, values)
    premise, hypothesis = evidence or sample.gist, statement.text + "." * statement.text[-1:].isalnum()
    hypothesis = _in_the_case_of(premise, hypothesis)
    if question := statement.context.question:
        # "Paris" says nothing without its question, but a question that lists choices would seem to bear out any.
        is_choice = set(terms(hypothesis)) <= set(terms(question))
        premise = f"{_FRAME} {premise}" if is_choice else f"{question} {_FRAME} {premise}"
        if is_choice or len(hypothesis.split()) <= _FRAGMENT_WORDS:
            hypothesis = f"{_FRAME} {hypothesis}"
    return Pair(premise, hypothesis, statement.context.text)


def _in_the_case_of(premise: str, hypothesis: str) -> str:
    """The hypothesis, with each content word in the premise's case. To the model, "canberra" is not "Canberra"."""
    written = _WORD.findall(premise)
    exact, by_folded = set(written), {word.casefold(): word for word in written}

    def respelled(found: re.Match[str]) -> str:
        word = found[0]
        return word if word in exact or not terms(word) else by_folded.get(word.casefold(), word)

    return _WORD.sub(respelled, hypothesis)


def _stance(pair: Pair, score: Score | None) -> Stance:
    if score is None:
        return Stance()
    total = score.entailment + score.contradiction + score.neutral or 1
    supports = 0 if values_clash(pair.premise, pair.hypothesis) else score.entailment / total
    return Stance(supports, score.contradiction / total)
